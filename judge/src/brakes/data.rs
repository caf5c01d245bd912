//! Which resources count as data.

use unmoor_core::{Activity, Brake, Content, Graph, Policy, Relation, Resource, ResourceIndex};

/// What is lost with a resource or a part.
///
/// A machine's own disks count for nothing, or every root disk would. The machine's content says
/// whether they hold data, and its snapshot copies them.
pub(crate) fn at_stake(graph: &Graph, at: ResourceIndex) -> Content {
    let mut wholes = graph.targets(at, Relation::PartOf);
    match wholes.any(|whole| graph.resources[whole].activity == Activity::Machine) {
        true => Content::Configuration,
        false => graph.resources[at].content,
    }
}

/// What holds a resource with this content, unless `--delete-data` covers its kind.
pub(crate) fn brake(policy: &Policy, resource: &Resource, content: Content) -> Option<Brake> {
    let covered = &policy.rules_of(&resource.scope.account).delete_data;
    let is_held = content != Content::Configuration && !covered.contains(&resource.kind);
    is_held.then(|| Brake::Data(resource.kind.clone()))
}

/// What holds a full bucket or repository whatever the flags, and whoever approves.
pub(crate) fn unless_emptied(resource: &Resource, may_be_emptied: bool) -> Option<Brake> {
    (resource.content == Content::Objects && !may_be_emptied).then_some(Brake::NotEmpty)
}
