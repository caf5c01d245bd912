//! The Helm chart, rendered and installed by the real Helm.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::api_server::{ADMIN, ApiServer};
use super::tools::{in_repository, succeed, tool};

/// The release's name and its namespace.
pub const RELEASE: &str = "unmoor";

/// The objects that the chart gives for some values.
pub struct Rendered(pub Vec<Value>);

impl Rendered {
    /// Renders the chart, or gives Helm's refusal.
    pub fn try_new(values: &Value) -> Result<Self, String> {
        let values = values_file(values);
        let mut helm = helm(&["template", "--kube-version=1.34"], &values);
        let output = helm.output().unwrap();
        if !output.status.success() {
            return Err(String::from_utf8(output.stderr).unwrap());
        }
        let yaml = String::from_utf8(output.stdout).unwrap();
        Ok(Self(serde_saphyr::from_multiple(&yaml).unwrap()))
    }

    /// Renders the chart.
    pub fn new(values: &Value) -> Self {
        Self::try_new(values).unwrap()
    }

    /// The object of this kind that is named after `component`.
    pub fn object(&self, kind: &str, component: &str) -> &Value {
        let name = format!("{RELEASE}-{component}");
        let fits = |object: &&Value| object["kind"] == kind && object["metadata"]["name"] == name;
        let found = self.0.iter().find(fits);
        found.unwrap_or_else(|| panic!("the chart has no {kind} {name}"))
    }

    /// The pod template of `collector`, `nodes` or `watcher`.
    pub fn pod(&self, component: &str) -> &Value {
        let spec = match component {
            "watcher" => &self.object("Deployment", component)["spec"],
            _ => &self.object("CronJob", component)["spec"]["jobTemplate"]["spec"],
        };
        &spec["template"]
    }

    /// The arguments that a component gives to unmoor.
    pub fn arguments(&self, component: &str) -> Vec<String> {
        let arguments = &self.pod(component)["spec"]["containers"][0]["args"];
        serde_json::from_value(arguments.clone()).unwrap()
    }
}

impl ApiServer {
    /// Installs or upgrades the chart, in a namespace that enforces the restricted profile.
    pub async fn install_chart(&self, values: &Value) -> Rendered {
        let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
        let metadata = json!({"name": RELEASE, "labels": labels});
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
        if self.get(&namespace).await.is_none() {
            self.create(&namespace).await;
        }
        let file = values_file(values);
        let mut helm = helm(&["upgrade", "--install", "--reset-values"], &file);
        succeed(helm.env("KUBECONFIG", self.kubeconfig(ADMIN)));
        Rendered::new(values)
    }

    /// Uninstalls the chart.
    pub fn uninstall_chart(&self) {
        let mut helm = tool("helm");
        helm.env("KUBECONFIG", self.kubeconfig(ADMIN));
        succeed(helm.args(["uninstall", RELEASE, "--namespace", RELEASE]));
    }
}

fn helm(action: &[&str], values: &NamedTempFile) -> Command {
    let mut helm = tool("helm");
    helm.args(action)
        .arg(RELEASE)
        .arg(in_repository("deploy/chart"))
        .args(["--namespace", RELEASE, "--values"])
        .arg(values.path());
    helm
}

fn values_file(values: &Value) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    serde_json::to_writer(&file, values).unwrap();
    file
}
