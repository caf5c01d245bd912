//! Database proxies.

use aws_sdk_rds::types::DbProxy;
use serde_json::{Value, json};

use super::prelude::*;
use super::support::readiness;
use super::support::service_interfaces::{OF_PROXY, PROXY_PREFIX};
use super::support::{rds, rds_elasticache};
use crate::metrics::Metric;

const KIND: &AwsKind = kind::DB_PROXY;
const DESCRIBE: Call = Service::Rds.read("DescribeDBProxies");
const DELETE: Call = Service::Rds.change("DeleteDBProxy");

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, rds::TAGS, DELETE],
    relates_to: &[
        kind::INTERFACE,
        kind::ROLE,
        kind::SECURITY_GROUP,
        kind::SUBNET,
        kind::VPC,
    ],
    hint: Some(|it| it.has_detail(OF_PROXY)),
    inspect: Some(|aws, proxy| Box::pin(inspect(aws, proxy))),
    link: Some(link),
    settings: Some(|aws, proxy| Box::pin(settings(aws, proxy))),
    delete: Some(|aws, proxy| Box::pin(delete(aws, proxy))),
    ..Spec::new(KIND, |aws, _| Box::pin(read(aws)))
};

/// One can be asked for only by its name, which is not in its ARN.
pub async fn fetch(aws: &Session) -> Result<Vec<DbProxy>> {
    let request = aws
        .rds()
        .describe_db_proxies()
        .max_records(rds_elasticache::PAGE);
    list!(aws, DESCRIBE, request => db_proxies, set_marker(marker))
}

async fn read(aws: &Session) -> Result<Vec<Resource>> {
    let listed = fetch(aws).await?;
    let proxies: Result<_> = listed.iter().map(|item| describe(aws, item)).collect();
    rds_elasticache::with_tags(aws, proxies?).await
}

fn describe(aws: &Session, item: &DbProxy) -> Result<Resource> {
    let mut proxy = aws.resource(KIND, item.db_proxy_arn())?;
    proxy.name = item.db_proxy_name.clone();
    proxy.label = Some(format!("database proxy {}", rds_elasticache::name(&proxy)));
    proxy.created = time(item.created_date());
    proxy.activity = Activity::Active;
    proxy.set_hosts(item.endpoint());
    proxy.set_vpc(item.vpc_id());
    proxy.link_all(BlocksDeletionOf, item.vpc_subnet_ids());
    proxy.link_all(BlocksDeletionOf, item.vpc_security_group_ids());
    let secrets = item.auth().iter().filter_map(|it| it.secret_arn());
    proxy.link_all(Needs, secrets.chain(item.role_arn()));
    readiness::note_status(&mut proxy, item.status().map(|it| it.as_str()));
    // It is billed by the size of its database.
    proxy.meter("database/proxy", 1.0);
    Ok(proxy)
}

fn link(proxy: &Resource, neighbours: &Neighbours<'_>, edits: &mut Edits) {
    for interface in neighbours.in_same_vpc(kind::INTERFACE, proxy) {
        let label = interface.label.as_deref().unwrap_or_default();
        if interface.has_detail(OF_PROXY)
            && interface.scope == proxy.scope
            && label.strip_prefix(PROXY_PREFIX) == proxy.name.as_deref()
        {
            edits.link(interface.id.as_str(), PartOf, proxy);
        }
    }
}

async fn inspect(aws: &Session, proxy: &mut Resource) -> Result<()> {
    rds::read_tags(aws, proxy).await?;
    readiness::add_last_use(aws, proxy, gauges).await
}

pub fn gauges(proxy: &Resource) -> Vec<Metric> {
    let of = ("ProxyName", rds_elasticache::name(proxy));
    vec![Metric::new("AWS/RDS", "ClientConnections", of)]
}

async fn settings(aws: &Session, proxy: &Resource) -> Result<Value> {
    let listed = fetch(aws).await?;
    let item = listed
        .iter()
        .find(|it| it.db_proxy_arn() == Some(proxy.id.as_str()));
    let item = item.ok_or_else(|| aws.incomplete(KIND.name))?;
    let auth = item
        .auth()
        .iter()
        .map(|it| json!({"SecretArn": it.secret_arn}));
    Ok(json!({
        "DBProxyName": item.db_proxy_name,
        "EngineFamily": item.engine_family,
        "Auth": Value::from_iter(auth),
        "RoleArn": item.role_arn,
        "RequireTLS": item.require_tls,
        "VpcSubnetIds": item.vpc_subnet_ids,
        "VpcSecurityGroupIds": item.vpc_security_group_ids,
    }))
}

async fn delete(aws: &Session, proxy: &Resource) -> Result<Progress> {
    if let Some(waiting) = readiness::wait(aws, proxy, gauges(proxy)).await? {
        return Ok(waiting);
    }
    let request = aws.rds().delete_db_proxy();
    send!(
        aws,
        DELETE,
        request.db_proxy_name(rds_elasticache::name(proxy))
    )?;
    Ok(Progress::Started)
}
