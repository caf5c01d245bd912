//! CloudTrail's event history, which holds 90 days of one region's calls.

use std::ops::Range;

use aws_sdk_cloudtrail::types::{Event, LookupAttribute, LookupAttributeKey};
use aws_smithy_types::DateTime;
use jiff::{SignedDuration, Timestamp};

use crate::api::calls::{Call, Service};
use crate::api::session::Session;
use crate::error::{Error, Result};

pub(crate) const LOOK_UP: Call = Service::CloudTrail.read("LookupEvents").rate_limit(2, 2.0);

/// How far back CloudTrail's event history goes.
pub const HISTORY_LENGTH: SignedDuration = SignedDuration::from_hours(90 * 24);

/// CloudTrail's largest page.
const PAGE: i32 = 50;

/// The events of a period that have one attribute.
pub(crate) struct Lookup<'a> {
    pub key: LookupAttributeKey,
    pub value: &'a str,
    pub period: &'a Range<Timestamp>,
    /// The most to read.
    pub pages: usize,
}

/// The events, the newest first, and whether those are all.
pub(crate) async fn look_up(aws: &Session, lookup: Lookup<'_>) -> Result<(Vec<Event>, bool)> {
    let period = lookup.period;
    let attribute = LookupAttribute::builder()
        .attribute_key(lookup.key)
        .attribute_value(lookup.value)
        .build()
        .map_err(|error| Error::Unusable(error.to_string()))?;
    let request = aws
        .cloudtrail()
        .lookup_events()
        .lookup_attributes(attribute)
        .start_time(DateTime::from_millis(period.start.as_millisecond()))
        .end_time(DateTime::from_millis(period.end.as_millisecond()))
        .max_results(PAGE);
    let (mut entries, mut token) = (Vec::new(), None);
    for _ in 0..lookup.pages {
        let page = send!(aws, LOOK_UP, request.clone().set_next_token(token))?;
        entries.extend(page.events.unwrap_or_default());
        token = page.next_token.filter(|token| !token.is_empty());
        if token.is_none() {
            return Ok((entries, true));
        }
    }
    Ok((entries, false))
}
