//! The roles that clusters give to pods, those of addons included.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;
use crate::kinds::support::{cluster_access, eks};

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::ROLE],
    calls: &[
        cluster_access::LIST_ASSOCIATIONS,
        cluster_access::DESCRIBE_ASSOCIATION,
    ],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let clusters = eks::cluster_names(&context.aws, &context.cache).await?;
    gather(clusters.iter().map(|name| of_cluster(&context.aws, name))).await
}

async fn of_cluster(aws: &Session, cluster: &str) -> Result<Vec<Reference>> {
    let mut found = Vec::new();
    for item in cluster_access::associations(aws, cluster).await? {
        let what = format!(
            "the pod identity association of {}/{} in cluster {cluster}",
            item.namespace().unwrap_or_default(),
            item.service_account().unwrap_or_default()
        );
        let roles = item.role_arn().into_iter().chain(item.target_role_arn());
        let user = eks::cluster_arn(aws, cluster);
        found.extend(references(user, what, roles.map(Spelling::id)));
    }
    Ok(found)
}
