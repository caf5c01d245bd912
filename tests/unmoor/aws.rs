//! The AWS provider against the simulator, through the real SDK and on a paused clock.

mod accounts;
mod databases;
mod deleting;
mod grants;
mod history;
mod keys;
mod pacing;
mod policies;
mod protection;
mod reading;
mod relations;
mod s3;
mod settings;
mod stores;
mod table;
mod targets;
mod unchecked;
mod users;
pub mod world;

use unmoor_aws::{Reader, Settings, connect};
use unmoor_core::{Inventory, Resource};
use unmoor_simulator::Simulator;

const ACCESS_KEY: &str = "provider-test";

fn settings(aws: &Simulator) -> Settings {
    let mut settings = unmoor::demo::settings(aws);
    settings.endpoint.as_mut().unwrap().access_key = ACCESS_KEY.into();
    settings
}

async fn reader_with(settings: &Settings) -> Reader {
    connect(settings).await.unwrap().readers.remove(0)
}

pub async fn reader(aws: &Simulator) -> Reader {
    reader_with(&settings(aws)).await
}

/// Everything that the reader can see, which must have no gap.
pub async fn read(reader: &Reader) -> Inventory {
    let inventory = read_with_gaps(reader).await;
    assert_eq!(inventory.gaps, []);
    inventory
}

async fn read_with_gaps(reader: &Reader) -> Inventory {
    let mut inventory = reader.read(reader.regions()).await;
    let mut demand = unmoor_aws::Demand::default();
    for scope in inventory.listed.keys() {
        for row in unmoor_kinds::ALL {
            demand.add(scope, &row.kind(), unmoor_aws::DemandReason::Named);
        }
    }
    unmoor_aws::add_linked(&mut inventory, reader.read_on_demand(&demand).await);
    inventory
}

#[track_caller]
pub fn find<'a>(inventory: &'a Inventory, id: &str) -> &'a Resource {
    let found = inventory.resources.iter().find(|r| r.id.as_str() == id);
    found.unwrap_or_else(|| panic!("{id} was not listed"))
}

/// The resource as it is just before a change.
async fn fresh(reader: &Reader, id: &str) -> Resource {
    let locator = find(&read(reader).await, id).locator();
    reader.refresh_in_full(&[locator]).await.unwrap().remove(0)
}
