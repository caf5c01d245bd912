//! The judge and the planner of unmoor, free of I/O.
//!
//! An observation, the ledger, a policy and a time come in; verdicts, a plan and their reasons go
//! out. Start at [`judge()`], which lists the stages, and at `verdict_table.rs`, which decides.
//! A cluster's Nodes have a judge of their own, in [`nodes`].
//! `docs/architecture.md` traces one verdict through these files.

mod approval_proof;
mod aws_proof;
mod brakes;
mod cluster_needs;
mod clusters;
mod facts;
mod gaps;
mod history;
mod inputs;
mod judge;
mod leaks;
mod needed_by;
pub mod nodes;
mod owner_audit;
mod owner_facts;
mod owners;
mod plan;
mod safeguards;
mod select;
mod slice;
mod stacks;
mod stages;
mod trail;
mod unconfirmed;
mod usage;
mod verdict_table;

pub use judge::judge;
pub use plan::{PlanScope, blocks, passive_dependents, plan};
pub use select::{Selector, approved_by_name, select};
pub use slice::{Members, Slice, SliceIndex};
pub use unconfirmed::KnownMarks;
