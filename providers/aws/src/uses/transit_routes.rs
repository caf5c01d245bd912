//! The static routes of transit gateways. A propagated route comes and goes with its attachment,
//! so it shows no need.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;
use crate::spec::IDS_IN_A_CALL;

const TABLES: Call = Service::Ec2.read("DescribeTransitGatewayRouteTables");
const SEARCH: Call = Service::Ec2.read("SearchTransitGatewayRoutes");
const TABLE_GONE: &[ErrorCode] = &[Is("InvalidRouteTableID.NotFound")];

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::TRANSIT_ATTACHMENT],
    calls: &[TABLES, SEARCH],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &context.aws;
    let request = aws.ec2().describe_transit_gateway_route_tables();
    let tables = list!(aws, TABLES, request.max_results(EC2_PAGE) => transit_gateway_route_tables)?;
    let mut work = Vec::new();
    for table in &tables {
        if !is_one_of(table.state(), &["deleting", "deleted"]) {
            let id = table.transit_gateway_route_table_id();
            let id = id.ok_or_else(|| aws.incomplete("a transit gateway route table"))?;
            let attachments = context.wanted(kind::TRANSIT_ATTACHMENT);
            for attachments in attachments.chunks(IDS_IN_A_CALL) {
                work.push(in_table(aws, id, attachments));
            }
        }
    }
    gather(work).await
}

async fn in_table(aws: &Session, table: &str, wanted: &[ResourceId]) -> Result<Vec<Reference>> {
    let request = aws
        .ec2()
        .search_transit_gateway_routes()
        .transit_gateway_route_table_id(table)
        .filters(filter("type", &["static"]))
        .filters(filter("attachment.transit-gateway-attachment-id", wanted));
    let routes = list!(aws, SEARCH, request => routes).if_found(TABLE_GONE)?;
    let mut found = Vec::new();
    for route in routes.iter().flatten() {
        if !is_one_of(route.state(), &["deleting", "deleted"]) {
            let destination = route.destination_cidr_block().or(route.prefix_list_id());
            let destination = destination.unwrap_or_default();
            let what = format!("a transit gateway's static route to {destination}");
            let attachments = route.transit_gateway_attachments().iter();
            let ids = attachments.filter_map(|it| it.transit_gateway_attachment_id());
            found.extend(references(table, what, ids.map(Spelling::id)));
        }
    }
    Ok(found)
}
