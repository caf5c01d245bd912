use serde_json::{Value, json};

use super::{route, route_association, subnet, vpc};
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, By, Failure, Listing, Outcome, Request, done};

pub(crate) static KIND: Kind = Kind {
    name: "route-table",
    prefix: "rtb",
    missing: "InvalidRouteTableID.NotFound",
    actions: &[
        Action::new("DescribeRouteTables", "RouteTableId", |world, request| {
            LISTING.answer(world, request)
        }),
        Action::new("DeleteRouteTable", "RouteTableId", delete),
        Action::new("DeleteRoute", "RouteTableId", route::delete),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "routeTableSet",
    sizes: Some(5..=100),
    extra: &[],
    filters: &[
        ("route-table-id", By::Id),
        ("vpc-id", By::Link(Link::Vpc)),
        ("owner-id", By::Path("ownerId")),
        ("association.main", By::Path("associationSet.main")),
        ("association.subnet-id", By::Path("associationSet.subnetId")),
        (
            "association.route-table-association-id",
            By::Path("associationSet.routeTableAssociationId"),
        ),
    ],
    render: |world, table| {
        let local = json!({
            "destinationCidrBlock": vpc::CIDR,
            "gatewayId": "local",
            "origin": "CreateRouteTable",
            "state": "active",
        });
        let routes = world
            .users(&table.id, Link::Parent, &route::KIND)
            .map(|each| route::render(world, each));
        json!({
            "routeTableId": table.id,
            "vpcId": table.linked(Link::Vpc),
            "ownerId": *table.scope.account,
            "routeSet": std::iter::once(local).chain(routes).collect::<Value>(),
            "associationSet": associations(world, &table.id).map(route_association::render).collect::<Value>(),
            "tagSet": table.tag_set(),
        })
    },
};

fn associations<'a>(world: &'a World, id: &str) -> impl Iterator<Item = &'a Resource> + use<'a> {
    world.users(id, Link::Parent, &route_association::KIND)
}

/// The subnets whose traffic the table routes, which for the main table are the unassociated.
pub(crate) fn subnets_served<'a>(world: &'a World, table: &Resource) -> Vec<&'a str> {
    let explicit =
        associations(world, &table.id).filter_map(|association| association.linked(Link::Subnet));
    let in_vpc = table
        .links(Link::Parent)
        .flat_map(|vpc| world.users(vpc, Link::Vpc, &subnet::KIND));
    let implicit = in_vpc
        .map(|subnet| subnet.id.as_str())
        .filter(|subnet| associations(world, subnet).next().is_none());
    explicit.chain(implicit).collect()
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let table = world.target(request, &KIND)?;
    if associations(world, &table.id).next().is_some() {
        return Err(Failure::dependency(&table.id));
    }
    world.end(&table.id);
    done()
}

pub(super) fn create_main(world: &mut World, vpc: &str) {
    let draft = world.draft(&KIND, &world[vpc].scope.clone());
    let table = world.insert(draft.link(Link::Vpc, vpc).link(Link::Parent, vpc));
    route_association::create(world, &table, None);
}

impl Builder {
    /// A route table that is associated with these subnets.
    pub fn route_table(&self, vpc: &str, subnets: &[&str]) -> String {
        self.create(&KIND, |world, draft| {
            let table = world.insert(draft.link(Link::Vpc, vpc));
            for subnet in subnets {
                route_association::create(world, &table, Some(subnet));
            }
            table
        })
    }

    /// The id of the VPC's main route table.
    pub fn main_route_table(&self, vpc: &str) -> String {
        self.change(|world| world.user_ids(vpc, Link::Parent, &KIND).concat())
    }

    /// Makes `table` the VPC's main one. The former stays, and now blocks the VPC.
    pub fn replace_main_route_table(&self, vpc: &str, table: &str) {
        let former = self.main_route_table(vpc);
        self.change(|world| {
            let main = associations(world, &former)
                .find(|each| each.linked(Link::Subnet).is_none())
                .cloned();
            main.iter()
                .for_each(|association| world.end(&association.id));
            world.unlink(&former, Link::Parent, vpc);
            world.link(table, Link::Parent, vpc);
            route_association::create(world, table, None);
        });
    }
}
