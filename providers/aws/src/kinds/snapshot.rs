//! EBS snapshots.

use aws_sdk_ec2::types::{Filter, Snapshot, Tag};

use super::prelude::*;

const KIND: &AwsKind = kind::SNAPSHOT;
const DESCRIBE: Call = Service::Ec2.read("DescribeSnapshots");
const DELETE: Call = Service::Ec2.change("DeleteSnapshot").rate_limit(100, 5.0);
/// The tag by which each of these tools marks its backups.
const BACKUP_TAGS: [(&str, &str); 3] = [
    ("aws:backup:source-resource", "AWS Backup"),
    ("aws:dlm:lifecycle-policy-id", "Data Lifecycle Manager"),
    ("velero.io/backup", "Velero"),
];

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, DELETE],
    delete: Some(|aws, snapshot| Box::pin(delete(aws, snapshot))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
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
        snapshot.record(|| fields!(item => description, volume_id, volume_size, kms_key_id));
        snapshot.created = time(item.start_time());
        drop_borrowed_marks(&mut snapshot.marks, item.tags());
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

/// A snapshot is made to outlive its cluster, whoever took it, so it is never debris. A backup
/// tool copies the tags of the volume's owner too.
fn drop_borrowed_marks(marks: &mut Vec<Mark>, tags: &[Tag]) {
    for mark in marks.iter_mut() {
        if let Mark::Cluster(name) = mark {
            *mark = Mark::Shared(std::mem::take(name));
        }
    }
    if let Some((_, tool)) = BACKUP_TAGS.iter().find(|(key, _)| tag(tags, key).is_some()) {
        marks.retain(Mark::is_keep);
        marks.push(Mark::Manager((*tool).to_owned()));
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backup_is_no_debris_of_the_cluster_whose_volume_it_copies() {
        let marks_with = |key: &str| {
            let mut marks = vec![Mark::Cluster("shop".into())];
            drop_borrowed_marks(&mut marks, &[Tag::builder().key(key).build()]);
            marks
        };
        assert_eq!(
            marks_with("velero.io/backup"),
            [Mark::Manager("Velero".into())]
        );
        assert_eq!(
            marks_with("CSIVolumeSnapshotName"),
            [Mark::Shared("shop".into())]
        );
    }
}
