//! The resources of an inventory with their relations resolved.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::{AccountId, Activity, Relation, Resource, ResourceId, ResourceIndex, ResourceKey};

/// The deepest real chain is interface, trunk, instance, group, nodegroup. The bound ends a cycle.
const MAX_PART_DEPTH: usize = 8;

/// The relations between resources. None crosses an account.
pub struct Graph<'a> {
    /// The inventory's resources.
    pub resources: &'a [Resource],
    by_id: HashMap<ResourceKey, ResourceIndex>,
    outgoing: Edges,
    incoming: Edges,
    wholes: Vec<ResourceIndex>,
    /// From each whole to its parts, however deep they lie.
    parts: Edges,
}

impl<'a> Graph<'a> {
    /// The graph of the resources' own links.
    pub fn new(resources: &'a [Resource]) -> Self {
        Self::with_needs(resources, [])
    }

    /// The graph with more needs, each as the id of a user and what it needs. A passive user holds
    /// that, since what it only needs would neither wait for it nor stay with it.
    pub fn with_needs(
        resources: &'a [Resource],
        needs: impl IntoIterator<Item = (&'a ResourceId, ResourceIndex)>,
    ) -> Self {
        let key = |(index, it): (_, &Resource)| (it.key(), index);
        let by_id: HashMap<_, _> = ResourceIndex::zip(resources).map(key).collect();
        let beside = |known: ResourceIndex, id: &ResourceId| {
            let found = by_id.get(&(&resources[known].scope.account, id.as_str()));
            found.copied().filter(|found| *found != known)
        };
        let mut links = Vec::with_capacity(resources.iter().map(|r| r.links.len()).sum());
        for (from, resource) in ResourceIndex::zip(resources) {
            for link in &resource.links {
                links.extend(beside(from, &link.target).map(|to| (from, link.relation, to)));
            }
        }
        for (user, to) in needs {
            links.extend(beside(to, user).map(|from| match resources[from].activity {
                Activity::Passive => (from, Relation::BlocksDeletionOf, to),
                _ => (from, Relation::Needs, to),
            }));
        }
        let reversed = links
            .iter()
            .map(|&(from, relation, to)| (to, relation, from));
        let mut graph = Self {
            resources,
            by_id,
            outgoing: Edges::new(resources.len(), links.iter().copied()),
            incoming: Edges::new(resources.len(), reversed),
            wholes: Vec::new(),
            parts: Edges::default(),
        };
        graph.wholes = graph.indices().map(|it| graph.outermost(it)).collect();
        let parts = graph.indices().filter(|&it| graph.wholes[it] != it);
        let parts = parts.map(|part| (graph.wholes[part], Relation::PartOf, part));
        graph.parts = Edges::new(resources.len(), parts);
        graph
    }

    fn outermost(&self, start: ResourceIndex) -> ResourceIndex {
        let mut current = start;
        for _ in 0..MAX_PART_DEPTH {
            match self.targets(current, Relation::PartOf).next() {
                Some(parent) => current = parent,
                None => return current,
            }
        }
        start
    }

    /// Every resource.
    pub fn indices(&self) -> impl Iterator<Item = ResourceIndex> + Clone + use<> {
        ResourceIndex::all(self.resources.len())
    }

    /// The resources that are not part of another.
    pub fn wholes(&self) -> impl Iterator<Item = ResourceIndex> {
        self.indices().filter(|&it| self.wholes[it] == it)
    }

    /// The resource with this id in this account.
    pub fn find(&self, account: &AccountId, id: &str) -> Option<ResourceIndex> {
        self.by_id.get(&(account, id)).copied()
    }

    /// The outermost resource that this is a part of, or itself.
    pub fn whole(&self, index: ResourceIndex) -> ResourceIndex {
        self.wholes[index]
    }

    /// A whole and all its parts.
    pub fn with_parts(&self, whole: ResourceIndex) -> impl Iterator<Item = ResourceIndex> {
        std::iter::once(whole).chain(self.parts.related(whole, Relation::PartOf))
    }

    /// The resources to which this one has the relation.
    pub fn targets(
        &self,
        from: ResourceIndex,
        relation: Relation,
    ) -> impl Iterator<Item = ResourceIndex> {
        self.outgoing.related(from, relation)
    }

    /// The resources that have the relation to this one.
    pub fn sources(
        &self,
        to: ResourceIndex,
        relation: Relation,
    ) -> impl Iterator<Item = ResourceIndex> {
        self.incoming.related(to, relation)
    }

    /// Whether it does no work of its own.
    pub fn is_passive(&self, index: ResourceIndex) -> bool {
        self.resources[index].activity == Activity::Passive
    }

    /// What a resource needs directly in order to work.
    ///
    /// Something that works needs its parts. A VPC does not need its main route table: only the
    /// subnets that use it do.
    pub fn needs(&self, user: ResourceIndex) -> impl Iterator<Item = ResourceIndex> {
        let relations = [
            Relation::PartOf,
            Relation::BlocksDeletionOf,
            Relation::Needs,
        ]
        .into_iter();
        let used = relations.flat_map(move |relation| self.targets(user, relation));
        let parts = (!self.is_passive(user)).then(|| self.sources(user, Relation::PartOf));
        used.chain(parts.into_iter().flatten())
    }

    /// For each resource, the nearest of these roots that needs it, directly or not.
    pub fn needed_by(
        &self,
        roots: impl IntoIterator<Item = ResourceIndex>,
    ) -> Vec<Option<ResourceIndex>> {
        let mut reached = vec![None; self.resources.len()];
        let mut queue: VecDeque<_> = roots.into_iter().map(|root| (root, root)).collect();
        while let Some((index, root)) = queue.pop_front() {
            if reached[index].is_none() {
                reached[index] = Some(root);
                queue.extend(self.needs(index).map(|next| (next, root)));
            }
        }
        reached
    }

    /// Whether each resource is joined to one of `starts` by relations of any sort and direction.
    pub fn joined_to(&self, starts: impl IntoIterator<Item = ResourceIndex>) -> Vec<bool> {
        let mut joined = vec![false; self.resources.len()];
        let mut pending = Vec::from_iter(starts);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut joined[index], true) {
                let ends = self
                    .outgoing
                    .of(index)
                    .iter()
                    .chain(self.incoming.of(index));
                pending.extend(ends.map(|&(_, other)| other));
            }
        }
        joined
    }
}

