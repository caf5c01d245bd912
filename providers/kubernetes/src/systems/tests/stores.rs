//! The owners of buckets, repositories, queues, topics and rules.

use super::*;

fn managed(api_version: &str, kind: &str, name: &str, spec: Value, seen: Value) -> Value {
    let fields = json!({"spec": spec, "status": {"atProvider": seen}});
    let object = object(api_version, kind, "a", fields);
    annotated(object, "crossplane.io/external-name", name)
}

#[test]
fn only_a_spec_that_says_so_allows_emptying() {
    let (yes, no) = (
        json!({"forceDestroy": true}),
        json!({"forceDestroy": false}),
    );
    for (spec, allows) in [
        (json!({"forProvider": yes}), true),
        (json!({"initProvider": yes}), true),
        (json!({"forProvider": no, "initProvider": yes}), false),
        (json!({"forProvider": {"forceDelete": true}}), false),
    ] {
        let bucket = managed(
            "s3.aws.m.upbound.io/v1beta1",
            "Bucket",
            "b",
            spec,
            yes.clone(),
        );
        assert_eq!(owner(&[bucket]).allows_emptying, allows);
    }
    for api in [
        "ecr.aws.upbound.io/v1beta2",
        "ecr.aws.crossplane.io/v1beta1",
    ] {
        let spec = json!({"forProvider": {"forceDelete": true}});
        assert!(owner(&[managed(api, "Repository", "r", spec, json!({}))]).allows_emptying);
    }
    for (api, kind, word, allows) in [
        ("ecr.services.k8s.aws/v1alpha1", "Repository", "True", true),
        ("ecr.services.k8s.aws/v1alpha1", "Repository", "yes", false),
        ("s3.services.k8s.aws/v1alpha1", "Bucket", "true", false),
    ] {
        let plain = object(api, kind, "shop/a", json!({"spec": {"name": "a"}}));
        let object = annotated(plain, "ecr.services.k8s.aws/force-delete", word);
        assert_eq!(owner(&[object]).allows_emptying, allows, "{kind} {word}");
    }
}

#[test]
fn a_queue_is_known_by_its_url_and_a_rule_by_its_bus() {
    let url = format!("https://sqs.us-west-2.amazonaws.com/{ACCOUNT}/jobs");
    let arn = format!("arn:aws:sqs:us-west-2:{ACCOUNT}:jobs");
    let (api, none) = ("sqs.aws.upbound.io/v1beta1", json!({"forProvider": {}}));
    let queue = managed(api, "Queue", &url, none, json!({"id": url, "arn": arn}));
    assert!(claims(&owner(&[queue])).contains(&format!("Status {arn}")));
    let spec = json!({"forProvider": {"queueUrl": url}});
    let policy = managed(api, "QueuePolicy", &url, spec, json!({}));
    assert_eq!(claims(&owner(&[policy])), [format!("Part {arn}")]);

    let api = "cloudwatchevents.aws.upbound.io/v1beta1";
    let arn = format!("arn:aws:events:us-west-2:{ACCOUNT}:rule/orders/paid");
    let spec = json!({"forProvider": {"eventBusName": "orders", "rule": "paid"}});
    let rule = managed(api, "Rule", "paid", spec.clone(), json!({"arn": arn}));
    let named = "events:rule named orders/paid";
    let expected = [arn.as_str(), named, "one marked events:rule"].map(|it| format!("Spec {it}"));
    assert_eq!(claims(&owner(&[rule])), expected);
    let target = managed(api, "Target", "x", spec, json!({}));
    assert_eq!(claims(&owner(&[target])), [format!("Part {named}")]);
}

#[test]
fn the_community_s_bucket_gives_its_region_as_a_constraint() {
    let spec = json!({"forProvider": {"locationConstraint": "eu-west-1"}});
    let seen = json!({"arn": "arn:aws:s3:::b"});
    let owner = owner(&[managed(
        "s3.aws.crossplane.io/v1beta1",
        "Bucket",
        "b",
        spec,
        seen,
    )]);
    assert_eq!(place(&owner), (None, Some("eu-west-1")));
    assert!(claims(&owner).contains(&"Status arn:aws:s3:::b".to_owned()));
}

#[test]
fn an_ack_rule_manages_the_targets_that_it_lists() {
    let queue = format!("arn:aws:sqs:us-west-2:{ACCOUNT}:jobs");
    let rule = owner(&[json!({
        "apiVersion": "eventbridge.services.k8s.aws/v1alpha1",
        "kind": "Rule",
        "metadata": {"name": "paid", "namespace": "shop", "uid": "paid"},
        "spec": {"name": "paid", "targets": [{"id": "jobs", "arn": queue}]},
    })]);
    assert_eq!(Vec::from_iter(rule.part.unwrap().keys()), [queue]);
}
