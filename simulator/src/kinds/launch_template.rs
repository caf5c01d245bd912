use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{auto_scaling_group, fleet, instance, nodegroup, spot_fleet};
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, By, Failure, Listing, Outcome, Paging, Request, iso, reply};
use crate::{Builder, harm};

pub(crate) static KIND: Kind = Kind {
    name: "launch-template",
    prefix: "lt",
    missing: "InvalidLaunchTemplateId.NotFound",
    actions: &[
        Action::new(
            "DescribeLaunchTemplates",
            "LaunchTemplateId",
            |world, request| LISTING.answer(world, request),
        ),
        Action::new(
            "DescribeLaunchTemplateVersions",
            "LaunchTemplateId",
            describe_versions,
        ),
        Action::new("DeleteLaunchTemplate", "LaunchTemplateId", delete),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "launchTemplates",
    sizes: Some(1..=200),
    extra: &["IncludeManagedResources"],
    filters: &[("launch-template-name", By::Path("launchTemplateName"))],
    render: |_, template| {
        json!({
            "launchTemplateId": template.id,
            "launchTemplateName": template["name"],
            "createTime": iso(template.created),
            "defaultVersionNumber": 1,
            "latestVersionNumber": versions(template).len(),
            "operator": instance::operator(template),
            "tagSet": template.tag_set(),
        })
    },
};

/// What machines are launched with.
#[derive(Clone, Copy, Debug, Default)]
pub struct LaunchSpec<'a> {
    /// The ids of their security groups.
    pub groups: &'a [&'a str],
    /// The ARN of their instance profile. A launch configuration gives only its name.
    pub profile: Option<&'a str>,
    /// The subnet of their interface. A launch configuration has none.
    pub subnet: Option<&'a str>,
    /// The interface that they take, in place of a new one in a subnet.
    pub interface: Option<&'a str>,
    /// The snapshot that a disk is made from.
    pub snapshot: Option<&'a str>,
    /// Their start-up script, in Base64.
    pub user_data: Option<&'a str>,
}

impl<'a> LaunchSpec<'a> {
    pub(super) fn ids(self) -> impl Iterator<Item = &'a str> {
        let single = [self.profile, self.subnet, self.interface, self.snapshot];
        self.groups
            .iter()
            .copied()
            .chain(single.into_iter().flatten())
    }

    fn render(self) -> Value {
        // With an interface of its own, a template has the groups there.
        let interface =
            |subnet| json!([{"subnetId": subnet, "groupSet": {"groupId[]": self.groups}}]);
        json!({
            "securityGroupIdSet": self.subnet.is_none().then_some(self.groups),
            "networkInterfaceSet": self.subnet.map(interface).or(self.interface.map(|id| json!([{"networkInterfaceId": id}]))),
            "iamInstanceProfile": self.profile.map(|arn| json!({"arn": arn})),
            "blockDeviceMappingSet": self.snapshot.map(|id| json!([{"ebs": {"snapshotId": id}}])),
            "userData": self.user_data,
        })
    }
}

/// The versions from the first, which is the default. One that was given no settings has one.
fn versions(template: &Resource) -> &[Value] {
    static BLANK: [Value; 1] = [Value::Null];
    template["versions"]
        .as_array()
        .map_or(&BLANK, Vec::as_slice)
}

pub(super) fn add_version(world: &mut World, template: &str, spec: LaunchSpec) {
    push_version(world, template, spec.render(), &Vec::from_iter(spec.ids()));
}

