//! One run over many accounts and regions.

use std::process::Command;

use unmoor_simulator::blueprints::{VANISHED_INSTANCE, untagged};
use unmoor_simulator::{DEFAULT_ACCOUNT, DEFAULT_REGION};

use crate::cli::{Desk, Ran};

const ODD: &str = "111111111111";
const EVEN: &str = "222222222222";
const LOCKED: &str = "333333333333";
const REGIONS: [&str; 3] = [DEFAULT_REGION, "eu-west-1", "ap-south-1"];

#[test]
fn shards_divide_an_organization_and_an_account_that_fails_stops_no_other() {
    let desk = Desk::new();
    desk.aws.set_regions(&REGIONS);
    for account in [DEFAULT_ACCOUNT, ODD, EVEN, LOCKED] {
        desk.aws.add_account(account, "team", "ACTIVE");
    }
    for account in [ODD, EVEN] {
        desk.aws
            .allow_assume_role(&format!("arn:aws:iam::{account}:role/unmoor"), None);
    }
    let places = [
        (DEFAULT_ACCOUNT, 0),
        (EVEN, 1),
        (ODD, 1),
        (ODD, 2),
        (LOCKED, 0),
    ];
    let leaks = places.map(|(account, region)| {
        let aws = desk.aws.builder_in(account, REGIONS[region]);
        aws.cni_interface(
            &aws.platform(&format!("live-{region}"), &untagged),
            VANISHED_INSTANCE,
        )
    });
    let left = || leaks.each_ref().map(|leak| desk.aws.exists(leak));
    let collect = format!(
        "collect --no-kubernetes --yes --grace 0s -o json --organization-role unmoor \
         --account ACCOUNT,{ODD},{EVEN},{LOCKED} --region all --exclude-region ap-south-1"
    );

    desk.run(&format!("{collect} --shard 0/2"), 0);
    assert_eq!(left(), [false, false, true, true, true]);

    let report = desk.run(&format!("{collect} --shard 1/2"), 1).json();
    assert_eq!(left(), [false, false, false, true, true]);
    let [gap] = &report["gaps"].as_array().unwrap()[..] else {
        panic!("{}", report["gaps"]);
    };
    assert_eq!(gap["account"], LOCKED);
    assert_eq!(desk.aws.deletions().len(), 3);
}

fn read_a_large_organization_after(ulimit: &str) {
    let desk = Desk::new();
    for account in (1..=60).map(|number| format!("{number:012}")) {
        desk.aws.add_account(&account, "team", "ACTIVE");
        let role = format!("arn:aws:iam::{account}:role/unmoor");
        desk.aws.allow_assume_role(&role, None);
    }
    let unmoor = desk.command("scan --no-kubernetes --organization-role unmoor -o json");
    let mut shell = desk.aim(Command::new("sh"));
    shell.args(["-c", &format!(r#"{ulimit}; exec "$0" "$@""#)]);
    shell.arg(unmoor.get_program()).args(unmoor.get_args());
    let report = Ran::from(shell.output().unwrap()).with_status(0).json();
    assert!(report["coverage"]["accounts"].as_object().unwrap().len() >= 60);
}

#[test]
fn a_large_organization_is_read_within_the_usual_limit_on_open_files() {
    read_a_large_organization_after("ulimit -n 1024");
}

#[test]
fn a_low_soft_limit_on_open_files_is_raised() {
    read_a_large_organization_after("ulimit -S -n 16");
}
