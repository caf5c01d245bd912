//! What a resource's owners, their marks and AWS itself say about it. Every stage starts from this.

use unmoor_core::{
    Brake, Cause, Doubt, Evidence, Mark, PartKeys, Proof, Relation, Resource, ResourceIndex,
    Verdict,
};

use crate::aws_proof;
use crate::facts::Facts;
use crate::inputs::Inputs;
use crate::owners::{KnownOwner, MatchKind, OwnerMatch, bears_mark, succeeds};
use crate::stacks::Stacks;

/// The facts about a resource of the inventory.
pub(crate) fn of(inputs: &Inputs, index: ResourceIndex, stacks: &mut Stacks) -> Facts {
    gather(
        inputs,
        inputs.resource(index),
        &inputs.matches[index],
        stacks,
    )
}

/// The facts about a resource that these owners have to do with.
pub(crate) fn gather(
    inputs: &Inputs,
    resource: &Resource,
    matches: &[OwnerMatch],
    stacks: &mut Stacks,
) -> Facts {
    let (live, ended): (Vec<_>, Vec<_>) =
        (deciding(inputs, matches).into_iter()).partition(|it| inputs.owner(it).is_live());
    // The proof of ended owners is gathered even if another is live, so that its claim voids it.
    let mut facts = from_ended_owners(inputs, resource, &without_superseded(inputs, &ended));

    let naming = live.iter().find(|it| it.kind == MatchKind::Named);
    if let Some(found) = naming.or(live.first()) {
        add_live_owner(inputs.owner(found), found.kind, &mut facts);
    } else if !facts.is_attributed() {
        match marking_part_owner(inputs, resource, matches) {
            Some(known) => add_live_owner(known, MatchKind::Marked, &mut facts),
            None => add_marks(inputs, resource, matches, &mut facts, stacks),
        }
    } else if let Some(doubt) = takeover(inputs, resource, matches) {
        facts.voided_proofs = std::mem::take(&mut facts.proofs);
        facts.may_be_emptied = false;
        facts.suspect(doubt);
        facts.stack = facts.stack.map(|former| stacks.taken_over(&former));
    }
    if let Some(doubt) = unowned_part(inputs, resource, matches)
        && !facts.proofs.is_empty()
        && !facts.may_be_emptied
        && live.is_empty()
    {
        facts.proofs.clear();
        facts.suspect(doubt);
    }
    facts.concerns_owner = facts.is_attributed();
    aws_proof::add(inputs, resource, &mut facts);
    facts
}

/// The owners that decide. One that names the resource outranks those whose mark it only bears.
fn deciding(inputs: &Inputs, matches: &[OwnerMatch]) -> Vec<OwnerMatch> {
    let proving = || matches.iter().filter(|it| it.proves);
    let nearest = proving().find(|it| it.kind == MatchKind::Named);
    let decides = |found: &&OwnerMatch| {
        let known = inputs.owner(found);
        match (found.kind, nearest.map(|it| inputs.owner(it))) {
            (MatchKind::Named, _) | (MatchKind::Marked, None) => true,
            // A live owner elsewhere may be about to adopt what bears its mark.
            (MatchKind::Marked, Some(nearest)) => {
                known.is_live()
                    && (known.stack != nearest.stack
                        || known.owner().object == nearest.owner().object)
            }
            (MatchKind::MarkedOutsideNetwork, _) => known.is_live() && proving().next().is_none(),
            (MatchKind::Duplicate | MatchKind::Referred | MatchKind::Part, _) => false,
        }
    };
    matches.iter().filter(decides).copied().collect()
}

/// Drops each owner from which a later one took the resource over.
fn without_superseded(inputs: &Inputs, ended: &[OwnerMatch]) -> Vec<OwnerMatch> {
    let is_superseded = |earlier: &OwnerMatch| {
        let mut proving = ended.iter().filter(|later| later.proves);
        // Its last state may hold a keep, which no later owner ends.
        !inputs.owner(earlier).awaits_replay
            && proving.any(|later| succeeds(inputs.owner(later), inputs.owner(earlier)))
    };
    ended
        .iter()
        .copied()
        .filter(|it| !is_superseded(it))
        .collect()
}