/// Adds a version with these settings, which name these ids.
pub(super) fn push_version(world: &mut World, template: &str, data: Value, ids: &[&str]) {
    let mut all = world[template]["versions"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    all.push(json!({"data": data, "ids": ids}));
    world.set(template, "versions", all);
    ids.iter()
        .for_each(|id| world.link(template, Link::Named, id));
}

/// The version that a pool launches from.
pub(super) fn version_of(pool: &Resource) -> &str {
    pool["template_version"].as_str().unwrap_or("1")
}

fn number(template: &Resource, version: &str) -> Option<usize> {
    let latest = versions(template).len();
    match version {
        "$Default" => Some(1),
        "$Latest" => Some(latest),
        number => number.parse().ok().filter(|it| (1..=latest).contains(it)),
    }
}

fn pools<'a>(world: &'a World, template: &'a Resource) -> impl Iterator<Item = &'a Resource> {
    let kinds = [
        &nodegroup::KIND,
        &auto_scaling_group::KIND,
        &fleet::KIND,
        &spot_fleet::KIND,
    ];
    let users = move |kind| world.users(&template.id, Link::Target, kind);
    kinds
        .into_iter()
        .flat_map(users)
        .filter(|pool| !fleet::has_ended(pool))
}

/// A pool that launches from a version of the template which names this id.
pub(crate) fn pool_that_needs(world: &World, template: &Resource, id: &str) -> harm::Victim {
    harm::first(pools(world, template).filter(|pool| {
        let version = number(template, version_of(pool)).map(|it| &versions(template)[it - 1]);
        let ids = version.and_then(|version| version["ids"].as_array());
        ids.is_some_and(|ids| ids.iter().any(|each| each == id))
    }))
}

fn describe_versions(world: &mut World, request: &Request) -> Outcome {
    const PAGING: Paging = Paging {
        size: "MaxResults",
        token: "NextToken",
        sizes: 1..=200,
        default: Some(200),
    };
    let known = [
        "LaunchTemplateVersion",
        "MaxResults",
        "NextToken",
        "IncludeManagedResources",
    ];
    request.accept_only(&known)?;
    let asked = request.params.list("LaunchTemplateVersion");
    let templates = match request.keys.first() {
        Some(id) => vec![world.find(request, &KIND, id)?],
        None if !asked.is_empty() && asked.iter().all(|it| it.starts_with('$')) => {
            let reveal = request.params.flag("IncludeManagedResources");
            let all = world.list(&request.scope, &KIND, "");
            all.filter(|it| reveal || !it.flag("managed")).collect()
        }
        None => return Err(request.lacks("LaunchTemplateId")),
    };
    let mut found = BTreeMap::new();
    for template in templates {
        let missing = || Failure::new("InvalidLaunchTemplateId.VersionNotFound", "No such version");
        let numbers = asked
            .iter()
            .map(|it| number(template, it).ok_or_else(missing));
        let numbers: Vec<_> = numbers.collect::<Result<_, _>>()?;
        for (number, version) in (1..).zip(versions(template)) {
            if asked.is_empty() || numbers.contains(&number) {
                let item = json!({
                    "launchTemplateId": template.id,
                    "launchTemplateName": template["name"],
                    "versionNumber": number,
                    "defaultVersion": number == 1,
                    "launchTemplateData": version["data"],
                });
                found.insert(format!("{}/{number}", template.id), item);
            }
        }
    }
    let (page, token) = PAGING.cut(request, found.into_iter(), |(key, _)| key)?;
    let items: Value = page.into_iter().map(|(_, item)| item).collect();
    reply(json!({"launchTemplateVersionSet": items, "nextToken": token}))
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let template = world.target(request, &KIND)?;
    instance::refuse_if_managed(&template)?;
    let victim = harm::first(
        world
            .follow(&template, Link::Parent)
            .into_iter()
            .chain(pools(world, &template)),
    );
    harm::record(
        world,
        request,
        &template.id,
        victim,
        "loses its launch template",
    );
    let deleted = (LISTING.render)(world, &template);
    world.end(&template.id);
    reply(json!({"launchTemplate": deleted}))
}

impl Builder {
    /// Gives a template its first version, which is the default, or its next.
    pub fn template_version(&self, template: &str, spec: LaunchSpec) {
        self.change(|world| add_version(world, template, spec));
    }

    /// Has a nodegroup, scaling group or fleet launch from this version, such as `2` or `$Latest`,
    /// in place of the first.
    pub fn use_template_version(&self, pool: &str, version: &str) {
        self.change(|world| world.set(pool, "template_version", version));
    }

    /// A launch template.
    pub fn launch_template(&self, name: &str) -> String {
        self.add(&KIND, |draft| draft.with("name", name))
    }
}
