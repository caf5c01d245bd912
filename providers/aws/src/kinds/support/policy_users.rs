//! The users that a resource's own policy lets in.
//!
//! Most cannot be searched for, so the entry that admits one stands for it.

use std::collections::BTreeSet;

use unmoor_core::{AccountId, Arn, Target};

use crate::kinds::prelude::*;
use crate::policy_document::{Grant, PolicyDocument};

/// What CloudFront's origin access identities have in place of an account.
const CLOUDFRONT: &str = "cloudfront";
/// The actions that use a key of any sort, rather than manage it.
const KEY_USES: &[&str] = &[
    "kms:Decrypt",
    "kms:DeriveSharedSecret",
    "kms:Encrypt",
    "kms:GenerateDataKey",
    "kms:GenerateMac",
    "kms:Sign",
    "kms:Verify",
    "kms:VerifyMac",
];
/// Every key for a pool's disks must let this role in, and the finders see which pools there are.
const SCALING_ROLE: &str = ":role/aws-service-role/autoscaling.amazonaws.com/";

/// Notes the other accounts and the organizations that a policy lets in.
pub fn note_other_accounts(aws: &Session, resource: &mut Resource, policy: &str) -> Result<()> {
    let policy = parse(aws, resource, policy)?;
    note_foreign(aws, resource, &policy);
    Ok(())
}

fn note_foreign(aws: &Session, resource: &mut Resource, policy: &PolicyDocument) {
    for principal in policy.principals().into_iter().chain(policy.callers()) {
        if is_foreign(aws, &principal) {
            note(
                resource,
                &principal,
                "another account's entry in its policy",
            );
        }
    }
}

/// Notes those, and whom else it lets in: the account's own roles and users, services, and everyone.
///
/// The finders see which senders of the `searched` services there really are in this region, so
/// the entries for those say nothing more.
pub async fn note_all(
    aws: &Session,
    resource: &mut Resource,
    policy: &str,
    searched: &[&str],
) -> Result<()> {
    let policy = parse(aws, resource, policy)?;
    note_foreign(aws, resource, &policy);
    let principals = policy.principals().into_iter();
    let mut named = BTreeSet::from_iter(principals.filter(|it| is_identity(it)));
    for Grant { service, sources } in policy.grants() {
        let name = service
            .as_deref()
            .and_then(|it| it.split(".amazonaws.").next());
        if sources.is_empty() && !name.is_some_and(|it| searched.contains(&it)) {
            let whom = service.as_deref().unwrap_or("everyone");
            note(resource, whom, "an entry in its policy");
        }
        let unseen = sources.into_iter();
        named.extend(unseen.filter(|it| !is_searched(aws, name, it, searched)));
    }
    note_unless_gone(aws, resource, named).await
}

/// Notes the other accounts, the roles and users that may use a key, and each single resource for
/// which a service is let in, such as an event bus. Patterns and rights to manage it show no use.
pub async fn note_of_key(aws: &Session, key: &mut Resource, policy: &str) -> Result<()> {
    let policy = parse(aws, key, policy)?;
    note_foreign(aws, key, &policy);
    let sources = policy.grants().into_iter().flat_map(|it| it.sources);
    let mut named = BTreeSet::from_iter(sources.filter(|it| !is_pattern(it)));
    let users = KEY_USES.iter().flat_map(|action| policy.allowed_to(action));
    named.extend(users.filter(|it| is_identity(it) && !it.contains(SCALING_ROLE)));
    note_unless_gone(aws, key, named).await
}

async fn note_unless_gone(
    aws: &Session,
    resource: &mut Resource,
    mut named: BTreeSet<String>,
) -> Result<()> {
    named.retain(|it| !is_foreign(aws, it));
    for text in named {
        if let Some(id) = unless_gone(aws, &text)
            .await?
            .filter(|it| *it != resource.id)
        {
            note(resource, id.as_str(), "an entry in its policy");
        }
    }
    Ok(())
}

/// Whether a finder sees this source. Where a grant is to everyone, its ARN tells the service.
fn is_searched(aws: &Session, service: Option<&str>, source: &str, searched: &[&str]) -> bool {
    Arn::parse(source).is_some_and(|arn| {
        ["", "*", aws.region().as_str()].contains(&arn.region)
            && searched.contains(&service.unwrap_or(arn.service))
    })
}

/// The id of what a policy names, unless that is known to be gone. Only the kinds that unmoor
/// lists can be.
async fn unless_gone(aws: &Session, text: &str) -> Result<Option<ResourceId>> {
    let Some(Target::Id { kind, id, .. }) = unmoor_kinds::recognise(text) else {
        return Ok(Some(text.into()));
    };
    let Some(spec) = crate::kinds::find(&kind).filter(|_| !is_pattern(id.as_str())) else {
        return Ok(Some(id));
    };
    let region = Arn::parse(text)
        .map(|it| it.region)
        .filter(|it| !it.is_empty() && !is_pattern(it));
    let there = aws.reading_in(region.map_or_else(|| aws.region().clone(), Into::into));
    let found = (spec.read)(&there, Which::These(std::slice::from_ref(&id))).await?;
    Ok(found.iter().any(|it| it.id == id).then_some(id))
}

fn is_identity(principal: &str) -> bool {
    (kind::ROLE.is_id(principal) || kind::USER.is_id(principal)) && !is_pattern(principal)
}

fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '$'])
}

fn is_foreign(aws: &Session, principal: &str) -> bool {
    let account = Arn::parse(principal).map_or(principal, |arn| arn.account);
    principal.starts_with("o-")
        || account == CLOUDFRONT
        || (AccountId::parse(account).is_some() && !aws.owns(Some(account)))
}

/// A user's id can have no space, and S3 takes an origin access identity in either spelling.
fn note(resource: &mut Resource, id: &str, what: &str) {
    note_user(resource, &id.replace(' ', "_"), what);
}

fn parse(aws: &Session, resource: &Resource, policy: &str) -> Result<PolicyDocument> {
    PolicyDocument::parse(policy)
        .ok_or_else(|| aws.incomplete(&format!("the policy of {}", resource.id)))
}
