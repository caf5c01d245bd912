//! EBS volumes, and the snapshot that is taken of one before it is deleted.

use aws_sdk_ec2::types::{ResourceType, Snapshot, Tag, TagSpecification, Volume};
use unmoor_core::KEEP;

use super::prelude::*;
use super::{instance, snapshot};

pub const KIND: &str = "ec2:volume";
const DESCRIBE: Call = Service::Ec2.read("DescribeVolumes");
const SNAPSHOT: Call = Service::Ec2
    .change("CreateSnapshot")
    .only_for(Feature::DeleteData);
const DELETE: Call = Service::Ec2
    .change("DeleteVolume")
    .only_for(Feature::DeleteData)
    .bucket(100, 5.0);
const PAGE: i32 = 500;

/// The tag by which a later run finds the snapshot that an earlier one began.
const SNAPSHOT_OF: &str = "unmoor.dev/snapshot-of";
/// After so many failed snapshots, another is unlikely to do better.
const MAX_FAILED_SNAPSHOTS: usize = 3;

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, SNAPSHOT, DELETE],
    relates_to: &[instance::KIND],
    delete: Some(|aws, volume| Box::pin(delete(aws, volume))),
    event: Some(Event {
        call: DELETE,
        target: |request| text(&request["volumeId"]),
    }),
    ..Spec::new(
        KIND,
        "EBS volume; holds data, and is snapshotted first",
        |aws, which| Box::pin(read(aws, which)),
    )
};

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let request = aws
        .ec2()
        .describe_volumes()
        .include_managed_resources(true)
        .max_results(PAGE);
    let listed = list!(aws, DESCRIBE, request.set_filters(which.filter("volume-id")) => volumes)?;
    let existing = listed
        .iter()
        .filter(|item| !is_one_of(item.state(), &["deleted"]));
    existing.map(|item| describe(aws, item)).collect()
}

fn describe(aws: &Session, item: &Volume) -> Result<Resource> {
    let mut volume = tagged(aws, KIND, item.volume_id(), item.tags())?;
    volume.created = time(item.create_time());
    volume.content = Content::Volume;
    volume.origin = Origin::Controller;
    for attachment in item.attachments() {
        if !is_one_of(attachment.state(), &["detached"]) {
            volume.activity = Activity::Active;
            if attachment.delete_on_termination() == Some(true) {
                volume.link_all(PartOf, attachment.instance_id());
            }
        }
    }
    // Auto Mode leaves the persistent volumes of its cluster behind.
    if tag(item.tags(), AUTO_MODE_TAG).is_none() {
        volume.leave_to(item.operator(), item.tags());
    }
    if is_one_of(item.state(), &["deleting"]) {
        volume.state = State::Vanishing;
    }
    if let (Some(class), Some(size)) = (item.volume_type(), item.size()) {
        volume.meter(format!("volume/{class}"), size.into());
    }
    Ok(volume)
}

async fn delete(aws: &Session, volume: &Resource) -> Result<Progress> {
    send!(
        aws,
        DELETE,
        aws.ec2().delete_volume().volume_id(volume.id.as_str())
    )?;
    Ok(Progress::Started)
}

/// Starts a snapshot, or says how far the one already started has come.
pub async fn take_snapshot(aws: &Session, volume: &Resource) -> Result<Progress> {
    let id = volume.id.as_str();
    if volume.activity != Activity::Passive {
        return Ok(Progress::Refused(
            "it is still attached, so its data may yet change".into(),
        ));
    }
    let of_this_volume = filter(&format!("tag:{SNAPSHOT_OF}"), &[id]);
    let mut attempts = snapshot::fetch(aws, Some(vec![of_this_volume])).await?;
    attempts.retain(|s| s.volume_id() == Some(id) && tag(s.tags(), SNAPSHOT_OF) == Some(id));
    let in_state = |state| attempts.iter().find(|s| is_one_of(s.state(), &[state]));
    if in_state("completed").is_some() {
        return Ok(Progress::Done);
    }
    if let Some(pending) = in_state("pending") {
        return Ok(waiting_for(pending.snapshot_id()));
    }
    if attempts.len() >= MAX_FAILED_SNAPSHOTS {
        let cause = attempts.iter().find_map(Snapshot::state_message);
        return Err(Error::Unusable(format!(
            "{} snapshots of {id} have failed ({}); mend the cause, delete them and run again",
            attempts.len(),
            cause.unwrap_or("AWS gives no reason"),
        )));
    }

    // Without the volume's own tags, so that the snapshot is nobody's debris.
    let tag = |key, value| Tag::builder().key(key).value(value).build();
    let tags = TagSpecification::builder()
        .resource_type(ResourceType::Snapshot)
        .tags(tag(KEEP, "true"))
        .tags(tag(SNAPSHOT_OF, id));
    let request = aws
        .ec2()
        .create_snapshot()
        .volume_id(id)
        .description(format!("Taken by unmoor before it deleted {id}"))
        .tag_specifications(tags.build());
    // "Not found" must not pass for a finished snapshot.
    let started = send!(aws, SNAPSHOT, request).if_found()?;
    Ok(match started {
        Some(started) => waiting_for(started.snapshot_id()),
        None => Progress::Refused("AWS did not find the volume".into()),
    })
}

fn waiting_for(snapshot: Option<&str>) -> Progress {
    Progress::Again(format!("{} is pending", snapshot.unwrap_or("its snapshot")))
}
