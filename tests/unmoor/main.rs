//! The tests that need real programs beside unmoor. They are one binary because each binary
//! links the AWS SDK anew.
#![cfg(test)]

mod aws;
mod browser;
mod cli;
mod deploy;
mod kubernetes;
mod opentofu;
mod reports;
mod support;
