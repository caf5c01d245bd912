//! `unmoor completions`

use clap::Args;
use clap_complete::Shell;

use crate::cli::{self, Failure, Status, output};

const EXAMPLES: &str = "\
Examples:
  source <(unmoor completions bash)
  unmoor completions zsh > ~/.zfunc/_unmoor
  unmoor completions fish > ~/.config/fish/completions/unmoor.fish";

/// Print the completions for a shell
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<Status, Failure> {
        // The generator panics if it cannot write, so it is given memory to write to.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli::command(), "unmoor", &mut script);
        output::emit(|out| out.write_all(&script))?;
        Ok(Status::Done)
    }
}
