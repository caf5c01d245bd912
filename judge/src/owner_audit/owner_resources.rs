//! What each owner has in AWS.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use unmoor_core::{AccountId, Finding, ResourceIndex};

use super::obstacle::Obstacle;
use super::remains::{Lookup, Remains};
use super::siblings::Siblings;
use crate::inputs::Inputs;
use crate::owners::{KnownOwner, MatchKind, OwnerIndex};

/// One owner with what it has in AWS.
pub(super) struct OwnerState<'a> {
    pub index: OwnerIndex,
    pub known: &'a KnownOwner<'a>,
    pub resources: BTreeSet<ResourceIndex>,
    /// The resources that bear its mark or name, though its own is another.
    pub duplicates: BTreeSet<ResourceIndex>,
    /// The account that other owners tell, if it shows none itself.
    pub shared_account: Option<&'a AccountId>,
    pub has_dependents: bool,
    /// What must go before it has nothing left, or why that cannot be told.
    pub remains: Result<Remains<'a>, Obstacle<'a>>,
}

impl OwnerState<'_> {
    /// Whether it is certain that nothing is left.
    pub fn is_clear(&self) -> bool {
        let remains = self.remains.as_ref();
        remains.is_ok_and(|it| it.sets.iter().any(Vec::is_empty))
    }
}

/// The state of every owner.
pub(super) fn of_every_owner<'a>(
    inputs: &'a Inputs<'a>,
    findings: &'a [Finding],
) -> impl Iterator<Item = OwnerState<'a>> {
    let (mut own, mut duplicates) = (HashMap::new(), HashMap::new());
    for index in inputs.graph.indices() {
        for found in &inputs.matches[index] {
            let sets: &mut HashMap<_, BTreeSet<_>> = match found.kind {
                MatchKind::Named | MatchKind::Marked => &mut own,
                MatchKind::Duplicate => &mut duplicates,
                MatchKind::MarkedOutsideNetwork | MatchKind::Referred | MatchKind::Part => continue,
            };
            sets.entry(found.owner).or_default().insert(index);
        }
    }
    let (lookup, siblings) = (Lookup::new(inputs, findings), Siblings::new(inputs));
    inputs.owners.indexed().map(move |(index, known)| {
        let resources = own.remove(&index).unwrap_or_default();
        let shared_account = match known.account {
            Some(_) => None,
            None => siblings.account(known),
        };
        let remains = match known.account.or(shared_account) {
            Some(account) => lookup.remains(known, account, &resources, &siblings),
            None => Err(Obstacle::Account(known.owner().credentials.as_deref())),
        };
        OwnerState {
            index,
            known,
            resources,
            duplicates: duplicates.remove(&index).unwrap_or_default(),
            shared_account,
            has_dependents: siblings.has_dependents(known),
            remains,
        }
    })
}
