//! The endpoints, often those of other accounts, that are connected to an endpoint service.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;
use crate::spec::IDS_IN_A_CALL;

const DESCRIBE: Call = Service::Ec2.read("DescribeVpcEndpointConnections");
const ENDED: &[&str] = &["deleted", "deleting", "expired", "failed", "rejected"];

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::ENDPOINT_SERVICE],
    calls: &[DESCRIBE],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let services = context.wanted(kind::ENDPOINT_SERVICE).chunks(IDS_IN_A_CALL);
    gather(services.map(|ids| connected_to(&context.aws, ids))).await
}

async fn connected_to(aws: &Session, services: &[ResourceId]) -> Result<Vec<Reference>> {
    let request = aws.ec2().describe_vpc_endpoint_connections();
    let request = request
        .max_results(EC2_PAGE)
        .filters(filter("service-id", services));
    let mut found = Vec::new();
    for item in list!(aws, DESCRIBE, request => vpc_endpoint_connections)? {
        if !is_one_of(item.vpc_endpoint_state(), ENDED) {
            // Not every connection is an endpoint's.
            let id = item.vpc_endpoint_id().or(item.vpc_endpoint_connection_id());
            let id = id.ok_or_else(|| aws.incomplete("an endpoint's connection"))?;
            let owner = item.vpc_endpoint_owner().unwrap_or("unknown");
            let what = format!("a connected endpoint of account {owner}");
            found.extend(references(id, what, item.service_id().map(Spelling::id)));
        }
    }
    Ok(found)
}
