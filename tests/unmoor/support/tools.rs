//! The pinned programs that `scripts/tools` installs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

static DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| ask_installer(&[]));

/// A path in the checkout.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The path of a pinned program, which is installed on first use.
pub fn path(name: &str) -> PathBuf {
    let path = DIRECTORY.join(name);
    assert!(path.exists(), "scripts/tools does not install {name}");
    path
}

/// A command that runs a pinned program.
pub fn tool(name: &str) -> Command {
    Command::new(path(name))
}

/// The path of a Chromium: `CHROMIUM`, else the one on `PATH`.
pub fn chromium() -> PathBuf {
    ask_installer(&["chromium"])
}

/// The path of a promtool: the one on `PATH`, else the distribution's.
pub fn promtool() -> PathBuf {
    ask_installer(&["promtool"])
}

/// Runs a command that must succeed and returns its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().expect("the program starts");
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{command:?} ended with {}\n{stdout}\n{stderr}",
        output.status
    );
    stdout
}

/// The path that `scripts/tools` prints for these arguments, once it has installed that.
pub fn ask_installer(arguments: &[&str]) -> PathBuf {
    let answer = succeed(Command::new(in_repository("scripts/tools")).args(arguments));
    answer.trim_end().into()
}
