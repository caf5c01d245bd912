use unmoor_core::{GapImpact, Kind, Mark, OwnerBrake};

use super::*;

const POLICY: &str = "services.k8s.aws/deletion-policy";

fn vpc() -> Value {
    let place = json!({"ownerAccountID": ACCOUNT, "region": "eu-west-1"});
    let fields = json!({
        "metadata": {"finalizers": ["finalizers.ec2.services.k8s.aws/VPC"]},
        "status": {"vpcID": "vpc-1", "ackResourceMetadata": place},
    });
    object("ec2.services.k8s.aws/v1alpha1", "VPC", "team/net", fields)
}

fn namespace() -> Value {
    object("v1", "Namespace", "team", json!({}))
}

fn controller(container: Value) -> Value {
    deployment(json!({"app.kubernetes.io/name": "ec2-chart"}), 1, container)
}

fn keeps(objects: &[Value]) -> Option<String> {
    owner(objects).brakes.pop().map(|brake| match brake {
        OwnerBrake::Policy(setting) => setting,
        other => panic!("{other:?}"),
    })
}

#[test]
fn an_object_claims_what_its_status_names() {
    let owner = owner(&[vpc(), namespace(), controller(json!({}))]);
    assert_eq!(claims(&owner), ["Status vpc-1"]);
    let marks = [
        Mark::Ack("team".into()),
        Mark::AckCapability("team/net".into()),
    ];
    assert_eq!(owner.marks, marks);
    assert_eq!(place(&owner), (Some(ACCOUNT), Some("eu-west-1")));
    assert_eq!(owner.stack.key, "lone/ec2.services.k8s.aws/VPC/team/net");
    assert!(owner.finalizer.is_some() && owner.brakes.is_empty());
}

#[test]
fn the_object_outranks_its_namespace_and_that_the_controller() {
    let in_namespace = |policy| annotated(namespace(), &format!("ec2.{POLICY}"), policy);
    let retaining = || controller(json!({"args": ["--deletion-policy=retain"]}));
    let deleting = annotated(vpc(), POLICY, "delete");
    assert_eq!(
        keeps(&[deleting.clone(), in_namespace("retain"), retaining()]),
        None
    );
    assert_eq!(keeps(&[vpc(), in_namespace("delete"), retaining()]), None);
    assert!(keeps(&[vpc(), in_namespace("retain"), controller(json!({}))]).is_some());
    assert!(keeps(&[vpc(), namespace(), retaining()]).is_some());
    assert!(keeps(&[annotated(vpc(), POLICY, "Delete"), in_namespace("delete")]).is_some());
    assert!(keeps(&[annotated(deleting, "services.k8s.aws/read-only", "true")]).is_some());
}

#[test]
fn a_policy_that_cannot_be_told_keeps_the_resource() {
    let by_variable = |variable: Value| {
        let variable = with(json!({"name": "POLICY"}), variable);
        let container = json!({"args": ["--deletion-policy", "$(POLICY)"], "env": [variable]});
        keeps(&[vpc(), namespace(), controller(container)])
    };
    assert_eq!(by_variable(json!({"value": "delete"})), None);
    for setting in [
        by_variable(json!({"valueFrom": {}})),
        keeps(&[vpc(), controller(json!({}))]),
    ] {
        assert!(setting.unwrap().contains("cannot be told"));
    }
    let unseen = OwnerBrake::ControllerUnseen("ack-ec2-controller".into());
    assert_eq!(owner(&[vpc(), namespace()]).brakes, [unseen]);
}

