//! Adds up what the objects inside a cluster need, whether they come from its API or from a dump.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::ByteString;
use serde::Deserialize;
use serde_json::Value;
use unmoor_core::{ObjectName, References};

use super::consumers::{self, AWS_AUTH, CONFIG_MAP, Consumer, STORAGE_CLASS};
use super::mentions;
use crate::object::{Metadata, Object, object_name, or_default};
use crate::packed::Packed;

/// A StorageClass or a ConfigMap, which has a map of texts in place of a spec.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct KeyValueObject {
    metadata: Metadata,
    #[serde(alias = "data", deserialize_with = "or_default")]
    parameters: BTreeMap<String, String>,
    /// kubectl puts a file here if it is not UTF-8.
    #[serde(rename = "binaryData", deserialize_with = "or_default")]
    files: BTreeMap<String, ByteString>,
}

impl Consumer {
    /// Adds what one of its objects names, and returns the ConfigMaps from which it takes settings.
    pub fn add(&self, object: &Object, to: &mut References) -> Vec<ObjectName> {
        if has_ended(object) {
            return Vec::new();
        }
        let name = self.name_of(&object.metadata);
        for mention in mentions::of_object(object) {
            to.add_mention(&name, mention);
        }
        let beside = |it| config_map(name.namespace.as_deref(), it);
        mentions::config_maps_of(object).map(beside).collect()
    }

    /// Adds what one of its objects names in its parameters or its data.
    pub fn add_key_values(&self, object: &KeyValueObject, to: &mut References) {
        let name = self.name_of(&object.metadata);
        let files = object
            .files
            .values()
            .map(|it| String::from_utf8_lossy(&it.0));
        let texts = Vec::from_iter(object.parameters.values().map(Into::into).chain(files));
        for mention in mentions::of_settings(&texts) {
            to.add_mention(&name, mention);
        }
    }
}

/// Whether it is being deleted, or is a Pod, a Job or an adoption that has run.
fn has_ended(object: &Object) -> bool {
    let status = object.status().value;
    let mut conditions = status["conditions"].as_array().into_iter().flatten();
    let is_end = |condition: &Value| match condition["type"].as_str() {
        Some("ACK.Adopted") => true,
        Some("Complete" | "Failed") => status["startTime"].is_string(),
        _ => false,
    };
    object.metadata.deletion_timestamp.is_some()
        || matches!(status["phase"].as_str(), Some("Succeeded" | "Failed"))
        || conditions.any(|it| it["status"] == "True" && is_end(it))
}

pub(super) fn aws_auth() -> ObjectName {
    config_map(Some("kube-system"), "aws-auth")
}

fn config_map(namespace: Option<&str>, name: &str) -> ObjectName {
    object_name("", "ConfigMap", namespace, name)
}

/// Adds what the objects in a dump need, of the kinds that are read in a live cluster.
pub(crate) fn add_dumped(objects: &BTreeMap<ObjectName, Packed>, to: &mut References) {
    let mut config_maps = BTreeSet::new();
    for (name, packed) in objects {
        for kind in consumers::with_spec().filter(|it| it.is_kind_of(name)) {
            match packed.open() {
                Ok(object) => config_maps.extend(kind.add(&object, to)),
                Err(_) => kind.miss(to),
            }
        }
    }
    let classes = objects.keys().filter(|it| STORAGE_CLASS.is_kind_of(it));
    let classes = classes.map(|it| (&STORAGE_CLASS, it.clone()));
    let config_maps = config_maps.into_iter().map(|it| (&CONFIG_MAP, it));
    for (kind, name) in classes.chain(config_maps).chain([(&AWS_AUTH, aws_auth())]) {
        match objects.get(&name).map(Packed::open) {
            Some(Ok(object)) => kind.add_key_values(&object, to),
            Some(Err(_)) => kind.miss(to),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_config_maps_file_counts_though_it_is_not_utf_8() {
        // Latin-1 for "# é", and then "disk=vol-0a1b2c3d".
        let data = json!({"app": "IyDpCmRpc2s9dm9sLTBhMWIyYzNk"});
        let object = json!({"metadata": {"name": "it"}, "binaryData": data});
        let mut found = References::default();
        CONFIG_MAP.add_key_values(&serde_json::from_value(object).unwrap(), &mut found);
        assert_eq!(
            Vec::from_iter(found.ids().map(|it| it.as_str())),
            ["vol-0a1b2c3d"]
        );
    }

    #[test]
    fn a_job_or_an_adoption_ends_with_its_condition() {
        for (condition, holds, expected) in [
            ("Complete", "True", true),
            ("ACK.Adopted", "True", true),
            ("ACK.Adopted", "False", false),
            ("Suspended", "True", false),
        ] {
            let conditions = [json!({"type": condition, "status": holds})];
            let status = json!({"startTime": "2026-01-01T00:00:00Z", "conditions": conditions});
            let object = json!({"metadata": {"name": "it"}, "status": status});
            assert_eq!(
                has_ended(&serde_json::from_value(object).unwrap()),
                expected
            );
        }
    }
}
