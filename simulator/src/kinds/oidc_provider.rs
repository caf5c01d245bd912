use serde_json::{Value, json};

use super::{cluster, iam};
use crate::store::{Kind, World};
use crate::wire::{Action, Outcome, Request, done, iso, reply};
use crate::{Builder, harm};

const KEY: &str = "OpenIDConnectProviderArn";

pub(crate) static KIND: Kind = Kind {
    name: "oidc-provider",
    actions: &[
        Action::new("ListOpenIDConnectProviders", "", list),
        Action::new("GetOpenIDConnectProvider", KEY, get),
        Action::new("ListOpenIDConnectProviderTags", KEY, |world, request| {
            iam::list_tags(world, request, &KIND)
        }),
        Action::new("DeleteOpenIDConnectProvider", KEY, delete),
    ],
    ..iam::PLAIN
};

fn list(world: &mut World, request: &Request) -> Outcome {
    let providers = world
        .list(&request.scope, &KIND, "")
        .map(|provider| json!({"Arn": provider.id}));
    reply(json!({"OpenIDConnectProviderList": providers.collect::<Value>()}))
}

fn get(world: &mut World, request: &Request) -> Outcome {
    let provider = world.target(request, &KIND)?;
    reply(json!({
        "Url": provider["url"],
        "ClientIDList": ["sts.amazonaws.com"],
        "CreateDate": iso(provider.created),
        "Tags": provider.tag_list(),
    }))
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let provider = world.target(request, &KIND)?;
    let victim = harm::first(cluster::with_uid(world, iam::last_segment(&provider.id)).into_iter());
    harm::record(
        world,
        request,
        &provider.id,
        victim,
        "can no longer give its pods their roles",
    );
    world.end(&provider.id);
    done()
}

impl Builder {
    /// An OIDC provider for an issuer's URL.
    pub fn oidc_provider(&self, issuer: &str) -> String {
        let url = issuer.trim_start_matches("https://");
        self.add(&KIND, |draft| {
            draft.at(&format!("oidc-provider/{url}")).with("url", url)
        })
    }
}
