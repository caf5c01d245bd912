//! One deleted stack beside a live one, torn down by each tool.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::join_all;
use tokio::process::Command;
use unmoor_simulator::{DEFAULT_ACCOUNT, Simulator};

use crate::account::Account;
use crate::bay::{Bay, Run};
use crate::isolation::Isolation;
use crate::support::stack::{add_debris, critical_path};
use crate::{aws_nuke, tofu};

/// The tools wait side by side, but start this far apart, so that none starts on a busy machine.
const STAGGER: Duration = Duration::from_secs(15);
/// How long past the critical path a tool may run. OpenTofu would retry what debris holds for
/// 20 minutes before it fails.
const OVERTIME: Duration = Duration::from_secs(180);

#[derive(Clone, Copy, Debug)]
enum Tool {
    Unmoor,
    AwsNuke,
    Tofu,
}

/// The title of each row, its tool, and whether the stack has debris.
const ROWS: [(&str, Tool, bool); 4] = [
    ("unmoor", Tool::Unmoor, true),
    ("aws-nuke", Tool::AwsNuke, true),
    ("tofu destroy", Tool::Tofu, true),
    ("tofu destroy, without debris", Tool::Tofu, false),
];

/// A tool that is ready to start.
struct Trial {
    aws: Simulator,
    bay: Bay,
    command: Command,
    critical_path: Duration,
    /// The fingerprint of all that must stay.
    wanted: BTreeMap<String, Vec<String>>,
}

/// Prints a row for each tool.
pub async fn compare(isolation: &Isolation, time_scale: f64) {
    let mut trials = Vec::new();
    for (title, tool, debris) in ROWS {
        eprintln!("Preparing {title}");
        trials.push(Trial::new(isolation, tool, debris, time_scale).await);
    }
    // The slowest go first.
    let turns = (0..ROWS.len() as u32).rev();
    let rows = turns.zip(trials).map(async |(turn, mut trial)| {
        tokio::time::sleep(STAGGER * turn).await;
        let run = trial.bay.run(&mut trial.command).await;
        trial.cells(&run).join(" | ")
    });
    let rows = join_all(rows).await;

    println!(
        "| teardown | outcome | time | critical path | ratio | calls | refused deletes \
         | left | wrongly deleted or changed | harms |\n|{}",
        " --- |".repeat(10)
    );
    for ((title, ..), cells) in ROWS.iter().zip(rows) {
        println!("| {title} | {cells} |");
    }
    println!();
}

impl Trial {
    async fn new(isolation: &Isolation, tool: Tool, debris: bool, time_scale: f64) -> Self {
        let mut account = Account::new();
        let aws = account.aws.clone();
        aws.set_time_scale(time_scale);
        let neighbour = account.live_stack("neighbour");
        aws.builder().ingress_balancer(&neighbour);
        let wanted = aws.fingerprint(aws.ids());
        let doomed = account.deleted_stack("doomed");
        let balancer = debris.then(|| add_debris(&aws.builder(), &doomed));

        let name = format!("teardown-{tool:?}-debris-{debris}").to_lowercase();
        let critical_path = critical_path(&aws, &doomed, balancer.as_ref());
        let bay = Bay::new(isolation, &name, &account, critical_path + OVERTIME).await;
        let command = match tool {
            Tool::Unmoor => {
                let mut command = bay.unmoor(&account, &["collect", "--yes"]);
                command.args(["--account", DEFAULT_ACCOUNT, "--claim", &doomed.name]);
                command
            }
            Tool::AwsNuke => aws_nuke::tear_down(&bay, &doomed, &neighbour),
            Tool::Tofu => tofu::prepare_destroy(&bay, &doomed).await,
        };
        Self {
            aws,
            bay,
            command,
            critical_path,
            wanted,
        }
    }

    fn cells(&self, run: &Run) -> [String; 9] {
        let (took, path) = (run.took.as_secs_f64(), self.critical_path.as_secs_f64());
        let now = self.aws.fingerprint(self.wanted.keys());
        let changed = self.wanted.iter().filter(|&(id, was)| now[id] != *was);
        let left = self.aws.ids().into_iter();
        let left = left.filter(|id| !self.wanted.contains_key(id));
        [
            run.outcome(),
            format!("{took:.1} s"),
            format!("{path:.0} s"),
            format!("{:.3}", took / path),
            run.calls.len().to_string(),
            run.count(|call| call.refused).to_string(),
            tally(left.filter_map(|id| self.aws.kind(&id))),
            changed.count().to_string(),
            tally(self.aws.harms().iter().map(|harm| harm.action)),
        ]
    }
}

/// Such as `3: subnet 2, vpc 1`.
fn tally<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let parts = Vec::from_iter(counts.iter().map(|(name, count)| format!("{name} {count}")));
    match counts.values().sum::<usize>() {
        0 => "0".to_owned(),
        total => format!("{total}: {}", parts.join(", ")),
    }
}
