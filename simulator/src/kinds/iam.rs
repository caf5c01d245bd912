//! What IAM's kinds have in common.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::store::{Kind, Resource, World};
use crate::wire::{Failure, Outcome, Paging, Request, Service, reply};

pub(crate) const PAGING: Paging = Paging {
    size: "MaxItems",
    token: "Marker",
    sizes: 1..=1000,
    default: Some(100),
};

pub(super) const PLAIN: Kind = Kind {
    service: Service::Iam,
    missing: "NoSuchEntity",
    ..Kind::PLAIN
};

pub(super) fn conflict(message: &str) -> Failure {
    Failure::refusal("DeleteConflict", message).status(409)
}

pub(super) fn no_such(what: &str) -> Failure {
    Failure::new("NoSuchEntity", format!("{what} was not found.")).status(404)
}

/// IAM sends policy documents URL-encoded.
pub(super) fn encoded(document: &str) -> String {
    utf8_percent_encode(document, NON_ALPHANUMERIC).to_string()
}

pub(super) fn last_segment(arn: &str) -> &str {
    arn.rsplit('/').next().unwrap_or_default()
}

/// Completes a paged reply.
pub(crate) fn truncated(mut document: Value, marker: Option<String>) -> Outcome {
    document["IsTruncated"] = marker.is_some().into();
    document["Marker"] = marker.into();
    reply(document)
}

/// Lists all of a kind under `field`.
pub(super) fn list(
    world: &World,
    request: &Request,
    kind: &Kind,
    field: &str,
    render: fn(&World, &Resource) -> Value,
) -> Outcome {
    let prefix = request.params.get("PathPrefix").unwrap_or("/");
    let all = world
        .list(&request.scope, kind, PAGING.after(request)?)
        .filter(|each| each.text("path").starts_with(prefix));
    let (page, marker) = PAGING.resources(request, all)?;
    truncated(
        json!({field: page.into_iter().map(|each| render(world, each)).collect::<Value>()}),
        marker,
    )
}

/// Lists names or ARNs under `field`.
pub(super) fn list_texts(
    request: &Request,
    mut texts: Vec<&str>,
    field: &str,
    render: impl Fn(&str) -> Value,
) -> Outcome {
    texts.sort_unstable();
    let (page, marker) = PAGING.cut(request, texts.into_iter(), |text| text)?;
    truncated(
        json!({field: page.into_iter().map(render).collect::<Value>()}),
        marker,
    )
}

/// Answers the call that lists the tags of one of a kind.
pub(super) fn list_tags(world: &World, request: &Request, kind: &Kind) -> Outcome {
    let tags = world.target(request, kind)?.tags;
    list_texts(
        request,
        tags.keys().map(String::as_str).collect(),
        "Tags",
        |key| json!({"Key": key, "Value": tags.get(key)}),
    )
}

pub(super) fn add_text(world: &mut World, id: &str, field: &'static str, text: &str) {
    let all = json!([world[id].texts(field), vec![text]].concat());
    world.set(id, field, all);
}

pub(super) fn remove_text(
    world: &mut World,
    resource: &Resource,
    field: &'static str,
    text: &str,
) -> Result<(), Failure> {
    let (removed, kept): (Vec<&str>, Vec<&str>) = resource
        .texts(field)
        .into_iter()
        .partition(|each| *each == text);
    if removed.is_empty() {
        return Err(no_such(text));
    }
    world.set(&resource.id, field, kept);
    Ok(())
}

/// Gives the draft its ARN, name, path and unique id. `name` may have a path in front: `ci/runner`.
pub(super) fn entity(
    world: &mut World,
    draft: Resource,
    arn_type: &str,
    id_prefix: &str,
    name: &str,
) -> Resource {
    let path = name
        .rsplit_once('/')
        .map_or_else(|| "/".to_owned(), |(path, _)| format!("/{path}/"));
    let uid = format!("{id_prefix}{}", world.hex(17).to_uppercase());
    draft
        .at(&format!("{arn_type}/{name}"))
        .named(last_segment(name))
        .with("path", path)
        .with("uid", uid)
}
