//! Where the ledger is kept: in a file, in the cluster, in S3 or in memory.

mod cluster;
pub mod document;
mod file;
mod memory;
mod s3;
mod store;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use unmoor_core::ledger::Word;
use unmoor_core::{AccountId, Gap, Ledger, Shadow};
use unmoor_kubernetes::Cluster;

pub use cluster::ClusterStore;
pub use file::FileStore;
pub use memory::MemoryStore;
pub use s3::S3Store;
pub use store::{Change, Error, Lock, Store};

/// Twice the time in which a dead run's Lease expires.
const LOCK_WAIT: Duration = Duration::from_secs(30);
const LOCK_POLL: Duration = Duration::from_millis(500);

/// Where a run keeps its own ledger.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// In this file.
    File(PathBuf),
    /// As `Stack` objects in the first cluster.
    Cluster,
    /// In this S3 object.
    S3 {
        /// The bucket.
        bucket: String,
        /// The key.
        key: String,
    },
    /// Nowhere: it is forgotten when the run ends.
    None,
}

/// The ledger that a run writes, and those of the clusters, which it reads wherever they exist.
#[derive(Clone)]
pub struct Ledgers {
    own: Arc<dyn Store>,
    shared: Vec<Arc<dyn Store>>,
}

impl Ledgers {
    /// One ledger alone.
    pub fn only(own: Arc<dyn Store>) -> Self {
        Self {
            own,
            shared: Vec::new(),
        }
    }

    /// The ledger at a location, beside those of these clusters.
    pub async fn open(
        location: &Location,
        clusters: &[Cluster],
        namespace: Option<&str>,
        aws: &unmoor_aws::Settings,
    ) -> Result<Self, Error> {
        let in_cluster =
            |cluster| Arc::new(ClusterStore::new(cluster, namespace)) as Arc<dyn Store>;
        let mut shared: Vec<_> = clusters.iter().map(in_cluster).collect();
        let own: Arc<dyn Store> = match location {
            Location::File(path) => Arc::new(FileStore::new(path)),
            Location::Cluster if shared.is_empty() => return Err(Error::NoCluster),
            Location::Cluster => shared.remove(0),
            Location::S3 { bucket, key } => Arc::new(S3Store::open(aws, bucket, key).await?),
            Location::None => Arc::new(MemoryStore::default()),
        };
        Ok(Self { own, shared })
    }

    /// The ledger that this run writes.
    pub fn own(&self) -> &dyn Store {
        &*self.own
    }

    /// The clusters' ledgers that it only reads, but for a person's word.
    pub(crate) fn shared(&self) -> impl Iterator<Item = &dyn Store> {
        self.shared.iter().map(|store| &**store)
    }

    /// All the ledgers as one. A cluster's that cannot be read is a gap over everything, since it
    /// may hold a keep or a hold.
    pub async fn view(&self) -> Result<(Ledger, Vec<Gap>), Error> {
        let mut view = self.own.load().await?.unwrap_or_default();
        let mut gaps = Vec::new();
        for store in &self.shared {
            match store.load().await {
                Ok(Some(ledger)) => view.absorb(ledger),
                Ok(None) => {}
                Err(error) => gaps.push(error.gap(Shadow::Everything)),
            }
        }
        Ok((view, gaps))
    }

    /// Takes the right to change an account, unless another run keeps it for all of a short wait.
    pub(crate) async fn lock(
        &self,
        account: &AccountId,
        operator: &str,
        stop: &CancellationToken,
    ) -> Result<Option<Box<dyn Lock>>, Error> {
        let holder = format!("{operator} ({:08x})", fastrand::u32(..));
        let started = Instant::now();
        loop {
            let lock = self.own.try_lock(account, &holder).await?;
            if lock.is_some() || started.elapsed() > LOCK_WAIT || stop.is_cancelled() {
                return Ok(lock);
            }
            sleep(LOCK_POLL).await;
        }
    }

    /// Puts every change on hold or, with `None`, lifts the hold. Returns where it wrote.
    pub async fn hold(&self, word: Option<Word>) -> Result<Vec<String>, Error> {
        let lifts = word.is_none();
        self.say(lifts, &|ledger| ledger.header.hold.clone_from(&word))
            .await
    }

    /// Keeps a resource or a stack, given by its id. Returns where it wrote.
    pub async fn keep(&self, id: &str, word: Word) -> Result<Vec<String>, Error> {
        self.say(false, &|ledger| ledger.keep(id, word.clone()))
            .await
    }

    /// Lifts a keep or a retention. Returns where it wrote, which is nowhere if there was none.
    pub async fn lift(&self, id: &str) -> Result<Vec<String>, Error> {
        let (mut view, gaps) = self.view().await?;
        if gaps.is_empty() && !view.lift(id) {
            return Ok(Vec::new());
        }
        self.say(true, &|ledger| _ = ledger.lift(id)).await
    }

    /// Writes a person's word where every run will see it: in the clusters' ledgers, if any exist.
    /// A lift also goes to the run's own, which may hold the word from before.
    pub(crate) async fn say(&self, lifts: bool, change: Change<'_>) -> Result<Vec<String>, Error> {
        let mut stores = Vec::new();
        for store in &self.shared {
            if store.load().await?.is_some() {
                stores.push(store);
            }
        }
        // A run that reads a ledger in S3 may not read this cluster.
        if self.own.lasts() && (stores.is_empty() || lifts || self.own.is_shared()) {
            stores.push(&self.own);
        }
        if stores.is_empty() {
            return Err(Error::Nowhere);
        }
        for store in &stores {
            store.update(change).await?;
        }
        Ok(stores.into_iter().map(|store| store.location()).collect())
    }
}
