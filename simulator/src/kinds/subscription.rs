//! Subscriptions to SNS topics. One stays listed after its topic has gone.

use serde_json::{Value, json};

use super::topic;
use crate::Builder;
use crate::store::{Kind, Link, Resource};
use crate::wire::{Action, Outcome, Request, Service, done, reply};

/// The state of one that has not been confirmed, which listings give in place of its ARN.
pub(super) const PENDING: &str = "PendingConfirmation";

pub(crate) static KIND: Kind = Kind {
    name: "subscription",
    service: Service::Sns,
    missing: "NotFound",
    actions: &[
        Action::new("ListSubscriptions", "", |world, request| {
            page(request, world.list(&request.scope, &KIND, ""))
        }),
        Action::new(
            "GetSubscriptionAttributes",
            "SubscriptionArn",
            |world, request| {
                let found = world.target(request, &KIND)?;
                let names = ["TopicArn", "Protocol", "Endpoint", "RedrivePolicy"];
                let mut all = names.map(|it| (it, found.text(it))).to_vec();
                all.retain(|it| !it.1.is_empty());
                topic::attributes(&all)
            },
        ),
        Action::new("Unsubscribe", "SubscriptionArn", |world, request| {
            let found = world.target(request, &KIND)?;
            world.end(&found.id);
            done()
        }),
    ],
    ..Kind::PLAIN
};

pub(super) fn page<'a>(request: &Request, all: impl Iterator<Item = &'a Resource>) -> Outcome {
    let (page, token) = topic::PAGING.resources(request, all)?;
    let render = |it: &Resource| {
        json!({
            "SubscriptionArn": if it.state == PENDING { PENDING } else { it.id.as_str() },
            "Owner": *it.scope.account,
            "TopicArn": it["TopicArn"],
            "Protocol": it["Protocol"],
            "Endpoint": it["Endpoint"],
        })
    };
    reply(
        json!({"Subscriptions": page.into_iter().map(render).collect::<Value>(), "NextToken": token}),
    )
}

impl Builder {
    /// Has a subscription send what it cannot deliver to a queue.
    pub fn redrive_subscription(&self, subscription: &str, dead_letters: &str) {
        let policy = json!({"deadLetterTargetArn": dead_letters}).to_string();
        self.change(|world| {
            world.set(subscription, "RedrivePolicy", policy);
            world.link(subscription, Link::Named, dead_letters);
        });
    }

    /// This account's subscription to any account's topic, for a queue, a function or a URL.
    pub fn subscription(&self, topic: &str, endpoint: &str) -> String {
        let mut words = endpoint.split(':');
        let protocol = if endpoint.starts_with("arn:") {
            words.nth(2)
        } else {
            words.next()
        };
        self.create(&KIND, |world, mut draft| {
            draft.id = format!("{topic}:{}", world.uuid());
            draft.tags.clear();
            let draft = draft
                .with("TopicArn", topic)
                .with("Protocol", protocol)
                .with("Endpoint", endpoint);
            world.insert(draft.link(Link::Target, topic).link(Link::Named, endpoint))
        })
    }
}
