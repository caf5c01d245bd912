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
        self.add_with_parts(aws, resource, &[]).await
    }

    /// The same, with the use of the parts that are counted apart, each under one more dimension.
    pub async fn add_with_parts(
        &self,
        aws: &Session,
        resource: &mut Resource,
        parts: &[(&'static str, String)],
    ) -> Result<()> {
        let &Self(namespace, dimension, names) = self;
        let own = (dimension, resource.name.clone().unwrap_or_default());
        let mut series = Vec::new();
        for &name in names {
            let metric = |dimensions| Metric {
                namespace,
                name,
                dimensions,
            };
            series.push(metric(vec![own.clone()]));
            for part in parts {
                series.push(metric(vec![own.clone(), part.clone()]));
            }
        }
        let all = metrics::activity(aws, &series, WINDOW).await?;
        resource.last_used = all.into_iter().filter_map(|it| it.last).max();
        Ok(())
    }
}
