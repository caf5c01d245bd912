//! A resource is `suspect` if a deleted owner names it, and no status or tag confirms that.
//!
//! The community provider writes no tags, and for some kinds no id in the status either. Anyone can
//! write an external name, so neither the deletion nor age lets the resource go.

use unmoor_core::{Doubt, ResourceIndex};

use super::{Decided, Findings};
use crate::inputs::Inputs;
use crate::owner_facts;
use crate::owners::{KnownOwner, MatchKind, had_finalizer, is_located, may_work_in_scope_of};
use crate::stacks::Stacks;
use crate::verdict_table::VerdictTable;

pub(crate) fn judge(table: &VerdictTable, findings: &Findings, stacks: &mut Stacks) -> Decided {
    let inputs = table.inputs;
    let decide = |index| {
        let known = deleted_owner(inputs, index)?;
        let mut facts = owner_facts::of(inputs, index, stacks);
        facts.suspect(Doubt::NamedOnly(known.name()));
        if let Some(Err(doubt)) = &known.deletion {
            facts.suspect(doubt.clone());
        }
        facts.stack = Some(known.stack.clone());
        Some(table.decide(index, facts, stacks))
    };
    let undecided = findings.undecided(&inputs.graph);
    undecided.filter_map(decide).collect()
}

/// The owner whose controller would have deleted a resource that nothing else speaks for.
fn deleted_owner<'a>(inputs: &Inputs<'a>, index: ResourceIndex) -> Option<&'a KnownOwner<'a>> {
    let resource = inputs.resource(index);
    if resource.manager().is_some() || resource.origin.has_own_maker() {
        return None;
    }
    let matches = inputs.matches[index].iter();
    let naming = matches.filter(|it| it.kind == MatchKind::Named);
    naming.map(|it| inputs.owner(it)).find(|known| {
        let mut ids = known.owner().claims.iter().filter_map(|it| it.target.id());
        (known.owner().deleted_at.is_some() || known.is_under_everything_of())
            && had_finalizer(known)
            && known.brakes.is_empty()
            && may_work_in_scope_of(known, resource)
            && (ids.any(|id| *id == resource.id) || is_located(known, resource))
    })
}
