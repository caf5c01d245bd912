//! The users of IAM and keys among the kinds that unmoor lists, where the listing is missing or old.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;
use crate::kinds::{addon, capability, cluster, fargate_profile, instance, nodegroup};

pub(super) const EKS: Finder = Finder {
    protects: &[kind::KEY, kind::KEY_ALIAS, kind::ROLE],
    ..Finder::new(|context| {
        const SPECS: &[Spec] = &[
            addon::SPEC,
            capability::SPEC,
            cluster::SPEC,
            fargate_profile::SPEC,
            nodegroup::SPEC,
        ];
        Box::pin(find(context, SPECS))
    })
};

/// Machines have a role only through a profile, which holds it.
pub(super) const INSTANCES: Finder = Finder {
    protects: &[kind::INSTANCE_PROFILE],
    ..Finder::new(|context| Box::pin(find(context, &[instance::SPEC])))
};

async fn find(context: &Context<'_>, specs: &'static [Spec]) -> Result<Vec<Reference>> {
    if context.is_listed() {
        return Ok(Vec::new());
    }
    let (aws, all) = (&context.aws, Which::All(&context.cache));
    let reads: Vec<_> = specs.iter().map(|spec| (spec.read)(aws, all)).collect();
    Ok(gather(reads).await?.iter().flat_map(needs_of).collect())
}

/// The references that a resource's own description has.
pub(super) fn needs_of(user: &Resource) -> Vec<Reference> {
    let name = user.name.as_ref().or(user.label.as_ref());
    let what = format!(
        "{} {}",
        user.kind,
        name.map_or(user.id.as_str(), String::as_str)
    );
    let needed = user.linked(Needs).map(|id| Spelling::id(id.as_str()));
    references(user.id.clone(), what, needed)
}
