//! What stands between a request and its resource: identity, rate limits and injected faults.

mod access;
mod buckets;
mod faults;
mod policy;
mod replica;

pub(crate) use access::{Access, Caller};
pub(crate) use buckets::Buckets;
pub(crate) use faults::Faults;
pub use faults::{Chaos, Fault, FaultEffect};
