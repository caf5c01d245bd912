//! The unmoor command.

use std::process::ExitCode;

fn main() -> ExitCode {
    unmoor::cli::run().into()
}
