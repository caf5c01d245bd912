//! The flow logs, lifecycle hooks, replicated buckets and databases that work in a role.

use super::finder::{Context, Finder};
use super::listed_kinds::needs_of;
use super::reference::{Reference, Spelling, references};
use super::{buckets, log_writers, notifiers};
use crate::kinds::prelude::*;
use crate::kinds::{bucket, db_cluster, db_instance, db_option_group, db_proxy};

/// It calls only the services that a wanted role trusts.
pub(super) const FINDER: Finder = Finder {
    protects: &[kind::ROLE],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &*context.aws;
    let mut found = Vec::new();
    if context.wants_role_of(FLOW_LOGS) {
        found.extend(log_writers::flow_logs(context).await?);
    }
    if context.wants_role_of(AUTO_SCALING) {
        found.extend(notifiers::hooks(context).await?);
    }
    if context.wants_role_of(S3) {
        let names = buckets::in_region(aws).await?;
        found.extend(gather(names.into_iter().map(|name| replication(aws, name))).await?);
    }
    if context.wants_role_of(RDS) || context.wants_role_of(RDS_MONITORING) {
        found.extend(databases(context).await?);
    }
    Ok(found)
}

async fn databases(context: &Context<'_>) -> Result<Vec<Reference>> {
    let read = |spec: &Spec| (spec.read)(&context.aws, Which::All(&context.cache));
    let mut users = gather([read(&db_cluster::SPEC), read(&db_instance::SPEC)]).await?;
    if context.wants_role_of(RDS) {
        // An option works only in a database, and the default groups have none.
        let is_custom = |id: &ResourceId| {
            let name = kind::DB_OPTION_GROUP.name_in(id.as_str());
            name.is_some_and(|it| !it.starts_with("default:"))
        };
        if users
            .iter()
            .any(|it| it.linked(BlocksDeletionOf).any(is_custom))
        {
            users.extend(read(&db_option_group::SPEC).await?);
        }
        users.extend(read(&db_proxy::SPEC).await?);
    }
    Ok(users.iter().flat_map(needs_of).collect())
}

async fn replication(aws: &Session, name: String) -> Result<Vec<Reference>> {
    let settings = bucket::replication(aws, &name).await;
    let settings = settings.if_found(kind::BUCKET.gone)?.flatten();
    let role = settings.map(|it| Spelling::Id(it.role));
    let what = format!("the replication of bucket {name}");
    Ok(references(bucket::arn(aws, &name), what, role))
}
