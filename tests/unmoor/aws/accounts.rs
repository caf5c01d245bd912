use std::collections::BTreeSet;
use std::time::Duration;

use unmoor_aws::{Connection, Error, Regions, Settings, Shard, connect};
use unmoor_core::GapImpact;
use unmoor_simulator::blueprints::untagged;
use unmoor_simulator::{DEFAULT_ACCOUNT, DEFAULT_REGION, Simulator};

use super::{ACCESS_KEY, find, read, reader_with, settings};

const MEMBERS: [&str; 3] = ["200000000001", "200000000002", "200000000003"];

fn role_in(account: &str) -> String {
    format!("arn:aws:iam::{account}:role/audit")
}

fn accounts(connection: &Connection) -> Vec<&str> {
    connection
        .readers
        .iter()
        .map(|r| r.account().as_str())
        .collect()
}

fn named(aws: &Simulator, regions: &[&str]) -> Settings {
    let regions = Regions::Named(regions.iter().map(|&region| region.into()).collect());
    Settings {
        regions,
        ..settings(aws)
    }
}

fn organization(aws: &Simulator) -> Settings {
    aws.add_account(DEFAULT_ACCOUNT, "management", "ACTIVE");
    aws.add_account("300000000000", "closed", "SUSPENDED");
    for account in MEMBERS {
        aws.add_account(account, account, "ACTIVE");
        aws.allow_assume_role(&role_in(account), None);
    }
    Settings {
        organization_role: Some("audit".into()),
        ..settings(aws)
    }
}

#[tokio::test(start_paused = true)]
async fn a_role_that_fails_is_a_gap_and_the_other_accounts_are_read() {
    let aws = Simulator::new(1);
    let [good, bad, _] = MEMBERS;
    aws.allow_assume_role(&role_in(good), None);
    let role = aws
        .builder_in(good, DEFAULT_REGION)
        .role("audit", "ec2.amazonaws.com");
    let assume_roles = [bad, good, good].map(role_in).into();
    let connection = connect(&Settings {
        assume_roles,
        ..settings(&aws)
    })
    .await
    .unwrap();

    assert_eq!(accounts(&connection), [DEFAULT_ACCOUNT, good]);
    let [gap] = &connection.gaps[..] else {
        panic!("{:?}", connection.gaps)
    };
    assert_eq!(
        (&gap.account, &gap.impact),
        (&Some(bad.into()), &GapImpact::Everything)
    );
    assert!(gap.message.contains("trusts the caller"), "{}", gap.message);
    let member = &connection.readers[1];
    assert_eq!(member.own_role(&read(member).await), Some(role.into()));
    let assumed = aws
        .calls()
        .iter()
        .filter(|c| c.action == "AssumeRole")
        .count();
    assert_eq!(assumed, 2);
}

#[tokio::test(start_paused = true)]
async fn a_role_is_assumed_again_when_its_credentials_expire() {
    let aws = Simulator::new(1);
    let member = connect(&organization(&aws))
        .await
        .unwrap()
        .readers
        .remove(1);
    let vpc = aws.builder_in(MEMBERS[0], DEFAULT_REGION).vpc();
    tokio::time::sleep(Duration::from_hours(2)).await;
    assert_eq!(
        find(&read(&member).await, &vpc).scope.account.as_str(),
        MEMBERS[0]
    );
}

#[tokio::test(start_paused = true)]
async fn the_shards_of_an_organization_take_each_active_account_once() {
    let aws = Simulator::new(1);
    aws.set_page_size(1);
    let whole = organization(&aws);
    let mut taken = Vec::new();
    for index in 0..2 {
        let shard = Some(Shard { index, count: 2 });
        let connection = connect(&Settings {
            shard,
            ..whole.clone()
        })
        .await
        .unwrap();
        assert_eq!((connection.readers.len(), connection.gaps.len()), (2, 0));
        taken.extend(accounts(&connection).into_iter().map(String::from));
    }
    taken.sort();
    assert_eq!(taken, [&[DEFAULT_ACCOUNT][..], &MEMBERS].concat());
}

