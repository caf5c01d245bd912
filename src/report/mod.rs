//! The report, and its views.

mod digest;
pub mod export;
mod history;
mod model;
mod since;
mod subject;
mod terminal;
pub mod text;

pub use history::{History, HistoryEntry};
pub use model::*;
pub use since::{Baseline, Change, ChangeEntry, Changes};
pub use subject::Subject;
pub use terminal::{Screen, Tracker, print_diagnostic};
