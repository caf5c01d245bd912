//! Classic load balancers, which AWS names and gives no ARN.

use aws_sdk_elasticloadbalancing::types::LoadBalancerDescription;
use serde_json::Value;

use super::prelude::*;
use super::support::{elb, targets};
use crate::arn::last_segment;

const KIND: &AwsKind = kind::CLASSIC_LOAD_BALANCER;
const DESCRIBE: Call = Service::Elb.read("DescribeLoadBalancers");
const TAGS: Call = Service::Elb.read("DescribeTags");
const DELETE: Call = Service::Elb.change("DeleteLoadBalancer");
const HAS_INSTANCES: &str = "has-instances";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, TAGS, targets::CLASSIC_HEALTH, DELETE],
    relates_to: &[
        kind::INSTANCE,
        kind::INTERFACE,
        kind::INTERNET_GATEWAY,
        kind::SECURITY_GROUP,
        kind::SUBNET,
        kind::VPC,
    ],
    inspect: Some(|aws, balancer| Box::pin(inspect(aws, balancer))),
    delete: Some(|aws, balancer| Box::pin(delete(aws, balancer))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

pub fn arn(aws: &Session, name: &str) -> String {
    aws.arn(Service::Elb, &format!("loadbalancer/{name}"))
}

fn name_of(balancer: &Resource) -> &str {
    last_segment(balancer.id.as_str())
}

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let request = aws
        .elb()
        .describe_load_balancers()
        .set_load_balancer_names(which.single().map(|id| vec![last_segment(id).to_owned()]))
        .set_page_size(which.page_unless_single(elb::PAGE));
    let listed =
        list!(aws, DESCRIBE, request => load_balancer_descriptions, set_marker(next_marker));
    let listed = which.allow_missing(KIND, listed)?;
    let balancers: Result<_> = listed.iter().map(|item| describe(aws, item)).collect();
    elb::with_tags(aws, KIND, which, balancers?, |aws, batch| {
        Box::pin(add_tags(aws, batch))
    })
    .await
}

/// The ARN of each balancer, with the instances that are registered with it.
pub async fn registrations(aws: &Session) -> Result<Vec<(String, Vec<String>)>> {
    let request = aws.elb().describe_load_balancers().page_size(elb::PAGE);
    let listed =
        list!(aws, DESCRIBE, request => load_balancer_descriptions, set_marker(next_marker))?;
    let registered = listed.iter().filter_map(|item| {
        let machines = item
            .instances()
            .iter()
            .filter_map(|it| it.instance_id.clone());
        Some((arn(aws, item.load_balancer_name()?), machines.collect()))
    });
    Ok(registered.collect())
}

fn describe(aws: &Session, item: &LoadBalancerDescription) -> Result<Resource> {
    let id = item.load_balancer_name().map(|name| arn(aws, name));
    let mut balancer = aws.resource(KIND, id.as_deref())?;
    balancer.name = item.load_balancer_name.clone();
    balancer.record(|| settings(item));
    // Its last part is random, so it tells the balancer from a namesake.
    balancer.identity = item.dns_name.clone();
    balancer.set_hosts(item.dns_name());
    balancer.created = time(item.created_time());
    balancer.activity = Activity::Active;
    balancer.set_vpc(item.vpc_id());
    balancer.link_all(BlocksDeletionOf, item.subnets());
    balancer.link_all(BlocksDeletionOf, item.security_groups());
    if item.scheme() != Some("internal") {
        balancer.flag(PUBLIC);
    }
    if !item.instances().is_empty() {
        balancer.flag(HAS_INSTANCES);
    }
    balancer.meter("classic-load-balancer", 1.0);
    Ok(balancer)
}

async fn add_tags(aws: &Session, batch: &mut [Resource]) -> Result<()> {
    let names = batch.iter().map(|b| name_of(b).to_owned()).collect();
    let reply = send!(
        aws,
        TAGS,
        aws.elb()
            .describe_tags()
            .set_load_balancer_names(Some(names))
    )?;
    for described in reply.tag_descriptions() {
        if let Some(balancer) = batch
            .iter_mut()
            .find(|b| b.name == described.load_balancer_name)
        {
            balancer.tag_with(described.tags().iter().map(|t| (t.key(), t.value())));
        }
    }
    Ok(())
}

async fn inspect(aws: &Session, balancer: &mut Resource) -> Result<()> {
    if balancer.has_detail(HAS_INSTANCES) {
        let registered = targets::of_classic_balancer(aws, name_of(balancer)).await?;
        let targets = targets::existing(aws, balancer.network.as_ref(), registered).await?;
        balancer.link_all(Serves, targets);
    }
    Ok(())
}

fn settings(item: &LoadBalancerDescription) -> Value {
    fields!(item =>
        load_balancer_name, dns_name, scheme, subnets, security_groups, instances [instance_id],
        health_check { target, interval, timeout, healthy_threshold, unhealthy_threshold },
        listener_descriptions [
            listener {
                protocol, load_balancer_port, instance_protocol, instance_port, ssl_certificate_id,
            },
            policy_names,
        ],
        backend_server_descriptions [instance_port, policy_names],
        policies {
            app_cookie_stickiness_policies [policy_name, cookie_name],
            lb_cookie_stickiness_policies [policy_name, cookie_expiration_period],
        },
    )
}

async fn delete(aws: &Session, balancer: &Resource) -> Result<Progress> {
    send!(
        aws,
        DELETE,
        aws.elb()
            .delete_load_balancer()
            .load_balancer_name(name_of(balancer))
    )?;
    Ok(Progress::Done)
}
