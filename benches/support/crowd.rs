//! Thousands of owners in a real API server, in as few requests as it takes.

use futures::{StreamExt, stream};
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use serde_json::{Value, json};
use unmoor::demo::CrossplaneStack;

use super::api_server::ApiServer;

const STACKS_AT_ONCE: usize = 16;

impl ApiServer {
    /// Creates the objects of these stacks, and their CRDs.
    pub async fn create_crowd(&self, stacks: &[CrossplaneStack]) {
        self.define_kinds_of(&stacks[0]).await;
        // Without the subresource, an object and its status take one request.
        let crds = self.list("apiextensions.k8s.io/v1", "CustomResourceDefinition");
        for mut crd in crds.await {
            crd["spec"]["versions"][0]["subresources"] = Value::Null;
            self.patch(&crd, &json!({"spec": crd["spec"]})).await;
        }
        let create = async |stack: &CrossplaneStack| {
            self.post(&stack.claim).await;
            let uid = self.post(&stack.composite).await.metadata.uid;
            for mut managed in stack.managed.clone() {
                managed["metadata"]["ownerReferences"][0]["uid"] = json!(uid);
                self.post(&managed).await;
            }
        };
        let stacks = stream::iter(stacks);
        stacks.for_each_concurrent(STACKS_AT_ONCE, create).await;
    }

    /// Deletes the objects of these stacks, which then hang on their finalizers.
    pub async fn delete_crowd(&self, stacks: impl Iterator<Item = &CrossplaneStack>) {
        let delete = async |stack: &CrossplaneStack| {
            for object in stack.objects() {
                let object = serde_json::from_value(object.clone()).unwrap();
                let (api, name) = (self.api_for(&object), object.metadata.name.unwrap());
                api.delete(&name, &Default::default()).await.unwrap();
            }
        };
        let stacks = stream::iter(stacks);
        stacks.for_each_concurrent(STACKS_AT_ONCE, delete).await;
    }

    /// The API of an object's kind, found without asking the server.
    pub fn api_for(&self, object: &DynamicObject) -> Api<DynamicObject> {
        let kind = GroupVersionKind::try_from(object.types.as_ref().unwrap()).unwrap();
        let resource = ApiResource::from_gvk(&kind);
        match &object.metadata.namespace {
            Some(namespace) => Api::namespaced_with(self.client(), namespace, &resource),
            None => Api::all_with(self.client(), &resource),
        }
    }

    async fn post(&self, object: &Value) -> DynamicObject {
        let object = serde_json::from_value(object.clone()).unwrap();
        let api = self.api_for(&object);
        api.create(&Default::default(), &object).await.unwrap()
    }
}
