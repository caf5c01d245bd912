//! The certificates that a DNS record validates. An account's certificates for one domain share a
//! record in every region, and AWS stops renewing them all when it is gone.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::kinds::certificate;
use crate::kinds::prelude::*;

/// It makes no call unless a wanted record looks like a validation record.
pub(super) const FINDER: Finder = Finder {
    protects: &[kind::RECORD],
    ..Finder::new(|context| Box::pin(find(context)))
};

/// The zone of a CNAME record whose name begins with an underscore.
fn zone_if_validation(record: &str) -> Option<&str> {
    let (zone, rest) = record.split_once('_')?;
    (rest.starts_with('_') && rest.ends_with("_CNAME")).then_some(zone)
}

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &*context.aws;
    let records = context.query.wanted.get(&(None, kind::RECORD.kind()));
    let mut zones: Vec<&str> = Vec::new();
    for record in records.into_iter().flatten() {
        zones.extend(zone_if_validation(record.as_str()));
    }
    if zones.is_empty() {
        return Ok(Vec::new());
    }
    let arns = certificate::all_arns(aws).await?;
    gather(arns.iter().map(|arn| records_of(aws, arn, &zones))).await
}

async fn records_of(aws: &Session, arn: &str, zones: &[&str]) -> Result<Vec<Reference>> {
    let item = certificate::detail(aws, arn).await;
    let Some(item) = item.if_found(kind::CERTIFICATE.gone)? else {
        return Ok(Vec::new());
    };
    let mut named = Vec::new();
    let domains = item.domain_validation_options().iter();
    for record in domains.filter_map(|it| it.resource_record()) {
        for zone in zones {
            named.push(Spelling::Id(kind::record_id(
                zone,
                record.name(),
                "CNAME",
                None,
            )));
        }
    }
    let domain = item.domain_name().unwrap_or_default();
    let what = format!("the certificate for {domain}, which is renewed through it");
    Ok(references(arn, what, named))
}
