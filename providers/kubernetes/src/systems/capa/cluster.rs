//! The objects that make a cluster's control plane and network.

use unmoor_core::{Arn, Basis, ClusterFacts, Mark, OwnedCluster, Target};

use super::{claim_event_queue, claim_role, default_name};
use crate::object::{Object, object_name};
use crate::section::Malformed;
use crate::systems::capi::{self, CONTROL_PLANE, INFRASTRUCTURE};
use crate::systems::claims::claim;
use crate::systems::context::{AwsCluster, AwsLocation, NamespacedName};
use crate::systems::{Fact, OwnerDraft, ParsedObject, aws};

const NETWORK_IN_SPEC: [&str; 7] = [
    "network.vpc.id",
    "network.vpc.internetGatewayId",
    "network.vpc.ipv6.egressOnlyInternetGatewayId",
    "network.subnets.resourceID",
    "network.subnets.id",
    "network.subnets.routeTableId",
    "network.subnets.natGatewayId",
];

pub(super) fn control_plane(
    object: &Object,
    mut draft: OwnerDraft,
    cluster: Option<NamespacedName>,
) -> Result<ParsedObject, Malformed> {
    let (spec, status, owner) = (object.spec(), object.status(), &mut draft.owner);
    let name = spec.text("eksClusterName")?.map(Into::into);
    let name = name.or_else(|| default_name(object, 100));
    let name = name.ok_or_else(|| Malformed("spec.eksClusterName is missing".to_owned()))?;
    owner.marks.push(Mark::Capa(name.clone()));
    claim(owner, Basis::Spec, [aws::CLUSTER.by_name(&name)]);

    let provider = status.text("oidcProvider.arn")?;
    claim(
        owner,
        Basis::Status,
        provider.and_then(|arn| aws::OIDC_PROVIDER.by_id(arn, None)),
    );
    let provider = provider.and_then(Arn::parse);
    owner.account = provider.as_ref().and_then(Arn::account);

    // Its role bears only this, with the name of the Cluster.
    let names = cluster.iter().map(|(_, name)| name.clone());
    owner.marks.extend(names.map(Mark::Cluster));

    let eks_made_a_group = status
        .text("networkStatus.securityGroups.cluster.id")?
        .is_some();
    let is_made = status.flag("ready")? || status.flag("initialized")? || eks_made_a_group;
    let facts = ClusterFacts {
        name,
        endpoint: spec.text("controlPlaneEndpoint.host")?.map(Into::into),
        issuer: provider.map(|it| it.resource.trim_start_matches("oidc-provider/").into()),
    };
    infrastructure(object, draft, cluster, facts, is_made)
}

pub(super) fn self_managed(
    object: &Object,
    mut draft: OwnerDraft,
    cluster: Option<NamespacedName>,
) -> Result<ParsedObject, Malformed> {
    let status = object.status();
    for field in ["apiServerElb", "secondaryAPIServerELB"] {
        let balancer = status.section("networkStatus")?.section(field)?;
        let classic = balancer
            .text("name")?
            .map(|name| aws::CLASSIC_LOAD_BALANCER.by_name(name));
        let target = balancer.text("arn")?.and_then(aws::recognise).or(classic);
        claim(&mut draft.owner, Basis::IfMarked, target);
    }
    let bucket = object.spec().text("s3Bucket.name")?;
    claim(
        &mut draft.owner,
        Basis::IfMarked,
        bucket.map(|it| aws::BUCKET.by_name(it)),
    );
    let has_groups = status.text("networkStatus.securityGroups.*.id")?.is_some();
    let is_made = cluster.is_some() && (status.flag("ready")? || has_groups);
    let host = object.spec().text("controlPlaneEndpoint.host")?;
    let port = &object.spec().value["controlPlaneEndpoint"]["port"];
    let facts = ClusterFacts {
        name: cluster.clone().unwrap_or_default().1,
        endpoint: host.map(|host| format!("https://{host}:{}", port.as_u64().unwrap_or(6443))),
        issuer: None,
    };
    infrastructure(object, draft, cluster, facts, is_made)
}

/// Adds the network and the place of a cluster of either sort.
fn infrastructure(
    object: &Object,
    mut draft: OwnerDraft,
    cluster: Option<NamespacedName>,
    facts: ClusterFacts,
    is_made: bool,
) -> Result<ParsedObject, Malformed> {
    let (spec, owner) = (object.spec(), &mut draft.owner);
    if let Some((_, name)) = &cluster {
        owner.marks.push(Mark::Capa(name.clone()));
        owner.marks.sort();
        owner.marks.dedup();
    }
    let own_marks = owner.marks.iter().filter(|mark| mark.names_an_owner());
    let marked: Vec<_> = own_marks.cloned().map(Target::AllMarked).collect();
    claim(owner, Basis::Spec, marked);
    claim(owner, Basis::IfMarked, network(object)?);
    owner.region = spec.text("region")?.map(Into::into);
    let identity = spec.references("identityRef")?.pop();
    // CAPA's webhook fills in the controller's own identity.
    let (kind, name) = identity
        .as_ref()
        .map_or(("AWSClusterControllerIdentity", "default"), |it| {
            (&it.kind, &it.name)
        });
    let place = AwsLocation {
        account: owner.account.clone(),
        region: owner.region.clone(),
        credentials: Some(object_name(INFRASTRUCTURE, kind, None, name)),
    };
    let is_eks = object.group() == CONTROL_PLANE;
    let aws_cluster = AwsCluster {
        name: facts.name.clone(),
        place: place.clone(),
        is_eks,
    };
    let network = spec.text("network.vpc.id")?.map(Into::into);
    owner.cluster = is_made.then(|| OwnedCluster { facts, network }.into());
    let fact = cluster
        .clone()
        .map(|cluster| Fact::CapiCluster(cluster, aws_cluster));
    let role = spec.text("roleName")?.map(str::to_owned);
    draft.complete_with(move |owner, context| {
        claim_role(owner, role.as_deref(), context);
        if let Some((_, name)) = cluster.as_ref().filter(|_| !is_eks) {
            claim_event_queue(owner, name, context);
        }
        capi::inherit_pause(owner, cluster.as_ref(), context);
        context.place(owner, &place);
        None
    });
    Ok(ParsedObject::new(Some(draft), fact))
}

/// CAPA writes the ids of what it made into the fields where a user brings their own.
fn network(object: &Object) -> Result<Vec<Target>, Malformed> {
    let (spec, status) = (object.spec(), object.status());
    let mut ids = status.texts("networkStatus.securityGroups.*.id")?;
    ids.extend(status.text("bastion.id")?);
    for path in NETWORK_IN_SPEC {
        ids.extend(spec.texts(path)?);
    }
    let addresses = status.texts("networkStatus.natGatewaysIPs")?;
    let addresses = addresses.into_iter().map(|it| aws::ADDRESS.by_name(it));
    Ok(ids
        .into_iter()
        .filter_map(aws::recognise)
        .chain(addresses)
        .collect())
}
