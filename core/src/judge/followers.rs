//! Resources that have no owner of their own: debris, parts, and idle things that hold a leftover.

use std::collections::{HashSet, VecDeque};

use super::case::Case;
use super::clusters::{Cluster, Clusters, Life};
use super::{Court, Docket};
use crate::ids::agree;
use crate::{
    Brake, Content, Doubt, Evidence, Ground, Kind, Locator, Mark, Origin, OwnerBrake, Proof,
    Relation, Resource, Scope, StackId, Unread, Verdict,
};

impl<'a> Court<'a> {
    /// Settles a resource by the clusters that its marks name. Returns whether they decided.
    pub(super) fn settle_debris(
        &self,
        at: usize,
        clusters: &Clusters,
        docket: &mut Docket<'a>,
    ) -> bool {
        let resource = self.resource(at);
        let has_own_maker = matches!(resource.origin, Origin::ForMachine(_) | Origin::ForNetwork);
        if has_own_maker || resource.manager().is_some() {
            return false;
        }
        let marks = resource
            .marks
            .iter()
            .filter(|m| matches!(m, Mark::Cluster(_) | Mark::Issuer(_)));
        let cases: Vec<_> = marks
            .filter_map(|mark| self.debris_case(at, mark, clusters, docket))
            .collect();
        // Something that several clusters own stays for as long as one of them wants it.
        let Some(case) = cases.into_iter().max_by_key(caution) else {
            return false;
        };
        self.close(at, case, docket);
        true
    }

    fn debris_case(
        &self,
        at: usize,
        mark: &Mark,
        clusters: &Clusters,
        docket: &mut Docket<'a>,
    ) -> Option<Case> {
        let resource = self.resource(at);
        let mut case = self.reopen(at, docket);
        let namesakes: Vec<_> = clusters.marked(mark, resource).collect();
        let fitting = namesakes
            .iter()
            .filter(|cluster| could_have_made(cluster, resource));
        let cluster =
            fitting.max_by_key(|cluster| (!cluster.finding.verdict.is_leftover(), cluster.life));
        match (cluster, mark) {
            (Some(cluster), _) => self.follow_cluster(resource, mark, cluster, &mut case),
            // The issuer may be a cluster in another account.
            (None, Mark::Issuer(_)) => return None,
            (None, _) if !self.has_listed_clusters(resource) => case.unknown(Unread::Makers),
            (None, _) if namesakes.is_empty() => case.suspect(Doubt::MarkOnly(mark.clone())),
            (None, _) => {
                case.suspect(Doubt::Stray(namesakes[0].facts.name.clone()));
                case.stack = Some(docket.stacks.strays(resource, &namesakes[0].facts.name));
            }
        }
        Some(case)
    }

    fn follow_cluster(&self, resource: &Resource, mark: &Mark, cluster: &Cluster, case: &mut Case) {
        let verdict = cluster.finding.verdict;
        // A bare name is unique only within a region.
        let is_placed = resource.scope.region.is_some()
            || resource.used_in.is_some()
            || matches!(mark, Mark::Issuer(_));
        let is_debris = resource.origin == Origin::Controller;
        if is_debris && (is_placed || !verdict.is_leftover()) {
            case.follow(
                &cluster.finding,
                Evidence::DebrisOf(cluster.facts.name.clone()),
            );
            if resource.linked(Relation::SweptBy).next().is_none() {
                case.brake = case.brake.take().or(cluster.opt_out.clone());
            }
        } else if verdict.is_leftover() {
            case.suspect(Doubt::MarkOnly(mark.clone()));
            case.stack.clone_from(&cluster.finding.stack);
        } else if verdict == Verdict::Unknown {
            case.follow(
                &cluster.finding,
                Evidence::DebrisOf(cluster.facts.name.clone()),
            );
        }
        if let Life::Listed(at) | Life::Machine(at) = cluster.life {
            case.leader = Some(at).filter(|_| is_debris);
        }
    }

