//! How a stack's record says which notices were sent: as `channel:topic`, or `channel:topic:time`
//! for a topic that can recur.

use jiff::Timestamp;
use unmoor_core::ledger::StackRecord;

use super::notice::Topic;

/// A way to reach people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Channel {
    Webhook,
    Events,
}

impl Channel {
    fn key(self, topic: Topic, stamp: Option<Timestamp>) -> String {
        let channel = match self {
            Self::Webhook => "webhook",
            Self::Events => "events",
        };
        let stamp = stamp.map(|at| format!(":{at}")).unwrap_or_default();
        format!("{channel}:{}{stamp}", topic.reason())
    }

    pub fn has_sent(self, record: &StackRecord, topic: Topic, stamp: Option<Timestamp>) -> bool {
        record.notified.contains(&self.key(topic, stamp))
    }

    /// The stamp of the last notice on this topic.
    pub fn last_sent(self, record: &StackRecord, topic: Topic) -> Option<Timestamp> {
        let prefix = self.key(topic, None) + ":";
        let stamps = record
            .notified
            .iter()
            .filter_map(|key| key.strip_prefix(&prefix)?.parse().ok());
        stamps.max()
    }

    pub fn note_sent(self, record: &mut StackRecord, topic: Topic, stamp: Option<Timestamp>) {
        let earlier = self.key(topic, None);
        record.notified.retain(|key| !key.starts_with(&earlier));
        record.notified.insert(self.key(topic, stamp));
    }
}

/// Whether any notice of a finding was sent.
pub(super) fn has_findings(record: &StackRecord) -> bool {
    record.notified.iter().any(|key| is_finding(key))
}

pub(super) fn forget_findings(record: &mut StackRecord) {
    record.notified.retain(|key| !is_finding(key));
}

/// The other topics outlast a stack's leftovers, and their stamps tell what is new.
fn is_finding(key: &str) -> bool {
    let lasting = [Topic::Collected, Topic::Hanging].map(|it| Some(it.reason()));
    !lasting.contains(&key.split(':').nth(1))
}
