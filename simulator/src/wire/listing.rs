//! EC2's Describe calls, which all select, filter and page alike.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::{Failure, Outcome, Paging, Request, reply};
use crate::store::{Kind, Link, Resource, World};

/// EC2's limits for one call.
const MAX_FILTER_VALUES: usize = 200;
const MAX_IDS: usize = 1000;

/// What a filter looks at.
#[derive(Clone, Copy)]
pub(crate) enum By<'a> {
    Id,
    Link(Link),
    /// A dotted path into the resource as it is written on the wire.
    Path(&'a str),
    Tag(&'a str),
    TagKey,
}

pub(crate) struct Listing {
    pub kind: &'static Kind,
    /// The element that holds the results.
    pub set: &'static str,
    /// What `MaxResults` may be, if the call pages.
    pub sizes: Option<RangeInclusive<usize>>,
    /// Parameters besides the ids, the filters and the paging.
    pub extra: &'static [&'static str],
    /// Filters besides those on tags.
    pub filters: &'static [(&'static str, By<'static>)],
    pub render: fn(&World, &Resource) -> Value,
}

struct Filter<'a> {
    by: By<'a>,
    values: Vec<&'a str>,
}

impl Listing {
    pub fn answer(&self, world: &World, request: &Request) -> Outcome {
        reply(self.document(world, request)?)
    }

    pub fn document(&self, world: &World, request: &Request) -> Result<Value, Failure> {
        self.check(request)?;
        let filters = self.read_filters(request)?;
        let paging = Paging {
            size: "MaxResults",
            token: "NextToken",
            sizes: self.sizes.clone().unwrap_or(0..=0),
            default: None,
        };
        let candidates: Box<dyn Iterator<Item = &Resource>> =
            match self.narrow(world, request, &filters)? {
                Some(few) => Box::new(few.into_values()),
                None => Box::new(world.list(&request.scope, self.kind, paging.after(request)?)),
            };
        let reveal = !request.keys.is_empty() || request.params.flag("IncludeManagedResources");
        let matching = candidates
            .filter(|resource| reveal || !resource.flag("managed"))
            .filter(|resource| {
                filters
                    .iter()
                    .all(|filter| self.passes(world, resource, filter))
            });
        let (page, token) = paging.resources(request, matching)?;
        let mut document = json!({"nextToken": token});
        document[self.set] = page
            .into_iter()
            .map(|resource| (self.render)(world, resource))
            .collect();
        Ok(document)
    }

    fn check(&self, request: &Request) -> Result<(), Failure> {
        let paging: &[&str] = if self.sizes.is_some() {
            &["MaxResults", "NextToken"]
        } else {
            &[]
        };
        request.accept_only(&[&["Filter"], paging, self.extra].concat())?;
        if !request.keys.is_empty() && request.params.get("MaxResults").is_some() {
            let message = format!(
                "The parameter {} cannot be used with MaxResults",
                request.action.key
            );
            return Err(Failure::new("InvalidParameterCombination", message));
        }
        if request.keys.len() > MAX_IDS {
            return Err(request
                .service
                .invalid(format!("At most {MAX_IDS} ids are allowed")));
        }
        Ok(())
    }

    fn read_filters<'a>(&self, request: &'a Request) -> Result<Vec<Filter<'a>>, Failure> {
        let given = request.params.filters("Filter", "Name", "Value");
        if given.iter().map(|(_, values)| values.len()).sum::<usize>() > MAX_FILTER_VALUES {
            let message = format!(
                "The maximum number of filter values on a single call is {MAX_FILTER_VALUES}"
            );
            return Err(Failure::new("FilterLimitExceeded", message));
        }
        let read = |(name, values): (&'a str, Vec<&'a str>)| {
            let own = self
                .filters
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, by)| *by);
            let by = own
                .or(name.strip_prefix("tag:").map(By::Tag))
                .or((name == "tag-key").then_some(By::TagKey));
            match by {
                Some(by) if !values.is_empty() => Ok(Filter { by, values }),
                _ => Err(request
                    .service
                    .invalid(format!("The filter '{name}' is invalid"))),
            }
        };
        given.into_iter().map(read).collect()
    }

    /// The candidates by id, where ids or an index spare a pass over the whole kind.
    fn narrow<'a>(
        &self,
        world: &'a World,
        request: &Request,
        filters: &[Filter],
    ) -> Result<Option<BTreeMap<&'a str, &'a Resource>>, Failure> {
        let keyed = |resource: &'a Resource| (resource.id.as_str(), resource);
        if !request.keys.is_empty() {
            let named = request
                .keys
                .iter()
                .map(|id| world.find(request, self.kind, id).map(keyed));
            return named.collect::<Result<_, _>>().map(Some);
        }
        let mut literal = filters
            .iter()
            .filter(|filter| !filter.values.iter().any(|value| value.contains(['*', '?'])));
        Ok(literal.find_map(|Filter { by, values }| match *by {
            By::Id => Some(
                values
                    .iter()
                    .filter_map(|id| world.lookup(&request.scope, self.kind, id))
                    .map(keyed)
                    .collect(),
            ),
            By::Link(link) => {
                let linked = values
                    .iter()
                    .flat_map(|id| world.referrers(id, link, self.kind));
                Some(
                    linked
                        .filter(|resource| resource.scope == request.scope)
                        .map(keyed)
                        .collect(),
                )
            }
            _ => None,
        }))
    }

    fn passes(&self, world: &World, resource: &Resource, filter: &Filter) -> bool {
        let wanted = |text: &str| {
            filter
                .values
                .iter()
                .any(|value| wildcard_match(value, text))
        };
        match filter.by {
            By::Id => wanted(&resource.id),
            By::Link(link) => resource.links(link).any(wanted),
            By::Path(path) => any_at(&(self.render)(world, resource), path, &wanted),
            By::Tag(key) => resource.tags.get(key).is_some_and(|value| wanted(value)),
            By::TagKey => resource.tags.keys().any(|key| wanted(key)),
        }
    }
}

fn any_at(value: &Value, path: &str, wanted: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::Null => false,
        Value::Array(items) => items.iter().any(|item| any_at(item, path, wanted)),
        Value::Object(_) => {
            let (field, rest) = path.split_once('.').unwrap_or((path, ""));
            any_at(&value[field], rest, wanted)
        }
        Value::String(text) => wanted(text),
        other => wanted(&other.to_string()),
    }
}

/// Matches as EC2's filters and IAM's actions do: `*` is any text and `?` any one character.
pub(crate) fn wildcard_match(pattern: &str, text: &str) -> bool {
    // Most patterns are plain ids, which are not worth compiling for each resource.
    if pattern.contains(['*', '?']) {
        WildMatch::new(pattern).matches(text)
    } else {
        pattern == text
    }
}
