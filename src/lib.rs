//! The pass, the ledger stores, the reports and the command line of unmoor.

pub mod cli;
mod clock;
pub mod cost;
mod executor;
pub mod ledger;
pub mod pass;
pub mod report;
