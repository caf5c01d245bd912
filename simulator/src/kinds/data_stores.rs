//! What RDS, ElastiCache and EFS share: listings, interfaces and final snapshots.

use serde_json::{Value, json};

use super::network_interface;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Failure, Outcome, Paging, Request, Service, iso, reply};
use crate::{Builder, harm};

const PAGING: Paging = Paging {
    size: "MaxRecords",
    token: "Marker",
    sizes: 20..=100,
    default: Some(100),
};
const LINGER_SECONDS: u64 = 45;

pub(crate) static DATABASE_SNAPSHOT: Kind = Kind {
    name: "db-snapshot",
    service: Service::Rds,
    missing: "DBSnapshotNotFound",
    actions: &[
        Action::new(
            "DescribeDBSnapshots",
            "DBSnapshotIdentifier",
            |world, request| {
                describe(
                    world,
                    request,
                    ["DBSnapshots", "DBSnapshot"],
                    |world, snapshot| {
                        let options = world.follow(snapshot, Link::Target).map(|it| &it.name);
                        json!({"DBSnapshotArn": snapshot.id, "DBInstanceIdentifier": snapshot["source"], "SnapshotCreateTime": created(snapshot), "OptionGroupName": options, "KmsKeyId": snapshot["key"]})
                    },
                )
            },
        ),
        Action::new("ListTagsForResource", "ResourceName", list_tags),
    ],
    ..Kind::PLAIN
};

pub(crate) static CLUSTER_SNAPSHOT: Kind = Kind {
    name: "db-cluster-snapshot",
    service: Service::Rds,
    actions: &[Action::new(
        "DescribeDBClusterSnapshots",
        "",
        |world, request| {
            describe_backups(
                world,
                request,
                ["DBClusterSnapshots", "DBClusterSnapshot"],
                "DBClusterSnapshotArn",
            )
        },
    )],
    ..Kind::PLAIN
};

pub(crate) static CACHE_SNAPSHOT: Kind = Kind {
    name: "cache-snapshot",
    service: Service::ElastiCache,
    actions: &[
        Action::new("ListTagsForResource", "ResourceName", list_tags),
        Action::new("DescribeSnapshots", "", |world, request| {
            describe_backups(world, request, ["Snapshots", "Snapshot"], "ARN")
        }),
        Action::new("DescribeServerlessCacheSnapshots", "", |world, request| {
            describe_backups(
                world,
                request,
                ["ServerlessCacheSnapshots", "ServerlessCacheSnapshot"],
                "ARN",
            )
        }),
    ],
    ..Kind::PLAIN
};

/// The automated backups that RDS has retained of a deleted database or cluster.
pub(crate) static RETAINED_BACKUP: Kind = Kind {
    name: "db-automated-backup",
    service: Service::Rds,
    actions: &[
        Action::new(
            "DescribeDBInstanceAutomatedBackups",
            "",
            |world, request| {
                describe_backups(
                    world,
                    request,
                    ["DBInstanceAutomatedBackups", "DBInstanceAutomatedBackup"],
                    "DBInstanceAutomatedBackupsArn",
                )
            },
        ),
        Action::new("DescribeDBClusterAutomatedBackups", "", |world, request| {
            describe_backups(
                world,
                request,
                ["DBClusterAutomatedBackups", "DBClusterAutomatedBackup"],
                "DBClusterAutomatedBackupsArn",
            )
        }),
    ],
    ..Kind::PLAIN
};

/// Lists the backups of the request's kind that are of this call's sort, with their keys.
fn describe_backups(
    world: &World,
    request: &Request,
    [list, item]: [&str; 2],
    arn: &str,
) -> Outcome {
    let class = match item {
        "DBClusterSnapshot" => ":cluster-snapshot:",
        "DBClusterAutomatedBackup" => ":cluster-auto-backup:",
        "DBInstanceAutomatedBackup" => ":auto-backup:",
        "ServerlessCacheSnapshot" => ":serverlesscachesnapshot:",
        _ => ":snapshot:",
    };
    let all = world.list(&request.scope, kind_of(request)?, "");
    let all = all.filter(|it| it.id.contains(class));
    let render = |it: &Resource| {
        let is_of_cluster = item == "DBClusterSnapshot";
        let (cluster, made) = is_of_cluster.then(|| (&it["source"], created(it))).unzip();
        json!({arn: it.id, "KmsKeyId": it["key"], "DBClusterIdentifier": cluster, "SnapshotCreateTime": made})
    };
    reply(json!({list: items(item, all.map(render))}))
}

/// A list whose items have a name of their own.
pub(super) fn items(name: &str, all: impl IntoIterator<Item: Into<Value>>) -> Value {
    json!({format!("{name}[]"): Value::from_iter(all)})
}

pub(super) fn tags(resource: &Resource) -> Value {
    json!({"Tag[]": resource.tag_list()})
}

