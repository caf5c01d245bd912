//! The load balancers, flow logs, functions, databases, caches and CloudTrail's trails that write to a bucket or a log group.

use super::finder::{Context, Finder};
use super::listed_kinds::needs_of;
use super::reference::{Reference, Spelling, references};
use crate::arn::last_segment;
use crate::kinds::prelude::*;
use crate::kinds::support::elb;
use crate::kinds::{
    bucket, cache_cluster, cache_replication_group, classic_load_balancer, db_cluster, db_instance,
    db_proxy, flow_log, function, load_balancer,
};

const CLASSIC_ATTRIBUTES: Call = Service::Elb.read("DescribeLoadBalancerAttributes");
const DESCRIBE_TRAILS: Call = Service::CloudTrail.read("DescribeTrails");

/// A balancer logs only within its region.
pub(super) const BALANCERS: Finder = Finder {
    protects: &[kind::BUCKET],
    calls: &[CLASSIC_ATTRIBUTES],
    ..Finder::new(|context| Box::pin(balancers(context)))
};

/// A trail of all regions shows in each of them.
pub(super) const TRAILS: Finder = Finder {
    protects: &[kind::BUCKET, kind::KEY, kind::LOG_GROUP, kind::TOPIC],
    calls: &[DESCRIBE_TRAILS],
    ..Finder::new(|context| Box::pin(trails(&context.aws)))
};

pub(super) const FUNCTIONS: Finder = Finder {
    protects: &[kind::LOG_GROUP],
    ..Finder::new(|context| Box::pin(functions(context)))
};

pub(super) const CACHES: Finder = Finder {
    protects: &[kind::LOG_GROUP],
    ..Finder::new(|context| Box::pin(caches(context)))
};

/// It makes no call unless a wanted log group has the name of a database's.
pub(super) const DATABASES: Finder = Finder {
    protects: &[kind::LOG_GROUP],
    ..Finder::new(|context| Box::pin(databases(context)))
};

pub(super) const FLOW_LOGS: Finder = Finder {
    protects: &[kind::BUCKET, kind::LOG_GROUP],
    ..Finder::new(|context| Box::pin(flow_logs(context)))
};

pub(super) async fn flow_logs(context: &Context<'_>) -> Result<Vec<Reference>> {
    let read = flow_log::SPEC.read;
    let logs = read(&context.aws, Which::All(&context.cache)).await?;
    Ok(logs.iter().flat_map(needs_of).collect())
}

/// A database exports to groups that have its name among the segments of theirs.
async fn databases(context: &Context<'_>) -> Result<Vec<Reference>> {
    const PREFIXES: [&str; 3] = [":/aws/docdb/", ":/aws/neptune/", ":/aws/rds/"];
    let groups = context.wanted(kind::LOG_GROUP).iter().filter_map(|id| {
        let (_, path) = PREFIXES.iter().find_map(|it| id.as_str().split_once(it))?;
        Some((id, path))
    });
    let (groups, mut found) = (Vec::from_iter(groups), Vec::new());
    if groups.is_empty() {
        return Ok(found);
    }
    for read in [
        db_cluster::SPEC.read,
        db_instance::SPEC.read,
        db_proxy::SPEC.read,
    ] {
        for database in read(&context.aws, Which::All(&context.cache)).await? {
            let name = database.name.unwrap_or_default();
            let own = (groups.iter()).filter(|(_, path)| path.split('/').any(|it| it == name));
            let own = own.map(|(id, _)| Spelling::id(id.as_str()));
            found.extend(references(
                database.id,
                format!("the logging of database {name}"),
                own,
            ));
        }
    }
    Ok(found)
}

async fn caches(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &*context.aws;
    let (clusters, groups) = futures::try_join!(
        cache_cluster::fetch(aws, None),
        cache_replication_group::fetch(aws, Which::All(&context.cache)),
    )?;
    let clusters = clusters
        .iter()
        .map(|it| (it.arn(), it.log_delivery_configurations()));
    let groups = groups
        .iter()
        .map(|it| (it.arn(), it.log_delivery_configurations()));
    let mut found = Vec::new();
    for (arn, deliveries) in clusters.chain(groups) {
        let arn = arn.ok_or_else(|| aws.incomplete("a cache"))?;
        let destinations = deliveries.iter().filter_map(|it| it.destination_details());
        let names = destinations.filter_map(|it| it.cloud_watch_logs_details()?.log_group());
        let named = names.map(|it| Spelling::name(kind::LOG_GROUP, it));
        found.extend(references(arn, "the logging of a cache".to_owned(), named));
    }
    Ok(found)
}