/// The live owner of a part that has put its mark on the whole, as a peering's accepter does.
fn marking_part_owner<'a>(
    inputs: &Inputs<'a>,
    resource: &Resource,
    matches: &[OwnerMatch],
) -> Option<&'a KnownOwner<'a>> {
    let of_parts = matches.iter().filter(|it| it.kind == MatchKind::Part);
    let mut owners = of_parts.map(|it| inputs.owner(it));
    owners.find(|known| known.is_live() && bears_mark(resource, known.owner()))
}

fn add_live_owner(known: &KnownOwner, kind: MatchKind, facts: &mut Facts) {
    let (cause, evidence) = match kind {
        MatchKind::Named => (Cause::LiveClaim, Evidence::Claimed(known.name())),
        _ => (Cause::LiveMark, Evidence::BearsMarkOf(known.name())),
    };
    facts.presume(Verdict::Owned, cause);
    (facts.evidence, facts.signs_wanted) = (vec![evidence], Vec::new());
    facts.stack = Some(known.stack.clone());
}

/// The brakes, proof and doubts of the owners that are deleted or gone.
fn from_ended_owners(inputs: &Inputs, resource: &Resource, ended: &[OwnerMatch]) -> Facts {
    let mut owners = ended.iter().map(|it| inputs.owner(it));
    let brakes = owners
        .clone()
        .flat_map(|known| brakes_of(inputs, known, resource));
    let naming = ended.iter().filter(|it| it.kind == MatchKind::Named);
    let mut facts = Facts {
        brake: brakes.min_by_key(|brake| !brake.voids_proof()),
        last_claimed: naming
            .filter_map(|it| inputs.owner(it).owner().created)
            .max(),
        ..Facts::default()
    };
    if ended.iter().any(|it| it.proves) {
        add_deletion_proof(inputs, ended, &mut facts);
        let mut proving = ended.iter().filter(|it| it.proves);
        facts.may_be_emptied = proving.all(|it| inputs.owner(it).owner().allows_emptying);
    } else if let Some(known) = owners.find(|known| bears_mark(resource, known.owner())) {
        facts.stack = Some(known.stack.clone());
        let doubt = known.deletion.clone().and_then(Result::err);
        facts.suspect(doubt.unwrap_or_else(|| Doubt::WeakClaim(known.name())));
    }
    facts
}

fn brakes_of(
    inputs: &Inputs,
    known: &KnownOwner,
    resource: &Resource,
) -> impl Iterator<Item = Brake> {
    let is_lifted = || inputs.history.is_lifted(resource, &known.owner().uid);
    let brakes = known.brakes.iter();
    brakes
        .filter(move |(_, brake)| brake.holds(resource) && !is_lifted())
        .map(|&(holder, brake)| Brake::Owner(holder.object.to_string(), brake.clone()))
}

/// There is proof only if every owner that could give it does.
fn add_deletion_proof(inputs: &Inputs, ended: &[OwnerMatch], facts: &mut Facts) {
    let (mut proofs, mut doubts) = (Vec::new(), Vec::new());
    for known in ended
        .iter()
        .filter(|it| it.proves)
        .map(|it| inputs.owner(it))
    {
        facts.stack = Some(known.stack.clone());
        match &known.deletion {
            Some(Ok(proof)) => proofs.push(proof),
            Some(Err(doubt)) if !doubts.contains(doubt) => doubts.push(doubt.clone()),
            _ => {}
        }
    }
    let latest = proofs.into_iter().max_by_key(|proof| proof.at);
    if latest.is_some_and(|proof| was_claimed_since(inputs, proof, ended)) {
        doubts.push(Doubt::Voided);
    }
    facts.presume(Verdict::Suspect, Cause::Doubt);
    if doubts.is_empty() {
        facts.proofs.extend(latest.cloned().map(Into::into));
    }
    doubts.into_iter().for_each(|doubt| facts.suspect(doubt));
}

