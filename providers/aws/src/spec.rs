//! What a file in `kinds/` says about its kind.

use aws_sdk_ec2::types::Filter;
use futures::future::BoxFuture;
use serde_json::Value;
use tokio::sync::OnceCell;
use unmoor_core::{Kind, Resource, ResourceId};

use crate::Progress;
use crate::calls::Call;
use crate::error::{IfFound, Result};
use crate::link::{Edits, Neighbours};
use crate::session::Session;

type Read = for<'a> fn(&'a Session, Which<'a>) -> BoxFuture<'a, Result<Vec<Resource>>>;
type Inspect = for<'a> fn(&'a Session, &'a mut Resource) -> BoxFuture<'a, Result<()>>;
type Delete = for<'a> fn(&'a Session, &'a Resource) -> BoxFuture<'a, Result<Progress>>;
type Link = fn(&Resource, &Neighbours<'_>, &mut Edits);

/// One kind of resource.
pub(crate) struct Spec {
    pub name: &'static str,
    pub description: &'static str,
    /// Its rows of the table of calls.
    pub calls: &'static [Call],
    /// The kinds that it can link to or have as parts or debris, in doubt while it is unread.
    pub relates_to: &'static [&'static str],
    /// The types in the ARNs of it and of its parts, where they differ from its name.
    pub arn_types: &'static [&'static str],
    /// Whether it is listed once for an account and not in each region.
    pub global: bool,
    /// Whether an interface counts as vanishing when its parent of this kind is not listed.
    pub outlived_by_interfaces: bool,
    /// Describes those that exist. It may give more than was asked for.
    pub read: Read,
    /// Adds what takes a call for each resource and matters only before a deletion.
    pub inspect: Option<Inspect>,
    /// Adds the relations that take another kind's listing to tell.
    pub link: Option<Link>,
    /// Unset for what only ever goes with its parent.
    pub delete: Option<Delete>,
    /// How CloudTrail shows a request to delete one, where that can be proof.
    pub event: Option<Event>,
}

impl Spec {
    /// A regional kind that is only read.
    pub const fn new(name: &'static str, description: &'static str, read: Read) -> Self {
        Self {
            name,
            description,
            calls: &[],
            relates_to: &[],
            arn_types: &[],
            global: false,
            outlived_by_interfaces: false,
            read,
            inspect: None,
            link: None,
            delete: None,
            event: None,
        }
    }

    pub const fn kind(&self) -> Kind {
        Kind::new(self.name)
    }
}

/// A deletion in CloudTrail.
pub(crate) struct Event {
    pub call: Call,
    /// Takes the id or name from the request's parameters.
    pub target: fn(&Value) -> Option<String>,
}

/// The text of a parameter in CloudTrail.
pub(crate) fn text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into)
}

/// What several kinds of one region need, and so read only once in a pass.
#[derive(Default)]
pub(crate) struct Shared {
    pub cluster_names: OnceCell<Result<Vec<String>>>,
}

/// The resources to read.
#[derive(Clone, Copy)]
pub(crate) enum Which<'a> {
    All(&'a Shared),
    /// At least one, and no more than fit in any call.
    These(&'a [ResourceId]),
}

impl<'a> Which<'a> {
    /// An EC2 filter on the id. Unlike a list of ids, it does not fail on one that is gone.
    pub fn filter(self, name: &str) -> Option<Vec<Filter>> {
        match self {
            Self::All(_) => None,
            Self::These(ids) => Some(vec![filter(name, ids)]),
        }
    }

    /// For a call without such a filter: one resource is asked for by id, and for several it is
    /// cheaper to list all than to find out which one failed the call.
    pub fn single(self) -> Option<&'a str> {
        match self {
            Self::These([id]) => Some(id.as_str()),
            _ => None,
        }
    }

    /// [`Self::single`] as the list that a request takes.
    pub fn single_list(self) -> Option<Vec<String>> {
        self.single().map(|id| vec![id.to_owned()])
    }

    /// EC2 refuses a page size together with ids.
    pub fn page_unless_single(self, size: i32) -> Option<i32> {
        self.single().is_none().then_some(size)
    }

    /// Reads "not found" as an empty list, if a single resource was asked for.
    pub fn allow_missing<T>(self, listing: Result<Vec<T>>) -> Result<Vec<T>> {
        match self.single() {
            Some(_) => listing.if_found().map(Option::unwrap_or_default),
            None => listing,
        }
    }

    pub fn includes(self, id: &ResourceId) -> bool {
        match self {
            Self::All(_) => true,
            Self::These(ids) => ids.contains(id),
        }
    }
}

/// An EC2 filter that matches any of the values.
pub(crate) fn filter(name: &str, values: &[impl ToString]) -> Filter {
    let values = values.iter().map(ToString::to_string).collect();
    Filter::builder()
        .name(name)
        .set_values(Some(values))
        .build()
}
