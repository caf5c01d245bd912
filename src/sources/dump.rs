//! Owners that do not change: those of a dump, or none.

use async_trait::async_trait;
use jiff::Timestamp;
use unmoor_core::{Authority, SourceReading};
use unmoor_kubernetes::Depth;

use super::{GapScope, Source};

/// A dump of a management cluster. An empty one declares that there is no such cluster.
#[derive(Clone, Debug, Default)]
pub struct DumpSource(pub SourceReading);

#[async_trait]
impl Source for DumpSource {
    fn authority(&self) -> Authority {
        Authority::Proves
    }

    fn gap_scope(&self) -> GapScope {
        GapScope::Everything
    }

    async fn read(&self, _now: Timestamp, _depth: Depth) -> SourceReading {
        self.0.clone()
    }
}
