//! Edits of a Node, and Events on it.

use http::Method;
use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde_json::json;
use unmoor_core::Uid;
use unmoor_core::nodes::Node;

use super::NODES;
use super::object::Taint;
use crate::event::Event;
use crate::{Cluster, Error};

/// What unmoor can change on a Node.
#[derive(Clone, Copy, Debug)]
pub enum NodeEdit<'a> {
    /// Removes this finalizer.
    Release(&'a str),
    /// Adds unmoor's out-of-service taint.
    Taint,
    /// Removes it.
    Untaint,
}

/// Something to tell whoever describes a Node.
#[derive(Clone, Debug)]
pub struct NodeEvent<'a> {
    /// The Node's name.
    pub name: &'a str,
    /// The Node's UID.
    pub uid: &'a Uid,
    /// While an Event with this key lasts on the Node, no second is recorded.
    pub key: String,
    /// One word, such as `Fenced`.
    pub reason: &'a str,
    /// The same for a person.
    pub message: String,
    /// Whether it needs attention.
    pub warning: bool,
}

impl Cluster {
    /// Edits a Node, if it is still exactly as it was judged. Else [`Error::is_conflict`].
    pub async fn edit_node(
        &self,
        uid: &Uid,
        judged: &Node,
        edit: NodeEdit<'_>,
    ) -> Result<(), Error> {
        let name = &judged.identity.name;
        let Some(object) = self.node_object(name, uid).await? else {
            return Ok(());
        };
        let (mut finalizers, mut taints) = (object.metadata.finalizers, object.spec.taints);
        let mut patch = json!({"metadata": {"resourceVersion": judged.version}});
        if let NodeEdit::Release(finalizer) = edit {
            finalizers.retain(|it| it != finalizer);
            patch["metadata"]["finalizers"] = json!(finalizers);
        } else {
            taints.retain(|it| !it.is_ours());
            taints.extend(matches!(edit, NodeEdit::Taint).then(|| Taint::ours(Timestamp::now())));
            patch["spec"] = json!({"taints": taints});
        }
        let (action, path) = (format!("patch Node {name}"), format!("{NODES}/{name}"));
        match self.change(&action, Method::PATCH, &path, &patch).await {
            Err(error) if !error.is_absence_of(name) => Err(error),
            Ok(IgnoredAny) | Err(_) => Ok(()),
        }
    }

    /// Records an Event on a Node. A Node has no namespace, so it goes to `default`.
    pub async fn record_node_event(&self, event: &NodeEvent<'_>) -> Result<(), Error> {
        let NodeEvent { name, uid, key, .. } = event;
        let event = Event {
            namespace: "default",
            name: format!("unmoor.{uid}.{key}"),
            about: json!({"apiVersion": "v1", "kind": "Node", "name": name, "uid": uid}),
            reason: event.reason,
            message: &event.message,
            warning: event.warning,
        };
        self.record_event(&format!("record an Event on Node {name}"), event)
            .await
    }
}
