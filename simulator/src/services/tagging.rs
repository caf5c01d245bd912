//! The tagging API, which omits IAM and goes on listing what has been deleted.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::store::{Resource, World, tag_list};
use crate::wire::{Action, Outcome, Paging, Request, Service, reply};
use crate::{Builder, Tags, kinds};

const PAGING: Paging = Paging {
    size: "ResourcesPerPage",
    token: "PaginationToken",
    sizes: 1..=100,
    default: Some(50),
};
const MAX_KEYS: usize = 50;
const MAX_VALUES: usize = 20;
const MAX_ARNS: usize = 100;

pub(super) const ACTIONS: &[Action] = &[Action::new("GetResources", "", get)];

/// The resource's ARN, if this API lists it.
fn listed_arn(resource: &Resource) -> Option<String> {
    if resource.tags.is_empty()
        || matches!(resource.kind.service, Service::Iam | Service::AutoScaling)
    {
        return None;
    }
    let arn_type = match resource.kind.name {
        _ if resource.id.starts_with("arn:") => return Some(resource.id.clone()),
        "address" => "elastic-ip",
        "egress-only-gateway" => "egress-only-internet-gateway",
        "nat-gateway" => "natgateway",
        "vpc-peering" => "vpc-peering-connection",
        name => name,
    };
    Some(
        resource
            .scope
            .arn("ec2", &format!("{arn_type}/{}", resource.id)),
    )
}

pub(crate) fn remember_tags(world: &mut World, resource: &Resource) {
    if let Some(arn) = listed_arn(resource) {
        world
            .tag_index
            .entry(resource.scope.clone())
            .or_default()
            .insert(arn, resource.tags.clone());
    }
}

/// Whether the ARN fits a filter such as `s3` or `rds:db`.
fn has_type(arn: &str, wanted: &str) -> bool {
    let parts: Vec<&str> = arn.split([':', '/']).collect();
    wanted
        .split(':')
        .zip([2, 5])
        .all(|(part, position)| parts.get(position) == Some(&part))
}

fn get(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&[
        "PaginationToken",
        "ResourcesPerPage",
        "TagFilters",
        "ResourceTypeFilters",
        "ResourceARNList",
    ])?;
    let filters = request.params.filters("TagFilters", "Key", "Values");
    let (types, arns) = (
        request.params.list("ResourceTypeFilters"),
        request.params.list("ResourceARNList"),
    );
    if filters.len() > MAX_KEYS
        || filters.iter().any(|(_, values)| values.len() > MAX_VALUES)
        || arns.len() > MAX_ARNS
    {
        return Err(request.service.invalid(format!(
            "At most {MAX_KEYS} keys of {MAX_VALUES} values, or {MAX_ARNS} ARNs"
        )));
    }
    let tagged = |tags: &Tags| {
        filters.iter().all(|(key, values)| {
            tags.get(*key)
                .is_some_and(|value| values.is_empty() || values.contains(&value.as_str()))
        })
    };
    let remembered = world
        .tag_index
        .get(&request.scope)
        .into_iter()
        .flatten()
        .filter(|(_, tags)| tagged(tags));
    let present = kinds::ALL
        .iter()
        .flat_map(|kind| world.list(&request.scope, kind, ""))
        .filter(|each| tagged(&each.tags));
    let all: BTreeMap<String, &Tags> = remembered
        .map(|(arn, tags)| (arn.clone(), tags))
        .chain(present.filter_map(|resource| Some((listed_arn(resource)?, &resource.tags))))
        .filter(|(arn, _)| types.is_empty() || types.iter().any(|wanted| has_type(arn, wanted)))
        .filter(|(arn, _)| arns.is_empty() || arns.contains(&arn.as_str()))
        .collect();
    let (page, token) = PAGING.cut(request, all.into_iter(), |(arn, _)| arn)?;
    let mappings: Value = page
        .into_iter()
        .map(|(arn, tags)| json!({"ResourceARN": arn, "Tags": tag_list(tags)}))
        .collect();
    // The last page has an empty token, not none.
    reply(json!({"ResourceTagMappingList": mappings, "PaginationToken": token.unwrap_or_default()}))
}

impl Builder {
    /// Something that only the tagging API lists, such as a bucket or a queue, with this
    /// builder's tags.
    pub fn tagged_only(&self, arn: &str) {
        self.change(|world| {
            world
                .tag_index
                .entry(self.scope.clone())
                .or_default()
                .insert(arn.to_owned(), self.tags.clone())
        });
    }
}
