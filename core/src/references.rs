//! What the live objects of a cluster need in AWS, without owning it.

use std::collections::BTreeMap;

use crate::{Arn, Kind, ObjectName, ResourceId};

/// The ids that objects name. Only the present counts, so the ledger holds none of this.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct References {
    by_id: BTreeMap<ResourceId, Vec<ObjectName>>,
    /// For each kind of resource, the first unread kind of object that could name it.
    unread: BTreeMap<Kind, String>,
}

impl References {
    /// Notes that this object names this resource.
    pub fn add(&mut self, object: &ObjectName, id: ResourceId) {
        self.by_id
            .entry(short(&id).into())
            .or_default()
            .push(object.clone());
    }

    /// Notes that these objects, which could name resources of these kinds, were not all read.
    pub fn add_unread(&mut self, objects: &str, kinds: impl IntoIterator<Item = Kind>) {
        for kind in kinds {
            self.unread
                .entry(kind)
                .or_insert_with(|| objects.to_owned());
        }
    }

    /// What it says of these resources, and of what could not be read.
    pub fn restricted_to<'a>(&self, ids: impl IntoIterator<Item = &'a ResourceId>) -> Self {
        let named = ids
            .into_iter()
            .filter_map(|id| self.by_id.get_key_value(short(id)));
        Self {
            by_id: named.map(|(id, by)| (id.clone(), by.clone())).collect(),
            unread: self.unread.clone(),
        }
    }

    /// Every id that is named.
    pub fn ids(&self) -> impl Iterator<Item = &ResourceId> {
        self.by_id.keys()
    }

    /// The objects that name this resource.
    pub fn to(&self, id: &ResourceId) -> &[ObjectName] {
        self.by_id.get(short(id)).map_or(&[], Vec::as_slice)
    }

    /// Unread objects that could name a resource of this kind.
    pub fn unread_for(&self, kind: &Kind) -> Option<&String> {
        self.unread.get(kind)
    }
}

/// What a PersistentVolume calls it. EFS has ARNs, and they end in ids that are unique.
fn short(id: &ResourceId) -> &str {
    let in_efs = Arn::parse(id.as_str()).filter(|arn| arn.service == "elasticfilesystem");
    let own = in_efs.and_then(|arn| arn.resource.rsplit('/').next());
    own.unwrap_or(id.as_str())
}
