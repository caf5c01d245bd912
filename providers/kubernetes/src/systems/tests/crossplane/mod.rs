mod brakes;
mod compositions;
mod definitions;
mod events;
mod external_names;
mod managed;
mod releases;
mod usages;

use super::*;

fn managed(service: &str, kind: &str, wanted: Value, observed: Value) -> Value {
    let fields = json!({
        "metadata": {"finalizers": ["finalizer.managedresource.crossplane.io"]},
        "spec": {"forProvider": with(json!({"region": "eu-west-1"}), wanted)},
        "status": {"atProvider": observed},
    });
    object(
        &format!("{service}.aws.upbound.io/v1beta1"),
        kind,
        "web-x7k2p-m9q4z",
        fields,
    )
}

fn vpc() -> Value {
    managed("ec2", "VPC", json!({}), json!({"id": "vpc-1"}))
}