type Edge = (ResourceIndex, Relation, ResourceIndex);

/// The edges of every resource in one list, since a list for each would outweigh the edges.
#[derive(Default)]
struct Edges {
    /// Where the edges of each resource start, and last where they all end.
    starts: Vec<usize>,
    /// Sorted within each resource, so that one relation is found without a walk through the others.
    ends: Vec<(Relation, ResourceIndex)>,
}

impl Edges {
    fn new(resources: usize, edges: impl Iterator<Item = Edge> + Clone) -> Self {
        let Some((_, relation, to)) = edges.clone().next() else {
            let (starts, ends) = (vec![0; resources + 1], Vec::new());
            return Self { starts, ends };
        };
        let mut starts = vec![0; resources + 1];
        edges
            .clone()
            .for_each(|(from, ..)| starts[from.get() + 1] += 1);
        (0..resources).for_each(|it| starts[it + 1] += starts[it]);
        let (mut next, mut ends) = (starts.clone(), vec![(relation, to); starts[resources]]);
        for (from, relation, to) in edges {
            ends[next[from]] = (relation, to);
            next[from] += 1;
        }
        for own in starts.windows(2) {
            ends[own[0]..own[1]].sort_by_key(|&(relation, _)| relation);
        }
        Self { starts, ends }
    }

    fn of(&self, index: ResourceIndex) -> &[(Relation, ResourceIndex)] {
        &self.ends[self.starts[index]..self.starts[index.get() + 1]]
    }

    fn related(
        &self,
        index: ResourceIndex,
        wanted: Relation,
    ) -> impl Iterator<Item = ResourceIndex> {
        let own = self.of(index);
        let start = own.partition_point(|&(relation, _)| relation < wanted);
        let end = own.partition_point(|&(relation, _)| relation <= wanted);
        own[start..end].iter().map(|&(_, other)| other)
    }
}
