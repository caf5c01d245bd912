use unmoor_core::{GapImpact, Kind, Mark, OwnerBrake};

use super::*;

const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta2";

fn child(api_version: &str, kind: &str, spec: Value, status: Value) -> Value {
    let metadata = json!({"labels": {"cluster.x-k8s.io/cluster-name": "blue"}});
    let fields = json!({"metadata": metadata, "spec": spec, "status": status});
    object(api_version, kind, "team/part", fields)
}

fn cluster(spec: Value) -> Value {
    object(
        "cluster.x-k8s.io/v1beta2",
        "Cluster",
        "team/blue",
        json!({"spec": spec}),
    )
}

fn control_plane() -> Value {
    let spec = json!({
        "region": "eu-west-1",
        "eksClusterName": "eks-blue",
        "identityRef": {"kind": "AWSClusterRoleIdentity", "name": "deployer"},
        "roleName": "eks-controlplane.cluster-api-provider-aws.sigs.k8s.io",
        "network": {"vpc": {"id": "vpc-1"}, "subnets": [{"id": "private-a", "resourceID": "subnet-1"}]},
    });
    let network =
        json!({"securityGroups": {"node": {"id": "sg-1"}}, "natGatewaysIPs": ["192.0.2.1"]});
    let status = json!({"ready": true, "networkStatus": network});
    child(
        "controlplane.cluster.x-k8s.io/v1beta2",
        "AWSManagedControlPlane",
        spec,
        status,
    )
}

fn identity() -> Value {
    let spec = json!({"roleARN": format!("arn:aws:iam::{ACCOUNT}:role/deployer")});
    object(
        INFRASTRUCTURE,
        "AWSClusterRoleIdentity",
        "deployer",
        json!({"spec": spec}),
    )
}

fn pool() -> Value {
    let spec =
        json!({"eksNodegroupName": "workers", "roleName": "workers-role", "awsLaunchTemplate": {}});
    child(
        INFRASTRUCTURE,
        "AWSManagedMachinePool",
        spec,
        json!({"launchTemplateID": "lt-1"}),
    )
}

#[test]
fn a_control_plane_claims_its_network_only_if_marked() {
    let owner = owner(&[control_plane(), identity()]);
    let expected = [
        "IfMarked ec2:address named 192.0.2.1",
        "IfMarked sg-1",
        "IfMarked subnet-1",
        "IfMarked vpc-1",
        "Reference iam:role named eks-controlplane.cluster-api-provider-aws.sigs.k8s.io",
        "Spec all marked Capa(\"blue\")",
        "Spec all marked Capa(\"eks-blue\")",
        "Spec eks:cluster named eks-blue",
    ];
    assert_eq!(claims(&owner), expected);
    assert_eq!(
        owner.marks,
        [
            Mark::Capa("blue".into()),
            Mark::Capa("eks-blue".into()),
            Mark::Cluster("blue".into())
        ]
    );
    assert_eq!(place(&owner), (Some(ACCOUNT), Some("eu-west-1")));
    assert_eq!(owner.stack.key, "capi/team/blue");
    assert_eq!(owner.cluster.unwrap().facts.name, "eks-blue");
}

#[test]
fn a_role_is_capa_s_only_while_its_gate_is_known_to_be_on() {
    let plane = with(control_plane(), json!({"spec": {"roleName": "own"}}));
    let (on, off) = (
        "--feature-gates=EKS=true,EKSEnableIAM=true",
        "--feature-gates=EKSEnableIAM=false",
    );
    for (args, basis) in [
        (Some(&[on][..]), "IfClusterTag"),
        (Some(&[on, "--feature-gates", "ROSA=true"]), "IfClusterTag"),
        (Some(&[on, off]), "Reference"),
        (Some(&[on, "--feature-gates=$(UNSET)"]), "Reference"),
        (Some(&[]), "Reference"),
        (None, "Reference"),
    ] {
        let labels = json!({"cluster.x-k8s.io/provider": "infrastructure-aws"});
        let capa = args.map(|args| deployment(labels, 1, json!({"args": args})));
        for (object, role) in [(&plane, "own"), (&pool(), "workers-role")] {
            let objects = [object.clone(), plane.clone()]
                .into_iter()
                .chain(capa.clone());
            let claims = claims(&owner(&Vec::from_iter(objects)));
            let expected = format!("{basis} iam:role named {role}");
            assert!(claims.contains(&expected), "{args:?}: {claims:?}");
        }
    }
}

