//! The model, judge and planner of unmoor, free of I/O.
//!
//! An observation, the ledger, a policy and a time come in; verdicts, a plan and their reasons go
//! out. Nothing here reads a clock or knows an SDK.

mod ids;
pub mod ledger;
mod marks;
mod note;
mod observation;
mod owner;
mod policy;
mod resource;
mod step;
mod verdict;

pub use ids::{AccountId, ClusterUid, Kind, Region, ResourceId, Scope, StackId, Uid};
pub use ledger::Ledger;
pub use marks::{KEEP, Mark, name_before_suffix};
pub use note::Note;
pub use observation::*;
pub use owner::*;
pub use policy::{Policy, Rules};
pub use resource::*;
pub use step::{Action, Outcome};
pub use verdict::Verdict;
