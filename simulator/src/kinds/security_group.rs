use serde_json::{Value, json};

use super::{network_interface, security_group_rule as rule};
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, By, Failure, Listing, Outcome, Request, reply};

pub(crate) static KIND: Kind = Kind {
    name: "security-group",
    prefix: "sg",
    missing: "InvalidGroup.NotFound",
    actions: &[
        Action::new("DescribeSecurityGroups", "GroupId", |world, request| {
            LISTING.answer(world, request)
        }),
        Action::new(
            "DescribeSecurityGroupVpcAssociations",
            "",
            describe_associations,
        ),
        Action::new("DeleteSecurityGroup", "GroupId", delete),
        Action::new("RevokeSecurityGroupIngress", "GroupId", |world, request| {
            rule::revoke(world, request, false)
        }),
        Action::new("RevokeSecurityGroupEgress", "GroupId", |world, request| {
            rule::revoke(world, request, true)
        }),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "securityGroupInfo",
    sizes: Some(5..=1000),
    extra: &[],
    filters: &[
        ("group-id", By::Id),
        ("vpc-id", By::Link(Link::Vpc)),
        ("group-name", By::Path("groupName")),
        ("description", By::Path("groupDescription")),
        ("owner-id", By::Path("ownerId")),
        (
            "ip-permission.group-id",
            By::Path("ipPermissions.groups.groupId"),
        ),
        (
            "egress.ip-permission.group-id",
            By::Path("ipPermissionsEgress.groups.groupId"),
        ),
    ],
    render: |world, group| {
        json!({
            "groupId": group.id,
            "groupName": group["name"],
            "groupDescription": group["description"],
            "vpcId": group.linked(Link::Vpc),
            "ownerId": *group.scope.account,
            "ipPermissions": rule::permissions(world, &group.id, false),
            "ipPermissionsEgress": rule::permissions(world, &group.id, true),
            "tagSet": group.tag_set(),
        })
    },
};

fn describe_associations(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&["Filter"])?;
    let only = request.params.get("Filter.1.Value.1");
    let groups = world.list(&request.scope, &KIND, "");
    let all = groups.filter(|it| only.is_none_or(|id| id == it.id)).filter_map(|group| {
        Some(json!({"groupId": group.id, "vpcId": group["associate"].as_str()?, "state": "associated"}))
    });
    reply(json!({"securityGroupVpcAssociationSet": all.collect::<Value>()}))
}

/// Whether an interface or another VPC uses the group, or another group of its VPC names it.
pub(super) fn is_held(world: &World, group: &Resource) -> bool {
    let mut namers = world
        .users(&group.id, Link::Target, &rule::KIND)
        .filter_map(|rule| world.follow(rule, Link::Parent));
    world.is_used(&group.id, Link::Group, &network_interface::KIND)
        || group["associate"].is_string()
        || namers
            .any(|other| other.id != group.id && other.linked(Link::Vpc) == group.linked(Link::Vpc))
}

/// A resource's groups as EC2 lists them.
pub(super) fn references(world: &World, user: &Resource) -> Value {
    let groups = user.links(Link::Group).filter_map(|id| world.get(id));
    groups
        .map(|group| json!({"groupId": group.id, "groupName": group["name"]}))
        .collect()
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let group = world.target(request, &KIND)?;
    if group["name"] == "default" {
        return Err(Failure::refusal(
            "CannotDelete",
            format!("the default group {} cannot be deleted by a user", group.id),
        ));
    }
    if is_held(world, &group) {
        return Err(Failure::refusal(
            "DependencyViolation",
            format!("resource {} has a dependent object", group.id),
        ));
    }
    world.end(&group.id);
    reply(json!({"return": true, "groupId": group.id}))
}

/// Inserts a group with the rule that lets everything out.
pub(super) fn create(
    world: &mut World,
    draft: Resource,
    vpc: &str,
    name: &str,
    description: &str,
) -> String {
    let group = world.insert(
        draft
            .link(Link::Vpc, vpc)
            .with("name", name)
            .with("description", description),
    );
    rule::create(world, &group, true, "0.0.0.0/0");
    group
}

pub(super) fn create_default(world: &mut World, vpc: &str) {
    let draft = world
        .draft(&KIND, &world[vpc].scope.clone())
        .link(Link::Parent, vpc);
    let group = create(world, draft, vpc, "default", "default VPC security group");
    rule::create(world, &group, false, &group);
}

impl Builder {
    /// A security group that lets everything out.
    pub fn security_group(&self, vpc: &str, name: &str, description: &str) -> String {
        self.create(&KIND, |world, draft| {
            create(world, draft, vpc, name, description)
        })
    }

    /// Lets a second VPC use a group.
    pub fn associate_group(&self, group: &str, vpc: &str) {
        self.change(|world| world.set(group, "associate", vpc));
    }

    /// The id of the VPC's default group.
    pub fn default_security_group(&self, vpc: &str) -> String {
        self.change(|world| world.user_ids(vpc, Link::Parent, &KIND).concat())
    }
}
