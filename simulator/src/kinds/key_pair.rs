use serde_json::json;

use super::launch_template;
use crate::Builder;
use crate::store::{Kind, Link, World};
use crate::wire::{Action, By, Listing, Outcome, Request, done, iso};

pub(crate) static KIND: Kind = Kind {
    name: "key-pair",
    prefix: "key",
    missing: "InvalidKeyPair.NotFound",
    actions: &[
        Action::new("DescribeKeyPairs", "KeyPairId", |world, request| {
            LISTING.answer(world, request)
        }),
        Action::new("DeleteKeyPair", "KeyPairId", delete),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "keySet",
    sizes: None,
    extra: &["IncludePublicKey"],
    filters: &[("key-pair-id", By::Id)],
    render: |_, pair| {
        json!({
            "keyPairId": pair.id,
            "keyName": pair.name,
            "publicKey": format!("ssh-ed25519 {}", pair.suffix()),
            "createTime": iso(pair.created),
            "tagSet": pair.tag_set(),
        })
    },
};

fn delete(world: &mut World, request: &Request) -> Outcome {
    let pair = world.target(request, &KIND)?;
    world.end(&pair.id);
    done()
}

impl Builder {
    /// An EC2 key pair.
    pub fn key_pair(&self, name: &str) -> String {
        self.add(&KIND, |draft| draft.named(name))
    }

    /// Has an instance, or a new version of a launch template, name a key pair.
    pub fn use_key_pair(&self, user: &str, pair: &str) {
        self.change(|world| {
            let name = world[pair].name.clone();
            if world[user].is(&launch_template::KIND) {
                launch_template::push_version(world, user, json!({"keyName": name}), &[pair]);
            } else {
                world.set(user, "key_name", name);
                world.link(user, Link::Named, pair);
            }
        });
    }
}
