//! What a launch template names when no pool has it. CI runners and AWS Batch launch from such a one.

use std::collections::BTreeSet;

use unmoor_core::Locator;

use super::environment;
use super::finder::{Context, Finder};
use super::launch;
use super::reference::{Reference, references};
use crate::kinds::prelude::*;

/// It makes no call in a region without such a template.
pub(super) const FINDER: Finder = Finder {
    protects: &[
        kind::INSTANCE_PROFILE,
        kind::SECURITY_GROUP,
        kind::SNAPSHOT,
        kind::SUBNET,
    ],
    protects_once: environment::can_name,
    calls: &[launch::VERSIONS],
    ..Finder::new(|context| Box::pin(find(context)))
};

/// A pool speaks for its own template, and a controller makes its templates again.
pub(crate) fn among<'a>(resources: impl Iterator<Item = &'a Resource> + Clone) -> Vec<Locator> {
    let mut of_pools = BTreeSet::new();
    for pool in resources.clone().filter(|it| it.activity == Activity::Pool) {
        of_pools.extend(pool.links.iter().map(|it| it.target.as_str()));
        of_pools.extend(
            pool.details_of(TEMPLATE)
                .filter_map(|it| it.split(':').next()),
        );
    }
    resources
        .filter(|it| it.kind == kind::LAUNCH_TEMPLATE && !of_pools.contains(it.id.as_str()))
        .filter(|it| it.origin != Origin::Controller && !it.is_part())
        .map(Resource::locator)
        .collect()
}

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &*context.aws;
    let all = context.query.lone_templates.iter();
    let here = all.filter(|it| it.scope == aws.scope);
    let here = BTreeSet::from_iter(here.map(|it| it.id.as_str()));
    if here.is_empty() {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    for version in context.templates.current(aws).await? {
        if let Some(id) = version.launch_template_id().filter(|it| here.contains(it)) {
            let name = version.launch_template_name().unwrap_or(id);
            let what = format!("launch template {name}");
            found.extend(references(id, what, launch::named_in(version)));
        }
    }
    Ok(found)
}
