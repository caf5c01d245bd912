//! What must be gone before an owner has nothing left, and whether that can be told at all.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use unmoor_core::{
    AccountId, Basis, Content, Finding, Kind, ResourceId, ResourceIndex, Scope, Target,
};

use super::obstacle::Obstacle;
use super::siblings::Siblings;
use crate::inputs::Inputs;
use crate::owners::{KnownOwner, MatchKind, OwnerMatch};

/// What is left of an owner whose own account was read well enough.
#[derive(Clone)]
pub(super) struct Remains<'a> {
    pub account: &'a AccountId,
    /// It has nothing left once all of any one of these sets are gone.
    pub sets: Vec<Vec<ResourceIndex>>,
}

/// Finds what owners name in the inventory.
pub(super) struct Lookup<'a> {
    inputs: &'a Inputs<'a>,
    findings: &'a [Finding],
    by_name: HashMap<(&'a AccountId, &'a Kind, &'a str), Vec<ResourceIndex>>,
    /// What holds data, by the unique id that it keeps when it is renamed.
    by_identity: HashMap<(&'a Kind, &'a str), &'a ResourceId>,
    clusters: Vec<ResourceIndex>,
}

impl<'a> Lookup<'a> {
    pub fn new(inputs: &'a Inputs<'a>, findings: &'a [Finding]) -> Self {
        let (mut by_name, mut clusters) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        let mut by_identity = HashMap::new();
        for (index, resource) in ResourceIndex::zip(inputs.graph.resources) {
            if let (Some(identity), Content::Data) = (&resource.identity, resource.content) {
                by_identity.insert((&resource.kind, identity.as_str()), &resource.id);
            }
            if let Some(name) = &resource.name {
                let key = (&resource.scope.account, &resource.kind, name.as_str());
                by_name.entry(key).or_default().push(index);
            }
            clusters.extend(resource.cluster.is_some().then_some(index));
        }
        Self {
            inputs,
            findings,
            by_name,
            by_identity,
            clusters,
        }
    }

    pub fn remains(
        &self,
        known: &KnownOwner<'a>,
        account: &'a AccountId,
        resources: &BTreeSet<ResourceIndex>,
        siblings: &Siblings<'a>,
    ) -> Result<Remains<'a>, Obstacle<'a>> {
        let owner = known.owner();
        let scope = Scope {
            account: account.clone(),
            region: owner.region.clone(),
        };
        let own = || owner.claims.iter().filter(|it| it.basis.is_ownership());
        let sets = if own().next().is_none() {
            self.parents(known, &scope, siblings)?
        } else if own().any(|claim| claim.target.named_kind().is_some()) {
            own().try_for_each(|claim| self.check_read(&claim.target, &scope))?;
            vec![resources.iter().copied().collect()]
        } else {
            // An owner that never learnt its resource's id may yet have made one.
            return Err(Obstacle::Unnamed);
        };
        Ok(Remains { account, sets })
    }