async fn functions(context: &Context<'_>) -> Result<Vec<Reference>> {
    let mut found = Vec::new();
    for version in context.function_versions().await? {
        let name = version.function_name().unwrap_or_default();
        let default = format!("/aws/lambda/{name}");
        let chosen = version.logging_config().and_then(|it| it.log_group());
        let group = Spelling::name(kind::LOG_GROUP, chosen.unwrap_or(&default));
        let user = function::of_version(&context.aws, version)?.id;
        let what = format!("the logging of function {name}");
        found.extend(references(user, what, [group]));
    }
    Ok(found)
}

async fn balancers(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &*context.aws;
    let request = aws.elbv2().describe_load_balancers().page_size(elb::PAGE);
    let listed =
        list!(aws, load_balancer::DESCRIBE, request => load_balancers, set_marker(next_marker))?;
    let arns = listed.into_iter().filter_map(|it| it.load_balancer_arn);
    let mut found = gather(arns.map(|arn| of_balancer(aws, arn))).await?;
    let classic = classic_load_balancer::registrations(aws).await?.into_iter();
    found.extend(gather(classic.map(|(arn, _)| of_classic_balancer(aws, arn))).await?);
    Ok(found)
}

/// Each sort of log has a pair of attributes, such as `access_logs.s3.bucket` and `….enabled`.
async fn of_balancer(aws: &Session, arn: String) -> Result<Vec<Reference>> {
    let request = aws.elbv2().describe_load_balancer_attributes();
    let reply = send!(
        aws,
        load_balancer::ATTRIBUTES,
        request.load_balancer_arn(&arn)
    );
    let reply = reply.if_found(kind::LOAD_BALANCER.gone)?;
    let attributes = reply.iter().flat_map(|it| it.attributes());
    let attributes = Vec::from_iter(attributes.filter_map(|it| it.key().zip(it.value())));
    let buckets = attributes.iter().filter_map(|&(key, name)| {
        let switch = format!("{}.s3.enabled", key.strip_suffix(".s3.bucket")?);
        attributes
            .contains(&(switch.as_str(), "true"))
            .then_some(name)
    });
    Ok(logging(aws, &arn, buckets))
}

async fn of_classic_balancer(aws: &Session, arn: String) -> Result<Vec<Reference>> {
    let request = aws.elb().describe_load_balancer_attributes();
    let reply = send!(
        aws,
        CLASSIC_ATTRIBUTES,
        request.load_balancer_name(last_segment(&arn))
    );
    let reply = reply.if_found(kind::CLASSIC_LOAD_BALANCER.gone)?;
    let log = reply.and_then(|it| it.load_balancer_attributes?.access_log);
    let name = log.filter(|it| it.enabled).and_then(|it| it.s3_bucket_name);
    Ok(logging(aws, &arn, name))
}

fn logging(aws: &Session, balancer: &str, buckets: impl Texts) -> Vec<Reference> {
    let targets = buckets
        .into_iter()
        .map(|it| Spelling::Id(bucket::arn(aws, it.as_ref())));
    references(
        balancer,
        "the logging of a load balancer".to_owned(),
        targets,
    )
}

async fn trails(aws: &Session) -> Result<Vec<Reference>> {
    let reply = send!(aws, DESCRIBE_TRAILS, aws.cloudtrail().describe_trails())?;
    let mut found = Vec::new();
    for trail in reply.trail_list() {
        let arn = trail.trail_arn().ok_or_else(|| aws.incomplete("a trail"))?;
        let targets = [
            trail
                .s3_bucket_name()
                .map(|it| Spelling::Id(bucket::arn(aws, it))),
            trail.kms_key_id().map(Spelling::key),
            (trail.cloud_watch_logs_log_group_arn())
                .map(|it| Spelling::id(it.trim_end_matches(":*"))),
            trail.sns_topic_arn().map(Spelling::id),
        ];
        let what = format!("CloudTrail's trail {}", last_segment(arn));
        found.extend(references(arn, what, targets.into_iter().flatten()));
    }
    Ok(found)
}
