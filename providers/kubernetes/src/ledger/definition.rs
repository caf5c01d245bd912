//! The CRD of the `Stack` objects.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub(super) const NAME: &str = "stacks.unmoor.dev";
pub(super) const API_VERSION: &str = "unmoor.dev/v1alpha1";

/// The annotations that keep Helm, Argo CD and Flux from deleting an object that has left Git.
pub(super) const NO_PRUNE: [(&str, &str); 3] = [
    ("helm.sh/resource-policy", "keep"),
    (
        "argocd.argoproj.io/sync-options",
        "Prune=false,Delete=false",
    ),
    ("kustomize.toolkit.fluxcd.io/prune", "disabled"),
];

/// Each field of the spec: its name, type, the column that shows it, and its description.
#[rustfmt::skip]
const FIELDS: [(&str, &str, Option<&str>, &str); 9] = [
    ("name", "string", Some("Stack"), "The stack's name."),
    ("verdict", "string", Some("Verdict"), "Its most pressing verdict at the last pass."),
    ("resources", "integer", Some("Resources"), "How many AWS resources it has."),
    ("monthlyCost", "string", Some("Cost"), "What they cost each month."),
    ("since", "string", Some("Age"), "Since when it has had that verdict."),
    ("format", "integer", None, "The version of the ledger's format."),
    ("record", "string", None, "The record as JSON, if it fits in one object."),
    ("pieces", "array", None, "The objects that hold the record if it does not, in order."),
    ("piece", "object", None, "Set if this object only holds a piece of another's record."),
];

pub(super) fn definition() -> Value {
    let mut properties = json!({});
    let mut columns = Vec::new();
    for (name, json_type, column, description) in FIELDS {
        properties[name] = json!({"type": json_type, "description": description});
        let shown_as = if name == "since" { "date" } else { json_type };
        let path = format!(".spec.{name}");
        columns.extend(column.map(|it| json!({"name": it, "type": shown_as, "jsonPath": path})));
    }
    let text = json!({"type": "string"});
    properties["pieces"]["items"] = text.clone();
    properties["piece"]["properties"] = json!({"of": text, "replaces": text, "data": text});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": NAME, "annotations": BTreeMap::from(NO_PRUNE)},
        "spec": {
            "group": "unmoor.dev",
            "scope": "Namespaced",
            "names": {"kind": "Stack", "plural": "stacks", "singular": "stack"},
            "versions": [{
                "name": "v1alpha1",
                "served": true,
                "storage": true,
                "additionalPrinterColumns": columns,
                "schema": {"openAPIV3Schema": {
                    "type": "object",
                    "description": "A record in unmoor's ledger. Whoever can write it can have AWS resources deleted.",
                    "properties": {"spec": {
                        "type": "object",
                        "properties": properties,
                        // Helm never upgrades a CRD, so a later release's fields must survive it.
                        "x-kubernetes-preserve-unknown-fields": true,
                    }},
                }},
            }],
        },
    })
}
