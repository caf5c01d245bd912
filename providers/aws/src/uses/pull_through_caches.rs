//! The rules of ECR's pull-through cache that sign in to a registry with a secret.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;

const RULES: Call = Service::Ecr.read("DescribePullThroughCacheRules");
/// ECR takes only a secret whose name begins so.
const PREFIX: &str = ":secret:ecr-pullthroughcache/";

/// It makes no call unless a wanted secret has such a name.
pub(super) const FINDER: Finder = Finder {
    protects: &[kind::SECRET],
    calls: &[RULES],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let mut secrets = context.wanted(kind::SECRET).iter();
    if !secrets.any(|it| it.as_str().contains(PREFIX)) {
        return Ok(Vec::new());
    }
    let aws = &*context.aws;
    let request = aws.ecr().describe_pull_through_cache_rules();
    let mut found = Vec::new();
    for rule in list!(aws, RULES, request => pull_through_cache_rules)? {
        let prefix = rule.ecr_repository_prefix().unwrap_or_default();
        found.extend(references(
            format!("ecr:pull-through-cache/{prefix}"),
            format!("the pull-through cache rule {prefix}"),
            rule.credential_arn().map(Spelling::id),
        ));
    }
    Ok(found)
}
