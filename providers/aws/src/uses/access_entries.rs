//! The roles and users that clusters let in.

use super::read::{Place, Read};
use super::reference::{Reference, Target, references};
use crate::kinds::eks;
use crate::kinds::prelude::*;

const LIST: Call = Service::Eks.read("ListAccessEntries");

pub(super) const READ: Read = Read {
    protects: &[kind::ROLE, kind::USER],
    calls: &[LIST],
    global: false,
    find: |place| Box::pin(find(place)),
};

async fn find(place: &Place<'_>) -> Result<Vec<Reference>> {
    let clusters = eks::cluster_names(&place.aws, &place.shared).await?;
    gather(clusters.iter().map(|name| of_cluster(&place.aws, name))).await
}

async fn of_cluster(aws: &Session, name: &str) -> Result<Vec<Reference>> {
    let request = aws.eks().list_access_entries().cluster_name(name);
    let listed = match list!(aws, LIST, request.max_results(eks::PAGE) => access_entries) {
        // A cluster that goes by its aws-auth ConfigMap alone has no entries, and says so.
        Err(error) if error.says("InvalidRequestException", "authentication mode") => None,
        listed => listed.if_found(kind::CLUSTER.gone)?,
    };
    let what = format!("an access entry of cluster {name}");
    let roles = listed.into_iter().flatten().map(Target::Id);
    Ok(references(eks::cluster_arn(aws, name), what, roles))
}
