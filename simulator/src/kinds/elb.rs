//! What the two load balancer APIs have in common.

use serde_json::{Value, json};

use super::{address, network_interface, subnet};
use crate::store::{Link, Resource, World};
use crate::wire::{Failure, Outcome, Paging, Request, reply};
use crate::{Builder, harm};

pub(super) const PAGING: Paging = Paging {
    size: "PageSize",
    token: "Marker",
    sizes: 1..=400,
    default: Some(400),
};
const MAX_BATCH: usize = 20;

pub(super) fn check_batch(request: &Request) -> Result<(), Failure> {
    if request.keys.len() > MAX_BATCH {
        return Err(request.service.invalid(format!(
            "At most {MAX_BATCH} resources can be described at once"
        )));
    }
    Ok(())
}

/// Answers DescribeTags, which one missing resource fails as a whole.
pub(super) fn describe_tags<'a>(
    request: &Request,
    field: &str,
    find: impl Fn(&str) -> Result<&'a Resource, Failure>,
) -> Outcome {
    request.key()?;
    check_batch(request)?;
    let describe = |key: &String| Ok(json!({field: key, "Tags": find(key)?.tag_list()}));
    let described: Result<Value, Failure> = request.keys.iter().map(describe).collect();
    reply(json!({"TagDescriptions": described?}))
}

/// The registered instances, each with whether it is healthy.
pub(super) fn targets<'a>(
    world: &'a World,
    holder: &'a Resource,
) -> impl Iterator<Item = (&'a Resource, bool)> {
    holder
        .links(Link::Target)
        .filter_map(|id| world.get(id))
        .map(|machine| (machine, machine.state == "running"))
}

pub(super) fn healthy_target(world: &World, holder: &Resource) -> harm::Victim {
    harm::first(
        targets(world, holder)
            .filter(|(_, healthy)| *healthy)
            .map(|(machine, _)| machine),
    )
}

/// Inserts an internet-facing balancer, with an interface in each of its subnets.
pub(super) fn create(
    world: &mut World,
    mut balancer: Resource,
    interface_type: &str,
    holder: &str,
    label: &str,
) -> String {
    let mut interfaces = Vec::new();
    for subnet in balancer.links(Link::Subnet) {
        let interface = network_interface::of_service(
            world,
            subnet,
            interface_type,
            holder,
            &format!("ELB {label}"),
        );
        let public_ip = address::public_ip(&interface);
        interfaces.push(
            world.insert(
                interface
                    .link_all(Link::Group, balancer.links(Link::Group))
                    .with("public_ip", public_ip),
            ),
        );
    }
    if let Some(vpc) = balancer
        .linked(Link::Subnet)
        .map(|subnet| subnet::vpc_of(world, subnet))
    {
        balancer = balancer.link(Link::Vpc, &vpc);
    }
    let host = format!(
        "{}.{}.elb.{}",
        balancer.name,
        balancer.scope.region,
        balancer.scope.domain()
    );
    world.insert(balancer.with("companions", interfaces).with("host", host))
}

/// A balancer goes at once, but its interfaces linger.
pub(super) fn release(world: &mut World, balancer: &Resource) {
    let delay = world.timeline.deletion_time(balancer);
    for id in balancer.texts("companions") {
        if world.get(id).is_some() && world.begin_deletion(id, "lingering") {
            world.after(delay, id, |world, interface| world.end(&interface.id));
        }
    }
}

impl Builder {
    /// Registers an instance with a classic balancer or a target group. It is healthy while it runs.
    pub fn register_target(&self, balancer_or_group: &str, instance: &str) {
        self.change(|world| world.link(balancer_or_group, Link::Target, instance));
    }
}
