use unmoor_core::{GapImpact, Kind, Mark, OwnerBrake};

use super::*;

const EXTERNAL_NAME: &str = "crossplane.io/external-name";

fn config(group: &str, kind: &str, name: &str, accounts: &[&str]) -> Value {
    let role = |account| json!({"roleARN": format!("arn:aws:iam::{account}:role/deployer")});
    let chain = Vec::from_iter(accounts.iter().map(role));
    object(
        &format!("{group}/v1beta1"),
        kind,
        name,
        json!({"spec": {"assumeRoleChain": chain}}),
    )
}

#[test]
fn a_manager_claims_by_status_name_and_mark_and_refers_only_while_live() {
    let wanted = json!({"vpcId": "vpc-1", "tags": {"Name": "sg-label"}});
    let subnet = managed("ec2", "Subnet", wanted, json!({"id": "subnet-1"}));
    let subnet = annotated(subnet, EXTERNAL_NAME, "subnet-1");
    let live = owner(std::slice::from_ref(&subnet));
    let expected = [
        "Reference vpc-1",
        "Spec one marked ec2:subnet",
        "Spec subnet-1",
        "Status subnet-1",
    ];
    assert_eq!(claims(&live), expected);
    let (kind, name) = ("subnet.ec2.aws.upbound.io".into(), live.object.name.clone());
    assert_eq!(live.marks, [Mark::Crossplane { kind, name }]);

    let subnet = annotated(subnet, "crossplane.io/external-create-pending", DELETED);
    let deleted = owner(&[with(
        subnet,
        json!({"metadata": {"deletionTimestamp": DELETED}}),
    )]);
    let expected = [
        "Spec one marked ec2:subnet",
        "Spec subnet-1",
        "Status subnet-1",
    ];
    assert_eq!(claims(&deleted), expected);
}

#[test]
fn named_kinds_are_claimed_as_aws_lists_them() {
    let role = "arn:aws:iam::111122223333:role/ci/web";
    let logs = "arn:aws:logs:eu-west-1:111122223333:log-group:web";
    for (service, kind, observed, expected) in [
        (
            "iam",
            "Role",
            json!({"arn": role, "uniqueId": "AROA1"}),
            format!("Status {role} as AROA1"),
        ),
        (
            "cloudwatchlogs",
            "Group",
            json!({"arn": format!("{logs}:*")}),
            format!("Status {logs}"),
        ),
        (
            "eks",
            "NodeGroup",
            json!({}),
            "Spec eks:nodegroup named blue:web".into(),
        ),
    ] {
        let object = managed(service, kind, json!({"clusterName": "blue"}), observed);
        let owner = owner(&[annotated(object, EXTERNAL_NAME, "web")]);
        assert!(claims(&owner).contains(&expected), "{:?}", claims(&owner));
        assert_eq!(owner.region.is_none(), service == "iam");
    }
}

#[test]
fn a_cluster_is_owned_once_made_whichever_shape_its_version_has() {
    let arn = "arn:aws:eks:eu-west-1:111122223333:cluster/blue";
    let identity = json!([{"oidc": [{"issuer": "https://oidc.example/id/1"}]}]);
    for network in [json!({"vpcId": "vpc-1"}), json!([{"vpcId": "vpc-1"}])] {
        let observed = json!({"arn": arn, "identity": identity, "vpcConfig": network});
        let cluster = owner(&[managed("eks", "Cluster", json!({}), observed)])
            .cluster
            .unwrap();
        assert_eq!(cluster.facts.name, "blue");
        assert_eq!(cluster.facts.issuer.as_deref(), Some("oidc.example/id/1"));
        assert_eq!(cluster.network, Some("vpc-1".into()));
    }
    let unmade = annotated(
        managed("eks", "Cluster", json!({}), json!({})),
        EXTERNAL_NAME,
        "blue",
    );
    assert_eq!(owner(&[unmade]).cluster, None);
}

