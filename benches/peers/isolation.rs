//! The peers delete whatever their credentials reach, so they run where nothing can be reached.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::aws_nuke;
use crate::support::tools::{self, succeed};

/// Set for the second start, which is inside the namespace.
const INSIDE: &str = "UNMOOR_PEERS_INSIDE";

/// Proof that this process is in a network namespace that holds nothing but loopback.
pub struct Isolation {
    folder: PathBuf,
}

impl Isolation {
    /// Starts this program again in a new namespace, and returns only there.
    pub fn enter() -> Self {
        if env::var_os(INSIDE).is_none() {
            // Installing them takes the network.
            tools::path("tofu");
            aws_nuke::path();
            let error = Command::new("unshare")
                .args(["--net", "--map-root-user"])
                .arg(env::current_exe().unwrap())
                .args(env::args_os().skip(1))
                .env(INSIDE, "1")
                .exec();
            panic!("cannot run unshare, which util-linux provides: {error}");
        }
        assert_eq!(
            interfaces(),
            ["lo"],
            "the peers run only in a network namespace that holds nothing but loopback"
        );
        succeed(Command::new("ip").args(["link", "set", "lo", "up"]));
        let folder = TempDir::with_prefix_in("peers-", env!("CARGO_TARGET_TMPDIR"));
        let folder = folder.unwrap().keep();
        eprintln!("Each run's configuration and log: {}", folder.display());
        Self { folder }
    }

    /// Where the runs keep their files, which outlast the benchmark.
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

/// `/sys/class/net` would still show the outer namespace's.
fn interfaces() -> Vec<String> {
    let table = fs::read_to_string("/proc/self/net/dev").unwrap();
    let rows = table.lines().filter_map(|line| line.split_once(':'));
    rows.map(|(name, _)| name.trim().to_owned()).collect()
}
