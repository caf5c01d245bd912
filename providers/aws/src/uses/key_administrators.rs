//! The roles and users without which nobody could manage a key.
//!
//! A key's policy need not let its account in. When those whom it names are gone, only AWS Support
//! can open it: a new role of the same name is another principal.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::arn::last_segment;
use crate::kinds::key;
use crate::kinds::prelude::*;
use crate::policy_document::PolicyDocument;

/// A call for each key of every region is too much for a recheck.
pub(super) const FINDER: Finder = Finder {
    protects_once: |it| it.kind == kind::ROLE || it.kind == kind::USER,
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &*context.aws;
    let keys = key::arns(aws).await?;
    gather(keys.iter().map(|arn| of_key(aws, arn))).await
}

async fn of_key(aws: &Session, arn: &str) -> Result<Vec<Reference>> {
    let named = administrators(aws, arn).await.if_found(kind::KEY.gone);
    let named = match named {
        // Only the key's own policy could grant the read, and any such key would keep every role.
        Err(error) if error.is_denied() => return Ok(Vec::new()),
        other => other?.unwrap_or_default(),
    };
    let what = format!(
        "the policy of key {}, which the account itself may not change",
        last_segment(arn)
    );
    Ok(references(
        arn,
        what,
        named.iter().map(|it| Spelling::id(it)),
    ))
}

/// Who may change the policy, unless the account may, or the key is scheduled for deletion.
async fn administrators(aws: &Session, arn: &str) -> Result<Vec<String>> {
    let policy = key::policy(aws, arn).await?;
    let policy = PolicyDocument::parse(&policy);
    let policy = policy.ok_or_else(|| aws.incomplete(&format!("the policy of {arn}")))?;
    let named = policy.allowed_to("kms:PutKeyPolicy");
    let is_account = |it: &String| {
        let root = it.strip_suffix(":root");
        aws.owns(Some(
            root.map_or(it.as_str(), |it| it.rsplit(':').next().unwrap_or(it)),
        ))
    };
    if named.is_empty() || named.iter().any(is_account) || key::is_scheduled(aws, arn).await? {
        return Ok(Vec::new());
    }
    Ok(named)
}
