//! The tests that need real programs beside unmoor. They are one binary because each binary
//! links the AWS SDK anew.
#![cfg(test)]

mod advice;
mod aws;
mod browser;
mod cli;
mod crashes;
mod deploy;
mod formats;
mod fuzz;
mod guardrails;
mod keeps;
mod kubernetes;
mod last_state;
mod layers;
mod ledgers;
mod live_clusters;
mod nodes;
mod opentofu;
mod pass;
mod permissions;
mod profiles;
mod references;
mod reports;
mod roles_module;
mod service;
mod simulation;
mod support;
mod unattended;
