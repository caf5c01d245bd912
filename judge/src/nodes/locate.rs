//! Finds a Node's machine.

use std::collections::{BTreeMap, BTreeSet};

use unmoor_core::ResourceId;
use unmoor_core::nodes::{
    Machine, MachineLookup, MachineRef, Machines, NodeIdentity, NotFound, Observation, Power,
};

/// The machines, indexed for the Nodes of one cluster.
pub(super) struct MachineIndex<'a> {
    machines: &'a Machines,
    by_address: BTreeMap<&'a str, Vec<&'a Machine>>,
    /// The machines in each VPC that some present Node could be.
    fitting: BTreeMap<&'a Option<ResourceId>, BTreeSet<&'a ResourceId>>,
}

impl<'a> MachineIndex<'a> {
    pub fn new(seen: &'a Observation) -> Self {
        let mut index = Self {
            machines: &seen.machines,
            by_address: BTreeMap::new(),
            fitting: BTreeMap::new(),
        };
        for machine in seen
            .machines
            .all
            .values()
            .filter(|it| it.power != Power::Terminated)
        {
            for address in &machine.addresses {
                index.by_address.entry(address).or_default().push(machine);
            }
        }
        for node in seen.nodes.values() {
            for machine in index.candidates(&node.identity) {
                index
                    .fitting
                    .entry(&machine.network)
                    .or_default()
                    .insert(&machine.at.id);
            }
        }
        index
    }

    /// Whether some present Node has this machine, or could have it.
    pub fn has_node(&self, machine: &Machine) -> bool {
        self.fitting
            .get(&machine.network)
            .is_some_and(|ids| ids.contains(&machine.at.id))
    }

    /// An earlier match stands, so that no later machine with the same address takes its place.
    pub fn locate(&self, identity: &NodeIdentity, matched: Option<&MachineRef>) -> MachineLookup {
        let not_found = if self.machines.complete {
            NotFound::Outside
        } else {
            NotFound::Unread
        };
        if let Some(id) = matched.map(|at| &at.id).or(identity.instance.as_ref()) {
            return match (self.machines.all.get(id), matched) {
                (Some(machine), _) if machine.power == Power::Terminated => {
                    MachineLookup::Gone(machine.at.clone())
                }
                (Some(machine), _) => MachineLookup::Found(Box::new(machine.clone())),
                (None, Some(at)) if self.machines.listed.contains(&at.scope) => {
                    MachineLookup::Gone(at.clone())
                }
                (None, _) => MachineLookup::Unknown(not_found),
            };
        }
        MachineLookup::Unknown(match self.candidates(identity)[..] {
            _ if identity.address.is_none() => NotFound::Untraceable,
            // What was not read could have the same address.
            _ if !self.machines.complete => NotFound::Unread,
            [] => NotFound::Outside,
            [only] if self.has_neighbour(only) => {
                return MachineLookup::Found(Box::new(only.clone()));
            }
            [_] => NotFound::Uncorroborated,
            _ => NotFound::Ambiguous,
        })
    }

    /// A machine that was launched after the Node was made only reuses its address.
    fn candidates(&self, identity: &NodeIdentity) -> Vec<&'a Machine> {
        if let Some(id) = &identity.instance {
            return self.machines.all.get(id).into_iter().collect();
        }
        // Kubernetes keeps whole seconds.
        let came_first = |it: &&Machine| {
            it.launched
                .is_some_and(|at| at.as_second() <= identity.created.as_second())
        };
        let fitting = identity
            .address
            .as_deref()
            .and_then(|it| self.by_address.get(it));
        fitting
            .into_iter()
            .flatten()
            .copied()
            .filter(came_first)
            .collect()
    }

    /// Private ranges repeat from account to account, so one address alone shows little.
    fn has_neighbour(&self, machine: &Machine) -> bool {
        let mut fitting = self.fitting.get(&machine.network).into_iter().flatten();
        fitting.any(|id| **id != machine.at.id)
    }
}
