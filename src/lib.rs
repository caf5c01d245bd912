//! The pass, the ledger stores, the reports and the command line of unmoor.

pub mod report;
