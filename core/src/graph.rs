//! The resources of an inventory with their relations resolved.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use crate::{AccountId, Activity, Relation, Resource};

/// The deepest real chain is interface, trunk, instance, group, nodegroup. The bound ends a cycle.
const MAX_PART_DEPTH: usize = 8;

/// Resources by their place in the inventory. No relation crosses an account.
pub(crate) struct Graph<'a> {
    pub resources: &'a [Resource],
    places: HashMap<(&'a AccountId, &'a str), usize>,
    /// The edges are sorted, so that one relation is found without a walk through the others.
    outgoing: Vec<Vec<(Relation, usize)>>,
    incoming: Vec<Vec<(Relation, usize)>>,
    wholes: Vec<usize>,
    parts: Vec<Vec<usize>>,
}

impl<'a> Graph<'a> {
    pub fn new(resources: &'a [Resource]) -> Self {
        let keys = resources.iter().map(|r| (&r.scope.account, r.id.as_str()));
        let mut graph = Self {
            resources,
            places: keys.zip(0..).collect(),
            outgoing: vec![Vec::new(); resources.len()],
            incoming: vec![Vec::new(); resources.len()],
            wholes: Vec::new(),
            parts: vec![Vec::new(); resources.len()],
        };
        for (from, resource) in resources.iter().enumerate() {
            for link in &resource.links {
                let found = graph.find(&resource.scope.account, link.target.as_str());
                if let Some(to) = found.filter(|to| *to != from) {
                    graph.outgoing[from].push((link.relation, to));
                    graph.incoming[to].push((link.relation, from));
                }
            }
        }
        for edges in graph.outgoing.iter_mut().chain(&mut graph.incoming) {
            edges.sort_by_key(|&(relation, _)| relation);
        }
        graph.wholes = graph.places().map(|at| graph.outermost(at)).collect();
        for (part, &whole) in graph.wholes.iter().enumerate() {
            if part != whole {
                graph.parts[whole].push(part);
            }
        }
        graph
    }

    fn outermost(&self, start: usize) -> usize {
        let mut at = start;
        for _ in 0..MAX_PART_DEPTH {
            match self.targets(at, Relation::PartOf).next() {
                Some(parent) => at = parent,
                None => return at,
            }
        }
        start
    }

    pub fn places(&self) -> Range<usize> {
        0..self.resources.len()
    }

    /// The resources that are not part of another.
    pub fn wholes(&self) -> impl Iterator<Item = usize> {
        self.places().filter(|&at| self.wholes[at] == at)
    }

    pub fn find(&self, account: &AccountId, id: &str) -> Option<usize> {
        self.places.get(&(account, id)).copied()
    }

    /// The outermost resource that this is a part of, or itself.
    pub fn whole(&self, at: usize) -> usize {
        self.wholes[at]
    }

    /// A whole and all its parts.
    pub fn with_parts(&self, whole: usize) -> impl Iterator<Item = usize> {
        std::iter::once(whole).chain(self.parts[whole].iter().copied())
    }

    pub fn targets(&self, at: usize, relation: Relation) -> impl Iterator<Item = usize> {
        related(&self.outgoing[at], relation)
    }

    pub fn sources(&self, at: usize, relation: Relation) -> impl Iterator<Item = usize> {
        related(&self.incoming[at], relation)
    }

    pub fn is_passive(&self, at: usize) -> bool {
        self.resources[at].activity == Activity::Passive
    }

    /// What a resource needs directly in order to work.
    ///
    /// Something that works needs its parts. A VPC does not need its main route table: only the
    /// subnets that use it do.
    pub fn needs(&self, at: usize) -> impl Iterator<Item = usize> {
        let relations = [Relation::PartOf, Relation::Holds, Relation::Needs].into_iter();
        let used = relations.flat_map(move |relation| self.targets(at, relation));
        let parts = (!self.is_passive(at)).then(|| self.sources(at, Relation::PartOf));
        used.chain(parts.into_iter().flatten())
    }

    /// For each resource, the nearest of these roots that needs it, directly or not.
    pub fn needed_by(&self, roots: impl IntoIterator<Item = usize>) -> Vec<Option<usize>> {
        let mut reached = vec![None; self.resources.len()];
        let mut queue: VecDeque<_> = roots.into_iter().map(|root| (root, root)).collect();
        while let Some((at, root)) = queue.pop_front() {
            if reached[at].is_none() {
                reached[at] = Some(root);
                queue.extend(self.needs(at).map(|next| (next, root)));
            }
        }
        reached
    }
}

fn related(edges: &[(Relation, usize)], wanted: Relation) -> impl Iterator<Item = usize> {
    let start = edges.partition_point(|&(relation, _)| relation < wanted);
    let end = edges.partition_point(|&(relation, _)| relation <= wanted);
    edges[start..end].iter().map(|&(_, other)| other)
}