    /// For the owner of a part, each thing that the part goes with and has not already left.
    fn parents(
        &self,
        known: &KnownOwner<'a>,
        scope: &Scope,
        siblings: &Siblings<'a>,
    ) -> Result<Vec<Vec<ResourceIndex>>, Obstacle<'a>> {
        let owner = known.owner();
        let has_left = |&parent: &ResourceIndex| {
            let lists = &self.inputs.resource(parent).part_keys;
            owner
                .part
                .as_ref()
                .is_some_and(|it| it.is_absent_from(lists))
        };
        let claims = owner.claims.iter();
        let claims = claims.filter(|it| matches!(it.basis, Basis::Part | Basis::Hosted));
        let names_any = claims.clone().any(|it| it.target.named_kind().is_some());
        let (mut sets, mut obstacle) = (Vec::new(), Obstacle::Unnamed);
        for claim in claims {
            let found = match &claim.target {
                Target::OneMarked { kind } if !names_any => {
                    let scopes = siblings.scopes(known.stack, &scope.account);
                    self.clusters_of_stack(known, kind, scopes)
                }
                target => self.find(target, scope),
            };
            match found {
                Ok(all) => sets.push(all.into_iter().filter(|it| !has_left(it)).collect()),
                Err(cause) => obstacle = cause,
            }
        }
        if sets.is_empty() {
            Err(obstacle)
        } else {
            Ok(sets)
        }
    }

    /// Every cluster that belongs to an owner's stack, is named by it or lies in its network.
    fn clusters_of_stack(
        &self,
        known: &KnownOwner,
        kind: &'a Kind,
        scopes: Vec<Scope>,
    ) -> Result<Vec<ResourceIndex>, Obstacle<'a>> {
        let (inputs, inventory) = (self.inputs, &self.inputs.observation.aws);
        if scopes.is_empty() {
            return Err(Obstacle::Unnamed);
        }
        if let Some(scope) = scopes
            .into_iter()
            .find(|it| !inventory.has_listed(it, kind))
        {
            return Err(Obstacle::Unlisted(kind, scope));
        }
        let is_of_stack = |index: ResourceIndex| {
            let ties = |it: &OwnerMatch| {
                it.kind != MatchKind::Duplicate && inputs.owner(it).stack == known.stack
            };
            self.findings[index].stack.as_ref() == Some(known.stack)
                || inputs.matches[index].iter().any(ties)
        };
        let may_host = |&index: &ResourceIndex| {
            let cluster = inputs.resource(index);
            let network = cluster.network.as_ref();
            let network =
                network.and_then(|id| inputs.graph.find(&cluster.scope.account, id.as_str()));
            is_of_stack(index) || network.is_some_and(is_of_stack)
        };
        Ok(self.clusters.iter().copied().filter(may_host).collect())
    }

    /// Fails unless the inventory would show this target if it existed.
    fn check_read(&self, target: &'a Target, scope: &Scope) -> Result<(), Obstacle<'a>> {
        let inventory = &self.inputs.observation.aws;
        let account = target.id().and_then(|id| id.account());
        if let Some(id) = self.new_id_of(target) {
            return Err(Obstacle::Renamed(id));
        }
        if let Some(region) = inventory.other_region_of(target, &scope.region) {
            return Err(Obstacle::OtherRegion(region));
        }
        match target {
            _ if account.is_some_and(|it| it != scope.account.as_str()) => Err(Obstacle::Elsewhere),
            Target::Id { kind, .. } | Target::Name { kind, .. } | Target::OneMarked { kind } => {
                match inventory.has_listed(scope, kind) {
                    true => Ok(()),
                    false => Err(Obstacle::Unlisted(kind, scope.clone())),
                }
            }
            Target::AllMarked(_) if inventory.gaps.is_empty() => Ok(()),
            Target::AllMarked(_) => Err(Obstacle::Gap),
        }
    }

    fn new_id_of(&self, target: &'a Target) -> Option<&'a ResourceId> {
        let Target::Id { kind, id, identity } = target else {
            return None;
        };
        let listed = self.by_identity.get(&(kind, identity.as_deref()?));
        listed.copied().filter(|it| *it != id)
    }

    fn find(&self, target: &'a Target, scope: &Scope) -> Result<Vec<ResourceIndex>, Obstacle<'a>> {
        let graph = &self.inputs.graph;
        let found = match target {
            Target::Id { id, .. } => Vec::from_iter(graph.find(&scope.account, id.as_str())),
            Target::Name { kind, name } => {
                let all = self.by_name.get(&(&scope.account, kind, name.as_str()));
                let is_here = |&index: &ResourceIndex| graph.resources[index].scope.overlaps(scope);
                all.into_iter().flatten().copied().filter(is_here).collect()
            }
            Target::OneMarked { .. } | Target::AllMarked(_) => return Err(Obstacle::Unnamed),
        };
        self.check_read(target, scope).map(|()| found)
    }
}
