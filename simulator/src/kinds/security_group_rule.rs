use serde_json::{Value, json};

use super::security_group;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, By, Failure, Listing, Outcome, Request, done};
use crate::{Builder, harm};

pub(crate) static KIND: Kind = Kind {
    name: "security-group-rule",
    prefix: "sgr",
    missing: "InvalidSecurityGroupRuleId.NotFound",
    detail: true,
    actions: &[Action::new(
        "DescribeSecurityGroupRules",
        "SecurityGroupRuleId",
        |world, request| LISTING.answer(world, request),
    )],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "securityGroupRuleSet",
    sizes: Some(5..=1000),
    extra: &[],
    filters: &[
        ("security-group-rule-id", By::Id),
        ("group-id", By::Link(Link::Parent)),
    ],
    render: |world, rule| {
        json!({
            "securityGroupRuleId": rule.id,
            "groupId": rule.linked(Link::Parent),
            "groupOwnerId": *rule.scope.account,
            "isEgress": rule["egress"],
            "ipProtocol": protocol(rule),
            "fromPort": rule["port"].as_i64().unwrap_or(-1),
            "toPort": rule["port"].as_i64().unwrap_or(-1),
            "cidrIpv4": rule["cidr"],
            "referencedGroupInfo": named_group(world, rule),
            "description": rule["description"],
            "tagSet": rule.tag_set(),
        })
    },
};

fn protocol(rule: &Resource) -> &'static str {
    if rule["port"].is_null() { "-1" } else { "tcp" }
}

fn named_group(world: &World, rule: &Resource) -> Option<Value> {
    let owner = world.follow(rule, Link::Target).unwrap_or(rule);
    rule.linked(Link::Target)
        .map(|group| json!({"groupId": group, "userId": *owner.scope.account}))
}

fn rules<'a>(
    world: &'a World,
    group: &str,
    egress: bool,
) -> impl Iterator<Item = &'a Resource> + use<'a> {
    world
        .users(group, Link::Parent, &KIND)
        .filter(move |rule| rule.flag("egress") == egress)
}

/// A group's rules as DescribeSecurityGroups has them, without their ids.
pub(super) fn permissions(world: &World, group: &str, egress: bool) -> Value {
    let described = |rule: &Resource, mut peer: Value| {
        peer["description"] = rule["description"].clone();
        vec![peer]
    };
    let render = |rule: &Resource| {
        let ranges = rule["cidr"]
            .as_str()
            .map(|cidr| described(rule, json!({"cidrIp": cidr})));
        json!({
            "ipProtocol": protocol(rule),
            "fromPort": rule["port"],
            "toPort": rule["port"],
            "groups": named_group(world, rule).map(|peer| described(rule, peer)).unwrap_or_default(),
            "ipRanges": ranges.unwrap_or_default(),
        })
    };
    rules(world, group, egress).map(render).collect()
}

/// Revokes all the rules that the request names, or none.
pub(super) fn revoke(world: &mut World, request: &Request, egress: bool) -> Outcome {
    let group = world.target(request, &security_group::KIND)?;
    let own: Vec<&Resource> = rules(world, &group.id, egress).collect();
    let mut doomed = Vec::new();
    for id in request.params.list("SecurityGroupRuleId") {
        doomed.push(
            own.iter()
                .find(|rule| rule.id == id)
                .ok_or_else(|| Failure::missing(&KIND, id))?
                .id
                .clone(),
        );
    }
    for permission in request.params.structures("IpPermissions") {
        doomed.extend(matching(&own, request, &permission)?);
    }
    if doomed.is_empty() {
        return Err(request.lacks("IpPermissions or SecurityGroupRuleId"));
    }
    let victim = harm::in_group(world, &group.id);
    harm::record(
        world,
        request,
        &group.id,
        victim,
        "loses a rule of its security group while it runs",
    );
    doomed.iter().for_each(|rule| world.end(rule));
    done()
}

/// The rule for each peer of the permission at `path`.
fn matching(rules: &[&Resource], request: &Request, path: &str) -> Result<Vec<String>, Failure> {
    let param = |name: &str| request.params.get(&format!("{path}{name}"));
    let port = |name: &str| param(name).and_then(|port| port.parse::<u64>().ok());
    let peers = [("Groups", "GroupId"), ("IpRanges", "CidrIp")]
        .into_iter()
        .flat_map(|(list, field)| {
            let entries = request.params.structures(&format!("{path}{list}"));
            entries
                .into_iter()
                .map(move |entry| request.params.get(&format!("{entry}{field}")))
        });
    let fits = |rule: &Resource, peer: Option<&str>| {
        let ports = rule["port"]
            .as_u64()
            .is_none_or(|own| [port("FromPort"), port("ToPort")] == [Some(own); 2]);
        ports
            && param("IpProtocol") == Some(protocol(rule))
            && peer == rule.linked(Link::Target).or(rule["cidr"].as_str())
    };
    peers
        .map(|peer| {
            rules
                .iter()
                .find(|rule| fits(rule, peer))
                .map(|rule| rule.id.clone())
        })
        .collect::<Option<_>>()
        .ok_or_else(|| {
            Failure::new(
                "InvalidPermission.NotFound",
                "The specified rule does not exist in this security group.",
            )
        })
}

/// A rule for all traffic with `peer`, which is a group's id or a CIDR block.
pub(super) fn create(world: &mut World, group: &str, egress: bool, peer: &str) -> String {
    let draft = world
        .draft(&KIND, &world[group].scope.clone())
        .link(Link::Parent, group)
        .with("egress", egress);
    world.insert(if peer.starts_with("sg-") {
        draft.link(Link::Target, peer)
    } else {
        draft.with("cidr", peer)
    })
}

impl Builder {
    /// A rule in `group` for TCP port 443 from `peer`, a group's id or a CIDR block.
    pub fn ingress_rule(&self, group: &str, peer: &str) -> String {
        self.rule(group, false, peer)
    }

    /// A rule in `group` for TCP port 443 to `peer`, a group's id or a CIDR block.
    pub fn egress_rule(&self, group: &str, peer: &str) -> String {
        self.rule(group, true, peer)
    }

    /// Moves a rule to another TCP port.
    pub fn set_port(&self, rule: &str, port: u64) {
        self.change(|world| world.set(rule, "port", port));
    }

    /// Replaces the description of a rule, group or interface.
    pub fn set_description(&self, id: &str, description: &str) {
        self.change(|world| world.set(id, "description", description));
    }

    fn rule(&self, group: &str, egress: bool, peer: &str) -> String {
        self.change(|world| {
            let rule = create(world, group, egress, peer);
            world.set(&rule, "port", 443);
            world.edit(&rule).tags.clone_from(&self.tags);
            rule
        })
    }
}
