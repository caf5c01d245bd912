//! The machine images that hold a snapshot.

use super::finder::Finder;
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;

const DESCRIBE: Call = Service::Ec2.read("DescribeImages");

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::SNAPSHOT],
    calls: &[DESCRIBE],
    ..Finder::new(|context| Box::pin(find(&context.aws)))
};

async fn find(aws: &Session) -> Result<Vec<Reference>> {
    let request = aws.ec2().describe_images().owners("self");
    let request = request.include_disabled(true).max_results(EC2_PAGE);
    let mut found = Vec::new();
    for image in list!(aws, DESCRIBE, request => images)? {
        let id = image.image_id().ok_or_else(|| aws.incomplete("an image"))?;
        let disks = image.block_device_mappings().iter();
        let snapshots = disks.filter_map(|it| it.ebs()?.snapshot_id().map(Spelling::id));
        found.extend(references(id, "a machine image".into(), snapshots));
    }
    Ok(found)
}
