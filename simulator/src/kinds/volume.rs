use serde_json::{Value, json};

use super::{instance, snapshot};
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, By, Failure, Listing, Outcome, Request, done, iso};

pub(crate) static KIND: Kind = Kind {
    name: "volume",
    prefix: "vol",
    missing: "InvalidVolume.NotFound",
    seconds: 10,
    actions: &[
        Action::new("DescribeVolumes", "VolumeId", |world, request| {
            LISTING.answer(world, request)
        }),
        Action::new("DeleteVolume", "VolumeId", delete),
        Action::new("GetEbsDefaultKmsKeyId", "", |_, _| {
            crate::wire::reply(json!({"kmsKeyId": "alias/aws/ebs"}))
        }),
        Action::new("CreateSnapshot", "VolumeId", snapshot::create),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "volumeSet",
    sizes: Some(5..=500),
    extra: &["IncludeManagedResources"],
    filters: &[
        ("volume-id", By::Id),
        ("attachment.instance-id", By::Link(Link::Host)),
        ("status", By::Path("status")),
    ],
    render: |_, volume| {
        json!({
            "volumeId": volume.id,
            "status": volume.linked(Link::Host).map_or(volume.state, |_| "in-use"),
            "size": volume["size"],
            "volumeType": "gp3",
            "kmsKeyId": super::key::of(volume),
            "availabilityZone": volume["zone"],
            "createTime": iso(volume.created),
            "attachmentSet": volume.links(Link::Host).map(|_| attachment(volume)).collect::<Value>(),
            "operator": instance::operator(volume),
            "tagSet": volume.tag_set(),
        })
    },
};

pub(super) fn attachment(volume: &Resource) -> Value {
    json!({
        "volumeId": volume.id,
        "instanceId": volume.linked(Link::Host),
        "device": volume["device"],
        "status": "attached",
        "attachTime": iso(volume.created),
        "deleteOnTermination": volume.linked(Link::Parent).is_some(),
    })
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let volume = world.target(request, &KIND)?;
    instance::refuse_if_managed(&volume)?;
    if let Some(host) = volume.linked(Link::Host) {
        return Err(Failure::refusal(
            "VolumeInUse",
            format!("Volume {} is currently attached to {host}", volume.id),
        ));
    }
    world.delete_slowly(&volume.id, "deleting");
    done()
}

impl Builder {
    /// An unattached gp3 volume.
    pub fn volume(&self, gib: u32) -> String {
        self.add(&KIND, |draft| {
            draft
                .with("size", gib)
                .with("zone", format!("{}a", self.region()))
                .with("device", "/dev/xvdf")
        })
    }

    /// Attaches a volume to an instance, which leaves it behind when it ends.
    pub fn attach_volume(&self, volume: &str, instance: &str) {
        self.change(|world| world.link(volume, Link::Host, instance));
    }

    /// A second disk of an instance, which AWS deletes with it.
    pub fn data_disk(&self, instance: &str) -> String {
        let volume = self.volume(500);
        for link in [Link::Host, Link::Parent] {
            self.change(|world| world.link(&volume, link, instance));
        }
        volume
    }
}
