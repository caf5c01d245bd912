//! The objects that make a cluster's machines.

use unmoor_core::{Basis, Mark, Owner};

use super::{claim_role, default_name};
use crate::object::{Malformed, Object};
use crate::systems::aws::{self, AwsKind, instance_in};
use crate::systems::context::Key;
use crate::systems::draft::{Doubt, claim};
use crate::systems::subject::refer;
use crate::systems::{Digest, Draft, capi};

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
pub(super) fn in_eks(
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
pub(super) fn machines(
    object: &Object,
    mut draft: Draft,
    cluster: Option<Key>,
) -> Result<Digest, Malformed> {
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
