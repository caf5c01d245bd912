//! Finds the resources that a brake is on.
//!
//! To add a brake:
//! - One on an owner, such as a pause, is a variant in `core/src/owner_brake.rs`, which the owner's
//!   file in `providers/kubernetes/src/systems/` sets.
//! - Any other is a variant in `core/src/brake.rs`, and a file here that finds the resources which
//!   it is on. Name that in [`that_spread`] if it also retains what they need, as a keep does, and
//!   otherwise in `VerdictTable::brake`, as [`data`] is.
//!
//! Each also needs a rule in `check/src/rules/`, and a new code a line in `core/src/glossary/`.

pub(crate) mod data;
mod keeps;
mod own_infrastructure;

use std::collections::BTreeMap;

use unmoor_core::{Brake, ResourceIndex};

pub(crate) use keeps::{KeptStacks, keep_on_owner, kept_stacks};

use crate::inputs::Inputs;
use crate::leaks::Leaks;

/// For each brake that also retains all that a resource needs, the resources that it is on. Where
/// several reach one resource, the first is shown.
pub(crate) fn that_spread(
    inputs: &Inputs,
    leaks: &Leaks,
    kept: &KeptStacks,
) -> Vec<BTreeMap<ResourceIndex, Brake>> {
    vec![
        keeps::find(inputs, kept),
        own_infrastructure::find(inputs, leaks),
    ]
}
