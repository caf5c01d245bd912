//! Cluster API's provider for AWS.
//!
//! An EKS cluster has two names in its tags: that of its Cluster object, on the network, and that
//! of the cluster in EKS, on all else.

mod cluster;
mod machines;

use unmoor_core::{Arn, Basis, Kind, Owner, OwnerRole};

use self::cluster::{control_plane, self_managed};
use self::machines::{in_eks, machines};
use super::aws::{self, AwsKind};
use super::capi::{self, CONTROL_PLANE, INFRASTRUCTURE};
use super::claims::{claim, refer_to_ids};
use super::context::NamespacedName;
use super::{
    ApiKind, Context, Fact, KindReader, OwnerDraft, OwnerKind, ParsedObject, Purpose, System,
};
use crate::object::Object;
use crate::section::Malformed;

const NETWORK: &[&AwsKind] = &[
    aws::VPC,
    aws::SUBNET,
    aws::INTERNET_GATEWAY,
    aws::EGRESS_ONLY_GATEWAY,
    aws::NAT_GATEWAY,
    aws::ADDRESS,
    aws::ROUTE_TABLE,
    aws::SECURITY_GROUP,
    aws::ENDPOINT,
    aws::INSTANCE,
];
/// How the roles end that all the clusters in an account share.
const SHARED_ROLES: &str = ".cluster-api-provider-aws.sigs.k8s.io";
const PROVIDER: &str = "infrastructure-aws";

struct Row {
    group: &'static str,
    kind: &'static str,
    finalizer: &'static str,
    manages: &'static [&'static [&'static AwsKind]],
    read: fn(&Object, OwnerDraft, Option<NamespacedName>) -> Result<ParsedObject, Malformed>,
}

const KINDS: [Row; 8] = [
    Row {
        group: CONTROL_PLANE,
        kind: "AWSManagedControlPlane",
        finalizer: "awsmanagedcontrolplane",
        manages: &[&[aws::CLUSTER, aws::ROLE, aws::OIDC_PROVIDER], NETWORK],
        read: control_plane,
    },
    Row {
        group: INFRASTRUCTURE,
        kind: "AWSCluster",
        finalizer: "awscluster",
        manages: &[
            &[
                aws::BUCKET,
                aws::CLASSIC_LOAD_BALANCER,
                aws::LOAD_BALANCER,
                aws::QUEUE,
                aws::RULE,
                aws::TARGET_GROUP,
            ],
            NETWORK,
        ],
        read: self_managed,
    },
    Row {
        group: INFRASTRUCTURE,
        kind: "AWSFargateProfile",
        finalizer: "awsfargateprofile",
        manages: &[&[aws::FARGATE_PROFILE, aws::ROLE]],
        read: |object, draft, cluster| in_eks(object, draft, cluster, aws::FARGATE_PROFILE),
    },
    Row {
        group: INFRASTRUCTURE,
        kind: "AWSMachine",
        finalizer: "awsmachine",
        manages: &[&[aws::INSTANCE]],
        read: machines,
    },
    Row {
        group: INFRASTRUCTURE,
        kind: "AWSMachinePool",
        finalizer: "awsmachinepool",
        manages: &[&[aws::AUTO_SCALING_GROUP, aws::LAUNCH_TEMPLATE]],
        read: machines,
    },
    Row {
        group: INFRASTRUCTURE,
        kind: "AWSManagedMachinePool",
        finalizer: "awsmanagedmachinepools",
        manages: &[&[aws::NODEGROUP, aws::LAUNCH_TEMPLATE, aws::ROLE]],
        read: |object, draft, cluster| in_eks(object, draft, cluster, aws::NODEGROUP),
    },
    // Red Hat makes a ROSA cluster's resources. These only use the roles and subnets they name.
    Row {
        group: CONTROL_PLANE,
        kind: "ROSAControlPlane",
        finalizer: "rosacontrolplane",
        manages: &[],
        read: |_, draft, _| Ok(ParsedObject::new(Some(draft), None)),
    },
    Row {
        group: INFRASTRUCTURE,
        kind: "ROSAMachinePool",
        finalizer: "rosamachinepools",
        manages: &[],
        read: |_, draft, _| Ok(ParsedObject::new(Some(draft), None)),
    },
];

pub(super) const SYSTEM: System = System {
    name: "Cluster API, AWS provider",
    recognise,
    kinds: || {
        let describe = |row: &Row| OwnerKind {
            manages: row.kinds(),
            ..OwnerKind::new(row.group, row.kind)
        };
        KINDS.iter().map(describe).collect()
    },
};

impl Row {
    fn of(group: &str, kind: &str) -> Option<&'static Self> {
        KINDS
            .iter()
            .find(|row| (row.group, row.kind) == (group, kind))
    }

