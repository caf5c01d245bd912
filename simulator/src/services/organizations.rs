use serde_json::{Value, json};

use crate::Simulator;
use crate::store::World;
use crate::wire::{Action, Failure, Outcome, Paging, Request, reply};

const PAGING: Paging = Paging {
    size: "MaxResults",
    token: "NextToken",
    sizes: 1..=20,
    default: Some(20),
};

pub(super) const ACTIONS: &[Action] = &[Action::new("ListAccounts", "", list)];

fn list(world: &mut World, request: &Request) -> Outcome {
    if world.access.accounts.is_empty() {
        return Err(Failure::new(
            "AWSOrganizationsNotInUseException",
            "Your account is not a member of an organization.",
        ));
    }
    let (page, token) = PAGING.cut(request, world.access.accounts.iter(), |(id, _)| id)?;
    let accounts = page.into_iter().map(
        |(id, (name, state))| json!({"Id": id, "Name": name, "State": state, "Status": state}),
    );
    reply(json!({"Accounts": accounts.collect::<Value>(), "NextToken": token}))
}

impl Simulator {
    /// Adds an account to the organization, in a state such as `ACTIVE` or `SUSPENDED`.
    pub fn add_account(&self, id: &str, name: &str, state: &'static str) {
        self.lock()
            .world
            .access
            .accounts
            .insert(id.to_owned(), (name.to_owned(), state));
    }
}