/// Answers a listing of the request's kind, given the names of its list and of an item.
pub(super) fn describe(
    world: &World,
    request: &Request,
    [list, item]: [&str; 2],
    render: impl Fn(&World, &Resource) -> Value,
) -> Outcome {
    request.accept_only(match list {
        "CacheClusters" => &["MaxRecords", "Marker", "ShowCacheNodeInfo"],
        // Every snapshot here is manual.
        "DBSnapshots" => &["MaxRecords", "Marker", "SnapshotType"],
        _ => &["MaxRecords", "Marker"],
    })?;
    let (page, marker) = PAGING.named_or_all(world, request, kind_of(request)?)?;
    let page = page.into_iter().map(|it| render(world, it));
    reply(json!({list: items(item, page), "Marker": marker}))
}

/// The DNS name at which a database or a cache is reached.
pub(super) fn host(store: &Resource) -> String {
    let (name, region) = (&store.name, &store.scope.region);
    let service = if store.kind.service == Service::Rds {
        "rds"
    } else {
        "cache"
    };
    format!("{name}.c{}.{region}.{service}.amazonaws.com", store.serial)
}

pub(super) fn kind_of(request: &Request) -> Result<&'static Kind, Failure> {
    request.kind.ok_or_else(|| request.service.broken())
}

/// ElastiCache gives no tags of a cache that is not available.
fn list_tags(world: &mut World, request: &Request) -> Outcome {
    let arn = request.key()?;
    let found = world.get(arn).filter(|it| it.scope == request.scope);
    let found = found.ok_or_else(|| request.service.invalid(format!("{arn} was not found")))?;
    if request.service == Service::ElastiCache && found.state != "available" {
        return Err(Failure::missing(found.kind, arn));
    }
    reply(json!({"TagList": tags(found)}))
}

/// The one of a kind that a resource uses.
pub(super) fn used<'a>(world: &'a World, user: &Resource, kind: &Kind) -> Option<&'a Resource> {
    let mut all = user.links(Link::Target).filter_map(|id| world.get(id));
    all.find(|it| it.is(kind))
}

pub(super) fn created(resource: &Resource) -> String {
    iso(resource.created)
}

/// Refuses to delete what is not at rest.
pub(super) fn check_available(resource: &Resource, code: &str) -> Result<(), Failure> {
    match resource.state {
        "available" => Ok(()),
        state => Err(Failure::refusal(
            code,
            format!("{} is {state}", resource.name),
        )),
    }
}

/// Takes a final snapshot, which bears the tags of its source. With no name, the data is lost.
pub(super) fn take_snapshot(
    world: &mut World,
    request: &Request,
    source: &Resource,
    (kind, class, permission): (&'static Kind, &str, &str),
    name: Option<&str>,
) -> Result<Option<String>, Failure> {
    let Some(name) = name else {
        harm::record(
            world,
            request,
            &source.id,
            Some(source.id.clone()),
            "loses its data",
        );
        return Ok(None);
    };
    world.access.demand(request, permission)?;
    let is_word = |it: &str| !it.is_empty() && it.bytes().all(|b| b.is_ascii_alphanumeric());
    if !name.split('-').all(is_word) || world.lookup(&source.scope, kind, name).is_some() {
        return Err(request
            .service
            .invalid(format!("The name {name} is not valid, or is taken")));
    }
    let draft = world.draft(kind, &source.scope).tagged(source.tags.clone());
    let draft = super::key::inherit(draft, source).with("source", source.name.as_str());
    Ok(Some(
        world.insert(draft.at(&format!("{class}:{name}")).named(name)),
    ))
}

/// Gives a resource an interface that its service holds, with the resource's groups.
pub(super) fn with_interface(
    world: &mut World,
    user: Resource,
    subnet: &str,
    [class, holder, description]: [&str; 3],
) -> Resource {
    let draft = network_interface::of_service(world, subnet, class, holder, description);
    let interface = world.insert(draft.link_all(Link::Group, user.links(Link::Group)));
    user.with("companions", vec![interface])
}

/// The interfaces outlast their user for a while.
pub(super) fn release(world: &mut World, user: &Resource) {
    let delay = world.timeline.duration("lingering", LINGER_SECONDS, user);
    for id in user.texts("companions") {
        if world.get(id).is_some() {
            world.after(delay, id, |world, interface| world.end(&interface.id));
        }
    }
}

impl Builder {
    /// The retained backups of a deleted database (`auto-backup`) or cluster (`cluster-auto-backup`).
    pub fn retained_backup(&self, class: &str, name: &str) -> String {
        self.add(&RETAINED_BACKUP, |draft| {
            draft.at(&format!("{class}:{name}"))
        })
    }

    /// Makes a database, cache or mount target one that this client would miss. That writes no
    /// metric.
    pub fn connect(&self, client: &str, server: &str) {
        self.change(|world| world.link(client, Link::Named, server));
    }
}
