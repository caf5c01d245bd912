use super::{Outcome, Request, Service};
use crate::store::{Kind, World};
use crate::{kinds, services};

/// One API call.
pub(crate) struct Action {
    pub name: &'static str,
    /// The parameter that names what the call is about. `a/b` joins the values of two.
    pub key: &'static str,
    /// The method and path, in a REST service.
    /// It may end in `?name`, a parameter that must be there.
    pub route: &'static str,
    /// The action as a policy names it.
    pub permission: &'static str,
    pub run: fn(&mut World, &Request) -> Outcome,
}

impl Action {
    pub const fn new(
        name: &'static str,
        key: &'static str,
        run: fn(&mut World, &Request) -> Outcome,
    ) -> Self {
        Self {
            name,
            key,
            route: "",
            permission: name,
            run,
        }
    }

    pub const fn at(mut self, route: &'static str) -> Self {
        self.route = route;
        self
    }

    pub const fn permitted_as(mut self, permission: &'static str) -> Self {
        self.permission = permission;
        self
    }

    pub fn mutates(&self) -> bool {
        !["Describe", "List", "Get", "Lookup", "Search", "Assume"]
            .iter()
            .any(|verb| self.name.starts_with(verb))
    }

    /// Every action of a service, with the kind that it is about.
    pub fn all(service: Service) -> impl Iterator<Item = (&'static Self, Option<&'static Kind>)> {
        let of_kinds = kinds::ALL
            .iter()
            .map(|kind| (kind.service, kind.actions, Some(*kind)));
        let others = services::ALL
            .iter()
            .map(|&(service, actions)| (service, actions, None));
        of_kinds
            .chain(others)
            .filter(move |(each, ..)| *each == service)
            .flat_map(|(_, actions, kind)| actions.iter().map(move |action| (action, kind)))
    }
}
