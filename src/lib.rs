//! The pass, the ledger stores, the reports and the command line of unmoor.

pub mod cli;
mod clock;
pub mod cost;
pub mod demo;
mod executor;
pub mod ledger;
pub mod pass;
pub mod report;
