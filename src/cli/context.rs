//! What a command is given beside its own flags.

use std::collections::BTreeMap;

use clap::{Args, Command};
use tokio_util::sync::CancellationToken;

use super::LogFormat;
use super::flags::PassFlags;
use super::settings::{ByAccount, flag_named};
use crate::report::print_diagnostic;
use crate::report::text::inert;

/// What a command is given beside its own flags.
#[derive(Debug)]
pub struct Context {
    /// Its flags in each account that the config file names.
    pub by_account: ByAccount,
    /// How logs and progress are written.
    pub log_format: LogFormat,
    /// Cancelled by Ctrl-C or SIGTERM.
    pub stop: CancellationToken,
    /// The typed flags that say what to look at, as words for a shell, by the command that takes them.
    carried: BTreeMap<String, Vec<(String, String)>>,
}

impl Context {
    pub(super) fn new(
        by_account: ByAccount,
        typed: &[(String, Vec<String>)],
        log_format: LogFormat,
        stop: CancellationToken,
    ) -> Self {
        let pass = PassFlags::augment_args(Command::new("pass"));
        let carried_by = |command: &Command| {
            let takes = |name| {
                flag_named(&pass, name)
                    .and(flag_named(command, name))
                    .is_some()
            };
            let flags = typed
                .iter()
                .filter(|(name, _)| name == "config" || takes(name));
            flags
                .map(|(name, values)| (format!("--{name}"), as_words(name, values)))
                .collect()
        };
        let root = super::command();
        let carried = root
            .get_subcommands()
            .map(|c| (c.get_name().to_owned(), carried_by(c)))
            .collect();
        Self {
            by_account,
            log_format,
            stop,
            carried,
        }
    }

    /// Tells the person something on standard error, whatever the log level.
    pub fn tell(&self, news: &str) {
        match self.log_format {
            LogFormat::Json => tracing::info!("{news}"),
            LogFormat::Text => print_diagnostic(&format!("{}\n", inert(news))),
        }
    }

    /// Adds to an `unmoor …` command the typed flags that make it see what this run saw.
    pub fn complete(&self, command: &str) -> String {
        let flags = command
            .split(' ')
            .nth(1)
            .and_then(|name| self.carried.get(name));
        let missing = flags
            .into_iter()
            .flatten()
            .filter(|(flag, _)| !command.split(' ').any(|word| word == flag));
        missing.fold(command.to_owned(), |command, (_, words)| command + words)
    }
}

fn as_words(name: &str, values: &[String]) -> String {
    match values {
        [] => format!(" --{name}"),
        _ => values
            .iter()
            .map(|value| format!(" --{name} {}", quote(value)))
            .collect(),
    }
}

/// A word as a shell must be given it.
pub fn quote(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument can hold one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