#[test]
fn parts_name_their_parents_and_default_kinds_give_no_proof() {
    let wanted = json!({"role": "web", "policyArn": "arn:aws:iam::aws:policy/ReadOnlyAccess"});
    let attachment = owner(&[managed("iam", "RolePolicyAttachment", wanted, json!({}))]);
    assert_eq!(claims(&attachment), ["Part iam:role named web"]);

    let elb = "arn:aws:elasticloadbalancing:eu-west-1:111122223333";
    let wanted = json!({"listenerArn": format!("{elb}:listener/app/web/1a/2b")});
    let rule = owner(&[managed("elbv2", "LBListenerRule", wanted, json!({}))]);
    assert_eq!(
        claims(&rule),
        [format!("Part {elb}:loadbalancer/app/web/1a")]
    );

    let (wanted, observed) = (json!({"vpcId": "vpc-1"}), json!({"id": "sg-1"}));
    let group = owner(&[managed("ec2", "DefaultSecurityGroup", wanted, observed)]);
    assert_eq!(claims(&group), ["Part sg-1", "Part vpc-1"]);
    let adopted = owner(&[managed(
        "ec2",
        "DefaultVPC",
        json!({}),
        json!({"id": "vpc-1"}),
    )]);
    assert!(matches!(adopted.brakes[..], [OwnerBrake::Policy(_)]));
}

#[test]
fn the_community_provider_has_its_own_fields() {
    let status = json!({"atProvider": {"securityGroupID": "sg-1", "ownerId": ACCOUNT}});
    let fields = json!({"spec": {"forProvider": {"region": "eu-west-1"}}, "status": status});
    let group = owner(&[object(
        "ec2.aws.crossplane.io/v1beta1",
        "SecurityGroup",
        "web",
        fields,
    )]);
    assert!(claims(&group).contains(&"Status sg-1".into()));
    assert_eq!(place(&group), (Some(ACCOUNT), Some("eu-west-1")));
}

#[test]
fn the_account_comes_from_the_status_and_else_from_the_last_role_assumed() {
    let chain = config(
        "aws.upbound.io",
        "ProviderConfig",
        "default",
        &["999999999999", ACCOUNT],
    );
    assert_eq!(place(&owner(&[vpc()])).0, None);
    assert_eq!(place(&owner(&[vpc(), chain.clone()])).0, Some(ACCOUNT));
    let observed = json!({"arn": "arn:aws:ec2:eu-west-1:444455556666:vpc/vpc-1"});
    let made = managed("ec2", "VPC", json!({}), observed);
    assert_eq!(place(&owner(&[made, chain])).0, Some("444455556666"));
}

#[test]
fn a_namespaced_resource_uses_the_config_of_the_kind_that_it_names() {
    let account = |spec: Value| {
        let group = "aws.m.upbound.io";
        let objects = [
            object(
                "ec2.aws.m.upbound.io/v1beta1",
                "VPC",
                "team/net",
                json!({"spec": spec}),
            ),
            config(group, "ClusterProviderConfig", "default", &[ACCOUNT]),
            config(group, "ProviderConfig", "team/default", &["444455556666"]),
            config(group, "ProviderConfig", "other/default", &["999999999999"]),
        ];
        owner(&objects).account.unwrap()
    };
    assert_eq!(account(json!({})), ACCOUNT.into());
    let local = json!({"providerConfigRef": {"kind": "ProviderConfig", "name": "default"}});
    assert_eq!(account(local), "444455556666".into());
}

#[test]
fn a_release_is_hosted_on_the_one_cluster_that_writes_its_kubeconfig() {
    let secret = json!({"namespace": "system", "name": "access"});
    let release = object(
        "helm.crossplane.io/v1beta1",
        "Release",
        "app",
        json!({"spec": {}}),
    );
    let spec = json!({"spec": {"credentials": {"source": "Secret", "secretRef": secret}}});
    let helm = object(
        "helm.crossplane.io/v1beta1",
        "ProviderConfig",
        "default",
        spec,
    );
    let auth = |cluster: &str| {
        let fields =
            json!({"metadata": {"name": cluster}, "spec": {"writeConnectionSecretToRef": secret}});
        with(
            managed(
                "eks",
                "ClusterAuth",
                json!({"clusterName": cluster}),
                json!({}),
            ),
            fields,
        )
    };
    let aws = config("aws.upbound.io", "ProviderConfig", "default", &[ACCOUNT]);
    let objects = [release, helm, aws, auth("blue"), auth("green")];
    let hosted = owner(&objects[..4]);
    assert_eq!(claims(&hosted), ["Hosted eks:cluster named blue"]);
    assert_eq!(place(&hosted), (Some(ACCOUNT), Some("eu-west-1")));
    assert_eq!(owner(&objects[..3]).claims, []);
    let without_role = [0, 1, 3].map(|it| objects[it].clone());
    assert_eq!(
        owner(&without_role).credentials.unwrap(),
        "ProviderConfig.aws.upbound.io default"
    );
    assert_eq!(owner(&objects).claims, []);
}

