//! Deletions that someone undid. A restored resource looks as before, so only CloudTrail tells.

use std::collections::{BTreeMap, HashMap};

use aws_sdk_cloudtrail::types::LookupAttributeKey;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use unmoor_core::{GapImpact, Resource, Scope};

use super::refresh::Inspection;
use super::{Reader, add_gap};
use crate::concurrent::each;
use crate::error::{Error, Result};
use crate::event_history::{HISTORY_LENGTH, Lookup, look_up};
use crate::spec::reply::time;

/// 2,000 restores of one kind in one region.
const MAX_PAGES: usize = 40;

impl Reader {
    /// Notes when each was last restored, with one lookup for a kind and region.
    pub(super) async fn note_restores(&self, resources: &mut [&mut Resource]) -> Inspection {
        let mut groups: BTreeMap<_, Vec<&mut Resource>> = BTreeMap::new();
        for resource in resources {
            if let Some(call) = unmoor_kinds::find(&resource.kind).and_then(|it| it.restored_by) {
                let group = groups.entry((resource.scope.clone(), call));
                group.or_default().push(resource);
            }
        }
        let lookups = groups
            .keys()
            .map(|(scope, call)| self.restores(scope, call));
        let replies = each(Vec::from_iter(lookups)).await;
        let mut inspection = Inspection::default();
        for (group, reply) in groups.into_values().zip(replies) {
            match reply {
                Ok(restores) => {
                    for resource in group {
                        let spellings = resource.name.iter().map(String::as_str);
                        let spellings = spellings.chain([resource.id.as_str()]);
                        resource.restored_at =
                            spellings.filter_map(|it| restores.get(it)).max().copied();
                        inspection.bears_on_verdicts |= resource.restored_at.is_some();
                    }
                }
                Err(error) => {
                    let ids = group.iter().map(|it| it.id.clone()).collect();
                    let gap = error.gap("CloudTrail", self.account(), GapImpact::Resources(ids));
                    add_gap(&mut inspection.gaps, gap);
                    inspection.bears_on_verdicts = true;
                }
            }
        }
        inspection
    }

    /// When this call last succeeded, by each text in its request and reply.
    async fn restores(&self, scope: &Scope, call: &str) -> Result<HashMap<String, Timestamp>> {
        let aws = self.trail_session(scope)?;
        let lookup = Lookup {
            key: LookupAttributeKey::EventName,
            value: call,
            // The margin is for a clock that is behind.
            period: &(aws.now() - HISTORY_LENGTH..aws.now() + SignedDuration::from_hours(1)),
            pages: MAX_PAGES,
        };
        let (events, is_whole) = look_up(&aws, lookup).await?;
        if !is_whole {
            let message = format!(
                "CloudTrail has too many {call} events to read them all; delete these by hand"
            );
            return Err(Error::Unusable(message));
        }
        let mut restores = HashMap::new();
        for event in events.iter().rev() {
            let record = event.cloud_trail_event().map(serde_json::from_str::<Value>);
            let (Some(Ok(record)), Some(at)) = (record, time(event.event_time())) else {
                return Err(aws.incomplete(call));
            };
            if record["errorCode"].is_null() {
                let texts =
                    ["requestParameters", "responseElements"].map(|it| texts_in(&record[it]));
                restores.extend(texts.concat().into_iter().map(|it| (it.to_owned(), at)));
            }
        }
        Ok(restores)
    }
}

/// Each service nests the id under keys of its own.
fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::from_iter(value.as_str()),
    }
}
