//! Orders the deletions by the relations between the resources.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::staying::is_leaving;
use super::{Step, Work};
use crate::graph::Graph;
use crate::{AccountId, Activity, Content, Finding, Mark, Relation};

/// Why one step comes before another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    /// AWS would refuse otherwise.
    Required,
    /// A rule in this group names that one, which a revocation could also undo.
    Rule { holder: usize, named: usize },
    /// AWS would allow the other order, and something would break. It yields in a cycle.
    Prudent,
}

/// The steps that delete `going`, and the step that deletes each.
pub(super) fn steps(
    graph: &Graph,
    findings: &[Finding],
    going: &BTreeSet<usize>,
) -> (Vec<Step>, BTreeMap<usize, usize>) {
    let mut order = Order {
        graph,
        steps: DiGraph::new(),
        deletions: BTreeMap::new(),
    };
    for &at in going {
        let deletion = order.steps.add_node((Work::Delete, at));
        order.deletions.insert(at, deletion);
        if graph.resources[at].content == Content::Volume {
            let snapshot = order.steps.add_node((Work::Snapshot, at));
            order.steps.add_edge(snapshot, deletion, Reason::Required);
        }
    }
    for &at in going {
        order.put_before_what_it_uses(at, order.deletions[&at]);
    }
    for at in graph
        .wholes()
        .filter(|at| !going.contains(at) && is_leaving(graph, findings, *at))
    {
        let wait = order.steps.add_node((Work::Await, at));
        order.put_before_what_it_uses(at, wait);
    }
    order.put_machines_before_their_work();
    order.revoke_rules_in_cycles();
    order.copy_volumes_once_free();
    order.drop_prudence_in_cycles();
    order.into_steps(findings)
}

struct Order<'a> {
    graph: &'a Graph<'a>,
    /// An edge runs from a step to one that waits for it.
    steps: DiGraph<(Work, usize), Reason>,
    deletions: BTreeMap<usize, NodeIndex>,
}

