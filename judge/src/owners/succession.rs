//! Tells whether one owner took a resource over from another.
//!
//! An owner is switched to Orphan and deleted, a second one imports its resource, and later that is
//! deleted for good. The first one's policy must then no longer keep the resource. But if the two
//! came in the other order, or overlapped, it must. So the order has to be certain.

use unmoor_core::MAX_SKEW;

use super::known::{KnownOwner, Presence};

/// Whether `earlier` was gone before `later` ended.
pub(crate) fn succeeds(later: &KnownOwner, earlier: &KnownOwner) -> bool {
    // An owner in a cluster that is not being read may well be there still.
    let is_gone = earlier.presence == Presence::Gone || earlier.record.gone_at.is_some();
    let ended = later.owner().deleted_at.unwrap_or(later.record.seen_at);
    let is_seen_later = later.owner().created >= earlier.owner().created
        && later.record.seen_at > earlier.record.seen_at
        && ended.as_second() >= earlier.record.seen_at.as_second();
    // A restore of etcd brings an old object back, and then its order is not that of creation.
    let may_be_back =
        earlier.record.returned || earlier.record.seen_at.duration_since(ended) > MAX_SKEW;
    is_gone && (is_seen_later || (took_the_name(later, earlier) && !may_be_back))
}

/// Sightings are stamped by collectors, whose clocks may be fast. One name has one object at a
/// time, so for two objects of one name the API server's own clock tells the order.
fn took_the_name(later: &KnownOwner, earlier: &KnownOwner) -> bool {
    let (new, old) = (later.owner(), earlier.owner());
    old.created.is_some()
        && new.created > old.created
        && (later.source, &new.object) == (earlier.source, &old.object)
        && new.created >= old.deleted_at
}
