//! Cluster API's provider for AWS.
//!
//! An EKS cluster has two names in its tags: that of its Cluster object, on the network, and that
//! of the cluster in EKS, on all else.

use unmoor_core::{Basis, ClusterFacts, Kind, Mark, OwnedCluster, Owner, Role, Target};

use super::aws::{self, Arn, AwsKind, instance_in};
use super::capi::{self, CONTROL_PLANE, INFRASTRUCTURE};
use super::context::{Key, Place, Site};
use super::draft::{Doubt, claim};
use super::subject::{refer, refer_to_ids};
use super::{ApiKind, Digest, Draft, Fact, OwnerKind, Purpose, Source, System};
use crate::object::{Malformed, Object, object_name};

#[rustfmt::skip]
const NETWORK: &[&AwsKind] = &[
    aws::VPC, aws::SUBNET, aws::GATEWAY, aws::EGRESS_GATEWAY, aws::NAT, aws::ADDRESS, aws::TABLE,
    aws::GROUP, aws::ENDPOINT, aws::INSTANCE,
];
const NETWORK_IN_SPEC: [&str; 7] = [
    "network.vpc.id",
    "network.vpc.internetGatewayId",
    "network.vpc.ipv6.egressOnlyInternetGatewayId",
    "network.subnets.resourceID",
    "network.subnets.id",
    "network.subnets.routeTableId",
    "network.subnets.natGatewayId",
];
/// How the roles end that all the clusters in an account share.
const SHARED_ROLES: &str = ".cluster-api-provider-aws.sigs.k8s.io";

