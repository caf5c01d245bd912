//! EBS snapshots.

use aws_sdk_ec2::types::{Filter, Snapshot};

use super::prelude::*;

pub const KIND: &str = "ec2:snapshot";
const DESCRIBE: Call = Service::Ec2.read("DescribeSnapshots");
const DELETE: Call = Service::Ec2
    .change("DeleteSnapshot")
    .only_for(Feature::DeleteData)
    .bucket(100, 5.0);

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, DELETE],
    delete: Some(|aws, snapshot| Box::pin(delete(aws, snapshot))),
    ..Spec::new(KIND, "EBS snapshot; holds data", |aws, which| {
        Box::pin(read(aws, which))
    })
};

/// The account's own snapshots, as AWS describes them.
pub async fn fetch(aws: &Session, filters: Option<Vec<Filter>>) -> Result<Vec<Snapshot>> {
    let request = aws
        .ec2()
        .describe_snapshots()
        .owner_ids("self")
        .max_results(EC2_PAGE);
    list!(aws, DESCRIBE, request.set_filters(filters) => snapshots)
}

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let listed = fetch(aws, which.filter("snapshot-id")).await?;
    let own = listed.iter().filter(|item| aws.owns(item.owner_id()));
    own.map(|item| {
        let mut snapshot = tagged(aws, KIND, item.snapshot_id(), item.tags())?;
        snapshot.created = time(item.start_time());
        snapshot.content = Content::Data;
        snapshot.origin = Origin::Controller;
        let written = item
            .full_snapshot_size_in_bytes()
            .map(|bytes| bytes as f64 / BYTES_IN_GB);
        if let Some(size) = written.or(item.volume_size().map(f64::from)) {
            snapshot.meter("snapshot", size);
        }
        Ok(snapshot)
    })
    .collect()
}

async fn delete(aws: &Session, snapshot: &Resource) -> Result<Progress> {
    send!(
        aws,
        DELETE,
        aws.ec2()
            .delete_snapshot()
            .snapshot_id(snapshot.id.as_str())
    )?;
    Ok(Progress::Done)
}
