//! One thing to tell, whatever the channel.

use jiff::Timestamp;
use unmoor_core::StackId;

use crate::report::text::inert;

/// Even the longest notice fits one message of a webhook.
const MAX_NOTICE_BYTES: usize = 3000;

/// What a notice is about, the most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    /// A stack will be collected unattended.
    Due,
    /// A cap refused the run.
    Refused,
    Blocked,
    /// A run's time ran out before its steps for the stack were done.
    TimedOut,
    Collected,
    /// There is proof for a stack that this pass may not collect.
    Found,
    Suspect,
    /// A stack has no leftover, and owners whose deletion does not end.
    Hanging,
}

impl Topic {
    /// Its name, in Events and in the ledger.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Due => "Due",
            Self::Refused => "Refused",
            Self::Blocked => "Blocked",
            Self::TimedOut => "TimedOut",
            Self::Collected => "Collected",
            Self::Found => "Found",
            Self::Suspect => "Suspect",
            Self::Hanging => "Hanging",
        }
    }
}

/// One thing to tell.
pub(super) struct Notice {
    pub topic: Topic,
    pub stacks: Vec<StackId>,
    /// What tells it from an earlier notice on the same topic.
    pub stamp: Option<Timestamp>,
    /// One inert line.
    pub text: String,
}

impl Notice {
    pub fn new(topic: Topic, stacks: Vec<StackId>, stamp: Option<Timestamp>, text: &str) -> Self {
        Self {
            topic,
            stacks,
            stamp,
            text: shorten(text, MAX_NOTICE_BYTES),
        }
    }
}

/// A notice's text within this many bytes. It loses its command whole, since one without its last
/// flags would look at something else.
pub(super) fn shorten(text: &str, max_bytes: usize) -> String {
    const INSTEAD: &str = "see the run's report.";
    let text = inert(text);
    if text.len() <= max_bytes {
        return text.into_owned();
    }
    let prose = text.split("`unmoor ").next().unwrap_or_default();
    clip(prose, max_bytes - INSTEAD.len() - '…'.len_utf8()) + INSTEAD
}

/// The text made inert, and cut after this many bytes.
pub(super) fn clip(text: &str, max_bytes: usize) -> String {
    let text = inert(text);
    match text.len() > max_bytes {
        true => format!("{}…", &text[..text.floor_char_boundary(max_bytes)]),
        false => text.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_does_not_fit_is_left_out_and_never_cut() {
        let text = format!(
            "Run: `unmoor approve --proven {}--context a`",
            "s-1 ".repeat(20)
        );
        assert_eq!(shorten(&text, text.len()), text);
        assert_eq!(shorten(&text, text.len() - 1), "Run: see the run's report.");
        assert!(shorten(&"é".repeat(99), 50).len() <= 50);
    }
}