struct Row {
    group: &'static str,
    kind: &'static str,
    finalizer: &'static str,
    manages: &'static [&'static [&'static AwsKind]],
    read: fn(&Object, Draft, Option<Key>) -> Result<Digest, Malformed>,
}

const KINDS: [Row; 6] = [
    Row {
        group: CONTROL_PLANE,
        kind: "AWSManagedControlPlane",
        finalizer: "awsmanagedcontrolplane",
        manages: &[&[aws::CLUSTER, aws::ROLE, aws::OIDC], NETWORK],
        read: control_plane,
    },
    Row {
        group: INFRASTRUCTURE,
        kind: "AWSCluster",
        finalizer: "awscluster",
        manages: &[&[aws::CLASSIC, aws::BALANCER, aws::TARGET_GROUP], NETWORK],
        read: self_managed,
    },
    Row {
        group: INFRASTRUCTURE,
        kind: "AWSFargateProfile",
        finalizer: "awsfargateprofile",
        manages: &[&[aws::FARGATE, aws::ROLE]],
        read: |object, draft, cluster| in_eks(object, draft, cluster, aws::FARGATE),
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
        manages: &[&[aws::SCALING_GROUP, aws::TEMPLATE]],
        read: machines,
    },
    Row {
        group: INFRASTRUCTURE,
        kind: "AWSManagedMachinePool",
        finalizer: "awsmanagedmachinepools",
        manages: &[&[aws::NODEGROUP, aws::TEMPLATE, aws::ROLE]],
        read: |object, draft, cluster| in_eks(object, draft, cluster, aws::NODEGROUP),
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

fn recognise(api: &ApiKind) -> Option<Source> {
    if api.group == INFRASTRUCTURE && api.kind == "AWSClusterRoleIdentity" {
        return Some(Source::new(api, Purpose::Detail, identity));
    }
    let purpose = Purpose::Manager(Row::of(&api.group, &api.kind)?.kinds());
    Some(Source::new(api, purpose, read).run_by("infrastructure-aws"))
}

fn read(object: &Object) -> Result<Digest, Malformed> {
    let Some(row) = Row::of(object.group(), &object.kind) else {
        return Ok(Digest::default());
    };
    let finalizer = format!("{}.{}", row.finalizer, row.group);
    let (draft, cluster) = capi::draft(object, Role::Manager, &finalizer)?;
    let mut digest = (row.read)(object, draft, cluster)?;
    if let Some(draft) = &mut digest.draft {
        refer_to_ids(&mut draft.owner, &object.spec());
    }
    Ok(digest)
}

fn identity(object: &Object) -> Result<Digest, Malformed> {
    let role = object.spec().text("roleARN")?.and_then(Arn::parse);
    let fact = role.and_then(|arn| Some(Fact::Account(object.name(), arn.account()?)));
    Ok(Digest::new(None, fact))
}

/// The name that CAPA's webhook gives an object in EKS, unless that is so long that it is hashed.
fn default_name(object: &Object, too_long: usize) -> Option<String> {
    let namespace = object.namespace().unwrap_or("default");
    let name = format!("{namespace}_{}", object.metadata.name.replace('.', "_"));
    (name.len() < too_long).then_some(name)
}

fn control_plane(
    object: &Object,
    mut draft: Draft,
    cluster: Option<Key>,
) -> Result<Digest, Malformed> {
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
        provider.and_then(|arn| aws::OIDC.by_id(arn, None)),
    );
    let provider = provider.and_then(Arn::parse);
    owner.account = provider.as_ref().and_then(Arn::account);

    let role = spec.text("roleName")?;
    claim_role(owner, role);
    // CAPA tags its own role with the Cluster's name. If EKS has that name too, so may subnets
    // that the user brought, and this mark would claim them.
    if let Some((_, cluster)) = &cluster
        && role == Some(&format!("{cluster}-iam-service-role"))
        && *cluster != name
    {
        owner.marks.push(Mark::Cluster(cluster.clone()));
    }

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

fn self_managed(
    object: &Object,
    mut draft: Draft,
    cluster: Option<Key>,
) -> Result<Digest, Malformed> {
    let status = object.status();
    for field in ["apiServerElb", "secondaryAPIServerELB"] {
        let balancer = status.section("networkStatus")?.section(field)?;
        let classic = balancer
            .text("name")?
            .map(|name| aws::CLASSIC.by_name(name));
        let target = balancer.text("arn")?.and_then(aws::recognise).or(classic);
        claim(&mut draft.owner, Basis::IfMarked, target);
    }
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
    mut draft: Draft,
    cluster: Option<Key>,
    facts: ClusterFacts,
    is_made: bool,
) -> Result<Digest, Malformed> {
    let (spec, owner) = (object.spec(), &mut draft.owner);
    if let Some((_, name)) = &cluster {
        let mark = Mark::Capa(name.clone());
        claim(owner, Basis::Spec, [Target::AllMarked(mark.clone())]);
        owner.marks.push(mark);
        owner.marks.sort();
        owner.marks.dedup();
    }
    claim(owner, Basis::IfMarked, network(object)?);
    owner.region = spec.text("region")?.map(Into::into);
    let identity = spec.references("identityRef")?.pop();
    let place = Place {
        account: owner.account.clone(),
        region: owner.region.clone(),
        credentials: identity.map(|it| object_name(INFRASTRUCTURE, &it.kind, None, &it.name)),
    };
    let site = Site {
        name: facts.name.clone(),
        place: place.clone(),
        is_eks: object.group() == CONTROL_PLANE,
    };
    let network = spec.text("network.vpc.id")?.map(Into::into);
    owner.cluster = is_made.then(|| OwnedCluster { facts, network }.into());
    let fact = cluster.clone().map(|cluster| Fact::CapiSite(cluster, site));
    draft.then(move |owner, context| {
        capi::inherit_pause(owner, cluster.as_ref(), context);
        owner.account = context.account(&place);
        None
    });
    Ok(Digest::new(Some(draft), fact))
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

fn claim_role(owner: &mut Owner, name: Option<&str>) {
    let is_shared = name.is_some_and(|name| name.ends_with(SHARED_ROLES));
    let basis = if is_shared {
        Basis::Reference
    } else {
        Basis::IfMarked
    };
    claim(owner, basis, name.map(|name| aws::ROLE.by_name(name)));
}

fn claim_template(owner: &mut Owner, object: &Object) -> Result<(), Malformed> {
    let id = object.status().text("launchTemplateID")?;
    claim(
        owner,
        Basis::Status,
        id.and_then(|id| aws::TEMPLATE.by_id(id, None)),
    );
    Ok(())
}

/// A nodegroup or Fargate profile, which only its control plane can place.
fn in_eks(
    object: &Object,
    mut draft: Draft,
    cluster: Option<Key>,
    resource: &'static AwsKind,
) -> Result<Digest, Malformed> {
    let spec = object.spec();
    let name = spec.first_text(&["eksNodegroupName", "profileName"])?;
    let name = name.map(Into::into).or_else(|| default_name(object, 64));
    claim_role(&mut draft.owner, spec.text("roleName")?);
    claim_template(&mut draft.owner, object)?;
    draft.then(move |owner, context| {
        capi::inherit_pause(owner, cluster.as_ref(), context);
        let site = cluster.as_ref().and_then(|it| context.capi_sites.get(it));
        let (Some(site), Some(name)) = (site.filter(|it| it.is_eks), &name) else {
            let cause = "its AWSManagedControlPlane or its own name in EKS is missing";
            let kind = resource.kind();
            return Some(Doubt { kind, cause });
        };
        owner.account = context.account(&site.place);
        owner.region.clone_from(&site.place.region);
        owner.marks.push(Mark::Cluster(site.name.clone()));
        claim(owner, Basis::Spec, resource.named(name, Some(&site.name)));
        None
    });
    Ok(Digest::new(Some(draft), None))
}

/// A machine, or an auto scaling group of them.
fn machines(object: &Object, mut draft: Draft, cluster: Option<Key>) -> Result<Digest, Malformed> {
    let (spec, owner) = (object.spec(), &mut draft.owner);
    let provider_id = spec.text("providerID")?;
    if object.kind == "AWSMachinePool" {
        let by_arn = provider_id.and_then(|arn| aws::SCALING_GROUP.by_id(arn, None));
        let by_name = || aws::SCALING_GROUP.by_name(&object.metadata.name);
        claim(owner, Basis::Spec, [by_arn.unwrap_or_else(by_name)]);
        claim_template(owner, object)?;
    } else {
        let id = spec
            .text("instanceID")?
            .or(provider_id.and_then(instance_in));
        claim(
            owner,
            Basis::Spec,
            id.and_then(|id| aws::INSTANCE.by_id(id, None)),
        );
    }
    let fields = ["iamInstanceProfile", "awsLaunchTemplate.iamInstanceProfile"];
    refer(
        owner,
        spec.first_text(&fields)?
            .and_then(|it| aws::PROFILE.named(it, None)),
    );
    draft.then(move |owner, context| {
        capi::inherit_pause(owner, cluster.as_ref(), context);
        let cluster = cluster.as_ref()?;
        let site = context.capi_sites.get(cluster);
        owner
            .marks
            .push(Mark::Capa(site.map_or(&cluster.1, |it| &it.name).clone()));
        owner.account = context.account(&site?.place);
        owner.region.clone_from(&site?.place.region);
        None
    });
    Ok(Digest::new(Some(draft), None))
}
