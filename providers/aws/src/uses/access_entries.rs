//! The roles and users that clusters let in.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;
use crate::kinds::support::{cluster_access, eks};

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::ROLE, kind::USER],
    calls: &[cluster_access::LIST_ENTRIES],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let clusters = eks::cluster_names(&context.aws, &context.cache).await?;
    gather(clusters.iter().map(|name| of_cluster(&context.aws, name))).await
}

async fn of_cluster(aws: &Session, name: &str) -> Result<Vec<Reference>> {
    let listed = cluster_access::principals(aws, name).await?;
    let what = format!("an access entry of cluster {name}");
    let roles = listed.into_iter().map(Spelling::Id);
    Ok(references(eks::cluster_arn(aws, name), what, roles))
}
