//! The whole job on a simulated AWS, through the same pass and the real SDK.
//!
//! The stacks that it builds also serve the tests and the benchmarks.

mod capa;
mod change_log;
mod crossplane;
mod management;
mod nodes;
mod objects;
mod rke2;
mod scene;
mod story;

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use unmoor_aws::{Endpoint, Settings, Transport};
use unmoor_core::Policy;
use unmoor_simulator::{DEFAULT_REGION, Simulator};

pub use capa::CapaStack;
pub use crossplane::CrossplaneStack;
pub use management::ManagementCluster;
pub use nodes::play_nodes;
pub use story::{Error, Viewer, play_full, play_short};

use crate::clock::Clock;
use crate::cost::Prices;
use crate::engine::Engine;
use crate::ledger::{Ledgers, MemoryStore};
use crate::pass::Pass;
use crate::sources::{Source, Sources};

/// Settings under which the SDK talks to this simulator with no socket, and reads nothing from
/// the environment.
pub fn settings(aws: &Simulator) -> Settings {
    let endpoint = Endpoint {
        url: "http://127.0.0.1".into(),
        region: DEFAULT_REGION.into(),
        access_key: "demo".into(),
        transport: Some(Arc::new(InProcess(aws.clone()))),
    };
    Settings {
        endpoint: Some(endpoint),
        ..Settings::default()
    }
}

/// A pass on this simulator and its clock, which may change every account that it reaches and
/// keeps its ledger in memory.
pub async fn pass(
    aws: &Simulator,
    settings: &Settings,
    owners: Arc<dyn Source>,
) -> Result<Pass, unmoor_aws::Error> {
    let (connection, time) = (unmoor_aws::connect(settings).await?, aws.clone());
    let accounts = connection
        .readers
        .iter()
        .map(|reader| reader.account().clone())
        .collect();
    let engine = Engine {
        aws: connection,
        sources: Arc::new(Sources::new(vec![owners])),
        ledger: Ledgers::only(Arc::new(MemoryStore::default())),
        clock: Clock::new(move || time.now()),
        policy: Policy {
            accounts,
            ..Policy::default()
        },
        operator: "demo".into(),
        earlier_leftovers: Vec::new(),
    };
    Ok(Pass {
        engine,
        prices: Prices::default(),
        advice: Default::default(),
    })
}

#[derive(Debug)]
struct InProcess(Simulator);

#[async_trait]
impl Transport for InProcess {
    async fn send(&self, request: http::Request<Bytes>) -> std::io::Result<http::Response<Bytes>> {
        Ok(self.0.handle(request).await)
    }

    fn now(&self) -> std::time::SystemTime {
        self.0.now().into()
    }
}