    fn has_listed_clusters(&self, resource: &Resource) -> bool {
        let inventory = &self.seen.aws;
        let mut scopes = inventory
            .listed
            .keys()
            .filter(|scope| scope.region.is_some());
        let unlisted = |scope: &Scope| !inventory.has_listed(scope, &Kind::CLUSTER);
        match resource.scope.region {
            Some(_) => !unlisted(&resource.scope),
            None => !scopes.any(|scope| scope.overlaps(&resource.scope) && unlisted(scope)),
        }
    }

    /// Settles what nothing marks. An idle one that holds a leftover is a suspect of its stack.
    pub(super) fn settle_unmarked(&self, unmarked: &[usize], docket: &mut Docket<'a>) {
        let is_leftover = |docket: &Docket, at: usize| {
            let finding = &docket.findings[self.graph.whole(at)];
            finding
                .as_ref()
                .is_some_and(|finding| finding.verdict.is_leftover())
        };
        let occupies = |&at: &usize| {
            let belongs_to_network =
                self.resource(self.graph.whole(at)).origin == Origin::ForNetwork;
            !self.graph.is_passive(at) && !is_leftover(docket, at) && !belongs_to_network
        };
        let in_use = self.graph.needed_by(self.graph.places().filter(occupies));
        let is_idle = |&at: &usize| {
            let resource = self.resource(at);
            // A VPC holds its DHCP options, and is never someone's leftover for that.
            let is_network = resource.network.as_ref() == Some(&resource.id);
            in_use[at].is_none() && resource.manager().is_none() && !is_network
        };
        let mut idle: HashSet<_> = unmarked.iter().copied().filter(is_idle).collect();

        let mut queue: VecDeque<_> = self
            .graph
            .places()
            .filter(|&at| is_leftover(docket, at))
            .collect();
        while let Some(held) = queue.pop_front() {
            for holder in self
                .graph
                .sources(held, Relation::Holds)
                .filter(|h| idle.remove(h))
            {
                let mut case = self.reopen(holder, docket);
                case.suspect(Doubt::IdleHolder(self.resource(held).id.clone()));
                if let Some(finding) = &docket.findings[self.graph.whole(held)] {
                    let is_dispute =
                        |e: &&Evidence| matches!(e, Evidence::Doubt(d) if d.is_dispute());
                    case.evidence
                        .extend(finding.evidence.iter().filter(is_dispute).cloned());
                    case.stack.clone_from(&finding.stack);
                }
                self.close(holder, case, docket);
                queue.extend(is_leftover(docket, holder).then_some(holder));
            }
        }
        for &at in unmarked {
            if docket.findings[at].is_none() {
                let case = self.reopen(at, docket);
                self.close(at, case, docket);
            }
        }
    }

    /// Settles something that was made for one machine or network.
    pub(super) fn settle_follower(&self, at: usize, clusters: &Clusters, docket: &mut Docket<'a>) {
        let resource = self.resource(at);
        let mut case = self.reopen(at, docket);
        let maker = match &resource.origin {
            Origin::ForMachine(machine) => Some(&machine.id),
            _ => resource.network.as_ref(),
        };
        let leader = maker.and_then(|id| self.graph.find(&resource.scope.account, id.as_str()));
        match (
            leader.map(|leader| self.graph.whole(leader)),
            &resource.origin,
        ) {
            (Some(leader), _) => {
                if let (Some(finding), Some(maker)) = (&docket.findings[leader], maker) {
                    case.follow(finding, Evidence::MadeFor(maker.clone()));
                    case.leader = Some(leader);
                }
            }
            (None, Origin::ForMachine(machine)) => {
                self.leak(at, machine, clusters, &mut case, docket)
            }
            (None, _) => {}
        }
        self.close(at, case, docket);
    }

