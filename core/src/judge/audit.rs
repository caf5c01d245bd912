//! The other direction: what the inventory says about each owner.

use std::collections::{BTreeSet, HashMap};

use super::roster::{Member, Presence};
use super::ties::{Reach, bears_mark};
use super::{Court, Judgement, Match};
use crate::note::Moment;
use crate::{
    AccountId, Basis, Claim, ClusterUid, Extent, Kind, Note, Owner, OwnerBrake, Role, Scope,
    Shadow, StackId, Target,
};

/// Something amiss with an owner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OwnerFinding {
    /// Its kind and name.
    pub owner: String,
    /// Its stack.
    pub stack: StackId,
    /// What is amiss.
    pub note: Note,
    /// The resources concerned.
    pub resources: Vec<String>,
}

/// A deleted owner that is past grace, and whose finalizer may go once its resources have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Releasable {
    /// The owner.
    pub owner: Owner,
    /// Its management cluster.
    pub source: ClusterUid,
    /// Its stack.
    pub stack: StackId,
    /// Its account.
    pub account: AccountId,
    /// Sets of places in the inventory. It may be released once all of any one set are gone.
    pub after_any: Vec<Vec<usize>>,
}

/// The resources of each owner, by the owner's place in the roster.
struct Holdings<'a> {
    held: Vec<BTreeSet<usize>>,
    duplicates: Vec<BTreeSet<usize>>,
    by_name: HashMap<(&'a AccountId, &'a Kind, &'a str), Vec<usize>>,
}

impl<'a> Court<'a> {
    pub(super) fn audit(&self, judgement: &mut Judgement) {
        let holdings = self.holdings();
        for (place, member) in self.roster.members.iter().enumerate() {
            let held = &holdings.held[place];
            let remains = self.remains(member, held, &holdings);
            let is_clear = remains
                .as_ref()
                .is_some_and(|any| any.iter().any(Vec::is_empty));
            let mut report = |code, message: String, resources: &BTreeSet<usize>| {
                judgement.owners.push(OwnerFinding {
                    owner: member.name(),
                    stack: member.stack.clone(),
                    note: Note::new(code, message),
                    resources: resources
                        .iter()
                        .map(|&at| self.resource(at).id.to_string())
                        .collect(),
                });
            };
            if member.exists() && !holdings.duplicates[place].is_empty() {
                let message = "other resources bear its tags, as after an interrupted create";
                report("duplicate", message.into(), &holdings.duplicates[place]);
            }
            match member.presence {
                Presence::Live => {
                    let was_made = member.owner().claims.iter().any(|claim| {
                        claim.basis == Basis::Status && matches!(claim.target, Target::Id { .. })
                    });
                    if is_clear && was_made && self.is_past_grace(member, member.owner().created) {
                        report(
                            "resource-missing",
                            "it is live, but its resource is not in AWS".into(),
                            held,
                        );
                    }
                    if let Some((at, rival)) = held
                        .iter()
                        .find_map(|&at| Some((at, self.rival(place, at)?)))
                    {
                        let message = format!(
                            "{} claims the same resource, and either may delete it",
                            rival.name()
                        );
                        report("shared-resource", message, &BTreeSet::from([at]));
                    }
                }
                Presence::Terminating if self.is_past_grace(member, member.owner().deleted_at) => {
                    report("stuck", self.why_stuck(member, held, is_clear), held);
                    judgement
                        .releasable
                        .extend(self.releasable(member, remains));
                }
                Presence::Gone | Presence::Unobserved if held.is_empty() => {
                    let keeps = member.owner().brakes.iter().any(OwnerBrake::outlasts_owner);
                    if is_clear || !keeps || member.owner().claims.is_empty() {
                        judgement.forgettable.insert(member.owner().uid.clone());
                    }
                }
                _ => {}
            }
            judgement.matches.extend(self.new_match(member, held));
        }
    }

