//! VPC endpoint services.

use aws_sdk_ec2::types::ServiceConfiguration;
use serde_json::{Value, json};

use super::endpoint::refusal;
use super::prelude::*;

const KIND: &AwsKind = kind::ENDPOINT_SERVICE;
const DESCRIBE: Call = Service::Ec2.read("DescribeVpcEndpointServiceConfigurations");
const PRINCIPALS: Call = Service::Ec2
    .read("DescribeVpcEndpointServicePermissions")
    .only_for(Feature::Collect);
const DELETE: Call = Service::Ec2.change("DeleteVpcEndpointServiceConfigurations");

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, PRINCIPALS, DELETE],
    relates_to: &[kind::LOAD_BALANCER],
    // An application balancer cannot be behind one.
    hint: Some(|it| {
        it.kind == kind::LOAD_BALANCER && !it.id.as_str().contains(":loadbalancer/app/")
    }),
    settings: Some(|aws, service| Box::pin(settings(aws, service))),
    delete: Some(|aws, service| Box::pin(delete(aws, service))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

async fn fetch(aws: &Session, which: Which<'_>) -> Result<Vec<ServiceConfiguration>> {
    let request = aws.ec2().describe_vpc_endpoint_service_configurations();
    let request = request
        .max_results(EC2_PAGE)
        .set_filters(which.filter("service-id"));
    let mut listed = list!(aws, DESCRIBE, request => service_configurations)?;
    listed.retain(|item| !is_one_of(item.service_state(), &["deleted"]));
    Ok(listed)
}

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let listed = fetch(aws, which).await?;
    listed.iter().map(|item| describe(aws, item)).collect()
}

fn describe(aws: &Session, item: &ServiceConfiguration) -> Result<Resource> {
    let mut service = tagged(aws, KIND, item.service_id(), item.tags())?;
    service.label = service.label.or_else(|| item.service_name.clone());
    service.activity = Activity::Active;
    service.link_all(BlocksDeletionOf, item.network_load_balancer_arns());
    service.link_all(BlocksDeletionOf, item.gateway_load_balancer_arns());
    if is_one_of(item.service_state(), &["deleting"]) {
        service.state = State::DeletingUnproven;
    }
    Ok(service)
}

async fn settings(aws: &Session, service: &Resource) -> Result<Value> {
    let id = service.id.as_str();
    let found = fetch(aws, Which::These(std::slice::from_ref(&service.id))).await?;
    let item = found.iter().find(|it| it.service_id() == Some(id));
    let item = item.ok_or_else(|| aws.incomplete(KIND.name))?;
    let request = aws.ec2().describe_vpc_endpoint_service_permissions();
    let allowed = list!(aws, PRINCIPALS, request.service_id(id) => allowed_principals)?;
    Ok(json!({
        "ServiceName": item.service_name,
        "AcceptanceRequired": item.acceptance_required,
        "PrivateDnsName": item.private_dns_name,
        "NetworkLoadBalancerArns": item.network_load_balancer_arns,
        "GatewayLoadBalancerArns": item.gateway_load_balancer_arns,
        "AllowedPrincipals": Vec::from_iter(allowed.iter().filter_map(|it| it.principal())),
    }))
}

/// It rejects no connection: each is somebody's endpoint.
async fn delete(aws: &Session, service: &Resource) -> Result<Progress> {
    let request = aws.ec2().delete_vpc_endpoint_service_configurations();
    let reply = send!(aws, DELETE, request.service_ids(service.id.as_str()))?;
    match reply.unsuccessful().first() {
        Some(unsuccessful) => Err(aws.failed(&DELETE, refusal(unsuccessful))),
        None => Ok(Progress::Started),
    }
}
