//! The watcher while its ledger, its owners or its API server fail.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use unmoor::ledger::document;
use unmoor_kubernetes::ClusterLedger;

use super::until_deletion_is_recorded;
use crate::cli::Desk;
use crate::kubernetes::{FINALIZER, VPCS, managed};
use crate::support::api_server::{ADMIN, ApiServer};
use crate::support::management::{Watcher, record_of, with_cluster};
use crate::support::objects::Crd;
use crate::support::wait::until;

const WATCH: &str = "watch --ledger cluster --ledger-namespace default";

async fn watch_vpc(desk: &Desk, server: &ApiServer) -> (Watcher, Value) {
    server.define_ledger().await;
    server.define(VPCS).await;
    let vpc = server.create(&managed(VPCS, "main", &[FINALIZER])).await;
    (Watcher::start(desk, desk.command(WATCH)).await, vpc)
}

async fn until_recorded(server: &ApiServer, object: &Value) {
    until("the owner and the listing are in the ledger", async || {
        let ledger = server.ledger().await;
        record_of(&ledger, object).filter(|_| !ledger.header.listed_at.is_empty())
    })
    .await;
}

/// The `Stack` objects of the header and of the one stack.
async fn header_and_record(server: &ApiServer) -> [Value; 2] {
    let objects = server.list("unmoor.dev/v1alpha1", "Stack").await;
    objects.try_into().unwrap()
}

#[test]
fn a_ledger_whose_crd_goes_makes_every_replica_unready_and_is_written_again() {
    with_cluster(async |desk, server| {
        let (mut leader, quiet) = watch_vpc(desk, server).await;
        let mut standby = Watcher::start(desk, desk.command(WATCH)).await;
        let crd = ClusterLedger::definition();
        server.delete(&crd).await;
        until("the CRD is gone", async || {
            server.get(&crd).await.is_none().then_some(())
        })
        .await;
        for watcher in [&mut leader, &mut standby] {
            watcher.until("/readyz", "the ledger cannot be read").await;
            let page = watcher.until("/metrics", "unmoor_ready 0.0").await;
            assert!(page.contains("unmoor_ledger_readable 0.0"), "{page}");
        }
        let brief = server.create(&managed(VPCS, "brief", &[FINALIZER])).await;
        server.remove(&brief).await;

        server.define_ledger().await;
        until_recorded(server, &quiet).await;
        until_deletion_is_recorded(server, &brief).await;
        for watcher in [&mut leader, &mut standby] {
            watcher.until("/readyz", "ok").await;
        }
    });
}

#[test]
fn a_record_a_header_or_a_file_that_is_deleted_is_written_again() {
    with_cluster(async |desk, server| {
        let (_watcher, vpc) = watch_vpc(desk, server).await;
        let _other = Watcher::start(desk, desk.command("watch --ledger ledger.json")).await;
        fs::remove_file(desk.path("ledger.json")).unwrap();
        for object in header_and_record(server).await {
            server.delete(&object).await;
            until_recorded(server, &vpc).await;
        }
        until("the file has the owner", async || {
            let bytes = fs::read(desk.path("ledger.json")).ok()?;
            record_of(&document::decode(&bytes).unwrap(), &vpc)
        })
        .await;
    });
}

#[test]
fn a_malformed_owner_makes_it_unready_until_that_is_mended() {
    with_cluster(async |desk, server| {
        let platforms = Crd {
            group: "platform.example.org",
            kind: "XPlatform",
            categories: &["composite"],
            ..VPCS
        };
        server.define(platforms).await;
        let composite = server.create(&managed(platforms, "shop", &[])).await;
        let (mut watcher, vpc) = watch_vpc(desk, server).await;
        for (owner, field, kind) in [
            (composite, "resourceRefs", "xplatforms.platform.example.org"),
            (vpc, "managementPolicies", "vpcs.ec2.aws.upbound.io"),
        ] {
            server.patch(&owner, &json!({"spec": {field: 7}})).await;
            let reason = format!("cannot follow {kind} in test");
            watcher.until("/readyz", &reason).await;
            watcher.until("/metrics", "unmoor_ready 0.0").await;
            server.patch(&owner, &json!({"spec": {field: null}})).await;
            watcher.until("/readyz", "ok").await;
        }
    });
}

