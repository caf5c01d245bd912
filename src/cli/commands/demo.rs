//! `unmoor demo`

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::cli::{Context, Failure, Status, output, progress};
use crate::demo;
use crate::pass::Run;
use crate::report::{Screen, export};

/// The demo's deletions take seconds, so only a fault would reach this.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Play the whole job on a simulated AWS, with no account and no cluster
///
/// It reads no credentials, no kubeconfig and no ledger, and opens no connection.
#[derive(Args, Debug)]
#[command(after_help = "Examples:\n  unmoor demo\n  unmoor demo --html report.html")]
pub struct Demo {
    /// Also write the scan's HTML report to this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Demo {
    pub async fn run(self, context: &Context) -> Result<Status, Failure> {
        let run = Run {
            timeout: TIMEOUT,
            stop: context.stop.clone(),
            progress: progress::display(context.log_format),
        };
        // A reader that has gone away is no reason to stop half way.
        let show = |text: &str| _ = output::print(text);
        let scan = demo::play(Screen::stdout(), run, &show).await?;
        if let Some(path) = self.html {
            let mut page = Vec::new();
            let written = export::html(&scan, &mut page).and_then(|()| fs::write(&path, page));
            written.map_err(|cause| {
                Failure::new(format!("cannot write {}: {cause}", path.display()))
            })?;
        }
        if !context.stop.is_cancelled() {
            demo::play_nodes(Screen::stdout(), &context.stop, &show).await?;
        }
        Ok(Status::Done)
    }
}
