//! The report, and its views.

mod adoption;
mod advice;
mod draft;
mod entries;
pub mod export;
mod history;
mod model;
mod monthly_cost;
mod next_steps;
mod node_summary;
mod nodes;
mod queries;
mod sections;
mod since;
mod stacks;
mod status;
mod subject;
mod summary;
mod suspect_facts;
mod terminal;
pub mod text;

pub use adoption::Adoption;
pub use advice::Advice;
pub(crate) use draft::Draft;
pub use history::{History, HistoryEntry, Selection, SettingsEntry, Totals};
pub use model::*;
pub(crate) use monthly_cost::MonthlyCost;
pub use since::{Baseline, BaselineError, Change, ChangeEntry, Changes};
pub use status::{ApprovalEntry, DueEntry, LedgerStatus, PassEntry};
pub use subject::Subject;
pub(crate) use subject::is_stack_name;
pub use suspect_facts::FactsEntry;
pub use terminal::{Screen, Tracker, print_diagnostic, with_spinner};

pub use crate::executor::StepEntry;
