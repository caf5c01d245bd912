//! The secrets and load balancers that invoke a function.

use super::finder::{Context, Finder};
use super::listed_kinds::needs_of;
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;
use crate::kinds::support::{needs, targets};
use crate::kinds::{secret, target_group};

pub(super) const ROTATIONS: Finder = Finder {
    protects: &[kind::FUNCTION],
    ..Finder::new(|context| Box::pin(rotations(&context.aws)))
};

pub(super) const TARGET_GROUPS: Finder = Finder {
    protects: &[kind::FUNCTION],
    ..Finder::new(|context| Box::pin(target_groups(context)))
};

/// A rotation comes too seldom to show as traffic.
async fn rotations(aws: &Session) -> Result<Vec<Reference>> {
    let mut found = Vec::new();
    for item in secret::fetch(aws).await? {
        let id = item.arn().ok_or_else(|| aws.incomplete("a secret"))?;
        let what = format!("the rotation of secret {}", item.name().unwrap_or_default());
        let rotator = item
            .rotation_lambda_arn()
            .and_then(Spelling::from_arn_or_url);
        let rotator = rotator.filter(|_| item.rotation_enabled() != Some(false));
        found.extend(references(id, what, rotator));
    }
    Ok(found)
}

async fn target_groups(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &*context.aws;
    let mut groups = target_group::without_tags(aws, Which::All(&context.cache)).await?;
    // Only a group of functions lies in no VPC.
    groups.retain(|it| it.network.is_none());
    gather(groups.into_iter().map(|mut group| async move {
        let registered = targets::of_group(aws, group.id.as_str()).await?;
        needs::link(&mut group, registered.iter().map(|it| &it.id));
        Ok(needs_of(&group))
    }))
    .await
}
