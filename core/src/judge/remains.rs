//! What each owner still has in AWS, and whether that can be told at all.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::Court;
use super::ties::Reach;
use crate::{AccountId, Basis, Kind, Scope, Target};

/// Sets of places in the inventory. An owner has nothing left once all of any one set are gone.
pub(super) type Remains = Vec<Vec<usize>>;

/// The resources of each owner, by the owner's place in the roster.
pub(super) struct Holdings<'c, 'a> {
    court: &'c Court<'a>,
    pub held: Vec<BTreeSet<usize>>,
    pub duplicates: Vec<BTreeSet<usize>>,
    by_name: HashMap<(&'a AccountId, &'a Kind, &'a str), Vec<usize>>,
}

impl<'c, 'a> Holdings<'c, 'a> {
    pub fn new(court: &'c Court<'a>) -> Self {
        let none = vec![BTreeSet::new(); court.roster.members.len()];
        let mut holdings = Self {
            court,
            held: none.clone(),
            duplicates: none,
            by_name: HashMap::new(),
        };
        for (at, resource) in court.graph.resources.iter().enumerate() {
            for tie in &court.ties[at] {
                match tie.reach {
                    Reach::Named | Reach::Marked => _ = holdings.held[tie.member].insert(at),
                    Reach::Duplicate => _ = holdings.duplicates[tie.member].insert(at),
                    Reach::Loose | Reach::Referred | Reach::Part => {}
                }
            }
            if let Some(name) = &resource.name {
                let key = (&resource.scope.account, &resource.kind, name.as_str());
                holdings.by_name.entry(key).or_default().push(at);
            }
        }
        holdings
    }

    /// What is left of an owner. There is no set unless its own account was read well enough.
    pub fn remains(&self, place: usize) -> Remains {
        let member = &self.court.roster.members[place];
        let Some(account) = member.account else {
            return Remains::new();
        };
        let scope = Scope {
            account: account.clone(),
            region: member.owner().region.clone(),
        };
        let claims = || member.owner().claims.iter();
        let own = || claims().filter(|claim| claim.basis.is_ownership());
        if own().next().is_none() {
            let parents = claims().filter(|it| matches!(it.basis, Basis::Part | Basis::Hosted));
            return parents
                .filter_map(|it| self.find(&it.target, &scope))
                .collect();
        }
        // An owner that never learnt its resource's id may yet have made one.
        let names_any = own().any(|claim| claim.target.named_kind().is_some());
        if names_any && own().all(|claim| self.was_read(&claim.target, &scope)) {
            vec![self.held[place].iter().copied().collect()]
        } else {
            Remains::new()
        }
    }

    /// Whether the inventory would show this target if it existed.
    fn was_read(&self, target: &Target, scope: &Scope) -> bool {
        let inventory = &self.court.seen.aws;
        let account = target.id().and_then(|id| id.account());
        match target {
            _ if account.is_some_and(|account| account != scope.account.as_str()) => false,
            Target::Id { kind, .. } | Target::Name { kind, .. } | Target::OneMarked { kind } => {
                inventory.has_listed(scope, kind)
            }
            Target::AllMarked(_) => inventory.gaps.is_empty(),
        }
    }

    fn find(&self, target: &Target, scope: &Scope) -> Option<Vec<usize>> {
        let graph = &self.court.graph;
        let found = match target {
            Target::Id { id, .. } => Vec::from_iter(graph.find(&scope.account, id.as_str())),
            Target::Name { kind, name } => {
                let all = self.by_name.get(&(&scope.account, kind, name.as_str()));
                let is_here = |&at: &usize| graph.resources[at].scope.overlaps(scope);
                all.into_iter().flatten().copied().filter(is_here).collect()
            }
            Target::OneMarked { .. } | Target::AllMarked(_) => return None,
        };
        self.was_read(target, scope).then_some(found)
    }
}
