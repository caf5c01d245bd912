//! S3's access points. S3 keeps a bucket for them, but says so only once it has been emptied.

use super::finder::Finder;
use super::reference::{Reference, Spelling, references};
use crate::kinds::bucket;
use crate::kinds::prelude::*;

const LIST: Call = Service::S3.read("ListAccessPoints");
const PAGE: i32 = 1000;

/// Another account's access point works only through the bucket's policy, which shows it.
pub(super) const FINDER: Finder = Finder {
    protects: &[kind::BUCKET],
    calls: &[LIST],
    ..Finder::new(|context| Box::pin(find(&context.aws)))
};

async fn find(aws: &Session) -> Result<Vec<Reference>> {
    let request = aws.s3_control().list_access_points().max_results(PAGE);
    let request = request.account_id(aws.scope.account.as_str());
    let mut found = Vec::new();
    for point in list!(aws, LIST, request => access_point_list)? {
        let id = point.access_point_arn().unwrap_or(point.name());
        let what = format!("S3 access point {}", point.name());
        let bucket = Spelling::Id(bucket::arn(aws, point.bucket()));
        found.extend(references(id, what, [bucket]));
    }
    Ok(found)
}
