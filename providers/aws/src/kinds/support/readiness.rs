//! When a database, cache or mount target is ready to go: it is at rest, and has no clients.
//!
//! AWS would cut the clients off. Only CloudWatch shows them, and it does not say who they are.

use std::time::Duration;

use jiff::SignedDuration;
use tokio::time::Instant;

use super::traffic;
use crate::kinds::prelude::*;
use crate::lock::lock;
use crate::metrics::{self, Metric};

/// Notes the status that AWS gives, in lower case.
pub const STATUS: &str = "status";
/// Long enough to hold a value in spite of CloudWatch's delay.
pub const QUIET_FOR: SignedDuration = SignedDuration::from_mins(5);
/// Time for a backup to end, or for the connections of deleted machines to lapse.
const MAX_WAIT: Duration = Duration::from_mins(20);

/// For each set of gauges, the name of one that has shown clients in the last `window`.
pub async fn clients(
    aws: &Session,
    sets: &[Vec<Metric>],
    window: SignedDuration,
) -> Result<Vec<Option<&'static str>>> {
    let mut uses = metrics::last_minutes(aws, &sets.concat(), window)
        .await?
        .into_iter();
    let busy = |set: &Vec<Metric>| {
        let read: Vec<_> = set.iter().zip(&mut uses).collect();
        let found = read.into_iter().find(|(_, used)| used.is_some());
        found.map(|(gauge, _)| gauge.name)
    };
    Ok(sets.iter().map(busy).collect())
}

/// Sets when it last had clients. Those that wind down do not block it: [`wait`] outlasts them.
pub async fn add_last_use(
    aws: &Session,
    resource: &mut Resource,
    gauges: fn(&Resource) -> Vec<Metric>,
) -> Result<()> {
    if resource.state != State::Present || resource.is_part() {
        return Ok(());
    }
    let gauges = gauges(resource);
    traffic::add_last_use(aws, resource, &gauges, SignedDuration::ZERO).await
}

pub fn note_status(resource: &mut Resource, status: Option<&str>) {
    resource.add_detail(STATUS, status.map(str::to_lowercase));
    if has_status(resource, &["deleting", "deleted"]) {
        resource.state = State::DeletingUnproven;
    }
}

pub fn has_status(resource: &Resource, any: &[&str]) -> bool {
    resource
        .details_of(STATUS)
        .any(|status| any.contains(&status))
}

/// Protects it if it has one of these statuses, in which AWS would only delete it without a copy.
pub fn protect_if_broken(resource: &mut Resource, broken: &[&str]) {
    let status = resource.details_of(STATUS).find(|it| broken.contains(it));
    let why = status.map(|it| format!("its status is {it}, so no final snapshot can be taken"));
    resource.protection = resource.protection.take().or(why);
}

/// What its deletion must wait for, if anything. The clients may be pods that have only just gone.
pub async fn wait(
    aws: &Session,
    resource: &Resource,
    gauges: Vec<Metric>,
) -> Result<Option<Progress>> {
    // The statuses that pass by themselves are those such as `backing-up` and `modifying`.
    let passes = |status: &&str| status.contains("ing") || *status == "maintenance";
    let passing = resource.details_of(STATUS).find(passes);
    let why = match passing {
        Some(status) => format!("its status is {status}"),
        None => match clients(aws, &[gauges], QUIET_FOR).await?.pop().flatten() {
            Some(metric) => format!("its metric {metric} still shows clients"),
            None => return Ok(None),
        },
    };
    let (id, mut waiting) = (&resource.id, lock(&aws.waiting_since));
    let since = waiting.entry(id.clone()).or_insert_with(Instant::now);
    if since.elapsed() < MAX_WAIT {
        return Ok(Some(Progress::Again(why)));
    }
    let minutes = MAX_WAIT.as_secs() / 60;
    Err(Error::Unusable(format!(
        "{id} was not deleted: after {minutes} minutes {why}; run again once that has ended"
    )))
}
