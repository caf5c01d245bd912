//! The SecureStrings of Systems Manager's Parameter Store, which have no values here.

use serde_json::{Value, json};

use super::key;
use crate::Builder;
use crate::store::{Kind, Resource, World};
use crate::wire::{Action, Outcome, Paging, Request, Service, reply};

const PAGING: Paging = Paging {
    size: "MaxResults",
    token: "NextToken",
    sizes: 1..=50,
    default: Some(10),
};

pub(crate) static KIND: Kind = Kind {
    name: "parameter",
    service: Service::Ssm,
    missing: "ParameterNotFound",
    actions: &[Action::new("DescribeParameters", "", list)],
    ..Kind::PLAIN
};

fn render(it: &Resource) -> Value {
    json!({"ARN": it.id, "Name": it.name, "Type": "SecureString", "KeyId": key::of(it)})
}

fn list(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&["MaxResults", "NextToken"])?;
    let all = world.list(&request.scope, &KIND, PAGING.after(request)?);
    let (page, token) = PAGING.resources(request, all)?;
    let parameters: Value = page.into_iter().map(render).collect();
    reply(json!({"Parameters": parameters, "NextToken": token}))
}

impl Builder {
    /// A SecureString, whose name starts with a slash.
    pub fn parameter(&self, name: &str) -> String {
        self.add(&KIND, |draft| {
            draft.at(&format!("parameter{name}")).named(name)
        })
    }
}
