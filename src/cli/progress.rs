//! Connects a collection's progress to its display.

use std::sync::Arc;

use super::LogFormat;
use crate::pass::Progress;
use crate::report::{StepEntry, Tracker, with_spinner};

/// What to tell of a collection's progress. Its display is cleared when it is dropped.
pub fn display(format: LogFormat) -> Arc<dyn Fn(Progress) + Send + Sync> {
    if format == LogFormat::Json {
        return Arc::new(log);
    }
    let tracker = Tracker::start();
    Arc::new(move |progress| match progress {
        Progress::Planned(step, after) => {
            tracker.planned(
                step,
                after.iter().map(|other| other.resource.clone()).collect(),
            );
        }
        Progress::Started(step) => tracker.started(step),
        Progress::Waiting(step, why) => tracker.waiting(step, why),
        Progress::Ended(step) => tracker.ended(step),
    })
}

fn log(progress: Progress) {
    let (step, event, detail) = match progress {
        Progress::Planned(step, _) => (step, "planned", None),
        Progress::Started(step) => (step, "started", None),
        Progress::Waiting(step, why) => (step, "waiting", Some(why)),
        Progress::Ended(step) => (step, "ended", step.message.as_deref()),
    };
    let StepEntry {
        action,
        resource,
        kind,
        account,
        stack,
        outcome,
        seconds,
        ..
    } = step;
    tracing::info!(%action, %resource, %kind, %account, stack, %outcome, seconds, detail, "step {event}");
}

/// Tells a person at a terminal that a pass is reading, which can take a while.
pub async fn reading<T>(work: impl Future<Output = T>) -> T {
    with_spinner("Reading AWS, the owners and CloudTrail", work).await
}
