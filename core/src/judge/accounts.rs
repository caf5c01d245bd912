//! Tells the account of an owner that does not show one, from what it is known to hold.

use std::collections::HashMap;

use super::roster::Member;
use super::ties::bears_mark;
use crate::{AccountId, Basis, Mark, Resource, Target};

pub(super) fn infer<'a>(members: &mut [Member<'a>], resources: &'a [Resource]) {
    let is_open = |member: &Member| member.account.is_none() && !member.owner().claims.is_empty();
    if !members.iter().any(is_open) {
        return;
    }
    let by_id: HashMap<_, _> = resources.iter().map(|r| (&r.id, r)).collect();
    for member in members.iter_mut().filter(|member| is_open(member)) {
        let owner = member.owner();
        member.account = owner.claims.iter().find_map(|claim| {
            let Target::Id { id, .. } = &claim.target else {
                return None;
            };
            let resource = by_id.get(id)?;
            let is_its_own = match claim.basis {
                Basis::Status => true,
                Basis::Spec | Basis::IfMarked => bears_mark(resource, owner),
                Basis::Reference | Basis::Part | Basis::Hosted => false,
            };
            is_its_own.then_some(&resource.scope.account)
        });
    }

    // A pool is in the account of the cluster that it joins.
    let clusters: HashMap<_, &AccountId> = (members.iter())
        .filter_map(|m| {
            Some((
                (m.stack, m.owner().cluster.as_ref()?.facts.name.as_str()),
                m.account?,
            ))
        })
        .collect();
    for member in members.iter_mut().filter(|member| is_open(member)) {
        let mut joined = member.owner().marks.iter().filter_map(Mark::cluster_name);
        member.account = joined.find_map(|name| clusters.get(&(member.stack, name)).copied());
    }
}
