//! Spreads brakes and failed reads from each resource to all that it needs.

use unmoor_core::{Brake, ResourceIndex, Unread};

use crate::brakes::{self, KeptStacks};
use crate::inputs::Inputs;
use crate::leaks::Leaks;
use crate::needed_by::{NeededBy, with_reason};

/// What protects one resource, whatever its own facts.
#[derive(Default)]
pub(crate) struct Safeguard {
    pub brake: Option<Brake>,
    /// Set if an unread owner could claim it.
    pub unread_owners: Option<Unread>,
    /// Set if something unread could be using it.
    pub unread_users: Option<Unread>,
}

/// The [`Safeguard`] of every resource.
pub(crate) struct Safeguards {
    brakes: Vec<NeededBy<Brake>>,
    unread_owners: NeededBy<Unread>,
    unread_users: NeededBy<Unread>,
}

impl Safeguards {
    pub fn new(inputs: &Inputs, leaks: &Leaks, kept: &KeptStacks) -> Self {
        let graph = &inputs.graph;
        let brakes = brakes::that_spread(inputs, leaks, kept).into_iter();
        let owners = |it| inputs.unread_owners(inputs.resource(it), &inputs.matches[it]);
        let users = |it| inputs.gaps.unread_users(inputs.resource(it));
        Self {
            brakes: brakes.map(|roots| NeededBy::new(graph, roots)).collect(),
            unread_owners: NeededBy::new(graph, with_reason(graph, owners)),
            unread_users: NeededBy::new(graph, with_reason(graph, users)),
        }
    }

    pub fn of(&self, inputs: &Inputs, index: ResourceIndex) -> Safeguard {
        let brake = self.brakes.iter().find_map(|reach| reach.to(index));
        Safeguard {
            brake: brake.map(|(root, brake)| match root == index {
                true => brake.clone(),
                false => brake.on_needs_of(&inputs.resource(root).id),
            }),
            unread_owners: self.unread_owners.to(index).map(|(_, it)| it.clone()),
            unread_users: self.unread_users.to(index).map(|(_, it)| it.clone()),
        }
    }
}
