//! The target groups through which a network load balancer forwards to an application one.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;
use crate::kinds::support::targets;

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::LOAD_BALANCER],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let (aws, groups) = (&*context.aws, context.query.groups_of_balancers.iter());
    let here = groups.filter(|it| it.scope == aws.scope);
    gather(here.map(|it| of_group(aws, &it.id))).await
}

async fn of_group(aws: &Session, group: &ResourceId) -> Result<Vec<Reference>> {
    let registered = targets::of_group(aws, group.as_str()).await?;
    let what = format!("the registration in the target group {group}");
    let named = registered.iter().map(|it| Spelling::id(&it.id));
    Ok(references(group.clone(), what, named))
}