    fn holdings(&self) -> Holdings<'a> {
        let none = vec![BTreeSet::new(); self.roster.members.len()];
        let mut holdings = Holdings {
            held: none.clone(),
            duplicates: none,
            by_name: HashMap::new(),
        };
        for (at, resource) in self.graph.resources.iter().enumerate() {
            for tie in &self.ties[at] {
                match tie.reach {
                    Reach::Named | Reach::Marked => holdings.held[tie.member].insert(at),
                    Reach::Duplicate => holdings.duplicates[tie.member].insert(at),
                    Reach::Loose | Reach::Referred | Reach::Part => false,
                };
            }
            if let Some(name) = &resource.name {
                let key = (&resource.scope.account, &resource.kind, name.as_str());
                holdings.by_name.entry(key).or_default().push(at);
            }
        }
        holdings
    }

    /// What must go before the owner has nothing left, if its own account was read well enough to
    /// tell: all of any one of these sets.
    fn remains(
        &self,
        member: &Member,
        held: &BTreeSet<usize>,
        holdings: &Holdings,
    ) -> Option<Vec<Vec<usize>>> {
        let owner = member.owner();
        let scope = Scope {
            account: member.account?.clone(),
            region: owner.region.clone(),
        };
        let find = |claim: &Claim| -> Option<Vec<usize>> {
            let (kind, found) = match &claim.target {
                Target::Id { kind, id, .. } => (
                    kind,
                    Vec::from_iter(self.graph.find(&scope.account, id.as_str())),
                ),
                Target::Name { kind, name } => {
                    let all = holdings.by_name.get(&(&scope.account, kind, name.as_str()));
                    let here = |at: &usize| self.resource(*at).scope.overlaps(&scope);
                    (
                        kind,
                        all.into_iter().flatten().copied().filter(here).collect(),
                    )
                }
                Target::OneMarked { kind } => (kind, Vec::new()),
                Target::AllMarked(_) => return self.seen.aws.gaps.is_empty().then(Vec::new),
            };
            self.seen.aws.has_listed(&scope, kind).then_some(found)
        };
        let with = |bases: &'static [Basis]| {
            owner
                .claims
                .iter()
                .filter(move |c| bases.contains(&c.basis))
        };

        let own: Vec<_> = with(&[Basis::Status, Basis::Spec, Basis::IfMarked]).collect();
        if own.is_empty() {
            let parents = with(&[Basis::Part, Basis::Hosted]).filter_map(find);
            return Some(parents.collect());
        }
        // An owner that never learnt its resource's id may yet have made one.
        let names_any = own
            .iter()
            .any(|c| matches!(c.target, Target::Id { .. } | Target::Name { .. }));
        let all_read = own.into_iter().all(|claim| find(claim).is_some());
        (names_any && all_read).then(|| vec![held.iter().copied().collect()])
    }

    fn is_past_grace(&self, member: &Member, since: Option<jiff::Timestamp>) -> bool {
        let rules = member
            .account
            .map_or(&self.policy.rules, |a| self.policy.rules_of(a));
        since.is_some_and(|since| self.now.duration_since(since) >= rules.grace)
    }

    /// Another live owner that manages the same resource. One that only observes it is none.
    fn rival(&self, place: usize, at: usize) -> Option<&Member<'a>> {
        let managing = self.ties[at].iter().filter(|tie| {
            let member = self.of(tie);
            tie.reach == Reach::Named && member.is_live() && member.owner().brake().is_none()
        });
        let (own, others): (Vec<&super::Tie>, Vec<_>) =
            managing.partition(|tie| tie.member == place);
        let stack = self.roster.members[place].stack;
        let mut rivals = others.into_iter().map(|tie| self.of(tie));
        // A pool and its machine both name one instance by design.
        let rival = rivals.find(|rival| {
            rival.stack != stack
                || rival.owner().object.kind == self.roster.members[place].owner().object.kind
        });
        rival.filter(|_| !own.is_empty())
    }

    fn why_stuck(&self, member: &Member, held: &BTreeSet<usize>, is_clear: bool) -> String {
        let owner = member.owner();
        let since = owner
            .deleted_at
            .map(Moment)
            .map_or_else(String::new, |at| format!(" since {at}"));
        let brake = member
            .brakes
            .iter()
            .find(|(_, brake)| !brake.outlasts_owner());
        let why = match brake {
            Some((holder, brake)) => format!("{} {brake}", holder.object),
            None if owner.role == Role::Group => "it waits for the objects under it".into(),
            None if is_clear => {
                "its resource is gone, so --release-finalizers can let it go".into()
            }
            None if held.is_empty() => "its controller has not removed its finalizer".into(),
            None => "its resource is still in AWS".into(),
        };
        let mut listings = self.seen.kubernetes.listings.iter();
        match listings.find_map(|listing| listing.complaints.get(&owner.uid)) {
            Some(complaint) => {
                format!("it has hung{since}: {why}; its controller says: {complaint}")
            }
            None => format!("it has hung{since}: {why}"),
        }
    }

    fn releasable(&self, member: &Member, remains: Option<Vec<Vec<usize>>>) -> Option<Releasable> {
        let kubernetes = &self.seen.kubernetes;
        let listing = kubernetes
            .listings
            .iter()
            .find(|l| l.cluster == *member.source)?;
        let well_read = listing.extent != Extent::Dump
            && kubernetes
                .gaps
                .iter()
                .all(|gap| gap.shadow == Shadow::Nothing);
        let on_hold = (member.brakes.iter())
            .any(|(_, brake)| !matches!(brake, OwnerBrake::Policy(_) | OwnerBrake::DebrisOptOut));
        let is_kept = self.ledger.header.keeps.contains_key(member.stack.as_str());
        let eligible = member.owner().role == Role::Manager && member.holds_finalizer;
        (well_read && eligible && !on_hold && !is_kept).then_some(())?;
        Some(Releasable {
            owner: member.owner().clone(),
            source: member.source.clone(),
            stack: member.stack.clone(),
            account: member.account?.clone(),
            after_any: remains?,
        })
    }

    /// What an owner's resources tell that its record lacks.
    fn new_match(&self, member: &Member, held: &BTreeSet<usize>) -> Option<Match> {
        let resources = || held.iter().map(|&at| self.resource(at));
        let own = || resources().filter(|r| member.is_live() && bears_mark(r, member.owner()));
        let accounts: BTreeSet<_> = own().map(|resource| &resource.scope.account).collect();
        let by_name = accounts.first().copied().filter(|_| accounts.len() == 1);
        let is_known = member.owner().account.is_some() || member.record.matched_in.is_some();
        let account = member.account.or(by_name).filter(|_| !is_known).cloned();
        let in_status = member.owner().claims.iter().any(|claim| {
            matches!(
                claim.target,
                Target::Id {
                    identity: Some(_),
                    ..
                }
            )
        });
        let identities: crate::ledger::Identities = resources()
            .filter(|r| member.exists() && !in_status && r.identity.is_some())
            .filter(|r| member.record.matched.get(&r.id) != Some(&r.identity))
            .map(|r| (r.id.clone(), r.identity.clone()))
            .collect();
        (account.is_some() || !identities.is_empty()).then(|| Match {
            stack: member.stack.clone(),
            owner: member.owner().uid.clone(),
            account,
            identities,
        })
    }
}
