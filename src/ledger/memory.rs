//! A ledger that lasts for one process.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::{Mutex, OwnedMutexGuard};
use unmoor_core::Ledger;

use super::{Change, Error, Lock, Store};

/// A ledger in memory.
#[derive(Debug, Default)]
pub struct MemoryStore {
    ledger: Mutex<Ledger>,
    locks: Mutex<BTreeMap<String, Arc<Mutex<()>>>>,
}

impl From<Ledger> for MemoryStore {
    fn from(ledger: Ledger) -> Self {
        Self {
            ledger: ledger.into(),
            ..Self::default()
        }
    }
}

#[async_trait]
impl Store for MemoryStore {
    fn location(&self) -> String {
        "in memory".into()
    }

    async fn load(&self) -> Result<Option<Ledger>, Error> {
        Ok(Some(self.ledger.lock().await.clone()))
    }

    async fn update(&self, change: Change<'_>) -> Result<Ledger, Error> {
        let mut ledger = self.ledger.lock().await;
        change(&mut ledger);
        Ok(ledger.clone())
    }

    async fn try_lock(&self, subject: &str, _holder: &str) -> Result<Option<Box<dyn Lock>>, Error> {
        let lock = Arc::clone(
            self.locks
                .lock()
                .await
                .entry(subject.to_owned())
                .or_default(),
        );
        Ok(lock
            .try_lock_owned()
            .ok()
            .map(|guard| Box::new(guard) as Box<dyn Lock>))
    }

    fn is_persistent(&self) -> bool {
        false
    }
}

impl Lock for OwnedMutexGuard<()> {}
