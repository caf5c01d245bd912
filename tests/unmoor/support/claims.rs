//! Crossplane claims in a real API server.

use std::collections::BTreeSet;

use futures::future::join_all;
use serde_json::Value;
use unmoor::demo::CrossplaneStack;
use unmoor_simulator::Builder;

use super::api_server::ApiServer;
use super::objects::Crd;

/// The API group of the claims and their composites.
pub const COMPOSITE_GROUP: &str = "platform.example.org";

impl ApiServer {
    /// Builds the platform of the claim `default/NAME`, and creates its objects with their CRDs.
    pub async fn claim(&self, aws: &Builder, name: &str) -> CrossplaneStack {
        let mut stack = CrossplaneStack::new(aws, name);
        self.define_kinds_of(&stack).await;
        self.create(&stack.claim).await;
        let composite = self.create(&stack.composite).await;
        for managed in &mut stack.managed {
            managed["metadata"]["ownerReferences"][0]["uid"] = composite["metadata"]["uid"].clone();
        }
        join_all(stack.managed.iter().map(|managed| self.create(managed))).await;
        stack
    }

    /// Installs those of a stack's CRDs that are missing.
    pub async fn define_kinds_of(&self, stack: &CrossplaneStack) {
        let installed = self
            .list("apiextensions.k8s.io/v1", "CustomResourceDefinition")
            .await;
        let mut known: BTreeSet<_> = installed
            .iter()
            .map(|crd| crd["metadata"]["name"].to_string())
            .collect();
        let managed = stack
            .managed
            .iter()
            .map(|object| crd(object, "Cluster", &["managed"]));
        let roots = [
            crd(&stack.claim, "Namespaced", &["claim"]),
            crd(&stack.composite, "Cluster", &["composite"]),
        ];
        let missing = managed
            .chain(roots)
            .filter(|crd| known.insert(crd.definition()["metadata"]["name"].to_string()));
        join_all(missing.map(|crd| self.define(crd))).await;
    }

    /// Makes all that remains of a stack's objects vanish.
    pub async fn remove_all(&self, stack: &CrossplaneStack) {
        join_all(stack.objects().map(|object| self.remove(object))).await;
    }
}

fn crd<'a>(object: &'a Value, scope: &'a str, categories: &'a [&'a str]) -> Crd<'a> {
    let (group, version) = object["apiVersion"]
        .as_str()
        .unwrap()
        .split_once('/')
        .unwrap();
    Crd {
        group,
        version,
        kind: object["kind"].as_str().unwrap(),
        scope,
        categories,
    }
}
