//! The ledger in the cluster, and the Lease that guards a collection.

use serde_json::{Value, json};
use unmoor_core::ledger::{StackRecord, Summary};
use unmoor_core::{Ledger, StackId, Verdict};
use unmoor_kubernetes::{ClusterLedger, Lease, Snapshot};

use super::cluster;
use crate::support::api_server::{ADMIN, ApiServer};
use crate::support::drift::assert_current;

fn record(name: String) -> StackRecord {
    let summary = Summary {
        verdict: Verdict::Orphaned,
        resources: 3,
        monthly_cost_usd: 73.5,
        since: "2026-03-01T10:00:00Z".parse().ok(),
        collect_after: None,
        scopes: Default::default(),
    };
    StackRecord {
        name,
        summary: Some(summary),
        ..StackRecord::default()
    }
}

#[test]
fn the_crd_in_the_chart_is_the_one_in_the_code() {
    let yaml = serde_saphyr::to_string(&ClusterLedger::definition()).unwrap();
    let expected =
        format!("# Generated from providers/kubernetes/src/ledger/definition.rs.\n{yaml}");
    assert_current("deploy/chart/crds/stacks.unmoor.dev.yaml", &expected);
}

#[tokio::test]
async fn records_of_any_size_are_written_by_compare_and_swap() {
    let server = ApiServer::start().await;
    let cluster = cluster(&server, ADMIN).await;
    let store = ClusterLedger::new(&cluster, Some("ops".into()));
    assert!(store.read().await.unwrap().is_none());
    server.install_crd(&ClusterLedger::definition()).await;
    server.create_namespace("ops").await;
    let stacks = async || server.list("unmoor.dev/v1alpha1", "Stack").await;
    let write = async |base: &Snapshot, ledger: &Ledger| {
        store.write(base.clone(), |it| it.clone_from(ledger)).await
    };

    let (small, huge) = (StackId::from("s-1"), StackId::from("s-2"));
    let empty = store.read().await.unwrap().unwrap();
    let mut ledger = empty.ledger().clone();
    ledger
        .stacks
        .insert(small.clone(), record("team/web".into()));
    let mut random = fastrand::Rng::with_seed(1);
    let noise = std::iter::repeat_with(|| random.alphanumeric()).take(1_600_000);
    ledger
        .stacks
        .insert(huge.clone(), record("team/fleet".into()));
    ledger
        .stacks
        .get_mut(&huge)
        .unwrap()
        .notified
        .insert(noise.collect());
    let first = write(&empty, &ledger).await.unwrap();
    let before = stacks().await;
    assert!(before.len() > 4, "the huge record is in pieces");
    let columns = ["name", "verdict", "monthlyCost"].map(|key| &before[1]["spec"][key]);
    assert_eq!(columns, ["team/web", "orphaned", "$73.50/month"]);

    for object in before.iter().chain([&ClusterLedger::definition()]) {
        let annotations = &object["metadata"]["annotations"];
        assert_eq!(annotations["kustomize.toolkit.fluxcd.io/prune"], "disabled");
    }

    let finder = ClusterLedger::new(&cluster, None);
    assert!(*finder.read().await.unwrap().unwrap().ledger() == ledger);
    assert_eq!(finder.location(), "namespace ops of cluster test");
    finder
        .event(&small, "Collected", &"é".repeat(900), false)
        .await
        .unwrap();
    let events = server.list("v1", "Event").await;
    assert!(
        events
            .iter()
            .any(|it| it["involvedObject"]["uid"] == before[1]["metadata"]["uid"])
    );

    ledger.stacks.insert(huge.clone(), record("shrunk".into()));
    let second = write(&first, &ledger).await.unwrap();
    let after = stacks().await;
    assert_eq!(
        (after.len(), &after[..2]),
        (3, &before[..2]),
        "only that record was written"
    );
    assert!(write(&empty, &ledger).await.unwrap_err().is_conflict());
    assert!(write(&first, &ledger).await.unwrap_err().is_conflict());
    let mut expired = ledger.clone();
    expired.stacks.remove(&huge);
    assert!(write(&first, &expired).await.unwrap_err().is_conflict());
    write(&second, &expired).await.unwrap();
    ledger.stacks.insert(huge, record("revived".into()));
    assert!(write(&second, &ledger).await.unwrap_err().is_conflict());
    assert_eq!(*store.read().await.unwrap().unwrap().ledger(), expired);

    let refusal = async |store: &ClusterLedger| store.read().await.unwrap_err().to_string();
    let newer = server
        .patch(&after[1], &json!({"spec": {"format": 99}}))
        .await;
    assert!(refusal(&store).await.contains("format 99"));
    assert_eq!(server.get(&newer).await, Some(newer));
    let mut stray = after[0].clone();
    stray["metadata"] = json!({"name": "ledger"});
    server.create(&stray).await;
    assert!(refusal(&finder).await.contains("each of default, ops"));
}

#[tokio::test]
async fn a_lease_has_one_holder_whatever_the_clocks_say() {
    let server = ApiServer::start().await;
    let cluster = cluster(&server, ADMIN).await;
    let acquire = async |holder| {
        Lease::new(&cluster, "default", "lock", holder)
            .acquire()
            .await
            .unwrap()
    };
    let lease = |spec: Value| {
        let metadata = json!({"name": "lock"});
        json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata, "spec": spec})
    };

    let first = acquire("a").await.unwrap();
    assert!(
        acquire("a").await.is_none(),
        "a namesake is another process"
    );
    assert!(first.is_held());
    first.release().await;
    assert_eq!(
        server.get(&lease(json!({}))).await.unwrap()["spec"]["holderIdentity"],
        ""
    );

    let second = acquire("b").await.unwrap();
    let dead_with_a_fast_clock = lease(json!({
        "holderIdentity": "c",
        "leaseDurationSeconds": 1,
        "renewTime": "2999-01-01T00:00:00.000000Z",
    }));
    server
        .patch(&dead_with_a_fast_clock, &dead_with_a_fast_clock)
        .await;
    second.lost().await;
    assert!(!second.is_held());
    let bid = Lease::new(&cluster, "default", "lock", "d");
    let third = bid.acquire().await.unwrap().unwrap();
    assert!(third.is_held());
    let again = bid.acquire().await.unwrap();
    assert!(again.is_some(), "a bid does not wait for itself");
}

#[tokio::test]
async fn a_name_from_a_tag_stays_text_in_the_columns_and_the_events() {
    let server = ApiServer::start().await;
    server.define_ledger().await;
    let store = ClusterLedger::new(&cluster(&server, ADMIN).await, None);
    let (id, name) = (StackId::from("s-1"), "shop\x1b[2J\n\u{202e}");
    let add = |ledger: &mut Ledger| _ = ledger.stacks.insert(id.clone(), record(name.into()));
    let empty = store.read().await.unwrap().unwrap();
    store.write(empty, add).await.unwrap();
    store.event(&id, "Found", name, true).await.unwrap();

    let spelled = r"shop\u001b[2J\u000a\u202e";
    let stacks = server.list("unmoor.dev/v1alpha1", "Stack").await;
    assert_eq!(stacks[1]["spec"]["name"], spelled);
    let events = server.list("v1", "Event").await;
    assert!(events.iter().any(|it| it["message"] == spelled));
    assert_eq!(server.ledger().await.stacks[&id].name, name);
}
