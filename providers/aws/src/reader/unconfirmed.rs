//! Marked resources of the kinds that unmoor does not always list, from the tagging API.

use std::collections::BTreeSet;

use aws_sdk_resourcegroupstagging::types::ResourceTagMapping;
use unmoor_core::{Arn, Gap, GapImpact, Mark, Region, Resource};
use unmoor_kinds::{AwsKind, Listed, is_store_snapshot};

use super::Reader;
use crate::api::session::Session;
use crate::error::Result;
use crate::kinds::support::rds_elasticache::FINAL;
use crate::spec::describe::Describe;
use crate::tagging_api;

impl Reader {
    /// The marked resources of kinds that unmoor does not always list. Some may be gone: the tagging API
    /// goes on showing what was deleted.
    pub async fn unconfirmed(&self, region: &Region) -> Result<Vec<Resource>, Gap> {
        let aws = self.sessions().in_region(Some(region));
        let found = read(&aws, None).await;
        found.map_err(|error| error.gap("the tagging API", self.account(), GapImpact::Nothing))
    }
}

/// The marked resources of these types or, with none given, of all.
pub(super) async fn read(aws: &Session, types: Option<Vec<String>>) -> Result<Vec<Resource>> {
    let tagged = tagging_api::get_resources(aws, types).await?;
    let mut found: Vec<_> = tagged.iter().filter_map(|t| describe(aws, t)).collect();
    found.sort_by(|a, b| a.id.cmp(&b.id));
    found.dedup_by(|a, b| a.id == b.id);
    Ok(found)
}

/// At least those of the kinds that are listed on demand.
pub(crate) async fn of_on_demand_kinds(aws: &Session) -> Result<Vec<Resource>> {
    match read(aws, Some(on_demand_types())).await {
        // Not every region has every service.
        Err(error) if error.code() == Some("InvalidParameterException") => read(aws, None).await,
        found => found,
    }
}

fn describe(aws: &Session, tagged: &ResourceTagMapping) -> Option<Resource> {
    let id = tagged.resource_arn()?;
    let (kind, name) = kind_and_name(Arn::parse(id)?);
    // unmoor's own final snapshots are never reported, and nor are those that AWS takes and expires.
    if is_store_snapshot(&kind)
        && [FINAL, "automatic.", "rds:"]
            .iter()
            .any(|it| name.starts_with(it))
    {
        return None;
    }
    let mut rows = unmoor_kinds::ALL.iter();
    let kind = match rows.find(|row| arn_types(row).any(|it| it == kind)) {
        Some(row) if row.listed == Listed::Always => return None,
        Some(row) => row.kind(),
        None => kind.into(),
    };
    let mut resource = aws.resource_of(kind, id);
    resource.name = Some(name.to_owned());
    resource.tag_with(tagged.tags().iter().map(|t| (t.key(), Some(t.value()))));
    let ties_it = |mark: &Mark| mark.names_an_owner() || matches!(mark, Mark::Cluster(_));
    resource.marks.iter().any(ties_it).then_some(resource)
}

/// The filters that take in the kinds which are listed on demand. A whole service is asked for where
/// it can be, since the API knows some types by other names than their ARNs have.
fn on_demand_types() -> Vec<String> {
    let service = |it: &'static str| it.split(':').next().unwrap_or(it);
    let rows = unmoor_kinds::ALL.iter().copied();
    let (always, on_demand): (Vec<_>, Vec<_>) = rows.partition(|it| it.listed == Listed::Always);
    let filter = |it| match always.iter().any(|row| service(row.name) == service(it)) {
        true => it,
        false => service(it),
    };
    let filters = BTreeSet::from_iter(on_demand.into_iter().flat_map(arn_types).map(filter));
    filters.into_iter().map(Into::into).collect()
}

fn arn_types(row: &AwsKind) -> impl Iterator<Item = &'static str> + use<> {
    row.arn_types.iter().copied().chain([row.name])
}

fn kind_and_name(arn: Arn<'_>) -> (String, &str) {
    let resource = arn.resource.trim_start_matches('/');
    let (class, name) = match (resource.split_once(['/', ':']), arn.service) {
        (Some(both), _) => both,
        (None, "s3") => ("bucket", resource),
        (None, "sns") => ("topic", resource),
        (None, "sqs") => ("queue", resource),
        (None, _) => ("resource", resource),
    };
    (format!("{}:{class}", arn.service), name)
}