#[test]
fn a_corrupt_stack_stops_no_recording_and_no_hold_but_every_deletion() {
    with_cluster(async |desk, server| {
        let leak = desk.orphan(&desk.suspect("shop"));
        let (mut first, vpc) = watch_vpc(desk, server).await;
        let [_, record] = header_and_record(server).await;
        let garbage = json!({"spec": {"record": "{\"name\": \"ma"}});
        let corrupt = server.patch(&record, &garbage).await;
        let name = corrupt["metadata"]["name"].as_str().unwrap();
        let named = format!("Stack {name} is corrupt");
        first.until("/metrics", "unmoor_damaged_records 1.0").await;
        assert!(first.process.log().contains(&named));
        assert!(first.process.terminate().success());

        let mut second = Watcher::start(desk, desk.command(WATCH)).await;
        server.delete(&vpc).await;
        let other = server.create(&managed(VPCS, "other", &[FINALIZER])).await;
        server.remove(&other).await;
        until_deletion_is_recorded(server, &other).await;

        let collect = "collect --yes --account ACCOUNT --grace 0s -o json";
        for ledger in ["cluster", "laptop.json"] {
            let ran = desk.run(&format!("{collect} --ledger {ledger}"), 1);
            assert_eq!(ran.prints(&named).verdict_of(&leak), "unknown");
        }
        assert_eq!(desk.aws.mutations(), []);
        desk.run("ledger export --ledger cluster", 1).logs(&named);
        desk.run("doctor --ledger cluster", 1).prints(&named);
        desk.run("hold --ledger cluster", 0);
        assert!(server.ledger().await.header.hold.is_some());
        desk.run("hold --lift --ledger cluster", 0);
        assert_eq!(server.get(&corrupt).await.unwrap(), corrupt);

        server
            .patch(&record, &json!({"spec": record["spec"]}))
            .await;
        second.until("/metrics", "unmoor_damaged_records 0.0").await;
        until_deletion_is_recorded(server, &vpc).await;
    });
}

#[test]
fn a_corrupt_header_stops_no_recording_and_takes_no_hold() {
    with_cluster(async |desk, server| {
        let (_watcher, vpc) = watch_vpc(desk, server).await;
        let [header, _] = header_and_record(server).await;
        let misspelt = json!({"spec": {"record": r#"{"hold": 7}"#}});
        let corrupt = server.patch(&header, &misspelt).await;
        server.remove(&vpc).await;
        until_deletion_is_recorded(server, &vpc).await;
        desk.run("hold --ledger cluster", 1)
            .logs("Stack ledger is corrupt")
            .logs("Only ConfigMap");
        assert_eq!(server.get(&corrupt).await.unwrap(), corrupt);
    });
}

#[test]
fn a_deletion_just_before_sigterm_is_written() {
    with_cluster(async |desk, server| {
        let (mut watcher, _) = watch_vpc(desk, server).await;
        let brief = server.create(&managed(VPCS, "brief", &[FINALIZER])).await;
        server.remove(&brief).await;
        assert!(watcher.process.terminate().success());
        let record = record_of(&server.ledger().await, &brief).unwrap();
        assert!(record.last_state.known);
    });
}

#[test]
fn the_only_replica_records_through_an_outage_and_takes_its_lease_back() {
    let desk = &Desk::new();
    desk.runtime.block_on(async {
        let server = &mut ApiServer::start().await;
        desk.connect(server, ADMIN);
        let (mut watcher, vpc) = watch_vpc(desk, server).await;
        let metadata = json!({"name": "unmoor-watch"});
        let lease =
            json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata});
        let before = server.get(&lease).await.unwrap();

        server.restart_after(Duration::from_secs(11)).await;
        watcher.until("/metrics", "unmoor_leader 1.0").await;
        watcher.until("/readyz", "ok").await;
        let log = watcher.process.log();
        assert!(
            log.contains("lost the Lease") && log.contains("leading again"),
            "{log}"
        );
        let after = server.get(&lease).await.unwrap();
        assert_eq!(after["spec"]["acquireTime"], before["spec"]["acquireTime"]);
        server.remove(&vpc).await;
        until_deletion_is_recorded(server, &vpc).await;
    });
}
