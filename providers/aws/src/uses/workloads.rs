//! The machines that are being collected, whose pods may be the clients of something beside them.

use std::collections::{BTreeSet, HashMap};

use unmoor_core::{Activity, Resource, ResourceId};
use unmoor_kinds::INTERFACE;

use crate::describe::Describe;

/// What works in which VPC.
#[derive(Debug, Default)]
pub(crate) struct Workloads {
    at_work: HashMap<ResourceId, (ResourceId, Activity)>,
    going: HashMap<ResourceId, BTreeSet<ResourceId>>,
}

impl Workloads {
    pub fn of<'a>(resources: impl Iterator<Item = &'a Resource>) -> Self {
        let works = |it: &&Resource| {
            it.activity != Activity::Passive && it.kind != INTERFACE && !it.is_part()
        };
        let entry = |it: &Resource| Some((it.id.clone(), (it.network.clone()?, it.activity)));
        Self {
            at_work: resources.filter(works).filter_map(entry).collect(),
            going: HashMap::new(),
        }
    }

    /// Notes that a resource may go.
    pub fn add(&mut self, id: &ResourceId) {
        if let Some((vpc, Activity::Machine | Activity::Pool)) = self.at_work.get(id) {
            self.going
                .entry(vpc.clone())
                .or_default()
                .insert(id.clone());
        }
    }

    /// The machines and pools that may go, in the VPC of a resource.
    pub fn beside(&self, id: &ResourceId) -> Option<&BTreeSet<ResourceId>> {
        self.going.get(&self.at_work.get(id)?.0)
    }
}