#[test]
fn a_cluster_has_a_queue_and_a_rule_only_behind_their_gate() {
    let metadata = json!({"labels": {"cluster.x-k8s.io/cluster-name": "a.b"}});
    let group = "infrastructure.cluster.x-k8s.io/v1beta2";
    let cluster = object(group, "AWSCluster", "team/a", json!({"metadata": metadata}));
    for is_on in [true, false] {
        let labels = json!({"cluster.x-k8s.io/provider": "infrastructure-aws"});
        let gate = format!("--feature-gates=EventBridgeInstanceState={is_on}");
        let capa = deployment(labels, 1, json!({"args": [gate]}));
        let claims = claims(&owner(&[cluster.clone(), capa]));
        for claim in [
            "Spec sqs:queue named a-b-queue",
            "Spec events:rule named a.b-ec2-rule",
        ] {
            assert_eq!(claims.contains(&claim.to_owned()), is_on, "{claims:?}");
        }
    }
}

#[test]
fn the_cluster_s_name_marks_its_role_and_its_fargate_profiles_whatever_eks_calls_it() {
    let spec = json!({"profileName": "pods"});
    let profile = child(INFRASTRUCTURE, "AWSFargateProfile", spec, json!({}));
    for eks_name in ["eks-blue", "blue"] {
        let plane = with(
            control_plane(),
            json!({"spec": {"eksClusterName": eks_name}}),
        );
        for object in [&plane, &profile] {
            let marks = owner(&[object.clone(), plane.clone()]).marks;
            assert!(marks.contains(&Mark::Cluster("blue".into())), "{marks:?}");
        }
    }
}

#[test]
fn a_machine_goes_by_its_provider_id_and_a_template_by_the_spec() {
    let spec = json!({"providerID": "aws:///eu-west-1a/i-2", "instanceID": "i-1"});
    let machine = child(INFRASTRUCTURE, "AWSMachine", spec, json!({}));
    assert_eq!(claims(&owner(&[machine])), ["Reference i-1", "Spec i-2"]);
    let plain = with(pool(), json!({"spec": {"awsLaunchTemplate": null}}));
    assert!(claims(&owner(&[plain, control_plane()])).contains(&"Reference lt-1".into()));
}

#[test]
fn a_pool_takes_its_place_from_its_control_plane() {
    let owner = owner(&[pool(), control_plane(), identity()]);
    let expected = [
        "Reference iam:role named workers-role",
        "Spec eks:nodegroup named eks-blue:workers",
        "Status lt-1",
    ];
    assert_eq!(claims(&owner), expected);
    assert_eq!(
        owner.marks,
        [Mark::Cluster, Mark::Capa].map(|mark| mark("eks-blue".into()))
    );
    assert_eq!(place(&owner), (Some(ACCOUNT), Some("eu-west-1")));
}

#[test]
fn a_pool_without_its_control_plane_is_a_gap_while_it_is_live() {
    let impact = GapImpact::Claimants(vec![Kind::new("eks:nodegroup")]);
    assert_eq!(read(&[pool()]).gaps[0].impact, impact);
    let deleted = with(pool(), json!({"metadata": {"deletionTimestamp": DELETED}}));
    assert!(claims(&owner(&[deleted])).contains(&"Status lt-1".into()));
}

#[test]
fn a_self_managed_cluster_and_its_machines_go_by_the_name_of_the_cluster() {
    let status =
        json!({"ready": true, "networkStatus": {"apiServerElb": {"name": "blue-apiserver"}}});
    let cluster = child(
        INFRASTRUCTURE,
        "AWSCluster",
        json!({"region": "eu-west-1", "s3Bucket": {"name": "ignition"}}),
        status,
    );
    let spec = json!({"providerID": "aws:///eu-west-1a/i-1"});
    let machine = child(INFRASTRUCTURE, "AWSMachine", spec, json!({}));
    let (machine, cluster) = (owner(&[machine, cluster.clone()]), owner(&[cluster]));
    assert_eq!(
        claims(&cluster)[0],
        "IfMarked elb:load-balancer named blue-apiserver"
    );
    assert_eq!(claims(&cluster)[1], "IfMarked s3:bucket named ignition");
    assert_eq!(cluster.cluster.unwrap().facts.name, "blue");
    assert_eq!(claims(&machine), ["Spec i-1"]);
    assert_eq!(machine.marks, [Mark::Capa("blue".into())]);
    assert_eq!(place(&machine), (None, Some("eu-west-1")));
}

#[test]
fn a_paused_cluster_pauses_children_that_have_only_its_label() {
    let paused = cluster(json!({"paused": true}));
    assert_eq!(
        owner(&[control_plane(), paused.clone()]).brakes,
        [OwnerBrake::Paused]
    );
    let elsewhere = with(paused, json!({"metadata": {"namespace": "other"}}));
    assert_eq!(owner(&[control_plane(), elsewhere]).brakes, []);
}

