//! What one process uses, from Linux's `/proc`.

use std::fs;
use std::process::{Command, ExitStatus};
use std::time::Duration;

/// `/proc` counts time in these on every architecture.
const TICK: Duration = Duration::from_millis(10);

/// What a process used in all.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// User and system time, on all its threads.
    pub cpu: Duration,
    /// Its peak resident memory.
    pub peak_mib: u64,
    /// How it ended.
    pub status: ExitStatus,
}

/// Runs a command to its end.
///
/// The peak that `wait4` gives would include this process's own, so it is read while it runs.
pub async fn measure(command: &mut Command) -> Usage {
    let (mut child, mut peak_mib) = (command.spawn().unwrap(), 0);
    loop {
        peak_mib = memory_mib(child.id(), "VmHWM:").unwrap_or(peak_mib);
        let stat = fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        let fields: Vec<_> = stat.rsplit_once(") ").unwrap().1.split(' ').collect();
        if fields[0] == "Z" {
            let ticks = fields[11..13].iter().map(|it| it.parse::<u32>().unwrap());
            return Usage {
                cpu: TICK * ticks.sum::<u32>(),
                peak_mib,
                status: child.wait().unwrap(),
            };
        }
        tokio::time::sleep(TICK / 2).await;
    }
}

/// A figure of a running process's memory, such as `VmHWM:`.
pub fn memory_mib(process: u32, field: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    let kib: u64 = line.trim().trim_end_matches(" kB").parse().unwrap();
    Some(kib >> 10)
}
