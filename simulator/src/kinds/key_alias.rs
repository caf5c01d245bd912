use serde_json::{Value, json};

use super::{iam, key};
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Outcome, Paging, Request, Service, done, epoch_seconds, reply};

const PAGING: Paging = Paging {
    size: "Limit",
    token: "Marker",
    sizes: 1..=100,
    default: Some(50),
};

pub(crate) static KIND: Kind = Kind {
    name: "kms-alias",
    service: Service::Kms,
    missing: "NotFoundException",
    actions: &[
        Action::new("ListAliases", "", list),
        Action::new("DeleteAlias", "AliasName", |world, request| {
            let alias = world.target(request, &KIND)?;
            world.end(&alias.id);
            done()
        }),
    ],
    ..Kind::PLAIN
};

fn list(world: &mut World, request: &Request) -> Outcome {
    let key = request.params.get("KeyId");
    let key = key
        .map(|it| world.find(request, &key::KIND, it))
        .transpose()?;
    let all = world.list(&request.scope, &KIND, PAGING.after(request)?);
    let own = all.filter(|it| key.is_none_or(|key| it.linked(Link::Target) == Some(&key.id)));
    let (page, marker) = PAGING.resources(request, own)?;
    let render = |alias: &Resource| {
        json!({
            "AliasName": alias.name,
            "AliasArn": alias.id,
            "TargetKeyId": alias.linked(Link::Target).map(iam::last_segment),
            "CreationDate": epoch_seconds(alias.created),
        })
    };
    let aliases: Value = page.into_iter().map(render).collect();
    reply(json!({"Aliases": aliases, "Truncated": marker.is_some(), "NextMarker": marker}))
}

impl Builder {
    /// The alias `alias/NAME` of a key. It has no tags.
    pub fn key_alias(&self, name: &str, key: &str) -> String {
        let name = format!("alias/{name}");
        self.add(&KIND, |mut draft| {
            draft.tags.clear();
            draft.at(&name).named(&name).link(Link::Target, key)
        })
    }
}
