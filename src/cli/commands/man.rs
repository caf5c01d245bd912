//! `unmoor man`

use std::fs;
use std::path::PathBuf;

use clap::Args;

use crate::cli::{self, Failure, Status, output};

const EXAMPLES: &str = "\
Examples:
  unmoor man | man -l -
  unmoor man ~/.local/share/man/man1";

/// Print the man page, or write one for each command
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Man {
    /// Write the pages of all commands into this folder
    folder: Option<PathBuf>,
}

impl Man {
    pub fn run(self) -> Result<Status, Failure> {
        let command = cli::command().disable_help_subcommand(true);
        match self.folder {
            None => output::emit(|out| clap_mangen::Man::new(command).render(out))?,
            Some(folder) => fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(command, &folder))
                .map_err(|cause| {
                    Failure::new(format!("cannot write to {}: {cause}", folder.display()))
                })?,
        }
        Ok(Status::Done)
    }
}
