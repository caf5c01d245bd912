//! What every home of the ledger promises.

use std::collections::BTreeSet;
use std::fs;

use futures::future::try_join_all;
use serde_json::json;
use unmoor::ledger::{ClusterStore, FileStore, S3Store, Store};
use unmoor_core::{Ledger, StackId};
use unmoor_simulator::Simulator;

use super::{BUCKET, KEY};
use crate::kubernetes::cluster;
use crate::support::api_server::{ADMIN, ApiServer};

const DAMAGED: [(&str, &str); 4] = [
    (r#"{"format": 0, "header": {}, "stacks": {}}"#, "no release"),
    (r#"{"format": 1, "header": {"ho"#, "is damaged"),
    ("", "is damaged"),
    (r#"{"format": 3, "records": []}"#, "upgrade unmoor"),
];

fn mark(ledger: &mut Ledger, stack: &StackId, mark: usize) {
    let record = ledger.stacks.entry(stack.clone()).or_default();
    record.notified.insert(mark.to_string());
}

/// Writers that race, in whole or in part, lose nothing. A lock has one holder for each account.
async fn assert_shared_safely(one: &dyn Store, other: &dyn Store) {
    const WRITERS: usize = 6;
    let id = StackId::from("s-1");
    let only = BTreeSet::from([id.clone()]);
    let write = async |n| match n % 2 {
        0 => one.update(&|ledger| mark(ledger, &id, n)).await.map(drop),
        _ => other
            .update_stacks(&only, &|ledger| mark(ledger, &id, n))
            .await
            .map(drop),
    };
    try_join_all((0..WRITERS).map(write)).await.unwrap();
    let ledger = other.load().await.unwrap().unwrap();
    assert_eq!(ledger.stacks[&id].notified.len(), WRITERS);
    assert_eq!(one.header().await.unwrap(), Some(ledger.header));

    let [account, neighbour] = ["111111111111", "222222222222"];
    let mut lock = one.try_lock(account, "one").await.unwrap().unwrap();
    assert!(other.try_lock(account, "other").await.unwrap().is_none());
    assert!(other.try_lock(neighbour, "other").await.unwrap().is_some());
    assert!(lock.confirm().await);
    lock.release().await;
    assert!(other.try_lock(account, "other").await.unwrap().is_some());
}

async fn assert_refused(store: &dyn Store, words: &str) {
    let id = StackId::from("s-1");
    let change = |ledger: &mut Ledger| mark(ledger, &id, 99);
    for error in [
        store.load().await.unwrap_err(),
        store.update(&change).await.unwrap_err(),
        store
            .update_stacks(&[id.clone()].into(), &change)
            .await
            .unwrap_err(),
    ] {
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_file_is_shared_safely_and_left_alone_if_it_cannot_be_opened() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state/ledger.json");
    let store = FileStore::new(&path);
    assert_eq!(store.load().await.unwrap(), None);
    assert_shared_safely(&store, &FileStore::new(&path)).await;
    for (text, words) in DAMAGED {
        fs::write(&path, text).unwrap();
        assert_refused(&store, words).await;
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

#[tokio::test]
async fn a_file_is_written_only_if_the_ledger_changed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ledger.json");
    let (store, stack) = (FileStore::new(&path), StackId::from("s-1"));
    store.update(&|it| mark(it, &stack, 1)).await.unwrap();
    // A folder in the draft's place makes every write fail.
    fs::create_dir(path.with_added_extension("new")).unwrap();
    let unchanged = store.update(&|it| mark(it, &stack, 1)).await.unwrap();
    let error = store.update(&|it| mark(it, &stack, 2)).await.unwrap_err();
    assert!(error.to_string().contains("cannot write"), "{error}");
    assert_eq!(store.load().await.unwrap(), Some(unchanged));
}

#[tokio::test]
async fn an_object_in_s3_is_shared_safely_and_left_alone_if_it_cannot_be_opened() {
    let aws = Simulator::new(1);
    aws.add_bucket(BUCKET);
    aws.set_latency(std::time::Duration::from_millis(5));
    let open = async || {
        S3Store::open(&unmoor::demo::settings(&aws), BUCKET, KEY)
            .await
            .unwrap()
    };
    let store = open().await;
    assert_eq!(store.load().await.unwrap(), None);
    assert_shared_safely(&store, &open().await).await;
    assert!(
        aws.mutations().iter().any(|call| call.error.is_some()),
        "the writers raced"
    );
    for (text, words) in DAMAGED {
        aws.put_object(BUCKET, KEY, text);
        assert_refused(&store, words).await;
        assert_eq!(aws.object(BUCKET, KEY).unwrap(), text);
    }
}

#[tokio::test]
async fn objects_in_a_cluster_are_shared_safely_and_left_alone_if_they_cannot_be_opened() {
    let server = ApiServer::start().await;
    let open = async || ClusterStore::new(&cluster(&server, ADMIN).await, Some("default"));
    let store = open().await;
    assert_eq!(store.header().await.unwrap(), None);
    server.define_ledger().await;
    assert_shared_safely(&store, &open().await).await;

    let (huge, mut random) = (StackId::from("s-2"), fastrand::Rng::with_seed(1));
    let name: String = std::iter::repeat_with(|| random.alphanumeric())
        .take(1 << 20)
        .collect();
    let only = BTreeSet::from([huge.clone()]);
    let grow = |ledger: &mut Ledger| {
        _ = ledger
            .stacks
            .entry(huge.clone())
            .or_default()
            .notified
            .insert(name.clone())
    };
    store.update_stacks(&only, &grow).await.unwrap();
    store
        .update_stacks(&only, &|ledger| mark(ledger, &huge, 1))
        .await
        .unwrap();
    assert_eq!(server.ledger().await.stacks[&huge].notified.len(), 2);

    let object =
        json!({"apiVersion": "unmoor.dev/v1alpha1", "kind": "Stack", "metadata": {"name": "s-1"}});
    let corrupt = server
        .patch(&object, &json!({"spec": {"record": "{"}}))
        .await;
    let id = StackId::from("s-1");
    let both = |ledger: &mut Ledger| [&id, &huge].into_iter().for_each(|it| mark(ledger, it, 99));
    let error = store.update(&both).await.unwrap_err().to_string();
    assert!(error.contains("Stack s-1 is corrupt"), "{error}");
    let ledger = server.ledger().await;
    assert!(ledger.damaged.contains_key(&id) && !ledger.stacks.contains_key(&id));
    assert_eq!(ledger.stacks[&huge].notified.len(), 3);
    assert_eq!(server.get(&object).await, Some(corrupt));

    let newer = server.patch(&object, &json!({"spec": {"format": 3}})).await;
    assert_refused(&store, "upgrade unmoor").await;
    assert_eq!(server.get(&object).await, Some(newer));
}

#[tokio::test]
async fn thousands_of_nodes_make_no_write_in_a_cluster_read_the_other_stacks() {
    let server = ApiServer::start().await;
    server.define_ledger().await;
    let store = ClusterStore::new(&cluster(&server, ADMIN).await, Some("default"));
    let (uid, id) = ("management".into(), StackId::from("s-1"));
    let add_nodes = |ledger: &mut Ledger| {
        let nodes = &mut ledger.node_history_mut(&uid).nodes;
        for _ in 0..5000 {
            let record = nodes.entry(format!("{:036}", nodes.len()).into());
            record.or_default().identity.name = "ip-10-0-0-1.us-west-2.compute.internal".repeat(2);
        }
    };
    store.update(&add_nodes).await.unwrap();
    // Any read of this one would fail.
    let newer = json!({
        "apiVersion": "unmoor.dev/v1alpha1",
        "kind": "Stack",
        "metadata": {"name": "s-2"},
        "spec": {"format": 99, "name": "newer", "record": "{}"},
    });
    server.create(&newer).await;

    let only = [id.clone()].into();
    store
        .update_stacks(&only, &|it| mark(it, &id, 1))
        .await
        .unwrap();
    let only = [Ledger::node_history_id(&uid)].into();
    let add_more = |ledger: &mut Ledger| {
        assert_eq!(ledger.node_history(&uid).unwrap().nodes.len(), 5000);
        add_nodes(ledger);
    };
    store.update_stacks(&only, &add_more).await.unwrap();
    assert!(store.load().await.is_err());
}
