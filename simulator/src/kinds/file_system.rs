//! EFS: file systems, their mount targets and their access points.

use serde_json::{Value, json};

use super::{data_stores, subnet};
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Failure, Outcome, Paging, Request, Service, done, epoch_seconds, reply};

const BYTES: u64 = 10 << 30;
const BY_MARKER: Paging = Paging {
    size: "MaxItems",
    token: "Marker",
    sizes: 1..=usize::MAX,
    default: Some(100),
};

pub(crate) static KIND: Kind = Kind {
    name: "file-system",
    service: Service::Efs,
    prefix: "fs",
    missing: "FileSystemNotFound",
    seconds: 10,
    release: |world, system| {
        for point in world.user_ids(&system.id, Link::Target, &ACCESS_POINT) {
            world.end(&point);
        }
    },
    actions: &[
        Action::new("DescribeFileSystems", "FileSystemId", describe)
            .at("GET /2015-02-01/file-systems"),
        Action::new(
            "DescribeReplicationConfigurations",
            "FileSystemId",
            replications,
        )
        .at("GET /2015-02-01/file-systems/replication-configurations"),
        Action::new("DescribeFileSystemPolicy", "FileSystemId", policy)
            .at("GET /2015-02-01/file-systems/{FileSystemId}/policy"),
        Action::new("DeleteFileSystem", "FileSystemId", delete)
            .at("DELETE /2015-02-01/file-systems/{FileSystemId}"),
    ],
    ..Kind::PLAIN
};

pub(crate) static TARGET: Kind = Kind {
    name: "mount-target",
    service: Service::Efs,
    prefix: "fsmt",
    missing: "MountTargetNotFound",
    seconds: 90,
    release: data_stores::release,
    actions: &[
        Action::new("DescribeMountTargets", "MountTargetId", describe_targets)
            .at("GET /2015-02-01/mount-targets"),
        // It is never refused, whatever is mounted.
        Action::new("DeleteMountTarget", "MountTargetId", |world, request| {
            let target = world.target(request, &TARGET)?;
            world.delete_slowly(&target.id, "deleting");
            done()
        })
        .at("DELETE /2015-02-01/mount-targets/{MountTargetId}"),
    ],
    ..Kind::PLAIN
};

pub(crate) static ACCESS_POINT: Kind = Kind {
    name: "access-point",
    service: Service::Efs,
    prefix: "fsap",
    missing: "AccessPointNotFound",
    actions: &[
        Action::new("DescribeAccessPoints", "AccessPointId", describe_points)
            .at("GET /2015-02-01/access-points"),
        Action::new("DeleteAccessPoint", "AccessPointId", |world, request| {
            let point = world.target(request, &ACCESS_POINT)?;
            world.end(&point.id);
            done()
        })
        .at("DELETE /2015-02-01/access-points/{AccessPointId}"),
    ],
    ..Kind::PLAIN
};

fn describe(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&["MaxItems", "Marker"])?;
    let (page, marker) = BY_MARKER.named_or_all(world, request, &KIND)?;
    let render = |system: &Resource| {
        json!({
            "OwnerId": *system.scope.account,
            "CreationToken": system.name,
            "FileSystemId": system.name,
            "FileSystemArn": system.id,
            "CreationTime": epoch_seconds(system.created),
            "LifeCycleState": system.state,
            "NumberOfMountTargets": world.users(&system.id, Link::Target, &TARGET).count(),
            "SizeInBytes": {"Value": BYTES, "ValueInStandard": BYTES, "ValueInIA": 0},
            "KmsKeyId": system["key"],
            "PerformanceMode": "generalPurpose",
            "Tags": system.tag_list(),
        })
    };
    let page: Value = page.into_iter().map(render).collect();
    reply(json!({"FileSystems": page, "NextMarker": marker}))
}

fn replications(world: &mut World, request: &Request) -> Outcome {
    let system = world.target(request, &KIND)?;
    if !system.flag("replicated") {
        return Err(Failure::new("ReplicationNotFound", "No replications found").status(404));
    }
    reply(json!({"Replications": [{
        "SourceFileSystemId": system.name,
        "SourceFileSystemRegion": *system.scope.region,
        "SourceFileSystemArn": system.id,
        "OriginalSourceFileSystemArn": system.id,
        "CreationTime": epoch_seconds(system.created),
        "Destinations": [],
    }]}))
}

