//! The use of a queue, topic, table or function that only its metrics show.

use std::time::Duration;

use super::prelude::*;
use crate::metrics::{self, Metric};

/// Half the default grace period, so that pods which ended with their claim have left no trace,
/// and three times as long as these metrics lag.
const WINDOW: Duration = Duration::from_secs(15 * 60);

/// A namespace, the dimension that holds a resource's name, and the metrics that count its use.
pub struct Traffic(
    pub &'static str,
    pub &'static str,
    pub &'static [&'static str],
);

impl Traffic {
    /// Sets its last use, if that was within the window.
    pub async fn add(&self, aws: &Session, resource: &mut Resource) -> Result<()> {
        let &Self(namespace, dimension, names) = self;
        let own = resource.name.clone().unwrap_or_default();
        let metric = |&name| Metric {
            namespace,
            name,
            dimensions: vec![(dimension, own.clone())],
        };
        let all = metrics::activity(aws, &Vec::from_iter(names.iter().map(metric)), WINDOW).await?;
        resource.last_used = all.into_iter().filter_map(|it| it.last).max();
        Ok(())
    }
}
