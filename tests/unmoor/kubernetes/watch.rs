//! Following owners as they change.

use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use unmoor_core::OwnerBrake;
use unmoor_kubernetes::WatchEvent::{self, Changed, Listed, Removed};

use super::{FINALIZER, VPCS, cluster, managed};
use crate::support::api_server::{ADMIN, ApiServer};

/// Skips to the first event that fits. Passing over a removal fails the test.
async fn expect(
    events: &mut (impl Stream<Item = WatchEvent> + Unpin),
    fits: impl Fn(&WatchEvent) -> bool,
) {
    let search = async {
        loop {
            let event = events.next().await.unwrap();
            if fits(&event) {
                return;
            }
            assert!(!matches!(event, Removed(_)), "{event:?}");
        }
    };
    tokio::time::timeout(Duration::from_secs(180), search)
        .await
        .unwrap();
}

#[tokio::test]
async fn a_watch_outlives_a_late_crd_and_a_restart_and_sees_a_short_life() {
    let mut server = ApiServer::start().await;
    let events = &mut cluster(&server, ADMIN)
        .await
        .watch(stream::pending().boxed());
    expect(
        events,
        |it| matches!(it, Listed(all) if all.owners.is_empty()),
    )
    .await;

    let crd = server.define(VPCS).await;
    let kept = server.create(&managed(VPCS, "kept", &[FINALIZER])).await;
    expect(
        events,
        |it| matches!(it, Listed(all) if all.owners.len() == 1),
    )
    .await;

    let brief = server.create(&managed(VPCS, "brief", &[FINALIZER])).await;
    server.remove(&brief).await;
    expect(events, |it| {
        matches!(it, Removed(owner) if owner.object.name == "brief"
            && owner.deleted_at.is_some() && owner.finalizer.is_some())
    })
    .await;

    // An unrelated write moves the store on, so the restarted server finds the watches expired.
    server.create_namespace("unrelated").await;
    server.restart().await;
    expect(
        events,
        |it| matches!(it, Listed(all) if all.owners.len() == 1),
    )
    .await;

    server.delete(&crd).await;
    let brakes = [OwnerBrake::DefinitionTerminating];
    expect(events, |it| {
        // A late relist may bring the news in place of the watch.
        let owner = match it {
            Changed(owners) => &owners[0],
            Listed(all) => &*all.owners[0],
            _ => return false,
        };
        owner.deleted_at.is_some() && owner.brakes == brakes
    })
    .await;
    server.remove(&kept).await;
    expect(
        events,
        |it| matches!(it, Removed(owner) if owner.brakes.len() == 1),
    )
    .await;
    expect(
        events,
        |it| matches!(it, Listed(all) if all.owners.is_empty()),
    )
    .await;
}