#[tokio::test(start_paused = true)]
async fn all_regions_are_the_enabled_ones_less_the_excluded() {
    let aws = Simulator::new(1);
    aws.set_regions(&[DEFAULT_REGION, "af-south-1", "eu-west-3"]);
    let vpc = aws.builder_in(DEFAULT_ACCOUNT, "af-south-1").vpc();
    let reader = reader_with(&Settings {
        regions: Regions::All,
        excluded_regions: vec!["eu-west-3".into()],
        ..settings(&aws)
    })
    .await;

    let regions: BTreeSet<_> = reader.regions().iter().map(|r| r.as_str()).collect();
    assert_eq!(regions, [DEFAULT_REGION, "af-south-1"].into());
    assert_eq!(
        find(&read(&reader).await, &vpc).scope.region,
        Some("af-south-1".into())
    );
}

#[tokio::test(start_paused = true)]
async fn arns_are_built_in_the_caller_s_partition() {
    let aws = Simulator::new(1);
    let make = aws.builder_in(DEFAULT_ACCOUNT, "cn-north-1");
    let shop = make.platform("shop", &untagged);
    make.service_balancer(&shop);
    make.cluster_log_group(&shop);
    let inventory = read(&reader_with(&named(&aws, &["cn-north-1"])).await).await;

    let ids = inventory.resources.iter().map(|r| r.id.to_string());
    assert_eq!(ids.collect::<BTreeSet<_>>(), aws.ids());
    assert!(shop.cluster.starts_with("arn:aws-cn:"));
}

#[tokio::test(start_paused = true)]
async fn an_unknown_region_is_named() {
    let aws = Simulator::new(1);
    for regions in [
        &["us-wset-2"][..],
        &[DEFAULT_REGION, "us-wset-2"],
        &["Oregon"],
        &["ap-east-1"],
    ] {
        let error = connect(&named(&aws, regions)).await.unwrap_err();
        let last = regions[regions.len() - 1];
        assert!(
            matches!(&error, Error::UnknownRegion(r) if r.as_str() == last),
            "{error}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn expired_credentials_are_named() {
    let aws = Simulator::new(1);
    aws.set_key_expiry(ACCESS_KEY, Some(aws.now()));
    let error = connect(&settings(&aws)).await.unwrap_err().to_string();
    assert!(
        error.contains("expired") && error.contains("renew them"),
        "{error}"
    );
}

#[tokio::test(start_paused = true)]
async fn senseless_settings_are_refused_before_any_call() {
    let aws = Simulator::new(1);
    for bad in [
        Settings {
            rate_share: 0.0,
            ..settings(&aws)
        },
        Settings {
            rate_share: f64::NAN,
            ..settings(&aws)
        },
        Settings {
            shard: Some(Shard { index: 0, count: 0 }),
            ..settings(&aws)
        },
        Settings {
            assume_roles: vec!["audit".into()],
            ..settings(&aws)
        },
    ] {
        assert!(
            matches!(connect(&bad).await, Err(Error::Setting(_))),
            "{bad:?}"
        );
    }
    assert_eq!(aws.calls(), []);
}

#[tokio::test(start_paused = true)]
async fn an_account_that_lacks_the_first_region_is_reached_in_the_next() {
    let aws = Simulator::new(1);
    aws.set_regions(&["af-south-1", DEFAULT_REGION]);
    aws.disable_region(MEMBERS[0], "af-south-1");
    let regions = named(&aws, &["af-south-1", DEFAULT_REGION]).regions;
    let settings = Settings {
        regions,
        ..organization(&aws)
    };
    let connection = connect(&settings).await.unwrap();
    assert_eq!(connection.gaps, []);
    let counts = connection.readers.iter().map(|it| it.regions().len());
    assert_eq!(Vec::from_iter(counts), [2, 1, 2, 2]);
}

#[tokio::test(start_paused = true)]
async fn the_policy_lets_a_pod_identity_reach_other_accounts_under_the_runs_name() {
    use unmoor_aws::Feature::{AssumeRole, Organization, Scan};
    let aws = Simulator::new(1);
    aws.tag_session(ACCESS_KEY);
    let policy = unmoor_aws::iam_policy(&[Scan, Organization, AssumeRole], &BTreeSet::new());
    aws.set_policy(ACCESS_KEY, &policy.to_string()).unwrap();
    let session_name = "unmoor-nightly".into();
    let settings = Settings {
        session_name,
        ..organization(&aws)
    };
    let connection = connect(&settings).await.unwrap();
    assert_eq!(connection.gaps, []);
    assert!(aws.permissions_used().contains("sts:TagSession"));
    assert!(
        connection.readers[1]
            .caller()
            .ends_with("/audit/unmoor-nightly")
    );
}
