//! Records which Nodes each cluster has, so that `nodes` knows a machine that outlives its Node.

use std::collections::BTreeSet;

use futures::StreamExt;
use jiff::Timestamp;
use unmoor_core::Ledger;
use unmoor_kubernetes::Cluster;

use super::retry::{identify, until_done};
use crate::ledger::{Ledgers, ignore_damaged_records};

/// Never ends. Each listing is written before the next is taken.
pub(super) async fn record(cluster: Cluster, ledger: Ledgers) {
    let uid = identify(&cluster).await;
    let mut listings = cluster.watch_nodes();
    while let Some(listing) = listings.next().await {
        let Ok(nodes) = listing.inspect_err(|error| tracing::warn!("{error}")) else {
            continue;
        };
        let now = Timestamp::now();
        let record_nodes = |ledger: &mut Ledger| {
            if !nodes.is_empty() || ledger.node_history(&uid).is_some() {
                ledger.node_history_mut(&uid).record_nodes(&nodes, now);
            }
        };
        let ids = BTreeSet::from([Ledger::node_history_id(&uid)]);
        until_done("record Nodes", || async {
            ignore_damaged_records(ledger.own().update_stacks(&ids, &record_nodes).await)
        })
        .await;
    }
}