#[test]
fn each_hands_off_annotation_is_a_brake() {
    let (gc, tasks) = (
        "aws.cluster.x-k8s.io/external-resource-gc",
        "aws.cluster.x-k8s.io/external-resource-tasks-gc",
    );
    let managed = OwnerBrake::Policy("the annotation cluster.x-k8s.io/managed-by".into());
    for (key, value, expected) in [
        ("cluster.x-k8s.io/paused", "false", Some(OwnerBrake::Paused)),
        (
            "clusterctl.cluster.x-k8s.io/delete-for-move",
            "",
            Some(OwnerBrake::Moving),
        ),
        ("cluster.x-k8s.io/managed-by", "", Some(managed)),
        (gc, "false", Some(OwnerBrake::DebrisOptOut)),
        (gc, "true", None),
        (tasks, "load-balancer", Some(OwnerBrake::DebrisOptOut)),
        (tasks, "load-balancer,target-group,security-group", None),
    ] {
        let brakes = owner(&[annotated(control_plane(), key, value)]).brakes;
        assert_eq!(brakes, Vec::from_iter(expected), "{key}: {value}");
    }
    let labels = json!({"cluster.x-k8s.io/provider": "infrastructure-aws"});
    let brakes = owner(&[control_plane(), deployment(labels, 0, json!({}))]).brakes;
    assert!(matches!(
        brakes[..],
        [OwnerBrake::ControllerScaledToZero(_)]
    ));
}

#[test]
fn a_machine_pool_hangs_from_its_cluster_and_points_at_its_pool() {
    let pointer = json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "AWSManagedMachinePool", "name": "part"});
    let parent =
        json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": "blue"});
    let spec = json!({"template": {"spec": {"infrastructureRef": pointer}}});
    let fields = json!({"metadata": {"ownerReferences": [parent]}, "spec": spec});
    let group = owner(&[object(
        "cluster.x-k8s.io/v1beta2",
        "MachinePool",
        "team/pool",
        fields,
    )]);
    assert_eq!(group.points_at, [owner(&[pool(), control_plane()]).object]);
    assert_eq!(
        group.parent.unwrap().object,
        owner(&[cluster(json!({}))]).object
    );
    assert_eq!(group.stack.name, "team/blue");
}

#[test]
fn a_malformed_root_shadows_everything() {
    let found = read(&[cluster(json!({"paused": "yes"}))]);
    assert_eq!(found.gaps[0].impact, GapImpact::Everything);
}

#[test]
fn an_rke2_control_plane_is_taken_up_under_either_spelling_of_its_finalizer() {
    for word in ["controlplane", "controleplane"] {
        let finalizer = format!("rke2.{word}.cluster.x-k8s.io");
        let fields = json!({"metadata": {"finalizers": [finalizer]}});
        let api_version = "controlplane.cluster.x-k8s.io/v1beta1";
        let plane = object(api_version, "RKE2ControlPlane", "team/a", fields);
        assert_eq!(owner(&[plane]).finalizer, Some(finalizer));
    }
}

#[test]
fn a_rosa_cluster_protects_the_subnets_that_it_was_given() {
    let api_version = "controlplane.cluster.x-k8s.io/v1beta2";
    let spec = json!({"subnets": ["subnet-1"]});
    let plane = child(api_version, "ROSAControlPlane", spec, json!({}));
    assert_eq!(claims(&owner(&[plane])), ["Reference subnet-1"]);
}

#[test]
fn a_gap_in_either_sort_of_cluster_shadows_the_cluster_that_debris_follows() {
    for (api_version, kind) in [
        ("infrastructure.cluster.x-k8s.io/v1beta2", "AWSCluster"),
        (
            "controlplane.cluster.x-k8s.io/v1beta2",
            "AWSManagedControlPlane",
        ),
    ] {
        let unreadable = object(api_version, kind, "team/a", json!({"spec": {"region": 7}}));
        let impact = read(&[unreadable]).gaps.remove(0).impact;
        let hides_it =
            matches!(&impact, GapImpact::Claimants(kinds) if kinds.contains(&Kind::CLUSTER));
        assert!(hides_it, "{kind}: {impact:?}");
    }
}

#[test]
fn a_machine_that_outlives_its_cluster_takes_its_region_from_its_zone() {
    for (zone, region) in [
        ("eu-west-1a", Some("eu-west-1")),
        ("us-gov-west-1b", Some("us-gov-west-1")),
        ("us-west-2-lax-1a", Some("us-west-2")),
        ("", None),
    ] {
        let spec = json!({"providerID": format!("aws:///{zone}/i-1")});
        let machine = owner(&[child(INFRASTRUCTURE, "AWSMachine", spec, json!({}))]);
        assert_eq!(place(&machine), (None, region));
    }
}
