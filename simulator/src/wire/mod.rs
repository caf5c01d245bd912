//! AWS's protocols: reading requests, paging and filtering, and writing replies.

mod action;
mod cbor;
mod failure;
mod listing;
mod paging;
mod params;
mod reply;
mod request;
mod service;

pub(crate) use action::Action;
pub(crate) use cbor::cbor_time;
pub use failure::Failure;
pub(crate) use listing::{By, Listing, wildcard_match};
pub(crate) use paging::Paging;
pub(crate) use params::Params;
pub(crate) use reply::{Outcome, Reply, done, encode, epoch_seconds, iso, reply};
pub(crate) use request::{Credential, Request};
pub(crate) use service::{Protocol, Service};
