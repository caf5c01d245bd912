//! The VPN connections of a virtual private gateway. AWS detaches one that has them, and so cuts them off.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;

/// Its reply holds the tunnels' keys, so the read-only policy does not allow it.
const DESCRIBE: Call = Service::Ec2
    .read("DescribeVpnConnections")
    .only_for(Feature::Collect);

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::VPN_GATEWAY],
    calls: &[DESCRIBE],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &*context.aws;
    let reply = match send!(aws, DESCRIBE, aws.ec2().describe_vpn_connections()) {
        Err(error) if error.is_denied() => {
            let wanted = context.wanted(kind::VPN_GATEWAY).iter();
            let what = "any VPN connection (unread without ec2:DescribeVpnConnections)";
            let gateways = wanted.map(|id| Spelling::id(id.as_str()));
            return Ok(references("vpn-*", what.into(), gateways));
        }
        reply => reply?,
    };
    let mut found = Vec::new();
    for connection in reply.vpn_connections() {
        if !is_one_of(connection.state(), &["deleting", "deleted"]) {
            let id = connection.vpn_connection_id();
            let id = id.ok_or_else(|| aws.incomplete("a VPN connection"))?;
            let gateway = connection.vpn_gateway_id().map(Spelling::id);
            found.extend(references(id, "a VPN connection".into(), gateway));
        }
    }
    Ok(found)
}
