//! Carries a reason from a resource to all that it needs.

use std::collections::BTreeMap;

use unmoor_core::{Graph, ResourceIndex};

/// The resources for which there is a reason, each with it.
pub(crate) fn with_reason<T>(
    graph: &Graph,
    reason: impl Fn(ResourceIndex) -> Option<T>,
) -> BTreeMap<ResourceIndex, T> {
    let all = graph.indices();
    all.filter_map(|index| Some((index, reason(index)?)))
        .collect()
}

/// Some resources, each with a reason, and all that they need.
pub(crate) struct NeededBy<T> {
    roots: BTreeMap<ResourceIndex, T>,
    /// Empty if there are no roots, as is usual.
    nearest_root: Vec<Option<ResourceIndex>>,
}

impl<T> NeededBy<T> {
    pub fn new(graph: &Graph, roots: BTreeMap<ResourceIndex, T>) -> Self {
        let nearest_root = match roots.is_empty() {
            true => Vec::new(),
            false => graph.needed_by(roots.keys().copied()),
        };
        Self {
            roots,
            nearest_root,
        }
    }

    /// The root that reaches this resource, and its reason.
    pub fn to(&self, index: ResourceIndex) -> Option<(ResourceIndex, &T)> {
        let root = (*self.nearest_root.get(index.get())?)?;
        Some((root, self.roots.get(&root)?))
    }
}
