//! Gives each Node its condition, with the evidence.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use unmoor_core::ledger::NodeRecord;
use unmoor_core::nodes::{
    Condition, Finding, Machine, MachineLookup, Node, NotFound, Power, Tainter,
};
use unmoor_core::{DisplayTime, Note, ResourceId, Uid};

use super::finalizers;
use super::inputs::Inputs;
use super::locate::MachineIndex;

/// Enough to recognise an outage by. The report has every Node anyway.
const NAMES_SHOWN: usize = 10;

impl Inputs<'_> {
    pub(super) fn judge(&self) -> Vec<Finding> {
        let machines = MachineIndex::new(self.seen);
        let mut findings = Vec::new();
        let mut gone = Vec::new();
        for (uid, record) in &self.node_history.nodes {
            let finding = undecided(uid, record, &machines);
            match (self.seen.nodes.get(uid), record.gone_at) {
                (Some(node), _) => findings.push(self.judge_present(finding, node)),
                (None, Some(gone_at)) => gone.push((gone_at, finding)),
                (None, None) => {}
            }
        }
        let mut taken = self.taken_elsewhere();
        taken.extend(
            findings
                .iter()
                .filter_map(|it| Some(it.machine()?.id.clone())),
        );
        // A machine that has had several Nodes is judged by the last.
        gone.sort_by_key(|(gone_at, _)| std::cmp::Reverse(*gone_at));
        for (gone_at, finding) in gone {
            let may_be_zombie = match &finding.lookup {
                MachineLookup::Found(it) => {
                    taken.insert(it.at.id.clone())
                        && !machines.has_node(it)
                        && outlives_node(it, &finding, gone_at)
                }
                MachineLookup::Unknown(reason) => {
                    matches!(reason, NotFound::Unread | NotFound::Ambiguous)
                }
                MachineLookup::Gone(_) => false,
            };
            if may_be_zombie {
                findings.push(self.judge_gone(finding, gone_at));
            }
        }
        findings.sort_by(|a, b| (a.condition, &a.name).cmp(&(b.condition, &b.name)));
        findings
    }

    fn judge_present(&self, mut finding: Finding, node: &Node) -> Finding {
        if let Some(at) = node.deleted_at {
            finding.note(
                "deleted",
                format!("it was deleted at {}, and is still there", DisplayTime(at)),
            );
            finding
                .evidence
                .extend(node.finalizers.iter().map(|it| finalizers::explain(it)));
            self.after_grace(&mut finding, at, Condition::Stuck);
        } else if let Some(stop) = finding.stop {
            finding.condition = Condition::Unresponsive;
            let at = DisplayTime(stop.at);
            match node.out_of_service {
                Some(_) => finding.note(
                    "fenced",
                    format!(
                        "unmoor fenced it at {at}; repair and start its machine, or delete the Node"
                    ),
                ),
                None => finding.note(
                    "fence-begun",
                    format!("unmoor began to fence it at {at}, and it is not yet tainted"),
                ),
            }
        } else if let Some(since) = node.unready_since {
            finding.note(
                "not-ready",
                format!("it has not been Ready since {}", DisplayTime(since)),
            );
            if finding.power() == Some(Power::Running) {
                // A machine that was just started needs time to boot.
                let started = finding.lookup.machine().and_then(|it| it.started);
                let since = started.map_or(since, |at| at.max(since));
                self.after_grace(&mut finding, since, Condition::Unresponsive);
            }
        } else {
            finding.condition = Condition::Healthy;
            finding.note("ready", "it is Ready");
            if node.out_of_service == Some(Tainter::Unmoor) {
                finding.note("recovered", "it still has the taint from unmoor's fence");
            }
        }
        finding.evidence.push(finding.lookup.note());
        let is_off = finding.power() == Some(Power::Stopped) && !node.is_ready();
        if is_off && finding.stop.is_none() && node.out_of_service.is_none() {
            finding.note("stopped-by-another", "unmoor did not stop it, and does not taint a Node that someone may be about to start");
        }
        finding
    }

    fn judge_gone(&self, mut finding: Finding, gone_at: Timestamp) -> Finding {
        finding.note(
            "node-gone",
            format!("its Node was found gone at {}", DisplayTime(gone_at)),
        );
        finding.evidence.push(finding.lookup.note());
        if finding.lookup.machine().is_some() {
            self.after_grace(&mut finding, gone_at, Condition::Zombie);
            finding.evidence.extend(self.unready_since(gone_at));
        }
        finding
    }

    fn after_grace(&self, finding: &mut Finding, since: Timestamp, condition: Condition) {
        if self.is_past_grace(finding, since) {
            finding.condition = condition;
        } else {
            let until = since
                .saturating_add(self.grace_of(finding))
                .unwrap_or(Timestamp::MAX);
            finding.note(
                "grace",
                format!("it counts as {condition} from {}", DisplayTime(until)),
            );
        }
    }

    /// A time ahead of unmoor's clock has used up no grace.
    pub(super) fn is_past_grace(&self, finding: &Finding, since: Timestamp) -> bool {
        self.now.duration_since(since.min(self.now)) >= self.grace_of(finding)
    }

    fn grace_of(&self, finding: &Finding) -> SignedDuration {
        let account = finding.machine().map(|at| &at.scope.account);
        let own = account.and_then(|it| self.policy.grace_by_account.get(it));
        *own.unwrap_or(&self.policy.grace)
    }

    /// The Nodes that a zombie may have taken with it, by still answering as their API server.
    fn unready_since(&self, gone_at: Timestamp) -> Option<Note> {
        // Without the watcher, a Node is found gone up to a pass or two after it went.
        const LEAD_SECONDS: i64 = 10 * 60;
        let is_since = |at: Timestamp| at.as_second() >= gone_at.as_second() - LEAD_SECONDS;
        let nodes = self
            .seen
            .nodes
            .values()
            .filter(|it| it.deleted_at.is_none() && it.unready_since.is_some_and(is_since));
        let names: BTreeSet<_> = nodes.map(|it| it.identity.name.as_str()).collect();
        let mut list = Vec::from_iter(names.iter().copied().take(NAMES_SHOWN)).join(", ");
        if names.len() > NAMES_SHOWN {
            list += &format!(" and {} more", names.len() - NAMES_SHOWN);
        }
        let message = format!("these Nodes went NotReady since about then: {list}");
        (!names.is_empty()).then(|| Note::new("not-ready-since", message))
    }

    /// The machines that the ledger knows as Nodes of other clusters.
    fn taken_elsewhere(&self) -> BTreeSet<ResourceId> {
        let others = self
            .ledger
            .node_histories()
            .filter(|(cluster, _)| **cluster != self.seen.cluster);
        let present = others
            .flat_map(|(_, node_history)| node_history.nodes.values())
            .filter(|it| it.gone_at.is_none());
        let machine = |it: &NodeRecord| {
            it.machine
                .as_ref()
                .map(|at| at.id.clone())
                .or(it.identity.instance.clone())
        };
        present.filter_map(machine).collect()
    }
}

/// A machine that someone started after its Node had gone is wanted for something else.
fn outlives_node(machine: &Machine, finding: &Finding, gone_at: Timestamp) -> bool {
    match machine.power {
        Power::Running => machine.started.is_none_or(|at| at <= gone_at),
        Power::Stopping => finding.stop.is_some(),
        _ => false,
    }
}

/// A finding that has its Node's machine, and no condition yet.
fn undecided(uid: &Uid, record: &NodeRecord, machines: &MachineIndex) -> Finding {
    let lookup = machines.locate(&record.identity, record.machine.as_ref());
    Finding {
        uid: uid.clone(),
        name: record.identity.name.clone(),
        condition: Condition::Unknown,
        evidence: Vec::new(),
        stop: lookup.machine().and_then(|it| record.stop_of(it)),
        lookup,
    }
}
