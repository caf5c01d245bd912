//! The clusters that debris can belong to: those that exist, and those that are known to have.

use std::collections::HashMap;

use jiff::Timestamp;

use super::shields::{self, Shield};
use super::ties::{Reach, Tie, is_located, is_namesake, is_taken_up, works_where};
use super::{Court, Docket, Finding};
use crate::ids::agree;
use crate::{
    AccountId, Activity, Brake, ClusterFacts, Evidence, Kind, Mark, OwnerBrake, Resource,
    ResourceId, Scope, State, TrailOutcome, Verdict,
};

/// One cluster, and the verdict that its debris takes.
pub(super) struct Cluster {
    pub facts: ClusterFacts,
    pub scope: Scope,
    pub network: Option<ResourceId>,
    pub life: Life,
    pub finding: Finding,
    /// Set if its owner opted out of having its debris collected.
    pub opt_out: Option<Brake>,
}

/// Whether a cluster still runs, from the least to the most certain sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Life {
    /// It is no more, if it is known since when.
    Gone(Option<Timestamp>),
    /// It is not in EKS, but a live owner runs it or is making it again.
    Wanted,
    /// It is not in EKS, but the machine at this place bears its name and is someone's.
    Machine(usize),
    /// It is at this place in the inventory.
    Listed(usize),
}

pub(super) struct Clusters {
    all: Vec<Cluster>,
    by_mark: HashMap<(AccountId, Mark), Vec<usize>>,
}

impl Clusters {
    pub fn new<'a>(court: &Court<'a>, docket: &mut Docket<'a>) -> Self {
        let mut clusters = Self {
            all: Vec::new(),
            by_mark: HashMap::new(),
        };
        for at in court.graph.wholes() {
            if let (Some(facts), Some(finding)) =
                (&court.resource(at).cluster, &docket.findings[at])
            {
                let opt_out = opt_out(court, &court.ties[at]);
                let resource = court.resource(at);
                clusters.add(resource, facts, Life::Listed(at), finding.clone(), opt_out);
            }
        }
        for at in court.graph.places() {
            clusters.add_by_machine(court, at, docket);
        }
        for (absent, gone_at) in absent_clusters(court) {
            clusters.add_absent(court, &absent, gone_at, docket);
        }
        clusters
    }

    /// The clusters that a mark could mean in a resource's account and region.
    pub fn marked(&self, mark: &Mark, resource: &Resource) -> impl Iterator<Item = &Cluster> {
        let places = self
            .by_mark
            .get(&(resource.scope.account.clone(), mark.clone()));
        let region = resource.scope.region.clone().or(resource.used_in.clone());
        let clusters = places.into_iter().flatten().map(|&place| &self.all[place]);
        clusters.filter(move |cluster| agree(&cluster.scope.region, &region))
    }

    fn add(
        &mut self,
        at: &Resource,
        facts: &ClusterFacts,
        life: Life,
        finding: Finding,
        opt_out: Option<Brake>,
    ) {
        let marks = [
            Some(Mark::Cluster(facts.name.clone())),
            facts.issuer.clone().map(Mark::Issuer),
        ];
        for mark in marks.into_iter().flatten() {
            let key = (at.scope.account.clone(), mark);
            self.by_mark.entry(key).or_default().push(self.all.len());
        }
        let (facts, scope, network) = (facts.clone(), at.scope.clone(), at.network.clone());
        self.all.push(Cluster {
            facts,
            scope,
            network,
            life,
            finding,
            opt_out,
        });
    }

    /// kOps and Cluster API run clusters that EKS does not list. Their machines show them.
    fn add_by_machine(&mut self, court: &Court, at: usize, docket: &Docket) {
        let (machine, whole) = (court.resource(at), court.graph.whole(at));
        if machine.activity < Activity::Machine {
            return;
        }
        let finding = match (&docket.findings[whole], machine.manager()) {
            (Some(finding), _) if matches!(finding.verdict, Verdict::Owned | Verdict::Retained) => {
                finding.clone()
            }
            (None, Some(_)) => court.settle(machine, super::Case::new(), Shield::default()),
            _ => return,
        };
        for mark in &machine.marks {
            let Mark::Cluster(name) = mark else { continue };
            if !self
                .marked(mark, machine)
                .any(|known| agree(&known.network, &machine.network))
            {
                let facts = ClusterFacts {
                    name: name.clone(),
                    ..ClusterFacts::default()
                };
                self.add(machine, &facts, Life::Machine(whole), finding.clone(), None);
            }
        }
    }

    fn add_absent<'a>(
        &mut self,
        court: &Court<'a>,
        absent: &Resource,
        gone_at: Option<Timestamp>,
        docket: &mut Docket<'a>,
    ) {
        let Some(facts) = &absent.cluster else { return };
        let mut ties = court.claims.ties(absent);
        ties.extend(runners(court, absent, facts));
        let mut case = court.open(absent, &ties, &mut docket.stacks);
        // A policy keeps a cluster, and not the debris of one that someone deleted all the same.
        case.brake.take_if(|brake| {
            matches!(brake, Brake::Owner(_, OwnerBrake::Policy(_))) && gone_at.is_some()
        });
        if !case.is_decided() {
            case.suspect(crate::Doubt::MarkOnly(Mark::Cluster(facts.name.clone())));
        }
        case.stack
            .get_or_insert_with(|| docket.stacks.by_marks(absent));
        let unread_owners = shields::unread_owners(court, absent);
        let mut finding = court.settle(
            absent,
            case,
            Shield {
                unread_owners,
                ..Shield::default()
            },
        );
        finding
            .evidence
            .retain(|evidence| !matches!(evidence, Evidence::Grace(_)));
        let life = if finding.verdict == Verdict::Owned {
            Life::Wanted
        } else {
            Life::Gone(gone_at)
        };
        self.add(absent, facts, life, finding, opt_out(court, &ties));
    }
}

