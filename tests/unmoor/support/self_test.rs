//! The other tests trust these helpers, so they are checked too.

use std::process::Command;

use k8s_openapi::api::core::v1::Namespace;
use kube::Api;
use serde_json::{Value, json};

use super::api_server::{ADMIN, ApiServer, POWERLESS};
use super::objects::Crd;
use super::tools::{chromium, succeed, tool};

const VPC: Crd = Crd {
    group: "ec2.aws.m.upbound.io",
    version: "v1beta1",
    kind: "VPC",
    scope: "Namespaced",
    categories: &["managed"],
};

fn vpc() -> Value {
    json!({
        "apiVersion": "ec2.aws.m.upbound.io/v1beta1",
        "kind": "VPC",
        "metadata": {"name": "shop", "namespace": "team", "finalizers": ["example.org/hold"]},
        "status": {"atProvider": {"id": "vpc-1"}},
    })
}

#[tokio::test]
async fn an_object_outlives_a_restart_and_a_deletion_until_it_is_removed() {
    let mut server = ApiServer::start().await;
    server.define(VPC).await;
    server.create_namespace("team").await;
    let created = server.create(&vpc()).await;
    assert_eq!(created["status"]["atProvider"]["id"], "vpc-1");

    server.restart().await;
    let listed = server.list("ec2.aws.m.upbound.io/v1beta1", "VPC").await;
    assert_eq!(listed, [created]);

    server.delete(&vpc()).await;
    let deleting = server.get(&vpc()).await.unwrap();
    assert!(deleting["metadata"]["deletionTimestamp"].is_string());

    server.remove(&vpc()).await;
    assert_eq!(server.get(&vpc()).await, None);
}

#[tokio::test]
async fn each_token_is_its_own_user_and_each_server_its_own_cluster() {
    let issuer = "https://issuer.example.org";
    let server = ApiServer::with_issuer(issuer).await;
    let kubectl = |token: &str, arguments: &[&str]| {
        let mut command = tool("kubectl");
        command.env("KUBECONFIG", server.kubeconfig(token));
        succeed(command.arg("--cache-dir=").args(arguments))
    };
    let account =
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "job"}});
    server.create(&account).await;

    let token = server.service_account_token("default", "job").await;
    assert!(kubectl(&token, &["auth", "whoami"]).contains("system:serviceaccount:default:job"));
    assert!(kubectl(ADMIN, &["get", "--raw=/.well-known/openid-configuration"]).contains(issuer));

    let namespaces = Api::<Namespace>::all(server.client_as(POWERLESS).await);
    let refusal = namespaces.get("default").await.unwrap_err();
    assert!(matches!(refusal, kube::Error::Api(status) if status.code == 403));

    assert_eq!(server.another().await.get(&account).await, None);
}

#[test]
fn the_browser_is_a_chromium() {
    assert!(succeed(Command::new(chromium()).arg("--version")).contains("Chrom"));
}
