//! Every owner, present or remembered.

mod accounts;
mod asked_for;
mod brought_networks;
mod deletion_proof;
mod index;
mod known;
mod listings;
mod matching;
mod namesakes;
mod succession;
mod unrecorded;

pub(crate) use asked_for::AskedFor;
pub(crate) use index::{KnownOwners, OwnerIndex};
pub(crate) use known::{KnownOwner, Presence, bears_mark};
pub(crate) use matching::{
    Claims, MatchKind, OwnerMatch, had_finalizer, is_located, may_work_in_scope_of,
};
pub(crate) use namesakes::is_namesake;
pub(crate) use succession::succeeds;
pub(crate) use unrecorded::unrecorded;
