//! Sends the notices of a command's pass.

use tokio_util::sync::CancellationToken;

use super::Status;
use super::flags::NotifyFlags;
use crate::notify::Notifier;
use crate::pass::Pass;
use crate::report::Report;

impl NotifyFlags {
    /// The sender of a pass's notices.
    pub fn notifier<'a>(&'a self, pass: &'a Pass, unattended: bool) -> Notifier<'a> {
        let webhook = self.webhook.as_ref().map(|url| url.expose());
        Notifier {
            pass,
            webhook,
            unattended,
        }
    }
}

/// Sends a report's notices. A failure changes the status, and leaves the report to be printed.
pub async fn send(notifier: &Notifier<'_>, report: &Report, stop: &CancellationToken) -> Status {
    let Some(Err(error)) = stop.run_until_cancelled(notifier.tell(report)).await else {
        return Status::Done;
    };
    tracing::error!("{error}");
    Status::Failed
}
