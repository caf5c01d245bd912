//! The stack whose teardown is timed, and the least time that it can take.

use std::time::Duration;

use unmoor_simulator::blueprints::{Balancer, Platform, VANISHED_INSTANCE};
use unmoor_simulator::{Builder, Simulator};

/// Adds a controller's load balancer with its groups, and a leaked CNI interface.
pub fn add_debris(build: &Builder, platform: &Platform) -> Balancer {
    let balancer = build.ingress_balancer(platform);
    build.cni_interface(platform, VANISHED_INSTANCE);
    balancer
}

/// The longest chain of AWS's own deletion times: the nodegroup, then the slowest of what waits
/// for it.
pub fn critical_path(
    aws: &Simulator,
    platform: &Platform,
    balancer: Option<&Balancer>,
) -> Duration {
    let time = |id: &String| aws.deletion_time(id).unwrap();
    let after_nodes = [&platform.cluster, &platform.network.nat]
        .into_iter()
        .chain(balancer.map(|balancer| &balancer.arn));
    time(&platform.nodegroup) + after_nodes.map(time).max().unwrap()
}