    fn kinds(&self) -> Vec<Kind> {
        self.manages.concat().iter().map(|it| it.kind()).collect()
    }
}

fn recognise(api: &ApiKind) -> Option<KindReader> {
    if api.group == INFRASTRUCTURE && api.kind == "AWSClusterRoleIdentity" {
        return Some(KindReader::new(api, Purpose::Detail, identity));
    }
    let mut kinds = Row::of(&api.group, &api.kind)?.kinds();
    // The judge gives a cluster outside EKS this kind too, and its debris follows that verdict.
    kinds.extend((api.kind == "AWSCluster").then(|| aws::CLUSTER.kind()));
    Some(KindReader::new(api, Purpose::Manager(kinds), read).run_by(PROVIDER))
}

fn read(object: &Object) -> Result<ParsedObject, Malformed> {
    let Some(row) = Row::of(object.group(), &object.kind) else {
        return Ok(ParsedObject::default());
    };
    let finalizer = format!("{}.{}", row.finalizer, row.group);
    let (draft, cluster) = capi::draft(object, OwnerRole::Managing, &finalizer)?;
    let mut parsed = (row.read)(object, draft, cluster)?;
    if let Some(draft) = &mut parsed.draft {
        refer_to_ids(&mut draft.owner, &object.spec());
    }
    Ok(parsed)
}

fn identity(object: &Object) -> Result<ParsedObject, Malformed> {
    let role = object.spec().text("roleARN")?.and_then(Arn::parse);
    let fact = role.and_then(|arn| Some(Fact::Account(object.name(), arn.account()?)));
    Ok(ParsedObject::new(None, fact))
}

/// The name that CAPA's webhook gives an object in EKS, unless that is so long that it is hashed.
fn default_name(object: &Object, too_long: usize) -> Option<String> {
    let namespace = object.namespace().unwrap_or("default");
    let name = format!("{namespace}_{}", object.metadata.name.replace('.', "_"));
    (name.len() < too_long).then_some(name)
}

/// CAPA makes and deletes roles only behind a feature gate. Without it they are all the user's.
fn claim_role(owner: &mut Owner, name: Option<&str>, context: &Context) {
    let Some(name) = name else { return };
    let basis = if has_gate(context, "EKSEnableIAM") && !name.ends_with(SHARED_ROLES) {
        Basis::IfClusterTag
    } else {
        Basis::Reference
    };
    claim(owner, basis, [aws::ROLE.by_name(name)]);
}

/// Behind another gate it makes a queue and a rule for its machines' events. They have no tags, so
/// they are only ever suspects.
fn claim_event_queue(owner: &mut Owner, cluster: &str, context: &Context) {
    if has_gate(context, "EventBridgeInstanceState") {
        let queue = aws::QUEUE.by_name(format!("{}-queue", cluster.replace('.', "-")));
        let rule = aws::RULE.by_name(format!("{cluster}-ec2-rule"));
        claim(owner, Basis::Spec, [queue, rule]);
    }
}

fn has_gate(context: &Context, gate: &str) -> bool {
    let controllers = context.controllers.iter().filter(|it| it.is(PROVIDER));
    let gates = controllers.map(|it| it.flags.has_gate(gate));
    gates.reduce(|one, other| one && other) == Some(true)
}

/// Whether this field of a spec holds CAPA's copy of the tags of a network that the user brought.
/// They say nothing of the cluster.
pub(super) fn mirrors_foreign_tags(object: &Object, field: &str) -> bool {
    const OWNED: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster/";
    if field != "network" || Row::of(object.group(), &object.kind).is_none() {
        return false;
    }
    let vpc = &object.spec().value[field]["vpc"];
    let mut tags = vpc["tags"].as_object().into_iter().flatten();
    vpc["id"].is_string() && !tags.any(|(key, value)| key.starts_with(OWNED) && value == "owned")
}
