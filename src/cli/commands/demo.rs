//! `unmoor demo`

use std::time::Duration;

use clap::Args;

use crate::cli::{Context, Failure, Status, output, progress};
use crate::demo;
use crate::pass::Run;
use crate::report::Screen;

/// The demo's deletions take seconds, so only a fault would reach this.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Play the whole job on a simulated AWS, with no account and no cluster
///
/// It reads no credentials, no kubeconfig and no ledger, and opens no connection.
#[derive(Args, Debug)]
#[command(after_help = "Examples:\n  unmoor demo")]
pub struct Demo {}

impl Demo {
    pub async fn run(self, context: &Context) -> Result<Status, Failure> {
        let run = Run {
            timeout: TIMEOUT,
            stop: context.stop.clone(),
            progress: progress::display(context.log_format),
        };
        // A reader that has gone away is no reason to stop half way.
        demo::play(Screen::stdout(), run, &|text| _ = output::print(text)).await?;
        if !context.stop.is_cancelled() {
            demo::play_nodes(Screen::stdout(), &context.stop, &|text| {
                _ = output::print(text)
            })
            .await?;
        }
        Ok(Status::Done)
    }
}
