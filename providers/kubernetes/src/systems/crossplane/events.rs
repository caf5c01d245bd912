//! The Events in which a provider says that it asked AWS to delete something.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use unmoor_core::{Basis, ObjectName, Owner, OwnerRole, Target, Uid, name_before_suffix};

use super::{community, managed, stack, upjet};
use crate::object::Reference;
use crate::systems::claims::claim;
use crate::systems::mapping::Mapping;
use crate::systems::owner_draft::lone_stack;

/// The owners that such Events describe, each with the time of its first request.
#[derive(Default)]
pub(crate) struct DeletionEvents {
    owners: BTreeMap<Uid, Owner>,
    versions: BTreeMap<Uid, u64>,
}

impl DeletionEvents {
    /// The field selector for these Events.
    pub const SELECTOR: &str = "reason=DeletedExternalResource";

    /// Takes note of an Event. Any other sort is ignored, since Events only ever add proof.
    pub fn add(&mut self, event: &Value) {
        let Some(owner) = owner_in(event) else {
            return;
        };
        let version = event["involvedObject"]["resourceVersion"].as_str();
        // A watch from version 0 would begin with the present.
        if let Some(version @ 1..) = version.and_then(|it| it.parse::<u64>().ok()) {
            let latest = self.versions.entry(owner.uid.clone()).or_default();
            *latest = version.max(*latest);
        }
        let known = self.owners.get(&owner.uid);
        if known.is_none_or(|known| owner.deleted_at < known.deleted_at) {
            self.owners.insert(owner.uid.clone(), owner);
        }
    }

    /// The latest resource version that an Event gives for each owner.
    pub fn versions(&self) -> BTreeMap<Uid, u64> {
        self.versions.clone()
    }

    pub fn into_owners(self) -> Vec<Owner> {
        self.owners.into_values().collect()
    }
}

fn owner_in(event: &Value) -> Option<Owner> {
    let text = |pointer: &str| event.pointer(pointer)?.as_str();
    let involved = Reference::deserialize(&event["involvedObject"]).ok()?;
    let object = involved.object(None);
    let (group, kind) = (&object.group, &object.kind);
    let mapping = upjet::mapping(group, kind).or_else(|| community::mapping(group, kind))?;
    let resource = mapping.resource()?;
    let mut reporters = ["/reportingComponent", "/source/component"]
        .into_iter()
        .filter_map(text);
    if text("/reason") != DeletionEvents::SELECTOR.strip_prefix("reason=")
        || matches!(mapping, Mapping::Adopted(_))
        || !reporters.any(|reporter| is_controller_of(reporter, &object))
    {
        return None;
    }
    let at: Timestamp = text("/firstTimestamp")
        .or(text("/eventTime"))?
        .parse()
        .ok()?;
    let stack = match name_before_suffix(&object.name) {
        Some(composite) => stack(object.namespace.as_deref(), composite),
        None => lone_stack(&object),
    };
    let uid = involved.uid.filter(|uid| !uid.is_empty())?;
    let mut owner = Owner::new(uid, object, stack, OwnerRole::Managing);
    owner.deleted_at = Some(at);
    owner.finalizer = Some(managed::FINALIZER.to_owned());
    owner.marks.push(managed::mark(&owner.object));
    let name = text("/metadata/annotations/external-name")?;
    let target = match resource.named(name, None) {
        // The Event does not say which cluster a nodegroup is in, which leaves its mark.
        None if resource.is_in_cluster() => Target::OneMarked {
            kind: resource.kind(),
        },
        target => target?,
    };
    claim(&mut owner, Basis::Spec, [target]);
    Some(owner)
}

/// A provider names a controller `managed/<kind>.<group>` or `managed/<group>/<version>, kind=…`.
/// The community provider leaves out the group for nodegroups and Fargate profiles.
fn is_controller_of(reporter: &str, object: &ObjectName) -> bool {
    let (group, kind) = (&object.group, object.kind.to_lowercase());
    reporter == format!("managed/{kind}.{group}")
        || (reporter == format!("managed/{kind}") && group.ends_with(community::DOMAIN))
        || (reporter.starts_with(&format!("managed/{group}/"))
            && reporter.ends_with(&format!(", kind={kind}")))
}
