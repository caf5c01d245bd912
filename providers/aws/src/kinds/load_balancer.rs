//! Application, network and gateway load balancers.

use std::collections::HashMap;
use std::net::IpAddr;

use aws_sdk_ec2::types::NetworkInterface;
use aws_sdk_elasticloadbalancingv2::types::LoadBalancer;

use super::prelude::*;
use super::{
    address, cluster, elb, instance, interface, internet_gateway, security_group, subnet,
    target_group, vpc,
};

pub const KIND: &str = "elbv2:load-balancer";
const DESCRIBE: Call = Service::ElbV2.read("DescribeLoadBalancers");
const ATTRIBUTES: Call = Service::ElbV2.read("DescribeLoadBalancerAttributes");
const HEALTH: Call = Service::ElbV2.read("DescribeTargetHealth");
const DELETE: Call = Service::ElbV2.change("DeleteLoadBalancer");
/// Noted once the listing of target groups has told which are its own.
const GROUPS_LINKED: &str = "groups-linked";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, elb::V2_TAGS, ATTRIBUTES, HEALTH, DELETE],
    relates_to: &[
        KIND,
        address::KIND,
        cluster::KIND,
        instance::KIND,
        interface::KIND,
        internet_gateway::KIND,
        security_group::KIND,
        subnet::KIND,
        target_group::KIND,
        vpc::KIND,
    ],
    arn_types: &[
        "elasticloadbalancing:listener",
        "elasticloadbalancing:listener-rule",
        "elasticloadbalancing:loadbalancer",
    ],
    outlived_by_interfaces: true,
    inspect: Some(|aws, balancer| Box::pin(inspect(aws, balancer))),
    link: Some(link),
    delete: Some(|aws, balancer| Box::pin(delete(aws, balancer))),
    ..Spec::new(
        KIND,
        "Application, network or gateway load balancer, with its listeners and interfaces",
        |aws, which| Box::pin(read(aws, which)),
    )
};

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let request = aws
        .elbv2()
        .describe_load_balancers()
        .set_load_balancer_arns(which.single_list())
        .set_page_size(which.page_unless_single(elb::PAGE));
    let listed = list!(aws, DESCRIBE, request => load_balancers, set_marker(next_marker));
    let listed = which.allow_missing(listed)?;
    let balancers: Result<_> = listed.iter().map(|item| describe(aws, item)).collect();
    elb::with_tags(aws, which, balancers?, elb::tag_v2).await
}

fn describe(aws: &Session, item: &LoadBalancer) -> Result<Resource> {
    let mut balancer = aws.resource(KIND, item.load_balancer_arn())?;
    balancer.name = item.load_balancer_name.clone();
    balancer.created = time(item.created_time());
    balancer.activity = Activity::Active;
    balancer.origin = Origin::Controller;
    balancer.lies_in(item.vpc_id());
    balancer.link_all(Holds, item.security_groups());
    for zone in item.availability_zones() {
        balancer.link_all(Holds, zone.subnet_id());
        let addresses = zone.load_balancer_addresses().iter();
        balancer.link_all(Holds, addresses.filter_map(|a| a.allocation_id()));
    }
    if is_one_of(item.scheme(), &["internet-facing"]) {
        balancer.flag(PUBLIC);
    }
    balancer.meter("load-balancer", 1.0);
    Ok(balancer)
}

fn link(balancer: &Resource, neighbours: &Neighbours<'_>, edits: &mut Edits) {
    cluster::adopt_for_auto_mode(balancer, neighbours, edits);
    if neighbours.has_listed(&balancer.scope, target_group::KIND) {
        edits.change(balancer.id.as_str(), |it| it.flag(GROUPS_LINKED));
    }
}

async fn inspect(aws: &Session, balancer: &mut Resource) -> Result<()> {
    let (protected, groups) = futures::try_join!(
        is_protected(aws, balancer.id.as_str()),
        target_groups(aws, balancer)
    )?;
    let mut targets = gather(groups.iter().map(|group| healthy_targets(aws, group))).await?;
    if let Some(vpc) = &balancer.network
        && targets
            .iter()
            .any(|target| target.parse::<IpAddr>().is_ok())
    {
        let interfaces = interface::fetch_in(aws, std::slice::from_ref(vpc)).await?;
        resolve_addresses(&mut targets, &interfaces);
    }
    balancer.protect_if(protected, "deletion protection is on");
    balancer.link_all(Holds, groups);
    balancer.link_all(Serves, targets);
    Ok(())
}

