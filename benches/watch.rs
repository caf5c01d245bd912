//! How soon `unmoor watch` has a deletion in the cluster's ledger, and in how much memory, with
//! 20,000 owners in a real API server: `cargo bench --bench watch`. It needs Linux's `/proc`.
#![cfg(test)]

/// The servers of the tests.
#[path = "../tests/unmoor/support"]
pub mod support {
    pub mod api_server;
    pub mod claims;
    pub mod objects;
    pub mod process;
    pub mod tools;
    pub mod wait;
}

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use serde_json::{Value, json};
use unmoor::demo::CrossplaneStack;
use unmoor_kubernetes::ClusterLedger;
use unmoor_simulator::Simulator;

use self::support::api_server::{ADMIN, ApiServer};
use self::support::process::{Process, free_ports};
use self::support::wait::until;

const OWNERS: usize = 20_000;
const DELETIONS: usize = 20;
const CREATES_AT_ONCE: usize = 16;
const POLL: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(60);

#[tokio::main]
async fn main() {
    let server = ApiServer::start().await;
    server.install_crd(&ClusterLedger::definition()).await;
    let stacks = populate(&server).await;
    let owners: usize = stacks.iter().map(|stack| stack.objects().count()).sum();
    println!("{owners} owners in {} stacks", stacks.len());

    let folder = tempfile::tempdir().unwrap();
    for (ledger, doomed) in ["an empty", "a full"]
        .into_iter()
        .zip(stacks.chunks(DELETIONS))
    {
        let started = Instant::now();
        let mut watcher = watch(&server, &folder.path().join("watch.log")).await;
        let ready = started.elapsed();
        let delays = delete(&server, doomed).await;
        println!(
            "from {ledger} ledger: ready in {ready:.1?}; a deletion is recorded in {:.2?} (median), \
             {:.2?} (worst); peak memory {} MiB, of which {} MiB is mapped code",
            delays[delays.len() / 2],
            delays[delays.len() - 1],
            memory_kib(&watcher, "VmHWM:") >> 10,
            memory_kib(&watcher, "RssFile:") >> 10,
        );
        assert!(watcher.terminate().success());
    }
}

async fn populate(server: &ApiServer) -> Vec<CrossplaneStack> {
    let build =
        |n: usize| CrossplaneStack::new(&Simulator::new(n as u64).builder(), &format!("team-{n}"));
    let sample = build(0);
    server.define_kinds_of(&sample).await;
    // Without the subresource, an object and its status take one request.
    for mut crd in server
        .list("apiextensions.k8s.io/v1", "CustomResourceDefinition")
        .await
    {
        crd["spec"]["versions"][0]["subresources"] = Value::Null;
        server.patch(&crd, &json!({"spec": crd["spec"]})).await;
    }
    let create = async |mut stack: CrossplaneStack| {
        post(server, &stack.claim).await;
        let uid = post(server, &stack.composite).await.metadata.uid;
        for managed in &mut stack.managed {
            managed["metadata"]["ownerReferences"][0]["uid"] = json!(uid);
            post(server, managed).await;
        }
        stack
    };
    let stacks = stream::iter(0..OWNERS.div_ceil(sample.objects().count())).map(build);
    stacks.map(create).buffered(CREATES_AT_ONCE).collect().await
}

/// The API of an object's kind, found without asking the server.
fn api_of(server: &ApiServer, object: &DynamicObject) -> Api<DynamicObject> {
    let kind = GroupVersionKind::try_from(object.types.as_ref().unwrap()).unwrap();
    let resource = ApiResource::from_gvk(&kind);
    match &object.metadata.namespace {
        Some(namespace) => Api::namespaced_with(server.client(), namespace, &resource),
        None => Api::all_with(server.client(), &resource),
    }
}

async fn post(server: &ApiServer, object: &Value) -> DynamicObject {
    let object = serde_json::from_value(object.clone()).unwrap();
    api_of(server, &object)
        .create(&Default::default(), &object)
        .await
        .unwrap()
}

/// Starts a watcher, and waits until it has recorded every owner.
async fn watch(server: &ApiServer, log: &Path) -> Process {
    let address = format!("127.0.0.1:{}", free_ports::<1>()[0]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_unmoor"));
    command
        .env_clear()
        .env("KUBECONFIG", server.kubeconfig(ADMIN));
    command.args([
        "watch",
        "--ledger=cluster",
        "--ledger-namespace=default",
        "--listen",
        &address,
    ]);
    let mut watcher = Process::spawn(&mut command, log);
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    until("the watcher is ready", async || {
        watcher.assert_running();
        let reply = client.get(format!("http://{address}/readyz")).send().await;
        reply.ok()?.error_for_status().ok()
    })
    .await;
    watcher
}

/// Deletes each claim in turn. Gives the times from the request to the changed record, sorted.
async fn delete(server: &ApiServer, stacks: &[CrossplaneStack]) -> Vec<Duration> {
    let records = server.list("unmoor.dev/v1alpha1", "Stack").await;
    let mut delays = Vec::new();
    for stack in stacks {
        let name = format!("default/{}", stack.platform.name);
        let record = records
            .iter()
            .find(|it| it["spec"]["name"] == *name)
            .unwrap();
        let record: DynamicObject = serde_json::from_value(record.clone()).unwrap();
        let (api, id) = (api_of(server, &record), record.metadata.name.unwrap());
        let started = Instant::now();
        server.delete(&stack.claim).await;
        while !api.get(&id).await.unwrap().data["spec"]["record"]
            .to_string()
            .contains("deleted_at")
        {
            assert!(started.elapsed() < PATIENCE, "{name} was not recorded");
            tokio::time::sleep(POLL).await;
        }
        delays.push(started.elapsed());
    }
    delays.sort();
    delays
}

fn memory_kib(process: &Process, field: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(field))
        .unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}
