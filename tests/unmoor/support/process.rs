//! Background processes that never outlive their test.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

/// A running program, killed with SIGKILL when this is dropped or the test process dies.
pub struct Process {
    child: Child,
    reaper: Child,
    log: PathBuf,
}

impl Process {
    /// Starts `command` with both of its output streams in the file `log`.
    pub fn spawn(command: &mut Command, log: &Path) -> Self {
        let file = File::create(log).unwrap();
        let child = command
            .stdin(Stdio::null())
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .spawn()
            .expect("the program starts");
        // The pipe closes however this process ends. In a group of its own, the reaper
        // survives the Ctrl-C that ends the tests.
        let reaper = Command::new("sh")
            .args(["-c", r#"read -r _; kill -KILL "$0""#])
            .arg(child.id().to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .expect("sh starts");
        Self {
            child,
            reaper,
            log: log.to_owned(),
        }
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Everything that the program has written so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    /// Panics with the program's output if it has ended.
    pub fn assert_running(&mut self) {
        if let Some(status) = self.child.try_wait().unwrap() {
            panic!("the program ended with {status}:\n{}", self.log());
        }
    }

    /// Sends SIGTERM and waits for the program's end.
    pub fn terminate(&mut self) -> ExitStatus {
        let mut kill = Command::new("sh");
        kill.args(["-c", r#"kill -TERM "$0""#, &self.id().to_string()]);
        assert!(kill.status().unwrap().success());
        let status = self.child.wait().unwrap();
        self.kill();
        status
    }

    /// Kills the program and waits for its end.
    pub fn kill(&mut self) {
        // The reaper goes first, so that it never signals an id that has been reused.
        for process in [&mut self.reaper, &mut self.child] {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Distinct loopback ports that were free a moment ago.
pub fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}
