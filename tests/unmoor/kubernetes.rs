//! The Kubernetes provider against a real API server.

mod cache;
mod ledger;
pub mod owners;
mod watch;

use serde_json::{Value, json};
use unmoor_kubernetes::{Access, Cluster, connect};

use crate::support::api_server::ApiServer;
use crate::support::objects::Crd;

pub const FINALIZER: &str = "finalizer.managedresource.crossplane.io";
pub const VPCS: Crd = Crd {
    group: "ec2.aws.upbound.io",
    version: "v1beta1",
    kind: "VPC",
    scope: "Cluster",
    categories: &["managed"],
};

pub async fn cluster(server: &ApiServer, token: &str) -> Cluster {
    let access = Access {
        kubeconfig: Some(server.kubeconfig(token)),
        contexts: Vec::new(),
    };
    connect(&access).await.unwrap().remove(0)
}

pub fn managed(crd: Crd, name: &str, finalizers: &[&str]) -> Value {
    json!({
        "apiVersion": format!("{}/{}", crd.group, crd.version),
        "kind": crd.kind,
        "metadata": {"name": name, "finalizers": finalizers},
        "spec": {"forProvider": {"region": "eu-west-1"}},
    })
}
