//! The state of one step.

use std::time::Duration;

use tokio::time::Instant;
use unmoor_core::Locator;

const FIRST_INTERVAL: Duration = Duration::from_millis(250);
/// A teardown waits out two slow deletions in a row, and each ends half an interval unnoticed.
const LONGEST_INTERVAL: Duration = Duration::from_millis(3800);

pub(super) use unmoor_core::StepIndex;

pub(super) struct Task {
    pub stage: Stage,
    /// What goes with its resource.
    pub parts: Vec<Locator>,
    /// Those of the parts that hold other things for as long as they last.
    pub lingering: Vec<Locator>,
    /// What its resource and those parts cost each month.
    pub monthly_cost_usd: f64,
    /// Their settings, from the recheck until the journal takes them.
    pub settings: Option<serde_json::Value>,
    pub started: Option<Instant>,
    /// How often AWS has refused it for a dependency.
    pub refusals: u32,
    pub dependents: Vec<StepIndex>,
}

pub(super) enum Stage {
    /// It waits for this many other steps.
    Behind(usize),
    /// It is to be checked and started, from this time on.
    Ready(Instant),
    /// Its call is under way. The time is set if its reply will show the state of a rate limit.
    Calling(Option<Instant>),
    /// AWS is at work on it.
    Polling(PollState),
    Ended,
}

/// A deletion that is being waited for.
pub(super) struct PollState {
    pub next_poll: Instant,
    pub since: Instant,
    /// Whether the resource itself is gone, and only its parts are awaited.
    pub parts_only: bool,
    pub polls: u32,
    pub failed_polls: u32,
}

impl PollState {
    pub fn whole() -> Self {
        let now = Instant::now();
        Self {
            next_poll: now + FIRST_INTERVAL,
            since: now,
            parts_only: false,
            polls: 0,
            failed_polls: 0,
        }
    }

    pub fn parts() -> Self {
        Self {
            next_poll: Instant::now(),
            parts_only: true,
            ..Self::whole()
        }
    }
}

/// The time between two polls. It doubles the wait so far, since a slow deletion seldom ends soon.
pub(super) fn interval_after(waited: Duration) -> Duration {
    waited.clamp(FIRST_INTERVAL, LONGEST_INTERVAL)
}
