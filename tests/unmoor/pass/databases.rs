//! Databases, caches, file systems and endpoint services, in whole passes.

mod caches;
mod file_systems;
mod rds;

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use unmoor::report::Report;
use unmoor_core::{Outcome, Verdict};
use unmoor_simulator::{BalancerType, Builder, Fault, FaultEffect, StoreSpec};

use super::{World, entry, verdict};

fn spec<'a>(uses: &'a [&'a str], groups: &'a [&'a str]) -> StoreSpec<'a> {
    StoreSpec {
        uses,
        groups,
        ..StoreSpec::default()
    }
}

fn name_in(id: &str) -> &str {
    id.rsplit([':', '/']).next().unwrap()
}

/// Makes a resource with a managed resource of the claim `shop-eu`, such as an `rds/Instance`.
fn own(world: &mut World, kind: &str, make: impl FnOnce(&Builder) -> String) -> String {
    let (service, kind) = kind.split_once('/').unwrap();
    let composite = world.eu.composite["metadata"]["name"].as_str().unwrap();
    let name = format!("{composite}-x{:04}", world.eu.managed.len());
    let mark = format!("{}.{service}.aws.upbound.io", kind.to_lowercase());
    let id = make(
        &world
            .build
            .tagged([("crossplane-kind", &mark), ("crossplane-name", &name)]),
    );
    let mut status = json!({"id": name_in(&id), "ownerId": world.build.account()});
    if id.starts_with("arn:") {
        status["arn"] = json!(id);
    }
    if (service, kind) == ("rds", "Instance") {
        let unique = json!(world.build.database_id(&id));
        (status["id"], status["resourceId"]) = (unique.clone(), unique);
    }
    let external = status["id"].clone();
    let wanted = json!({"region": world.build.region()});
    world.add_managed((service, kind), &name, external, wanted, status);
    id
}

/// Changes the owner that was made last.
fn edit_last_owner(world: &mut World, change: impl FnOnce(&mut Value)) {
    let owner = world.eu.managed.last_mut().unwrap();
    change(owner);
    world.cluster.apply([&*owner]);
}

/// A subnet group of `rds` or `elasticache` in the private subnets of `shop-eu`, and a group.
fn home(world: &mut World, service: &str) -> (String, String) {
    let network = world.eu.platform.network.clone();
    let subnets = own(
        world,
        &format!("{service}/SubnetGroup"),
        |make| match service {
            "rds" => make.database_subnets("shop", &network.private_subnets()),
            _ => make.cache_subnets("shop", &network.private_subnets()),
        },
    );
    let group = own(world, "ec2/SecurityGroup", |make| {
        make.security_group(&network.vpc, service, service)
    });
    (subnets, group)
}

/// Writes a value for each minute from ten ago to this many ahead, and gives the time of the last.
fn show(world: &World, metric: [&str; 2], of: (&str, &str), value: f64, minutes: i64) -> Timestamp {
    let now = world.aws.now();
    let at = |minute| now + SignedDuration::from_mins(minute);
    for minute in -10..=minutes {
        world
            .build
            .metric(metric[0], metric[1], &[of], value, at(minute));
    }
    at(minutes)
}

/// Asserts that all went with no refused call, and gives the names of the snapshots that are left.
#[track_caller]
fn assert_finished(world: &World, report: &Report) -> BTreeSet<String> {
    let unfinished = Vec::from_iter(report.steps.iter().filter(|it| it.outcome != Outcome::Done));
    assert!(unfinished.is_empty(), "{unfinished:#?}");
    assert_eq!(
        (&report.gaps[..], &world.aws.refusals()[..]),
        (&[][..], &[][..])
    );
    let left = world.left();
    let others = Vec::from_iter(
        left.iter()
            .filter(|id| !id.contains("snapshot:unmoor-final-")),
    );
    assert!(others.is_empty(), "{:#?}", entry(report, others[0]));
    left.iter().map(|id| name_in(id).to_owned()).collect()
}

/// Asserts that a resource is still there, that nothing tried to delete it, and why.
#[track_caller]
fn assert_blocked(world: &World, report: &Report, id: &str, words: &str) {
    let mut changes = world.aws.mutations().into_iter();
    assert!(
        world.aws.exists(id) && !changes.any(|it| it.targets == [id]),
        "{id}"
    );
    let found = entry(report, id);
    let mut reasons = found.blockers.iter().map(|it| &it.reason);
    assert!(reasons.any(|it| it.contains(words)), "{found:#?}");
    assert_eq!(world.aws.refusals(), []);
}

fn endpoint_service(world: &mut World) -> (String, String) {
    let network = world.eu.platform.network.clone();
    let balancer = own(world, "elbv2/LB", |make| {
        make.load_balancer(
            BalancerType::Network,
            "api",
            &network.private_subnets(),
            &[],
        )
    });
    edit_last_owner(world, |owner| {
        owner["metadata"]["annotations"]["crossplane.io/external-name"] = json!(balancer);
    });
    let service = own(world, "ec2/VPCEndpointService", |make| {
        make.endpoint_service(&balancer)
    });
    (service, balancer)
}

#[tokio::test(start_paused = true)]
async fn a_balancer_that_someone_keeps_keeps_the_machines_behind_it() {
    let mut world = World::new().await;
    let platform = world.eu.platform.clone();
    let subnets = platform.network.private_subnets();
    let balancer = own(&mut world, "elb/ELB", |make| {
        make.classic_balancer("web", &subnets, &[])
    });
    world
        .build
        .register_target(&balancer, &platform.machines[0]);
    world.aws.tag(&balancer, "unmoor.dev/keep", "true");
    world.strand();
    let report = world.collect().await;
    assert_eq!(verdict(&report, &balancer), Verdict::Retained);
    assert_blocked(&world, &report, &platform.nodegroup, "registration");
}

#[tokio::test(start_paused = true)]
async fn an_endpoint_service_goes_after_its_own_endpoint_and_before_its_balancer() {
    let mut world = World::without_restraint().await;
    let (service, _) = endpoint_service(&mut world);
    let network = world.eu.platform.network.clone();
    let endpoint = own(&mut world, "ec2/VPCEndpoint", |make| {
        make.interface_endpoint(&network.vpc, "api", &network.public_subnets(), &[])
    });
    world.build.connect_endpoint(&endpoint, &service);
    world.strand();
    assert_finished(&world, &world.collect().await);
}

#[tokio::test(start_paused = true)]
async fn an_endpoint_of_another_account_keeps_the_service_and_its_balancer() {
    let mut world = World::without_restraint().await;
    let (service, balancer) = endpoint_service(&mut world);
    let customer = world.aws.builder_in("999999999999", world.build.region());
    let endpoint = customer.interface_endpoint(&customer.vpc(), "api", &[], &[]);
    customer.connect_endpoint(&endpoint, &service);
    world.strand();
    let report = world.collect().await;
    for id in [&service, &balancer] {
        assert_blocked(
            &world,
            &report,
            id,
            "a connected endpoint of account 999999999999",
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_service_that_nobody_owns_is_named_as_the_blocker_of_a_clusters_balancer() {
    let world = World::without_restraint().await;
    let balancer = world.build.service_network_balancer(&world.eu.platform).arn;
    let service = world.build.endpoint_service(&balancer);
    world.strand();
    assert_blocked(&world, &world.collect().await, &balancer, &service);
}

#[tokio::test(start_paused = true)]
async fn a_denied_read_is_a_gap_that_spares_the_resource_and_its_owner() {
    type Make = fn(&Builder) -> String;
    let database: Make = |make| make.database("orders", StoreSpec::default());
    let cache: Make = |make| make.replication_group("sessions", StoreSpec::default());
    let service: Make = |make| make.endpoint_service("arn:gone");
    for (action, kind, make) in [
        ("DescribeDBInstances", "rds/Instance", database),
        ("GetMetricData", "rds/Instance", database),
        (
            "DescribeReplicationGroups",
            "elasticache/ReplicationGroup",
            cache,
        ),
        ("ListTagsForResource", "elasticache/ReplicationGroup", cache),
        (
            "DescribeFileSystems",
            "efs/FileSystem",
            Builder::file_system,
        ),
        (
            "DescribeReplicationConfigurations",
            "efs/FileSystem",
            Builder::file_system,
        ),
        (
            "DescribeVpcEndpointConnections",
            "ec2/VPCEndpointService",
            service,
        ),
    ] {
        let mut world = World::without_restraint().await;
        let id = own(&mut world, kind, make);
        world.strand();
        world
            .aws
            .inject(Fault::new(FaultEffect::Denied).action(action));
        let report = world.collect().await;
        assert!(
            report.gaps.iter().any(|it| it.source.contains(action)),
            "{action}"
        );
        assert!(world.aws.exists(&id), "{action}");
        world.aws.clear_faults();
        let report = world.pass.scan(&[]).await.unwrap();
        assert_eq!(verdict(&report, &id), Verdict::Orphaned, "{action}");
        let owner = world.eu.managed.last().unwrap()["metadata"]["name"]
            .as_str()
            .unwrap();
        assert!(json!(report.owners).to_string().contains(owner), "{action}");
    }
}
