//! `unmoor nodes` against a real API server and the simulator.
//!
//! A server's start is slow, so each test plays several cases on one, each with new Nodes.

mod chart;
mod demo;
mod fence;
mod stuck;
mod zombie;

use std::path::PathBuf;
use std::process::{Output, Stdio};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Node;
use kube::Api;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;
use unmoor_simulator::{DEFAULT_ACCOUNT, DEFAULT_REGION, InstanceSpec, Server, Simulator};

use crate::support::api_server::{ADMIN, ApiServer};
use crate::support::process::free_ports;
use crate::support::sandbox::confine;

const HARMLESS: &str = "wrangler.cattle.io/cisnetworkpolicy-node";
const FENCE: &str = "nodes --yes --fence --account ACCOUNT";
const SERVERS: usize = 3;
const SERVER: usize = 0;
const AGENT: usize = 4;

/// An RKE2 cluster of three servers and three agents, called `n0` to `n5`.
struct Edge<'a> {
    api: &'a ApiServer,
    aws: Simulator,
    endpoint: Server,
    home: TempDir,
    kubeconfig: PathBuf,
    /// Where a watcher would listen.
    service: String,
    subnet: String,
    machines: Vec<String>,
}

fn node(number: usize) -> Value {
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": format!("n{number}")}})
}

fn readiness(status: &str) -> Value {
    json!({"conditions": [{"type": "Ready", "status": status, "lastTransitionTime": Timestamp::now()}]})
}

impl<'a> Edge<'a> {
    /// Replaces the server's Nodes with new ones that name no instance.
    async fn new(api: &'a ApiServer) -> Self {
        let aws = Simulator::new(1);
        aws.set_time_scale(0.002);
        let subnet = aws.builder().subnet(&aws.builder().vpc());
        let (endpoint, home) = (aws.serve().await.unwrap(), TempDir::new().unwrap());
        let mut edge = Self {
            api,
            aws,
            endpoint,
            home,
            kubeconfig: api.kubeconfig(ADMIN),
            service: format!("127.0.0.1:{}", free_ports::<1>()[0]),
            subnet,
            machines: Vec::new(),
        };
        for old in api.list("v1", "Node").await {
            api.remove(&old).await;
        }
        for number in 0..6 {
            edge.machines.push(edge.launch(number));
            edge.join(number, &format!("rke2://n{number}")).await;
        }
        edge
    }

    fn launch(&self, number: usize) -> String {
        let address = format!("10.0.8.1{number}");
        let spec = InstanceSpec {
            subnet: &self.subnet,
            private_address: Some(&address),
            ..InstanceSpec::default()
        };
        self.aws.builder().instance(spec)
    }

    async fn join(&self, number: usize, provider_id: &str) {
        let mut node = node(number);
        if number < SERVERS {
            node["metadata"]["labels"] = json!({"node-role.kubernetes.io/control-plane": "true", "node-role.kubernetes.io/etcd": "true"});
        }
        node["spec"] = json!({"providerID": provider_id, "taints": [{"key": "example.org/own", "effect": "NoSchedule"}]});
        node["status"] = readiness("True");
        node["status"]["addresses"] =
            json!([{"type": "InternalIP", "address": format!("10.0.8.1{number}")}]);
        self.api.create(&node).await;
    }

    /// Replaces a Node with one whose provider id names this instance.
    async fn rejoin_as(&self, number: usize, instance: &str) {
        self.api.remove(&node(number)).await;
        self.join(number, &format!("aws:///{DEFAULT_REGION}a/{instance}"))
            .await;
    }

    async fn silence(&self, number: usize) {
        self.api
            .patch_status(&node(number), &readiness("Unknown"))
            .await;
    }

    async fn edit(&self, number: usize, metadata: Value) {
        self.api
            .patch(&node(number), &json!({"metadata": metadata}))
            .await;
    }

    async fn delete_held_by(&self, number: usize, finalizers: &[&str]) {
        self.edit(number, json!({"finalizers": finalizers})).await;
        self.api.delete(&node(number)).await;
    }

    async fn stored(&self, number: usize) -> Option<Node> {
        Api::all(self.api.client())
            .get_opt(&format!("n{number}"))
            .await
            .unwrap()
    }

    async fn finalizers(&self, number: usize) -> Vec<String> {
        self.stored(number)
            .await
            .and_then(|it| it.metadata.finalizers)
            .unwrap_or_default()
    }

    /// Whether it is out of service. The taint that it began with must still be there.
    async fn is_tainted(&self, number: usize) -> bool {
        let taints = self
            .stored(number)
            .await
            .unwrap()
            .spec
            .unwrap()
            .taints
            .unwrap();
        assert_eq!(taints[0].key, "example.org/own");
        taints
            .iter()
            .any(|it| it.key == "node.kubernetes.io/out-of-service")
    }

    /// The reasons of the Events on a Node, in the alphabet's order.
    async fn events(&self, number: usize) -> Vec<String> {
        let uid = self.stored(number).await.unwrap().metadata.uid.unwrap();
        let events = self.api.list("v1", "Event").await;
        let own = events
            .iter()
            .filter(|it| it["involvedObject"]["uid"] == uid);
        let mut reasons: Vec<_> = own
            .map(|it| it["reason"].as_str().unwrap().to_owned())
            .collect();
        reasons.sort();
        reasons
    }

    fn power(&self, number: usize) -> &str {
        self.aws.state(&self.machines[number]).unwrap()
    }

    /// unmoor with these words and no grace. `ACCOUNT` stands for the account's id.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_unmoor"));
        command.args(line.replace("ACCOUNT", DEFAULT_ACCOUNT).split(' '));
        let (endpoint, home) = (self.endpoint.url(), self.home.path());
        confine(command.as_std_mut(), endpoint, DEFAULT_REGION, home)
            .env("KUBECONFIG", &self.kubeconfig)
            .envs([("UNMOOR_GRACE", "0s"), ("UNMOOR_OUTPUT", "json")]);
        command.kill_on_drop(true);
        command
    }

    async fn run(&self, line: &str, status: i32) -> Printed {
        run(&mut self.command(line), status).await
    }
}

async fn run(command: &mut Command, expected: i32) -> Printed {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().await.unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(status.code(), Some(expected), "{stdout}\n{stderr}");
    Printed(stdout)
}

struct Printed(String);

impl Printed {
    /// The items of one of the report's lists.
    fn list(&self, name: &str) -> Vec<Value> {
        let report: Value = serde_json::from_str(&self.0).unwrap();
        report[name].as_array().unwrap().clone()
    }

    fn column(&self, list: &str, field: &str) -> Vec<String> {
        self.list(list)
            .iter()
            .map(|it| it[field].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    fn node(&self, number: usize) -> Value {
        let found = self
            .list("nodes")
            .into_iter()
            .find(|it| it["name"] == format!("n{number}"));
        found.expect("the Node is listed")
    }

    /// The message of a Node's evidence with this code.
    #[track_caller]
    fn evidence(&self, number: usize, code: &str) -> String {
        let node = self.node(number);
        let note = node["evidence"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["code"] == code);
        note.unwrap_or_else(|| panic!("no {code} in {node}"))["message"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}