/// A later claim voids a proof, even if only the watcher saw it and no controller took it up.
fn was_claimed_since(inputs: &Inputs, proof: &Proof, ended: &[OwnerMatch]) -> bool {
    let mut naming = ended
        .iter()
        .filter(|it| it.kind == MatchKind::Named && !it.proves);
    naming.any(|it| inputs.owner(it).owner().created > Some(proof.at))
}

/// A part that no owner's deletion would remove, so that the controller could not finish.
fn unowned_part(inputs: &Inputs, resource: &Resource, matches: &[OwnerMatch]) -> Option<Doubt> {
    let parts = resource.part_keys.iter().find(|it| it.holds_parent())?;
    let owners = matches.iter().map(|it| inputs.owner(it));
    let removing = owners.filter(|it| matches!(it.deletion, Some(Ok(_))) && it.brakes.is_empty());
    let owned = Vec::from_iter(
        removing
            .flat_map(|it| &it.owner().part)
            .flat_map(|it| it.keys()),
    );
    let key = parts.keys().find(|key| !owned.contains(key))?.to_owned();
    Some(match parts.kind.as_str() {
        PartKeys::TARGET => Doubt::UnownedTarget(key),
        _ => Doubt::UnownedCredential(key),
    })
}

/// The sign in its tags that someone else has taken it over.
fn takeover(inputs: &Inputs, resource: &Resource, matches: &[OwnerMatch]) -> Option<Doubt> {
    if let Some(mark) = foreign_mark(inputs, resource, matches) {
        return Some(Doubt::TakenOver(mark.clone()));
    }
    let was_marked = || {
        let mut proving = matches.iter().filter(|it| it.proves);
        let is_on_record = inputs
            .history
            .record(resource)
            .is_some_and(|it| it.was_marked);
        proving.any(|it| is_on_record || inputs.owner(it).owner().has_marked)
    };
    (resource.lacks_owner_mark() && was_marked()).then_some(Doubt::MarkRemoved)
}

/// The mark of another manager, or of an owner that is not among those of the resource.
fn foreign_mark<'r>(
    inputs: &Inputs,
    resource: &'r Resource,
    matches: &[OwnerMatch],
) -> Option<&'r Mark> {
    let owning = || matches.iter().filter(|it| it.kind != MatchKind::Referred);
    let is_own = |mark| owning().any(|it| inputs.owner(it).owner().marks.contains(mark));
    let mut marks = resource.marks.iter();
    marks.find(|mark| matches!(mark, Mark::Manager(_)) || (mark.names_an_owner() && !is_own(mark)))
}

/// With no owner to speak for it, a resource's marks make it at most a suspect.
fn add_marks(
    inputs: &Inputs,
    resource: &Resource,
    matches: &[OwnerMatch],
    facts: &mut Facts,
    stacks: &mut Stacks,
) {
    let marks = resource.marks.iter().filter(|mark| mark.names_an_owner());
    let mut marks = marks.filter(|mark| !inputs.claims.networks.was_brought(resource, mark));
    // AWS copies an owner's tags to some of the things that it makes for the owner's resource.
    let is_copy = resource.linked(Relation::DeletedWith).next().is_some();
    let Some(mark) = marks.next().filter(|_| !is_copy) else {
        return;
    };
    let original = matches.iter().find(|it| it.kind == MatchKind::Duplicate);
    match original {
        Some(original) => {
            facts.suspect(Doubt::Duplicate(inputs.owner(original).name()));
            facts.stack = Some(stacks.alone(resource));
        }
        None => {
            facts.suspect(Doubt::MarkOnly(mark.clone()));
            facts.stack = Some(stacks.by_marks(resource));
        }
    }
    // An owner that is made again may take up either resource.
    if let Some(asker) = inputs.asked_for.asker(mark)
        && original.is_none_or(|it| !inputs.owner(it).exists())
    {
        facts.suspect(Doubt::StillWanted(asker.to_string()));
    }
}
