//! The pass, the ledger stores, the reports and the command line of unmoor.

pub mod cli;
mod clock;
pub mod cost;
pub mod demo;
mod doctor;
mod executor;
pub mod ledger;
pub mod nodes;
mod notify;
pub mod pass;
pub mod report;
pub mod service;
