//! `unmoor scan` and aws-nuke's dry run over many stacks, one after the other.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::account::Account;
use crate::aws_nuke;
use crate::bay::{Bay, Run};
use crate::isolation::Isolation;
use crate::support::stack::add_debris;

const STACKS: usize = 60;
/// Far above the slowest scan, so that only a hang meets it.
const BOUND: Duration = Duration::from_secs(300);
/// The status of a whole scan in which `--fail-on` matched.
const FOUND: i32 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stacks {
    Live,
    Orphaned,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Limits {
    /// Neither the simulator nor unmoor holds a call back.
    Off,
    /// The simulator enforces AWS's buckets, and both tools have their default settings.
    Default,
}

#[derive(Clone, Copy, Debug)]
struct Case(Stacks, Limits);

/// Prints a row for each case, from each tool's run of median time.
pub async fn compare(isolation: &Isolation, repeats: NonZeroUsize) {
    println!(
        "| scan of {STACKS} stacks | rate limits | unmoor | aws-nuke | times as fast \
         | share of aws-nuke's calls |\n|{}",
        " --- |".repeat(6)
    );
    for stacks in [Stacks::Live, Stacks::Orphaned] {
        for limits in [Limits::Off, Limits::Default] {
            let case = Case(stacks, limits);
            let (mut ours, mut theirs) = (Vec::new(), Vec::new());
            for repeat in 0..repeats.get() {
                ours.push(case.unmoor(isolation, repeat).await);
                theirs.push(case.aws_nuke(isolation, repeat).await);
            }
            let (ours, theirs) = (median(ours), median(theirs));
            let speed = theirs.took.div_duration_f64(ours.took);
            let share = ours.calls.len() as f64 / theirs.calls.len() as f64;
            let title = format!("{stacks:?} | {limits:?}").to_lowercase();
            let (ours, theirs) = (cell(&ours), cell(&theirs));
            println!("| {title} | {ours} | {theirs} | {speed:.2} | {share:.2} |");
        }
    }
    println!();
}

impl Case {
    async fn unmoor(self, isolation: &Isolation, repeat: usize) -> Run {
        let Self(stacks, limits) = self;
        let (account, bay) = self.set_up(isolation, "unmoor", repeat).await;
        let mut command = bay.unmoor(&account, &["scan", "--fail-on=orphaned"]);
        if limits == Limits::Off {
            command.arg("--rate-share=unlimited");
        }
        let status = if stacks == Stacks::Live { 0 } else { FOUND };
        bay.run(&mut command).await.with_status(status)
    }

    async fn aws_nuke(self, isolation: &Isolation, repeat: usize) -> Run {
        let (_, bay) = self.set_up(isolation, "aws-nuke", repeat).await;
        let run = bay.run(&mut aws_nuke::dry_run(&bay)).await.with_status(0);
        // It only logs a type that it could not list.
        assert!(!run.log.contains("level=error"), "{}", run.log);
        run
    }

    /// Every run gets full buckets, and unmoor an empty ledger.
    async fn set_up(self, isolation: &Isolation, tool: &str, repeat: usize) -> (Account, Bay) {
        let Self(stacks, limits) = self;
        let mut account = Account::new();
        account.aws.set_rate_limits(limits == Limits::Default);
        for name in (0..STACKS).map(|number| format!("team{number}")) {
            if stacks == Stacks::Live {
                account.live_stack(&name);
            } else {
                let platform = account.deleted_stack(&name);
                add_debris(&account.aws.builder(), &platform);
            }
        }
        let name = format!("scan-{stacks:?}-limits-{limits:?}-{tool}-{repeat}").to_lowercase();
        let bay = Bay::new(isolation, &name, &account, BOUND).await;
        (account, bay)
    }
}

fn median(mut runs: Vec<Run>) -> Run {
    runs.sort_by_key(|run| run.took);
    runs.swap_remove(runs.len() / 2)
}

fn cell(run: &Run) -> String {
    let figures = format!("{:.2} s, {} calls", run.took.as_secs_f64(), run.calls.len());
    match run.count(|call| call.throttled) {
        0 => figures,
        throttled => format!("{figures}, {throttled} of them throttled"),
    }
}
