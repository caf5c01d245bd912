//! The Deny statements of the collecting policy, as the simulator's IAM evaluates them. The run is
//! told nothing of what they spare, as if its judgement had failed.

use unmoor_aws::{MANAGED_POLICY_LIMIT, policy_size};
use unmoor_simulator::blueprints::VANISHED_INSTANCE;
use unmoor_simulator::{DEFAULT_ACCOUNT, DEFAULT_REGION, tags};

use crate::cli::Desk;
use crate::support::sandbox::DUMMY_KEY;

fn restrict(desk: &Desk, flags: &str) {
    let policy = desk.run(&format!("iam-policy --collect{flags}"), 0).stdout;
    desk.aws.set_policy(DUMMY_KEY, &policy).unwrap();
}

const COLLECT: &str = "collect --yes --account ACCOUNT --no-kubernetes --grace 0s";

#[test]
fn aws_refuses_to_delete_what_has_a_keep_tag() {
    let desk = Desk::new();
    let platform = desk.suspect("shop");
    let with = |key, value| {
        let id = desk.orphan(&platform);
        desk.aws.tag(&id, key, value);
        id
    };
    let kept = [with("donotdelete", "no"), with("team", "Payments")];
    let other = with("team", "search");
    restrict(&desk, " --keep-tag DoNotDelete --keep-tag team=payments");
    let ran = desk.command(COLLECT).output().unwrap();
    assert!(String::from_utf8_lossy(&ran.stdout).contains("explicit"));
    let left = desk.aws.ids();
    assert!(kept.iter().all(|it| left.contains(it)) && !left.contains(&other));
}

#[test]
fn aws_refuses_changes_in_a_region_that_was_not_asked_for() {
    for flags in [
        " --region us-east-1",
        " --region all --exclude-region eu-west-1",
    ] {
        let desk = Desk::new();
        let [near, far] = [DEFAULT_REGION, "eu-west-1"].map(|region| {
            let build = desk.aws.builder_in(DEFAULT_ACCOUNT, region);
            let platform = build.platform(region, &|_, _| Default::default());
            build.cni_interface(&platform, VANISHED_INSTANCE)
        });
        restrict(&desk, flags);
        let both = format!("{COLLECT} --region {DEFAULT_REGION},eu-west-1");
        desk.command(&both).output().unwrap();
        let left = desk.aws.ids();
        assert_eq!([left.contains(&near), left.contains(&far)], [false, true]);
    }
}

#[test]
fn aws_refuses_to_delete_unmoors_own_roles() {
    let desk = Desk::new();
    let role = |name: &str| {
        let marks = [
            ("crossplane-kind", "role.iam.aws.upbound.io"),
            ("crossplane-name", "shop-f4gwx-bqnvc"),
        ];
        desk.aws
            .builder()
            .tagged(tags(marks))
            .role(name, "ec2.amazonaws.com")
    };
    let [own, named, other] = ["unmoor-reader", "janitor", "web"].map(role);
    restrict(&desk, " --own-role janitor");
    desk.command(&format!("{COLLECT} --claim shop"))
        .output()
        .unwrap();
    let left = desk.aws.ids();
    assert_eq!(
        [own, named, other].map(|it| left.contains(&it)),
        [true, true, false]
    );
}

#[test]
fn an_own_role_is_spared_by_its_arn_as_by_its_name() {
    let desk = Desk::new();
    let denials = |role: &str| {
        let command = format!("iam-policy --collect --part deny --own-role {role}");
        desk.run(&command, 0).stdout
    };
    let by_name = denials("janitor");
    assert!(by_name.contains("role/*/janitor"), "{by_name}");
    assert_eq!(
        denials("arn:aws:iam::123456789012:role/ops/janitor"),
        by_name
    );
}

#[test]
fn the_usual_policies_and_each_part_of_the_largest_fit_a_managed_policy() {
    let desk = Desk::new();
    let size = |flags: &str| policy_size(&desk.run(&format!("iam-policy{flags}"), 0).json());
    let largest = " --collect --delete-data=all --stop-machines --organization-role audit \
                   --ledger s3://platform/unmoor.json --region eu-west-1,us-east-1 \
                   --keep-tag team=payments --keep-tag DoNotDelete";
    let parts = ["read", "change", "deny"].map(|it| format!("{largest} --part {it}"));
    let usual = ["", " --collect", " --collect --delete-data"];
    for flags in parts.iter().map(String::as_str).chain(usual) {
        assert!(
            size(flags) <= MANAGED_POLICY_LIMIT,
            "{flags}: {}",
            size(flags)
        );
    }
    let whole = desk.run(&format!("iam-policy{largest}"), 0);
    let is_large = policy_size(&whole.json()) > MANAGED_POLICY_LIMIT;
    assert_eq!(whole.stderr.contains("--part"), is_large);
}

#[test]
fn a_region_that_the_organization_closes_is_named_with_the_flag_that_skips_it() {
    let desk = Desk::new();
    desk.aws.set_regions(&[DEFAULT_REGION, "eu-west-1"]);
    desk.aws.close_region("eu-west-1");
    let scan = "scan --no-kubernetes --region all -o json";
    let report = desk.run(scan, 1).json();
    for gap in report["gaps"].as_array().unwrap() {
        let message = gap["message"].as_str().unwrap();
        assert!(
            message.contains("denied by a service control policy"),
            "{message}"
        );
        assert!(message.ends_with("--exclude-region eu-west-1"), "{message}");
    }
    desk.run(&format!("{scan} --exclude-region eu-west-1"), 0);
}