#[test]
fn adoption_fields_protect_before_the_controller_has_run() {
    let adopting = |fields| {
        let unseen = with(vpc(), json!({"status": null}));
        let unseen = annotated(unseen, "services.k8s.aws/adoption-policy", "adopt");
        annotated(unseen, "services.k8s.aws/adoption-fields", fields)
    };
    assert_eq!(
        claims(&owner(&[adopting(r#"{"vpcID": "vpc-2"}"#)])),
        ["Spec vpc-2"]
    );
    let impact = GapImpact::Claimants(vec![Kind::new("ec2:vpc")]);
    assert_eq!(read(&[adopting("vpc-2")]).gaps[0].impact, impact);
}

#[test]
fn adoption_fields_give_a_name_under_any_key() {
    let table = object(
        "dynamodb.services.k8s.aws/v1alpha1",
        "Table",
        "team/a",
        json!({}),
    );
    let table = annotated(table, "services.k8s.aws/adoption-policy", "adopt");
    let table = annotated(
        table,
        "services.k8s.aws/adoption-fields",
        r#"{"tableName": "visits"}"#,
    );
    assert_eq!(
        claims(&owner(&[table])),
        ["Spec dynamodb:table named visits"]
    );
}

#[test]
fn a_restored_nodegroup_is_placed_by_the_cluster_that_it_refers_to() {
    let eks = |kind, spec| {
        object(
            "eks.services.k8s.aws/v1alpha1",
            kind,
            "team/a",
            json!({"spec": spec}),
        )
    };
    let group = eks(
        "Nodegroup",
        json!({"name": "workers", "clusterRef": {"from": {"name": "a"}}}),
    );
    let objects = [group, eks("Cluster", json!({"name": "blue"}))];
    assert_eq!(
        claims(&owner(&objects)),
        ["Spec eks:nodegroup named blue:workers"]
    );
    assert_eq!(read(&objects[..1]).gaps.len(), 1);
}

#[test]
fn a_part_that_refers_to_its_whole_by_object_names_it_by_its_own_arn() {
    let claims_of = |service: &str, kind, arn: String| {
        let fields = json!({"status": {"ackResourceMetadata": {"arn": arn}}});
        let api_version = format!("{service}.services.k8s.aws/v1alpha1");
        claims(&owner(&[object(&api_version, kind, "team/a", fields)]))
    };
    let addon = format!("arn:aws:eks:eu-west-1:{ACCOUNT}:addon/blue/coredns/1a");
    assert_eq!(
        claims_of("eks", "Addon", addon),
        ["Part eks:cluster named blue"]
    );
    let elb = format!("arn:aws:elasticloadbalancing:eu-west-1:{ACCOUNT}");
    assert_eq!(
        claims_of(
            "elbv2",
            "Rule",
            format!("{elb}:listener-rule/app/web/1a/2b/3c")
        ),
        [format!("Part {elb}:loadbalancer/app/web/1a")]
    );
}

#[test]
fn the_flag_decides_where_the_controller_reads_no_namespace() {
    let keeps_in = |name: &str, flags: &[&str]| {
        let args = [&["--deletion-policy=retain"], flags].concat();
        let env = json!([{"name": "EMPTY"}, {"name": "SECRET", "valueFrom": {}}]);
        let home = with(namespace(), json!({"metadata": {"name": name}}));
        keeps(&[
            with(vpc(), json!({"metadata": {"namespace": name}})),
            annotated(home, &format!("ec2.{POLICY}"), "delete"),
            controller(json!({"args": args, "env": env})),
        ])
        .is_some()
    };
    for (flags, expected) in [
        (
            &["--watch-namespace", "$(EMPTY)", "--enable-carm"][..],
            false,
        ),
        (&["--watch-namespace=team,other"], false),
        (&["--watch-namespace=team"], true),
        (&["--watch-namespace", "$(SECRET)"], true),
        (&["--enable-carm=false"], true),
        (
            &[
                "--enable-carm=false",
                "--feature-gates",
                "IAMRoleSelector=true",
            ],
            false,
        ),
    ] {
        assert_eq!(keeps_in("team", flags), expected, "{flags:?}");
    }
    assert!(keeps_in("kube-system", &[]));
}

#[test]
fn a_role_is_found_by_the_name_in_its_spec_and_not_by_a_stale_status() {
    let arn = format!("arn:aws:iam::{ACCOUNT}:role/web");
    let claims_with = |name: &str| {
        let fields = json!({
            "metadata": {"deletionTimestamp": DELETED},
            "spec": {"name": name},
            "status": {"ackResourceMetadata": {"arn": arn}},
        });
        let role = object("iam.services.k8s.aws/v1alpha1", "Role", "team/a", fields);
        claims(&owner(&[role]))
    };
    assert!(claims_with("web").contains(&format!("Status {arn}")));
    assert_eq!(claims_with("other"), ["Spec iam:role named other"]);
}

#[test]
fn adoption_fields_that_the_controller_shrugs_off_are_no_gap() {
    for fields in ["vpc-2", r#"{"vpcID": 2}"#, "[1]"] {
        let settled = annotated(vpc(), "services.k8s.aws/adoption-fields", fields);
        let under = |policy| annotated(settled.clone(), "services.k8s.aws/adoption-policy", policy);
        assert_eq!(claims(&owner(&[under("adopt")])), ["Status vpc-1"]);
        for object in [under("adopt-or-create"), settled.clone()] {
            assert!(
                owner(&[with(object, json!({"status": null}))])
                    .claims
                    .is_empty()
            );
        }
    }
}

#[test]
fn adoption_fields_that_the_status_has_overtaken_give_no_proof() {
    let fields = r#"{"vpcID": "vpc-2"}"#;
    let object = annotated(vpc(), "services.k8s.aws/adoption-fields", fields);
    assert_eq!(
        claims(&owner(&[object])),
        ["Reference vpc-2", "Status vpc-1"]
    );
}
