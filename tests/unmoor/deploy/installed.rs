//! The chart in a real API server.

use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use serde_json::{Value, json};

use super::acting;
use crate::support::api_server::{ADMIN, ApiServer};
use crate::support::chart::RELEASE;
use crate::support::tools::{in_repository, succeed, tool};
use crate::support::wait::until;

const COMPONENTS: [&str; 3] = ["collector", "nodes", "watcher"];

/// The components that may do `verb` to a resource, which is written as `plural[.group]`.
async fn who_may(server: &ApiServer, verb: &str, resource: &str, namespace: &str) -> String {
    let (resource, group) = resource.split_once('.').unwrap_or((resource, ""));
    let mut allowed = Vec::new();
    for component in COMPONENTS {
        let review = json!({
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SubjectAccessReview",
            "metadata": {},
            "spec": {
                "user": format!("system:serviceaccount:{RELEASE}:{RELEASE}-{component}"),
                "resourceAttributes": {
                    "verb": verb, "group": group, "resource": resource, "namespace": namespace,
                },
            },
        });
        if server.create(&review).await["status"]["allowed"] == true {
            allowed.push(component);
        }
    }
    allowed.join(" ")
}

async fn assert_no_one_reads_secrets(server: &ApiServer) {
    for verb in ["get", "list", "watch"] {
        assert_eq!(who_may(server, verb, "secrets", RELEASE).await, "");
    }
}

async fn assert_rights(server: &ApiServer, rights: &[(&str, &str, &str, &str)]) {
    for &(verb, resource, namespace, who) in rights {
        let allowed = who_may(server, verb, resource, namespace).await;
        assert_eq!(allowed, who, "{verb} {resource}");
    }
}

#[tokio::test]
async fn roles_hold_no_secrets_and_no_patch_until_the_values_ask() {
    let server = ApiServer::start().await;
    server.install_chart(&json!({})).await;
    assert_no_one_reads_secrets(&server).await;
    let rights = [
        (
            "update",
            "stacks.unmoor.dev",
            RELEASE,
            "collector nodes watcher",
        ),
        ("update", "stacks.unmoor.dev", "default", ""),
        ("update", "leases.coordination.k8s.io", "kube-system", ""),
        (
            "update",
            "leases.coordination.k8s.io",
            RELEASE,
            "collector nodes",
        ),
        ("create", "events", RELEASE, "collector nodes"),
        ("list", "events", "", "collector"),
        ("list", "persistentvolumes", "", "collector"),
        ("watch", "vpcs.ec2.aws.upbound.io", "", "collector watcher"),
        ("list", "platforms.platform.example.org", "", ""),
        ("patch", "vpcs.ec2.aws.upbound.io", "", ""),
        ("watch", "deployments.apps", "", "collector watcher"),
        ("patch", "nodes", "", ""),
        ("create", "events", "default", ""),
        ("get", "configmaps", "default", "collector"),
        ("list", "configmaps", "kube-system", ""),
    ];
    assert_rights(&server, &rights).await;

    server.install_chart(&acting()).await;
    assert_no_one_reads_secrets(&server).await;
    let rights = [
        (
            "list",
            "platforms.platform.example.org",
            "",
            "collector watcher",
        ),
        ("patch", "platforms.platform.example.org", "", ""),
        ("patch", "vpcs.ec2.aws.upbound.io", "", "collector"),
        ("delete", "vpcs.ec2.aws.upbound.io", "", ""),
        ("patch", "providerconfigs.aws.upbound.io", "", ""),
        ("patch", "nodes", "", "nodes"),
        ("delete", "nodes", "", ""),
        ("create", "events", "default", "nodes"),
    ];
    assert_rights(&server, &rights).await;
}

async fn create_pod(server: &ApiServer, name: &str, template: &Value) -> kube::Result<Pod> {
    let mut pod: Pod = serde_json::from_value(template.clone()).unwrap();
    pod.metadata.name = Some(name.to_owned());
    let pods = Api::namespaced(server.client(), RELEASE);
    pods.create(&Default::default(), &pod).await
}

#[tokio::test]
async fn a_restricted_namespace_admits_every_pod() {
    let server = ApiServer::start().await;
    let chart = server.install_chart(&acting()).await;
    for component in COMPONENTS {
        create_pod(&server, component, chart.pod(component))
            .await
            .unwrap();
    }

    let mut lax = chart.pod("watcher").clone();
    lax["spec"]["securityContext"] = json!({});
    let refusal = create_pod(&server, "lax", &lax).await.unwrap_err();
    assert!(refusal.to_string().contains("violates PodSecurity"));
}

#[tokio::test]
async fn upgrading_and_uninstalling_keep_the_ledger() {
    let server = ApiServer::start().await;
    let chart = server.install_chart(&json!({})).await;
    let stack = server.create(&stack()).await;

    server.install_chart(&acting()).await;
    server.uninstall_chart();

    assert_eq!(server.get(chart.object("CronJob", "collector")).await, None);
    assert_eq!(server.get(&stack).await, Some(stack));
}

fn stack() -> Value {
    json!({
        "apiVersion": "unmoor.dev/v1alpha1",
        "kind": "Stack",
        "metadata": {"name": "shop", "namespace": RELEASE},
        "spec": {"name": "default/shop", "format": 1, "record": "{}"},
    })
}

#[tokio::test]
async fn kubectl_installs_the_plain_manifests() {
    let server = ApiServer::start().await;
    server.create_namespace(RELEASE).await;
    for directory in ["deploy/chart/crds", "deploy/manifests"] {
        let mut kubectl = tool("kubectl");
        kubectl.env("KUBECONFIG", server.kubeconfig(ADMIN));
        let apply = [
            "apply",
            "--cache-dir=",
            "--warnings-as-errors",
            "--filename",
        ];
        succeed(kubectl.args(apply).arg(in_repository(directory)));
    }
    until("every component may write the ledger", async || {
        let who = who_may(&server, "create", "stacks.unmoor.dev", RELEASE).await;
        (who == COMPONENTS.join(" ")).then_some(())
    })
    .await;
}