    /// An interface whose machine is gone follows that machine, and not its cluster.
    fn leak(
        &self,
        at: usize,
        machine: &Locator,
        clusters: &Clusters,
        case: &mut Case,
        docket: &Docket,
    ) {
        let resource = self.resource(at);
        let mut namesakes = resource
            .marks
            .iter()
            .flat_map(|mark| clusters.marked(mark, resource));
        let cluster = namesakes.find(|cluster| could_have_made(cluster, resource));
        case.stack = self
            .stack_held_by(at, docket)
            .or(cluster.and_then(|c| c.finding.stack.clone()));
        case.brake = case
            .brake
            .take()
            .or(cluster.and_then(|cluster| cluster.opt_out.clone()));
        if !self.seen.aws.has_listed(&machine.scope, &machine.kind) {
            return case.unknown(Unread::Makers);
        }
        let first_seen = || self.recall.record(resource)?.unowned_since;
        let since = resource.created.or_else(first_seen).unwrap_or(self.now);
        let ground = Ground::MachineGone(machine.id.clone());
        case.proofs.push(Proof::new(ground, since, "machine-gone"));
    }

    fn stack_held_by(&self, at: usize, docket: &Docket) -> Option<StackId> {
        let held = self.graph.targets(at, Relation::Holds);
        let findings = held.filter_map(|held| docket.findings[self.graph.whole(held)].as_ref());
        let leftovers = findings.filter(|finding| finding.verdict.is_leftover());
        leftovers
            .min_by_key(|finding| finding.verdict)?
            .stack
            .clone()
    }

    /// A part takes the verdict of its whole, unless someone wants it for itself.
    pub(super) fn settle_parts(&self, docket: &mut Docket<'a>) {
        for at in self.graph.places().filter(|&at| self.graph.whole(at) != at) {
            let whole = self.graph.whole(at);
            let Some(mut finding) = docket.findings[whole].clone() else {
                continue;
            };
            finding.evidence = vec![Evidence::PartOf(self.resource(whole).id.clone())];
            (finding.whole, finding.leader) = (Some(whole), None);
            (finding.voids, finding.referrers) = (Vec::new(), Vec::new());
            if finding.verdict.is_leftover() {
                finding.referrers = self.referrers(at);
                if let Some((verdict, evidence)) = self.wanted_for_itself(at, docket) {
                    finding.verdict = verdict;
                    finding.evidence.insert(0, evidence);
                }
            }
            docket.findings[at] = Some(finding);
        }
    }

    fn wanted_for_itself(
        &self,
        part: usize,
        docket: &mut Docket<'a>,
    ) -> Option<(Verdict, Evidence)> {
        if self.ties[part].is_empty() {
            return None;
        }
        let mut case = self.reopen(part, docket);
        if matches!(case.evidence.first(), Some(Evidence::Claimed(_))) {
            return Some((Verdict::Owned, case.evidence.swap_remove(0)));
        }
        // A policy on a VPC's default group only says that its owner never deletes it.
        let is_formality = matches!(case.brake, Some(Brake::Owner(_, OwnerBrake::Policy(_))))
            && self.graph.is_passive(part)
            && self.resource(part).content == Content::Configuration;
        let brake = case.brake.filter(|_| !is_formality)?;
        Some((Verdict::Retained, Evidence::Brake(brake)))
    }
}

fn could_have_made(cluster: &Cluster, resource: &Resource) -> bool {
    let made_later = match (cluster.life, resource.created) {
        (Life::Gone(Some(gone)), Some(made)) => made.as_second() > gone.as_second(),
        _ => false,
    };
    agree(&cluster.network, &resource.network) && !made_later
}

/// Orders cases from the one that lets a resource go soonest to the one that never does.
fn caution(case: &Case) -> (bool, bool, Option<jiff::Timestamp>) {
    let proved_at = case.proofs.iter().map(|proof| proof.at).min();
    (
        case.presumption != Verdict::Suspect,
        proved_at.is_none(),
        proved_at,
    )
}
