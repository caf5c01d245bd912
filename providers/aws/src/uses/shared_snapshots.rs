//! The accounts that may make volumes from a snapshot.

use aws_sdk_ec2::types::SnapshotAttributeName;

use super::finder::Finder;
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;

const ATTRIBUTE: Call = Service::Ec2.read("DescribeSnapshotAttribute");

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::SNAPSHOT],
    calls: &[ATTRIBUTE],
    ..Finder::new(|context| {
        let wanted = context.wanted(kind::SNAPSHOT).iter();
        gather(wanted.map(|id| find(&context.aws, id)))
    })
};

async fn find(aws: &Session, id: &ResourceId) -> Result<Vec<Reference>> {
    let request = aws.ec2().describe_snapshot_attribute();
    let request = request.attribute(SnapshotAttributeName::CreateVolumePermission);
    let reply = send!(aws, ATTRIBUTE, request.snapshot_id(id.as_str()));
    let reply = reply.if_found(kind::SNAPSHOT.gone)?;
    let mut found = Vec::new();
    for permission in reply.iter().flat_map(|it| it.create_volume_permissions()) {
        let user = permission.user_id().unwrap_or("everyone");
        let what = format!("the snapshot's sharing with {user}");
        found.extend(references(user, what, [Spelling::id(id.as_str())]));
    }
    Ok(found)
}
