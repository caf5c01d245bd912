//! The pass, the ledger stores, the reports and the command line of unmoor.

pub mod cli;
mod clock;
pub mod cost;
pub mod demo;
mod doctor;
mod executor;
pub mod ledger;
mod notify;
pub mod nodes;
pub mod pass;
pub mod report;
pub mod service;