#[test]
fn a_malformed_manager_shadows_what_it_could_claim() {
    for flaw in [
        json!({"spec": {"managementPolicies": "Observe"}}),
        json!({"spec": {"deletionPolicy": false}}),
        json!({"spec": {"forProvider": "none"}}),
        json!({"spec": null}),
        json!({"status": {"atProvider": {"id": 7}}}),
        json!({"metadata": {"deletionTimestamp": "yesterday"}}),
    ] {
        let found = read(&[with(vpc(), flaw)]);
        assert_eq!(found.listings[0].owners, []);
        assert_eq!(
            found.gaps[0].impact,
            GapImpact::Claimants(vec![Kind::new("ec2:vpc")])
        );
        assert!(found.gaps[0].message.contains("VPC web-x7k2p-m9q4z"));
    }
}

#[test]
fn other_kinds_are_listed_apart_with_their_complaints() {
    let conditions = json!([
        {"type": "Ready", "status": "False", "message": "Deleting"},
        {"type": "Synced", "status": "False", "message": "workgroup not empty"},
    ]);
    let fields =
        json!({"metadata": {"deletionTimestamp": DELETED}, "status": {"conditions": conditions}});
    let found = read(&[with(
        managed("athena", "Workgroup", json!({}), json!({})),
        fields,
    )]);
    let listing = &found.listings[0];
    assert_eq!(listing.owners, []);
    assert_eq!(
        listing.complaints[&listing.not_covered[0].uid],
        "workgroup not empty"
    );
}

#[test]
fn an_object_that_no_provider_has_seen_protects_what_has_its_name() {
    let role = owner(&[managed("iam", "Role", json!({}), json!({}))]);
    assert!(claims(&role).contains(&"Reference iam:role named web-x7k2p-m9q4z".into()));
}

#[test]
fn what_was_set_only_for_the_creation_counts_too() {
    let route = managed("ec2", "Route", json!({}), json!({"routeTableId": "rtb-1"}));
    let initial = json!({"spec": {"initProvider": {"natGatewayId": "nat-1"}}});
    assert_eq!(
        claims(&owner(&[with(route, initial)])),
        ["Part rtb-1", "Reference nat-1"]
    );
}

#[test]
fn a_user_of_listed_resources_only_refers_to_them() {
    let wanted = json!({"vpnGatewayId": "vgw-1"});
    let connection = managed("ec2", "VPNConnection", wanted, json!({}));
    assert_eq!(claims(&owner(&[connection])), ["Reference vgw-1"]);
}

#[test]
fn a_community_nodegroup_without_its_cluster_s_name_leaves_nodegroups_unknown() {
    let gaps = |wanted: Value| {
        let fields = json!({"spec": {"forProvider": wanted}});
        read(&[object(
            "eks.aws.crossplane.io/v1alpha1",
            "NodeGroup",
            "web",
            fields,
        )])
        .gaps
    };
    assert_eq!(gaps(json!({"clusterName": "blue"})), []);
    let impact = GapImpact::Claimants(vec![Kind::new("eks:nodegroup")]);
    assert_eq!(
        gaps(json!({"clusterNameRef": {"name": "blue"}}))[0].impact,
        impact
    );
}

#[test]
fn an_owner_has_adopted_what_it_never_set_out_to_create() {
    let named = || annotated(vpc(), "crossplane.io/external-name", "vpc-1");
    assert!(owner(&[named()]).has_adopted);
    for step in ["pending", "succeeded"] {
        let key = format!("crossplane.io/external-create-{step}");
        assert!(!owner(&[annotated(named(), &key, DELETED)]).has_adopted);
    }
}

#[test]
fn a_copy_of_an_owner_has_adopted_what_the_original_made() {
    let made = |at| {
        let named = annotated(vpc(), "crossplane.io/external-name", "vpc-1");
        let mut object = annotated(named, "crossplane.io/external-create-succeeded", at);
        object["metadata"]["creationTimestamp"] = DELETED.into();
        object
    };
    assert!(!owner(&[made(DELETED)]).has_adopted);
    assert!(owner(&[made("2020-01-01T00:00:00Z")]).has_adopted);
    let mut restored = made(DELETED);
    restored["metadata"]["labels"]["velero.io/restore-name"] = "drill".into();
    assert!(owner(&[restored]).has_adopted);
}

#[test]
fn a_status_shows_whether_the_resource_had_its_owners_mark() {
    let mut object = vpc();
    assert!(!owner(&[object.clone()]).has_marked);
    object["status"]["atProvider"]["tags"]["crossplane-name"] = object["metadata"]["name"].clone();
    assert!(owner(&[object]).has_marked);
}
