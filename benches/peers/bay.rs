//! Where one tool runs: a folder, and a served simulator as its only AWS.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use tokio::process::Command;
use unmoor_simulator::{Call, DEFAULT_REGION, Server, Simulator};

use crate::account::Account;
use crate::isolation::Isolation;
use crate::support::sandbox::confine;

/// The status of `timeout` when the time was up.
const TIMED_OUT: i32 = 124;
const LOG: &str = "output.log";

/// One tool's folder and simulator.
pub struct Bay {
    aws: Simulator,
    server: Server,
    folder: PathBuf,
    bound: Duration,
}

/// One run of a program, from its start to its exit.
pub struct Run {
    pub took: Duration,
    status: ExitStatus,
    /// Both of its output streams.
    pub log: String,
    pub calls: Vec<Call>,
}

impl Bay {
    /// Serves the account, and makes a folder of this name. No run there outlasts `bound`.
    pub async fn new(
        isolation: &Isolation,
        name: &str,
        account: &Account,
        bound: Duration,
    ) -> Self {
        let folder = isolation.folder().join(name);
        fs::create_dir(&folder).unwrap();
        Self {
            aws: account.aws.clone(),
            server: account.aws.serve().await.unwrap(),
            folder,
            bound,
        }
    }

    /// The simulator's endpoint.
    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// Writes a file into the folder, and gives its path.
    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.join(name);
        fs::write(&path, text).unwrap();
        path
    }

    /// A program with dummy credentials and none of the user's settings. Past the bound it is
    /// interrupted, which lets OpenTofu stop its provider.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("timeout");
        command
            .args(["--foreground", "--signal=INT", "--kill-after=30"])
            .arg(self.bound.as_secs().to_string())
            .arg(program);
        confine(
            command.as_std_mut(),
            self.url(),
            DEFAULT_REGION,
            &self.folder,
        );
        command
    }

    /// The real binary, with the account's owners in a dump.
    pub fn unmoor(&self, account: &Account, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_unmoor"));
        let dump = self.write("owners.json", &account.dump());
        command.args(arguments).arg("--manifests").arg(dump);
        command
    }

    /// Runs a command to its end. A tool that asks for what the simulator lacks is not measured
    /// fairly, so that is a panic.
    pub async fn run(&self, command: &mut Command) -> Run {
        let path = self.folder.join(LOG);
        let log = File::create(&path).unwrap();
        command.stdout(log.try_clone().unwrap()).stderr(log);
        self.aws.clear_calls();
        let started = Instant::now();
        let status = command.status().await.unwrap();
        let run = Run {
            took: started.elapsed(),
            status,
            log: fs::read_to_string(&path).unwrap(),
            calls: self.aws.calls(),
        };
        let lacking = run.calls.iter().find(|call| was_not_understood(call));
        assert!(lacking.is_none(), "{lacking:?}: see {}", path.display());
        run
    }
}

fn was_not_understood(call: &Call) -> bool {
    match call.error.as_deref() {
        Some("InvalidAction" | "UnknownParameter" | "MissingParameter") => true,
        Some("InvalidParameterValue" | "ValidationError") => !call.refused,
        _ => false,
    }
}

impl Run {
    /// Panics with the program's output unless it exited with this status.
    #[track_caller]
    pub fn with_status(self, code: i32) -> Self {
        assert_eq!(self.status.code(), Some(code), "{}", self.log);
        self
    }

    /// How it ended, in a word or two.
    pub fn outcome(&self) -> String {
        match self.status.code() {
            Some(0) => "finished".to_owned(),
            Some(TIMED_OUT) => "stopped".to_owned(),
            _ => self.status.to_string(),
        }
    }

    /// How many of its calls meet the condition.
    pub fn count(&self, condition: impl Fn(&Call) -> bool) -> usize {
        self.calls.iter().filter(|call| condition(call)).count()
    }
}
