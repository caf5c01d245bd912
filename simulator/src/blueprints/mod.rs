//! Whole stacks, and the debris that their controllers leave, as methods of [`crate::Builder`].

mod balancers;
mod debris;
mod network;
mod platform;

pub use balancers::Balancer;
pub(crate) use debris::cni_tags;
pub use debris::{GuardDuty, KarpenterNode, VANISHED_INSTANCE};
pub use network::Network;
pub use platform::Platform;

use crate::Tags;

/// Gives the tags of each resource that an owner would make, from its kind and a key that is
/// unique within the stack, such as `("subnet", "private-a")`.
pub type Marks<'a> = &'a dyn Fn(&str, &str) -> Tags;

/// The [`Marks`] of a stack that bears none.
pub fn untagged(_kind: &str, _key: &str) -> Tags {
    Tags::new()
}

/// A resource that an owner would make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// The kind that [`Marks`] was asked about.
    pub kind: &'static str,
    /// The key that [`Marks`] was asked about.
    pub key: &'static str,
    /// Its id.
    pub id: String,
}

/// Tags and notes the members of one stack as they are made.
struct Roster<'a> {
    builder: &'a crate::Builder,
    marks: Marks<'a>,
    members: Vec<Member>,
}

impl Roster<'_> {
    fn add(
        &mut self,
        kind: &'static str,
        key: &'static str,
        make: impl FnOnce(&crate::Builder) -> String,
    ) -> String {
        let id = make(&self.builder.tagged((self.marks)(kind, key)));
        self.members.push(Member {
            kind,
            key,
            id: id.clone(),
        });
        id
    }
}
