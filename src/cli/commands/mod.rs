//! The commands, in the order that `--help` lists them.

mod adopt;
mod approve;
mod collect;
mod completions;
#[cfg(feature = "demo")]
mod demo;
mod doctor;
mod explain;
mod history;
mod hold;
mod iam_policy;
mod keep;
mod ledger;
mod man;
mod nodes;
mod scan;
mod schema;
mod status;
mod watch;

use clap::Subcommand;

use super::interrupt::unless_stopped;
use super::{Context, Failure, Status};

#[derive(Debug, Subcommand)]
pub enum Command {
    #[cfg(feature = "demo")]
    Demo(demo::Demo),
    Scan(scan::Scan),
    Explain(explain::Explain),
    Collect(collect::Collect),
    Watch(watch::Watch),
    Nodes(nodes::Nodes),
    Approve(approve::Approve),
    Adopt(adopt::Adopt),
    Keep(keep::Keep),
    Hold(hold::Hold),
    Status(status::ShowStatus),
    History(history::ShowHistory),
    #[command(subcommand)]
    Ledger(ledger::Ledger),
    Doctor(doctor::Doctor),
    IamPolicy(iam_policy::IamPolicy),
    Schema(schema::Schema),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Command {
    /// Whether it has a Lease to renew or probes to answer, however long it computes.
    pub fn works_in_the_background(&self) -> bool {
        match self {
            Self::Collect(command) => !command.only_plans(),
            _ => matches!(self, Self::Watch(_) | Self::Nodes(_)),
        }
    }

    /// A command that changes AWS watches for a signal itself. Any other is simply dropped.
    pub async fn run(self, context: &Context) -> Result<Status, Failure> {
        let stop = &context.stop;
        match self {
            #[cfg(feature = "demo")]
            Self::Demo(command) => command.run(context).await,
            Self::Scan(command) => unless_stopped(stop, command.run(context)).await,
            Self::Explain(command) => unless_stopped(stop, command.run(context)).await,
            Self::Collect(command) => command.run(context).await,
            Self::Watch(command) => command.run(context).await,
            Self::Nodes(command) => command.run(context).await,
            Self::Approve(command) => unless_stopped(stop, command.run(context)).await,
            Self::Adopt(command) => unless_stopped(stop, command.run(context)).await,
            Self::Keep(command) => unless_stopped(stop, command.run()).await,
            Self::Hold(command) => unless_stopped(stop, command.run(context)).await,
            Self::Status(command) => unless_stopped(stop, command.run()).await,
            Self::History(command) => unless_stopped(stop, command.run()).await,
            Self::Ledger(command) => unless_stopped(stop, command.run()).await,
            Self::Doctor(command) => unless_stopped(stop, command.run()).await,
            Self::IamPolicy(command) => command.run(context),
            Self::Schema(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
        }
    }
}
