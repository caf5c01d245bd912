//! What Resource Access Manager shares with other accounts, whose pools and templates cannot be read.

use aws_sdk_ram::types::{ResourceShareAssociation, ResourceShareAssociationType};

use super::finder::Finder;
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;

const LIST: Call = Service::Ram.read("GetResourceShareAssociations");
const ENDED: &[&str] = &["DISASSOCIATED", "FAILED"];

/// The listing is of the whole region, which is too much for the recheck of each subnet.
pub(super) const FINDER: Finder = Finder {
    protects_once: |it| it.kind == kind::SUBNET || it.kind == kind::SECURITY_GROUP,
    calls: &[LIST],
    ..Finder::new(|context| Box::pin(find(&context.aws)))
};

async fn find(aws: &Session) -> Result<Vec<Reference>> {
    let request = aws.ram().get_resource_share_associations();
    let request = request.association_type(ResourceShareAssociationType::Resource);
    let all = list!(aws, LIST, request => resource_share_associations)?;
    let standing = all.iter().filter(|it| !is_one_of(it.status(), ENDED));
    Ok(standing.flat_map(of_association).collect())
}

fn of_association(association: &ResourceShareAssociation) -> Vec<Reference> {
    let id = association.resource_share_arn().unwrap_or("unnamed");
    let name = association.resource_share_name().unwrap_or(id);
    let shared = association.associated_entity();
    let shared = shared.and_then(Spelling::from_arn_or_url);
    references(id, format!("resource share {name}"), shared)
}