fn opt_out(court: &Court, ties: &[Tie]) -> Option<Brake> {
    let own = ties.iter().filter(|tie| tie.reach == Reach::Named);
    let mut brakes = own.flat_map(|tie| &court.of(tie).brakes);
    let (holder, brake) = brakes.find(|(_, brake)| **brake == OwnerBrake::DebrisOptOut)?;
    Some(Brake::Owner(holder.object.to_string(), (*brake).clone()))
}

/// The owners that say that they run this cluster.
fn runners(court: &Court, absent: &Resource, facts: &ClusterFacts) -> Vec<Tie> {
    let members = court
        .roster
        .runners
        .get(facts.name.as_str())
        .into_iter()
        .flatten();
    let ties = members.filter_map(|&place| {
        let member = &court.roster.members[place];
        let own = member.owner().cluster.as_ref()?;
        let same = works_where(member, absent)
            && agree(&own.network, &absent.network)
            && agree(&own.facts.issuer, &facts.issuer)
            && (member.is_live() || !is_namesake(member, absent));
        let proves = is_taken_up(member) && is_located(member, absent);
        same.then_some(Tie {
            member: place,
            reach: Reach::Named,
            proves,
        })
    });
    ties.collect()
}

/// The clusters that the ledger, CloudTrail or an owner knows of and EKS does not list, each with
/// the time since which it has been gone.
fn absent_clusters(court: &Court) -> Vec<(Resource, Option<Timestamp>)> {
    let mut absent: Vec<(Resource, Option<Timestamp>)> = Vec::new();
    for (id, record) in court
        .ledger
        .stacks
        .values()
        .flat_map(|stack| &stack.resources)
    {
        let Some(known) = &record.cluster else {
            continue;
        };
        let mut cluster = stand_in(id.clone(), &record.scope, &known.facts, &known.network);
        cluster.identity.clone_from(&record.identity);
        cluster.marks.clone_from(&known.marks);
        cluster.created = known.created;
        if record.deleting_since.is_some() {
            cluster.state = State::Deleting;
        }
        absent.push((cluster, Some(known.gone_at.unwrap_or(court.now))));
    }
    for event in court.trail.events() {
        let TrailOutcome::ClusterDeleted { id, cluster } = &event.outcome else {
            continue;
        };
        let mut known = absent
            .iter_mut()
            .filter(|(known, _)| known.id == *id)
            .peekable();
        if known.peek().is_none() {
            let cluster = stand_in(id.clone(), &event.scope, &cluster.facts, &cluster.network);
            absent.push((cluster, Some(event.at)));
            continue;
        }
        for (known, gone_at) in known.filter(|(known, _)| known.created < Some(event.at)) {
            // Of several events alone, the last tells when the name was last given up.
            let choose = if known.created.is_some() {
                Ord::min
            } else {
                Ord::max
            };
            *gone_at = choose(*gone_at, Some(event.at));
        }
    }
    for member in &court.roster.members {
        let owner = member.owner();
        let (Some(own), Some(account)) = (&owner.cluster, member.account) else {
            continue;
        };
        let scope = Scope {
            account: account.clone(),
            region: owner.region.clone(),
        };
        let id = format!("cluster/{}", own.facts.name).into();
        let cluster = stand_in(id, &scope, &own.facts, &own.network);
        match absent
            .iter_mut()
            .find(|(known, _)| is_same(known, &cluster))
        {
            Some((known, _)) => {
                known.network = known.network.take().or(cluster.network);
                if let Some(facts) = &mut known.cluster {
                    facts.issuer = facts.issuer.take().or(own.facts.issuer.clone());
                }
            }
            None => absent.push((cluster, None)),
        }
    }

    let mut listed: HashMap<_, Vec<_>> = HashMap::new();
    for resource in court.graph.resources.iter().filter(|r| r.cluster.is_some()) {
        listed
            .entry((&resource.scope, &resource.name))
            .or_default()
            .push(resource);
    }
    let is_absent = |cluster: &Resource| {
        let mut namesakes = listed
            .get(&(&cluster.scope, &cluster.name))
            .into_iter()
            .flatten();
        court.seen.aws.has_listed(&cluster.scope, &Kind::CLUSTER)
            && !namesakes.any(|namesake| is_same(namesake, cluster))
    };
    absent
        .into_iter()
        .filter(|(cluster, _)| is_absent(cluster))
        .collect()
}

fn stand_in(
    id: ResourceId,
    scope: &Scope,
    facts: &ClusterFacts,
    network: &Option<ResourceId>,
) -> Resource {
    Resource {
        name: Some(facts.name.clone()),
        network: network.clone(),
        cluster: Some(facts.clone()),
        state: State::Vanishing,
        ..Resource::new(Kind::CLUSTER, id, scope.clone())
    }
}

fn is_same(one: &Resource, other: &Resource) -> bool {
    let issuer = |cluster: &Resource| cluster.cluster.as_ref()?.issuer.clone();
    one.name == other.name
        && one.scope == other.scope
        && agree(&one.network, &other.network)
        && agree(&one.identity, &other.identity)
        && agree(&issuer(one), &issuer(other))
}
