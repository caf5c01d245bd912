//! What database proxies need. They are listed only on demand, so a new listing may lack them.

use aws_sdk_rds::types::{DbProxy, DbProxyStatus, DbProxyTarget, TargetType};

use super::finder::{Context, Finder};
use super::listed_kinds::needs_of;
use super::reference::{Reference, Spelling, references};
use crate::kinds::db_proxy;
use crate::kinds::prelude::*;

const TARGETS: Call = Service::Rds.read("DescribeDBProxyTargets");

pub(super) const SECRETS: Finder = Finder {
    protects: &[kind::SECRET],
    ..Finder::new(|context| Box::pin(needs(context)))
};

/// RDS does not refuse to delete the database behind a proxy.
pub(super) const DATABASES: Finder = Finder {
    protects: &[kind::DB_CLUSTER, kind::DB_INSTANCE],
    calls: &[TARGETS],
    ..Finder::new(|context| Box::pin(databases(&context.aws)))
};

async fn needs(context: &Context<'_>) -> Result<Vec<Reference>> {
    let all = (db_proxy::SPEC.read)(&context.aws, Which::All(&context.cache)).await?;
    Ok(all.iter().flat_map(needs_of).collect())
}

async fn databases(aws: &Session) -> Result<Vec<Reference>> {
    let mut all = db_proxy::fetch(aws).await?;
    all.retain(|it| it.status() != Some(&DbProxyStatus::Deleting));
    gather(all.into_iter().map(|it| of_proxy(aws, it))).await
}

async fn of_proxy(aws: &Session, proxy: DbProxy) -> Result<Vec<Reference>> {
    let both = proxy.db_proxy_arn().zip(proxy.db_proxy_name());
    let (arn, name) = both.ok_or_else(|| aws.incomplete("a database proxy"))?;
    let request = aws.rds().describe_db_proxy_targets().db_proxy_name(name);
    let targets = list!(aws, TARGETS, request => targets, set_marker(marker));
    let targets = targets.if_found(kind::DB_PROXY.gone)?.unwrap_or_default();
    let named = targets.iter().filter_map(database_of);
    Ok(references(arn, format!("database proxy {name}"), named))
}

/// A proxy follows a cluster's members as they come and go, so it needs only the cluster.
fn database_of(target: &DbProxyTarget) -> Option<Spelling> {
    let cluster = target.tracked_cluster_id().filter(|it| !it.is_empty());
    Some(match (target.r#type(), cluster) {
        (Some(TargetType::RdsInstance), None) => {
            Spelling::name(kind::DB_INSTANCE, target.rds_resource_id()?)
        }
        _ => Spelling::name(kind::DB_CLUSTER, cluster.or(target.rds_resource_id())?),
    })
}
