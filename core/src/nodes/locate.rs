//! Finds a Node's machine.

use std::collections::{BTreeMap, BTreeSet};

use super::{Machine, MachineRef, Machines, Observation, Power, Profile};
use crate::{Note, ResourceId};

/// What is known of a Node's machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Whereabouts {
    Found(Box<Machine>),
    /// AWS says that it is terminated, or no longer lists it where it was.
    Gone(MachineRef),
    Unknown(Doubt),
}

/// Why a machine was not found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    Unread,
    Outside,
    Ambiguous,
    Uncorroborated,
    Untraceable,
}

impl Whereabouts {
    pub fn machine(&self) -> Option<&Machine> {
        match self {
            Self::Found(machine) => Some(machine),
            _ => None,
        }
    }

    pub fn note(&self) -> Note {
        match self {
            Self::Gone(at) => Note::new(
                "machine-gone",
                format!("its machine {} is terminated", at.id),
            ),
            Self::Unknown(doubt) => doubt.note(),
            Self::Found(machine) => {
                let (code, state) = match machine.power {
                    Power::Running => ("machine-running", "is running"),
                    Power::Stopping => ("machine-stopping", "is stopping"),
                    Power::Stopped => ("machine-stopped", "is stopped"),
                    Power::Changing | Power::Terminated => {
                        ("machine-changing", "is starting or being terminated")
                    }
                };
                Note::new(code, format!("its machine {} {state}", machine.at.id))
            }
        }
    }
}

impl Doubt {
    fn note(self) -> Note {
        let (code, message) = match self {
            Self::Unread => (
                "machine-unread",
                "its machine was not checked, because AWS was not read in full",
            ),
            Self::Outside => (
                "machine-outside",
                "its machine is not in the accounts and regions that were read, and was never seen \
                 there; add its place with --region or --assume-role",
            ),
            Self::Ambiguous => (
                "machine-ambiguous",
                "its address fits machines in several VPCs; read only the cluster's own account and region",
            ),
            Self::Uncorroborated => (
                "machine-uncorroborated",
                "its address fits a machine in a VPC that has no other Node of this cluster, which \
                 may be chance; check the credentials and --region",
            ),
            Self::Untraceable => (
                "machine-untraceable",
                "it names no EC2 instance, and has no address that could be one's",
            ),
        };
        Note::new(code, message)
    }
}

/// The machines, indexed for the Nodes of one cluster.
pub(super) struct Atlas<'a> {
    machines: &'a Machines,
    by_address: BTreeMap<&'a str, Vec<&'a Machine>>,
    /// The machines in each VPC that some present Node could be.
    fitting: BTreeMap<&'a Option<ResourceId>, BTreeSet<&'a ResourceId>>,
}

impl<'a> Atlas<'a> {
    pub fn new(seen: &'a Observation) -> Self {
        let mut atlas = Self {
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
                atlas.by_address.entry(address).or_default().push(machine);
            }
        }
        for node in seen.nodes.values() {
            for machine in atlas.candidates(&node.profile) {
                atlas
                    .fitting
                    .entry(&machine.network)
                    .or_default()
                    .insert(&machine.at.id);
            }
        }
        atlas
    }

    /// Whether some present Node has this machine, or could have it.
    pub fn has_node(&self, machine: &Machine) -> bool {
        self.fitting
            .get(&machine.network)
            .is_some_and(|ids| ids.contains(&machine.at.id))
    }

    /// An earlier match stands, so that no later machine with the same address takes its place.
    pub fn locate(&self, profile: &Profile, matched: Option<&MachineRef>) -> Whereabouts {
        let not_found = if self.machines.complete {
            Doubt::Outside
        } else {
            Doubt::Unread
        };
        if let Some(id) = matched.map(|at| &at.id).or(profile.instance.as_ref()) {
            return match (self.machines.all.get(id), matched) {
                (Some(machine), _) if machine.power == Power::Terminated => {
                    Whereabouts::Gone(machine.at.clone())
                }
                (Some(machine), _) => Whereabouts::Found(Box::new(machine.clone())),
                (None, Some(at)) if self.machines.listed.contains(&at.scope) => {
                    Whereabouts::Gone(at.clone())
                }
                (None, _) => Whereabouts::Unknown(not_found),
            };
        }
        Whereabouts::Unknown(match self.candidates(profile)[..] {
            _ if profile.address.is_none() => Doubt::Untraceable,
            // What was not read could have the same address.
            _ if !self.machines.complete => Doubt::Unread,
            [] => Doubt::Outside,
            [only] if self.has_neighbour(only) => {
                return Whereabouts::Found(Box::new(only.clone()));
            }
            [_] => Doubt::Uncorroborated,
            _ => Doubt::Ambiguous,
        })
    }

    /// A machine that was launched after the Node was made only reuses its address.
    fn candidates(&self, profile: &Profile) -> Vec<&'a Machine> {
        if let Some(id) = &profile.instance {
            return self.machines.all.get(id).into_iter().collect();
        }
        // Kubernetes keeps whole seconds.
        let came_first = |it: &&Machine| {
            it.launched
                .is_some_and(|at| at.as_second() <= profile.created.as_second())
        };
        let fitting = profile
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