fn policy(world: &mut World, request: &Request) -> Outcome {
    let system = world.target(request, &KIND)?;
    match &system["policy"] {
        Value::Null => Err(Failure::new("PolicyNotFound", "It has no policy").status(404)),
        policy => reply(json!({"FileSystemId": system.name, "Policy": policy.to_string()})),
    }
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let system = world.target(request, &KIND)?;
    if system.flag("replicated") || world.is_used(&system.id, Link::Target, &TARGET) {
        let message = "It has mount targets, or is replicated";
        return Err(Failure::refusal("FileSystemInUse", message).status(409));
    }
    world.delete_slowly(&system.id, "deleting");
    done()
}

fn describe_targets(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&["MaxItems", "Marker", "FileSystemId"])?;
    let (page, marker) = match (request.keys.first(), request.params.get("FileSystemId")) {
        (Some(_), None) => BY_MARKER.named_or_all(world, request, &TARGET)?,
        (None, Some(id)) => {
            let system = world.find(request, &KIND, id)?;
            BY_MARKER.resources(request, world.users(&system.id, Link::Target, &TARGET))?
        }
        _ => {
            return Err(Failure::new(
                "BadRequest",
                "Name a file system or a mount target",
            ));
        }
    };
    let render = |target: &Resource| {
        json!({
            "MountTargetId": target.id,
            "FileSystemId": world.follow(target, Link::Target).map(|it| &it.name),
            "SubnetId": target.linked(Link::Subnet),
            "VpcId": target.linked(Link::Vpc),
            "LifeCycleState": target.state,
            "NetworkInterfaceId": target["companions"][0],
        })
    };
    let page: Value = page.into_iter().map(render).collect();
    reply(json!({"MountTargets": page, "NextMarker": marker}))
}

fn describe_points(world: &mut World, request: &Request) -> Outcome {
    const PAGING: Paging = Paging {
        size: "MaxResults",
        token: "NextToken",
        ..BY_MARKER
    };
    request.accept_only(&["MaxResults", "NextToken"])?;
    let (page, token) = PAGING.named_or_all(world, request, &ACCESS_POINT)?;
    let render = |point: &Resource| {
        json!({
            "AccessPointId": point.name,
            "AccessPointArn": point.id,
            "FileSystemId": world.follow(point, Link::Target).map(|it| &it.name),
            "LifeCycleState": point.state,
            "Tags": point.tag_list(),
        })
    };
    let page: Value = page.into_iter().map(render).collect();
    reply(json!({"AccessPoints": page, "NextToken": token}))
}

/// Makes its id its name, and gives it an ARN.
fn with_arn(draft: Resource, class: &str) -> Resource {
    let name = draft.id.clone();
    draft.at(&format!("{class}/{name}")).named(name)
}

impl Builder {
    /// A file system that holds 10 GiB.
    pub fn file_system(&self) -> String {
        self.add(&KIND, |draft| with_arn(draft, "file-system"))
    }

    /// Makes a file system the source of a replication.
    pub fn replicate_file_system(&self, system: &str) {
        self.change(|world| world.set(system, "replicated", true));
    }

    /// A mount target with its interface. It takes no tags.
    pub fn mount_target(&self, system: &str, subnet: &str, groups: &[&str]) -> String {
        self.change(|world| {
            let draft = world
                .draft(&TARGET, &self.scope)
                .link(Link::Target, system)
                .link(Link::Subnet, subnet)
                .link(Link::Vpc, &subnet::vpc_of(world, subnet))
                .link_all(Link::Group, groups);
            let about = format!("EFS mount target for {} ({})", world[system].name, draft.id);
            let draft =
                data_stores::with_interface(world, draft, subnet, ["efs", "amazon-aws", &about]);
            world.insert(draft)
        })
    }

    /// An access point, which goes with its file system.
    pub fn access_point(&self, system: &str) -> String {
        self.add(&ACCESS_POINT, |draft| {
            with_arn(draft, "access-point").link(Link::Target, system)
        })
    }
}
