//! What an owner tells that its release depends on.

use super::*;
use crate::systems::aws::parts;

fn config(group: &str, spec: Value) -> Value {
    let api_version = format!("{group}/v1beta1");
    object(
        &api_version,
        "ProviderConfig",
        "default",
        json!({"spec": spec}),
    )
}

#[test]
fn a_config_that_names_no_role_or_is_gone_is_shared_by_its_name() {
    let irsa = config("aws.upbound.io", json!({"credentials": {"source": "IRSA"}}));
    for objects in [&[vpc(), irsa][..], &[vpc()]] {
        let credentials = owner(objects).credentials;
        assert_eq!(
            credentials.unwrap(),
            "ProviderConfig.aws.upbound.io default"
        );
    }
}

#[test]
fn upbounds_credentials_name_the_account_while_they_are_the_source() {
    let role = json!({"roleARN": format!("arn:aws:iam::{ACCOUNT}:role/deployer")});
    for (source, account) in [("Upbound", Some(ACCOUNT)), ("Secret", None)] {
        let credentials = json!({"source": source, "upbound": {"webIdentity": role}});
        let found = owner(&[
            vpc(),
            config("aws.upbound.io", json!({"credentials": credentials})),
        ]);
        assert_eq!(place(&found).0, account);
        assert_eq!(found.credentials.is_some(), account.is_none());
    }
}

#[test]
fn a_deleted_owner_of_a_part_has_the_keys_of_its_spec_and_of_its_status() {
    let wanted = json!({"securityGroupId": "sg-1", "cidrBlocks": ["10.1.0.0/16"]});
    let observed = json!({"prefixListIds": ["pl-1"]});
    let rule = managed("ec2", "SecurityGroupRule", wanted, observed);
    assert_eq!(owner(std::slice::from_ref(&rule)).part, None);
    let expected = parts::GROUP_RULE.keys(["10.1.0.0/16", "pl-1"]);
    assert_eq!(*owner(&[deleted(rule)]).part.unwrap(), expected);
}

#[test]
fn a_release_whose_kubeconfig_went_with_its_stack_is_hosted_on_that_stacks_cluster() {
    let claims_with = |composite: &str, complaint: &str| {
        let composed = |object, composite| {
            let labels = json!({"crossplane.io/composite": composite});
            with(object, json!({"metadata": {"labels": labels}}))
        };
        let condition = json!({"type": "Synced", "status": "False", "message": complaint});
        let fields = json!({"spec": {}, "status": {"conditions": [condition]}});
        let release = object("helm.crossplane.io/v1beta1", "Release", "app", fields);
        let secret = json!({"namespace": "system", "name": "access"});
        let spec = json!({"credentials": {"source": "Secret", "secretRef": secret}});
        let helm = composed(config("helm.crossplane.io", spec), composite.to_owned());
        claims(&owner(&[
            composed(deleted(release), "web".to_owned()),
            helm,
        ]))
    };
    let lost = r#"cannot get credentials secret: Secret "access" not found"#;
    let unresolved = "dial tcp: lookup 0a1b.gr7.eu-west-1.eks.amazonaws.com: no such host";
    for complaint in [lost, unresolved] {
        assert_eq!(
            claims_with("web", complaint),
            ["Hosted one marked eks:cluster"]
        );
    }
    assert!(claims_with("hub", lost).is_empty());
    assert!(claims_with("web", "uninstall timed out").is_empty());
}
