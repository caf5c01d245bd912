//! Who made a resource, from CloudTrail. This is for reports: no verdict depends on it.

use aws_sdk_cloudtrail::types::{Event, LookupAttributeKey};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use unmoor_core::{Resource, ResourceId};

use super::Reader;
use super::cloudtrail;
use crate::error::Error;
use crate::event_history::{HISTORY_LENGTH, Lookup, look_up};
use crate::spec::reply::time;

/// A resource's own time of creation is this close to that of the call.
const MARGIN: SignedDuration = SignedDuration::from_mins(2);
/// A person is waiting, and a page takes a second.
const PAGES: usize = 4;
/// The verbs of the calls that make something.
const VERBS: [&str; 5] = ["allocate", "create", "put", "request", "run"];

/// The call that made a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Creation {
    /// The resource.
    pub of: ResourceId,
    /// The caller.
    pub by: String,
    /// When.
    pub at: Timestamp,
}

impl Reader {
    /// The call that made a resource, if a short search of CloudTrail finds it.
    pub async fn creation(
        &self,
        resource: &Resource,
        now: Timestamp,
    ) -> Result<Option<Creation>, Error> {
        // Not every service lists its resources in its events, so the time is the better key.
        let (key, value, period) = match resource.created {
            Some(at) if now.duration_since(at) > HISTORY_LENGTH || at > now => return Ok(None),
            Some(at) => (
                LookupAttributeKey::ReadOnly,
                "false",
                at - MARGIN..at + MARGIN,
            ),
            None => (
                LookupAttributeKey::ResourceName,
                resource.id.as_str(),
                now - HISTORY_LENGTH..now,
            ),
        };
        let aws = self.trail_session(&resource.scope)?;
        let lookup = Lookup {
            key,
            value,
            period: &period,
            pages: PAGES,
        };
        let (events, _) = look_up(&aws, lookup).await?;
        Ok(events.iter().rev().find_map(|it| creation_in(it, resource)))
    }
}

fn creation_in(event: &Event, resource: &Resource) -> Option<Creation> {
    let record: Value = serde_json::from_str(event.cloud_trail_event()?).ok()?;
    let names = [Some(resource.id.as_str()), resource.name.as_deref()];
    let is_named = ["requestParameters", "responseElements"]
        .iter()
        .any(|it| mentions(&record[it], &names));
    let is_creation =
        makes(event.event_name()?, resource.kind.as_str()) && record["errorCode"].is_null();
    (is_named && is_creation).then_some(Creation {
        of: resource.id.clone(),
        by: cloudtrail::caller(event, &record),
        at: time(event.event_time())?,
    })
}

/// Whether a call is named for making this kind, as `CreateSecurityGroup` for `ec2:security-group`.
/// The calls that make what lies in a VPC name that VPC too.
fn makes(call: &str, kind: &str) -> bool {
    let noun = kind.rsplit(':').next().unwrap_or(kind).replace('-', "");
    // Lambda's calls end in the version of their API.
    let call = call
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .to_lowercase();
    VERBS.iter().any(|verb| call.starts_with(verb))
        && call
            .trim_end_matches('s')
            .ends_with(noun.trim_end_matches('s'))
}

fn mentions(value: &Value, names: &[Option<&str>]) -> bool {
    match value {
        Value::String(text) => names.contains(&Some(text.as_str())),
        Value::Array(items) => items.iter().any(|it| mentions(it, names)),
        Value::Object(fields) => fields.values().any(|it| mentions(it, names)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_creation_is_told_by_the_name_of_its_call() {
        for (call, kind, expected) in [
            ("CreateVpc", "ec2:vpc", true),
            ("CreateVpcEndpoint", "ec2:vpc", false),
            ("DeleteVpc", "ec2:vpc", false),
            ("RunInstances", "ec2:instance", true),
            ("AllocateAddress", "ec2:address", true),
            ("PutRolePolicy", "iam:role", false),
            ("CreateFunction20150331", "lambda:function", true),
        ] {
            assert_eq!(makes(call, kind), expected, "{call}");
        }
    }
}