impl Order<'_> {
    fn put_before(&mut self, first: NodeIndex, resource: usize, reason: Reason) {
        let deletion = self.deletions.get(&self.graph.whole(resource));
        if let Some(&deletion) = deletion.filter(|&&deletion| deletion != first) {
            self.steps.add_edge(first, deletion, reason);
        }
    }

    fn activity(&self, whole: usize) -> Activity {
        let all = self
            .graph
            .with_parts(whole)
            .map(|at| self.graph.resources[at].activity);
        let most = all.max().unwrap_or(Activity::Passive);
        if self.graph.is_passive(whole) {
            Activity::Passive
        } else {
            most
        }
    }

    fn put_before_what_it_uses(&mut self, whole: usize, step: NodeIndex) {
        let graph = self.graph;
        for holder in graph.with_parts(whole) {
            for held in graph.targets(holder, Relation::Holds) {
                self.put_before(step, held, Reason::Required);
            }
            for named in graph.targets(holder, Relation::Names) {
                let is_ours = self.steps[step].0 == Work::Delete;
                let reason = if is_ours {
                    Reason::Rule { holder, named }
                } else {
                    Reason::Required
                };
                self.put_before(step, named, reason);
            }
        }
        // Machines go before their whole way out. A cluster needs only its role, so its network's
        // NAT gateway can go at the same time.
        let reach = match self.activity(whole) {
            Activity::Passive => return,
            Activity::Active => 1,
            Activity::Machine | Activity::Pool => usize::MAX,
        };
        let mut frontier: Vec<_> = graph.with_parts(whole).collect();
        let mut seen: HashSet<_> = frontier.iter().copied().collect();
        for _ in 0..reach {
            frontier = frontier
                .iter()
                .flat_map(|&at| graph.needs(at))
                .filter(|&at| seen.insert(at))
                .collect();
            if frontier.is_empty() {
                break;
            }
            for &needed in &frontier {
                self.put_before(step, needed, Reason::Prudent);
            }
        }
    }

    /// A controller on a running machine would make its cluster's debris again. The pools go
    /// first, since the controller that launches single machines runs on them.
    fn put_machines_before_their_work(&mut self) {
        let graph = self.graph;
        let mut clusters: HashMap<(&AccountId, &str), BTreeMap<Activity, Vec<usize>>> =
            HashMap::new();
        for &at in self.deletions.keys() {
            let resource = &graph.resources[at];
            let rank = self.activity(at).max(Activity::Active);
            let is_work =
                resource.origin == crate::Origin::Controller || resource.cluster.is_some();
            let held = graph
                .targets(at, Relation::Holds)
                .map(|held| &graph.resources[held]);
            let joined = held
                .chain([resource])
                .filter_map(|r| Some(r.cluster.as_ref()?.name.as_str()));
            let names: BTreeSet<_> = resource
                .marks
                .iter()
                .filter_map(Mark::cluster_name)
                .chain(joined)
                .collect();
            let counts = rank > Activity::Active || (is_work && resource.cluster.is_none());
            for name in names.into_iter().filter(|_| counts) {
                let ranks = clusters.entry((&resource.scope.account, name)).or_default();
                ranks.entry(rank).or_default().push(at);
            }
        }
        for ranks in clusters.values() {
            for (rank, machines) in ranks {
                for &later in ranks.range(..rank).flat_map(|(_, later)| later) {
                    for machine in machines {
                        if graph.resources[*machine]
                            .scope
                            .overlaps(&graph.resources[later].scope)
                        {
                            self.put_before(self.deletions[machine], later, Reason::Prudent);
                        }
                    }
                }
            }
        }
    }

    /// For each step, a number that it shares with exactly those in a cycle with it.
    fn cycles(&self, with_prudence: bool) -> Vec<usize> {
        let kept = |_, reason: &Reason| (with_prudence || *reason != Reason::Prudent).then_some(());
        let mut cycle_of = vec![0; self.steps.node_count()];
        for (cycle, steps) in kosaraju_scc(&self.steps.filter_map(|_, _| Some(()), kept))
            .iter()
            .enumerate()
        {
            steps.iter().for_each(|step| cycle_of[step.index()] = cycle);
        }
        cycle_of
    }

    fn revoke_rules_in_cycles(&mut self) {
        let cycle_of = self.cycles(false);
        let mut rules: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        self.steps.retain_edges(
            |steps, edge| match (steps[edge], steps.edge_endpoints(edge)) {
                (Reason::Rule { holder, named }, Some((from, to)))
                    if cycle_of[from.index()] == cycle_of[to.index()] =>
                {
                    rules.entry(holder).or_default().insert(named);
                    false
                }
                _ => true,
            },
        );
        let graph = self.graph;
        for (holder, named) in rules {
            let ids = named
                .iter()
                .map(|&at| graph.resources[at].id.clone())
                .collect();
            let revocation = self.steps.add_node((Work::Revoke(ids), holder));
            for group in named.iter().copied().chain([holder]) {
                self.put_before(revocation, group, Reason::Required);
            }
            // The rules carry traffic for as long as anything uses their group.
            let users = graph
                .sources(holder, Relation::Holds)
                .map(|user| graph.whole(user));
            let users: BTreeSet<_> = users.filter(|&user| !graph.is_passive(user)).collect();
            for deletion in users.iter().filter_map(|user| self.deletions.get(user)) {
                self.steps.add_edge(*deletion, revocation, Reason::Prudent);
            }
        }
    }

    /// A snapshot waits for all that the volume's deletion waits for, so it has the last write.
    fn copy_volumes_once_free(&mut self) {
        for snapshot in self.steps.node_indices() {
            let (Work::Snapshot, volume) = self.steps[snapshot] else {
                continue;
            };
            let before = self
                .steps
                .neighbors_directed(self.deletions[&volume], petgraph::Incoming);
            for earlier in before.filter(|&step| step != snapshot).collect::<Vec<_>>() {
                self.steps.add_edge(earlier, snapshot, Reason::Prudent);
            }
        }
    }

    fn drop_prudence_in_cycles(&mut self) {
        let cycle_of = self.cycles(true);
        self.steps.retain_edges(|steps, edge| {
            let ends = steps.edge_endpoints(edge);
            let in_cycle =
                ends.is_some_and(|(from, to)| cycle_of[from.index()] == cycle_of[to.index()]);
            !in_cycle || steps[edge] != Reason::Prudent
        });
    }

    /// Lists the steps by depth. Any that AWS's own rules put in a cycle are left out.
    fn into_steps(self, findings: &[Finding]) -> (Vec<Step>, BTreeMap<usize, usize>) {
        let earlier = |step| self.steps.neighbors_directed(step, petgraph::Incoming);
        let is_useful = |&step: &NodeIndex| {
            self.steps[step].0 != Work::Await || self.steps.neighbors(step).next().is_some()
        };
        let mut waits: Vec<_> = self
            .steps
            .node_indices()
            .map(|step| earlier(step).count())
            .collect();
        let first = self
            .steps
            .node_indices()
            .filter(|step| waits[step.index()] == 0);
        let mut level: BTreeSet<_> = first.filter(is_useful).collect();
        let (mut steps, mut places) = (Vec::new(), HashMap::new());
        while !level.is_empty() {
            for node in std::mem::take(&mut level) {
                let (work, at) = &self.steps[node];
                let after: BTreeSet<usize> = earlier(node).map(|step| places[&step]).collect();
                places.insert(node, steps.len());
                let served = self
                    .steps
                    .neighbors(node)
                    .next()
                    .filter(|_| *work == Work::Await);
                steps.push(Step {
                    work: work.clone(),
                    target: self.graph.resources[*at].locator(),
                    identity: self.graph.resources[*at].identity.clone(),
                    stack: findings[served.map_or(*at, |step| self.steps[step].1)]
                        .stack
                        .clone(),
                    after: after.into_iter().collect(),
                });
                for later in self.steps.neighbors(node) {
                    waits[later.index()] -= 1;
                    level.extend((waits[later.index()] == 0).then_some(later));
                }
            }
        }
        let deletions = self
            .deletions
            .iter()
            .filter_map(|(&at, node)| Some((at, *places.get(node)?)));
        (steps, deletions.collect())
    }
}
