//! The management cluster as one run sees it.

use std::sync::{Arc, Mutex, OnceLock};

use async_trait::async_trait;
use fastrand::Rng;
use jiff::Timestamp;
use unmoor::demo::ManagementCluster;
use unmoor::pass::OwnerSource;
use unmoor_core::{ClusterUid, Gap, Owner, OwnerBrake, Owners, Search, Shadow};
use unmoor_kubernetes::Depth;

use super::world::World;

/// A safety rule that is put out of action, by hiding from unmoor what the rule looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blindness {
    Pauses,
    KeepTags,
    /// The check before each step gets the owners that the run began with.
    LaterOwners,
}

pub struct Source {
    cluster: Arc<ManagementCluster>,
    world: Arc<Mutex<World>>,
    blindness: Option<Blindness>,
    /// The share of reads that fail.
    fault_rate: f64,
    rng: Mutex<Rng>,
    /// The first read that worked, and the number of events before it.
    first: OnceLock<(Owners, usize)>,
}

impl Source {
    pub fn new(
        world: &Arc<Mutex<World>>,
        blindness: Option<Blindness>,
        fault_rate: f64,
        rng: Rng,
    ) -> Self {
        Self {
            cluster: Arc::clone(&world.lock().unwrap().cluster),
            world: Arc::clone(world),
            blindness,
            fault_rate,
            rng: Mutex::new(rng),
            first: OnceLock::new(),
        }
    }

    /// Tells the oracle that the first read has reached the ledger.
    pub fn note_recorded(&self) {
        if let Some((_, events)) = self.first.get() {
            self.world.lock().unwrap().note_recorded(*events);
        }
    }
}

#[async_trait]
impl OwnerSource for Source {
    async fn read(&self, now: Timestamp, depth: Depth) -> Owners {
        if self.rng.lock().unwrap().f64() < self.fault_rate {
            return outage();
        }
        let mut owners = self.cluster.read(now, depth).await;
        let events = self.world.lock().unwrap().events;
        let (first, _) = self.first.get_or_init(|| (owners.clone(), events));
        match self.blindness {
            Some(Blindness::LaterOwners) => owners = first.clone(),
            Some(Blindness::Pauses) => {
                for owner in &mut owners.listings[0].owners {
                    std::sync::Arc::make_mut(owner)
                        .brakes
                        .retain(|brake| *brake != OwnerBrake::Paused);
                }
            }
            Some(Blindness::KeepTags) | None => {}
        }
        owners
    }

    async fn release(&self, cluster: &ClusterUid, owner: &Owner) -> Result<(), String> {
        self.cluster.release(cluster, owner).await?;
        self.world.lock().unwrap().check_release(owner.uid.as_str());
        Ok(())
    }
}

fn outage() -> Owners {
    Owners {
        search: Search::Made,
        gaps: vec![Gap {
            source: "the management cluster".into(),
            message: "it does not answer".into(),
            account: None,
            shadow: Shadow::Everything,
        }],
        ..Owners::default()
    }
}
