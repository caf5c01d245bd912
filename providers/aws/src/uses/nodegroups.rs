//! What the launch templates of the listed nodegroups name. Any other nodegroup is found through
//! its auto scaling group.

use super::environment;
use super::finder::{Context, Finder};
use super::launch::{self, TemplateChoice};
use super::reference::{Reference, references};
use crate::kinds::prelude::*;

pub(super) const FINDER: Finder = Finder {
    protects: launch::NAMED,
    protects_once: environment::can_name,
    calls: &[launch::VERSIONS],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let pools = Vec::from_iter(context.pools());
    gather(pools.into_iter().map(|pool| of_nodegroup(context, pool))).await
}

async fn of_nodegroup(context: &Context<'_>, nodegroup: &Resource) -> Result<Vec<Reference>> {
    let noted = nodegroup
        .details_of(TEMPLATE)
        .filter_map(|it| it.split_once(':'));
    let choices = Vec::from_iter(noted.map(|(id, version)| TemplateChoice {
        id: Some(id),
        name: None,
        version: Some(version),
    }));
    let named = context.templates.named_by(&context.aws, choices).await?;
    let name = nodegroup.name.as_deref().unwrap_or_default();
    let what = format!("the launch template of nodegroup {name}");
    Ok(references(nodegroup.id.clone(), what, named))
}