async fn target_groups(aws: &Session, balancer: &Resource) -> Result<Vec<String>> {
    if !balancer.has_note(GROUPS_LINKED) {
        return target_group::behind(aws, balancer.id.as_str()).await;
    }
    let held = balancer.linked(Holds).map(ToString::to_string);
    Ok(held.filter(|id| id.contains(":targetgroup/")).collect())
}

async fn is_protected(aws: &Session, arn: &str) -> Result<bool> {
    let request = aws.elbv2().describe_load_balancer_attributes();
    let reply = send!(aws, ATTRIBUTES, request.load_balancer_arn(arn))?;
    let mut attributes = reply.attributes().iter();
    Ok(attributes
        .any(|a| a.key() == Some("deletion_protection.enabled") && a.value() == Some("true")))
}

async fn healthy_targets(aws: &Session, group: &str) -> Result<Vec<String>> {
    let request = aws.elbv2().describe_target_health();
    let reply = send!(aws, HEALTH, request.target_group_arn(group)).if_found()?;
    let described = reply.iter().flat_map(|r| r.target_health_descriptions());
    // A target is `unavailable` when its health checks are off, and gets traffic all the same.
    let healthy = described.filter(|target| {
        let state = target.target_health().and_then(|health| health.state());
        is_one_of(state, &["healthy", "unavailable"])
    });
    Ok(healthy.filter_map(|t| t.target()?.id.clone()).collect())
}

/// Replaces each address with the id of the interface that has it, if one does.
fn resolve_addresses(targets: &mut [String], interfaces: &[NetworkInterface]) {
    let mut holders = HashMap::new();
    for interface in interfaces {
        for block in blocks_of(interface) {
            holders.insert(block, interface.network_interface_id());
        }
    }
    for target in targets {
        let Ok(address) = target.parse() else {
            continue;
        };
        let blocks = [(address, false), (delegated_prefix(address), true)];
        if let Some(id) = blocks.iter().find_map(|block| *holders.get(block)?) {
            *target = id.to_owned();
        }
    }
}

/// An interface's addresses and prefixes, each as its first address and whether it is a prefix.
fn blocks_of(interface: &NetworkInterface) -> impl Iterator<Item = (IpAddr, bool)> {
    let v4 = interface
        .private_ip_addresses()
        .iter()
        .map(|a| a.private_ip_address());
    let v6 = interface.ipv6_addresses().iter().map(|a| a.ipv6_address());
    let v4_prefixes = interface.ipv4_prefixes().iter().map(|p| p.ipv4_prefix());
    let v6_prefixes = interface.ipv6_prefixes().iter().map(|p| p.ipv6_prefix());
    let all = v4.chain(v6).chain(v4_prefixes).chain(v6_prefixes);
    all.chain([interface.private_ip_address()])
        .filter_map(|text| {
            let (first, length) = text?
                .split_once('/')
                .map_or((text?, None), |(a, l)| (a, Some(l)));
            Some((first.parse().ok()?, length.is_some()))
        })
}

/// The first address of the /28 or /80 around this one. EC2 delegates prefixes of no other size.
fn delegated_prefix(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(v4) => IpAddr::V4((v4.to_bits() >> 4 << 4).into()),
        IpAddr::V6(v6) => IpAddr::V6((v6.to_bits() >> 48 << 48).into()),
    }
}

async fn delete(aws: &Session, balancer: &Resource) -> Result<Progress> {
    let request = aws.elbv2().delete_load_balancer();
    send!(aws, DELETE, request.load_balancer_arn(balancer.id.as_str()))?;
    Ok(Progress::Done)
}

#[cfg(test)]
mod tests {
    use aws_sdk_ec2::types::{Ipv4PrefixSpecification, Ipv6PrefixSpecification};

    use super::*;

    #[test]
    fn a_pod_in_a_delegated_prefix_resolves_to_its_interface() {
        let interface = NetworkInterface::builder()
            .network_interface_id("eni-1")
            .private_ip_address("10.0.0.64")
            .ipv4_prefixes(
                Ipv4PrefixSpecification::builder()
                    .ipv4_prefix("10.0.0.16/28")
                    .build(),
            )
            .ipv6_prefixes(
                Ipv6PrefixSpecification::builder()
                    .ipv6_prefix("2001:db8:0:0:1::/80")
                    .build(),
            )
            .build();
        let mut targets = [
            "10.0.0.64",
            "10.0.0.31",
            "2001:db8::1:0:0:9",
            "10.0.0.65",
            "i-1",
        ]
        .map(String::from);
        resolve_addresses(&mut targets, &[interface]);
        assert_eq!(targets, ["eni-1", "eni-1", "eni-1", "10.0.0.65", "i-1"]);
    }
}
