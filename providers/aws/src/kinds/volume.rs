//! EBS volumes.

use aws_sdk_ec2::types::Volume;
use jiff::Timestamp;
use serde_json::Value;

use super::prelude::*;
use super::support::ebs_backup;

const KIND: &AwsKind = kind::VOLUME;
pub const DESCRIBE: Call = Service::Ec2.read("DescribeVolumes");
const DELETE: Call = Service::Ec2.change("DeleteVolume").rate_limit(100, 5.0);
const PAGE: i32 = 500;

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, ebs_backup::CREATE, DELETE],
    relates_to: &[kind::INSTANCE],
    back_up: Some(|aws, volume, proved_at| Box::pin(back_up(aws, volume, proved_at))),
    settings: Some(|aws, it| Box::pin(snapshots(aws, it))),
    delete: Some(|aws, volume| Box::pin(delete(aws, volume))),
    event: Some(Event {
        call: DELETE,
        target: |request| text(&request["volumeId"]),
    }),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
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
    volume.record(|| settings(item));
    volume.created = time(item.create_time());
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
        volume.protect_if_operated(item.operator(), item.tags());
    }
    if is_one_of(item.state(), &["deleting"]) {
        volume.state = State::DeletingUnproven;
    }
    if let (Some(class), Some(size)) = (item.volume_type(), item.size()) {
        volume.meter(format!("volume/{class}"), size.into());
    }
    Ok(volume)
}

async fn back_up(aws: &Session, volume: &Resource, proved_at: Timestamp) -> Result<Progress> {
    if volume.activity != Activity::Passive {
        let why = "it is still attached, so its data may yet change";
        return Ok(Progress::Refused(why.into()));
    }
    ebs_backup::take(aws, volume.id.as_str(), proved_at).await
}

fn settings(item: &Volume) -> Value {
    fields!(item =>
        availability_zone, volume_type: word, size, iops, throughput, encrypted, kms_key_id,
        multi_attach_enabled,
    )
}

/// Those of a machine's disk are among the machine's settings.
async fn snapshots(aws: &Session, volume: &Resource) -> Result<Value> {
    let own = (!volume.is_part()).then_some(volume.id.as_str());
    ebs_backup::taken_of(aws, own.as_slice()).await
}

async fn delete(aws: &Session, volume: &Resource) -> Result<Progress> {
    send!(
        aws,
        DELETE,
        aws.ec2().delete_volume().volume_id(volume.id.as_str())
    )?;
    Ok(Progress::Started)
}
