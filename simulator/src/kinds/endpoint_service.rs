//! An endpoint service has its balancer as a target, and is the target of each connected endpoint.

use serde_json::{Value, json};

use super::vpc_endpoint;
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, By, Failure, Listing, Outcome, Reply, Request, reply};

pub(crate) static KIND: Kind = Kind {
    name: "vpc-endpoint-service",
    prefix: "vpce-svc",
    missing: "InvalidVpcEndpointServiceId.NotFound",
    actions: &[
        Action::new(
            "DescribeVpcEndpointServiceConfigurations",
            "ServiceId",
            |world, request| LISTING.answer(world, request),
        ),
        Action::new(
            "DescribeVpcEndpointServicePermissions",
            "ServiceId",
            |world, request| {
                let principal = world.target(request, &KIND)?.scope.arn("iam", "root");
                reply(json!({"allowedPrincipals": [{"principal": principal}]}))
            },
        ),
        Action::new("DescribeVpcEndpointConnections", "", connections),
        Action::new(
            "DeleteVpcEndpointServiceConfigurations",
            "ServiceId",
            delete,
        ),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "serviceConfigurationSet",
    sizes: Some(5..=1000),
    extra: &[],
    filters: &[("service-id", By::Id)],
    render: |_, service| {
        json!({
            "serviceId": service.id,
            "serviceName": format!("com.amazonaws.vpce.{}.{}", service.scope.region, service.id),
            "serviceState": "Available",
            "networkLoadBalancerArnSet": service.link_list(Link::Target),
            "tagSet": service.tag_set(),
        })
    },
};

fn connections(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&["Filter", "MaxResults", "NextToken"])?;
    let filters = request.params.filters("Filter", "Name", "Value");
    let [("service-id", services)] = &filters[..] else {
        return Err(request
            .service
            .invalid("The simulator lists connections only by service-id"));
    };
    let render = |endpoint: &Resource| {
        json!({
            "serviceId": endpoint.linked(Link::Target),
            "vpcEndpointId": endpoint.id,
            "vpcEndpointOwner": *endpoint.scope.account,
            "vpcEndpointState": endpoint.state,
        })
    };
    let world = &*world;
    let all = services
        .iter()
        .flat_map(|id| world.referrers(id, Link::Target, &vpc_endpoint::KIND));
    reply(json!({"vpcEndpointConnectionSet": all.map(render).collect::<Value>()}))
}

/// A failure comes inside a successful reply.
fn delete(world: &mut World, request: &Request) -> Outcome {
    let id = request.key()?;
    let failure = if world.lookup(&request.scope, &KIND, id).is_none() {
        Failure::new("InvalidVpcEndpointService.NotFound", "It was not found")
    } else if world.is_used(id, Link::Target, &vpc_endpoint::KIND) {
        Failure::refusal("ExistingVpcEndpointConnections", "It has connections")
    } else {
        world.end(id);
        return reply(json!({"unsuccessful": []}));
    };
    let error = json!({"code": failure.code, "message": failure.message});
    let document = json!({"unsuccessful": [{"resourceId": id, "error": error}]});
    Ok(Reply::Partial(document, failure))
}

impl Builder {
    /// An endpoint service in front of a network load balancer.
    pub fn endpoint_service(&self, balancer: &str) -> String {
        self.add(&KIND, |draft| draft.link(Link::Target, balancer))
    }

    /// Connects an endpoint, of any account, to an endpoint service.
    pub fn connect_endpoint(&self, endpoint: &str, service: &str) {
        self.change(|world| world.link(endpoint, Link::Target, service));
    }
}
