//! Reads and changes AWS for unmoor.
//!
//! [`connect`] gives a [`Reader`] for each account, and only a [`Writer`] can change anything.
//! Each file in `kinds/` has the calls, the relations and the deletion of one row of `unmoor_kinds`.

#[macro_use]
mod fields;
#[macro_use]
mod session;

mod account;
mod arn;
mod background;
mod batch;
mod ca_bundle;
mod call_allowlist;
mod call_table;
mod calls;
mod concurrent;
mod connect;
mod demand;
mod describe;
mod error;
mod guardrails;
mod kinds;
mod link;
mod machines;
mod metrics;
mod mfa;
mod neighbours;
mod policy;
mod profile;
mod progress;
mod rate_limit;
mod reader;
mod regions;
mod roles;
mod s3;
mod sessions;
mod settings;
mod spec;
mod trail;
mod transport;
mod trust;
mod unconfirmed;
mod user_search;
mod uses;
mod writer;

pub use background::Creation;
pub use calls::Feature;
pub use connect::{Connection, connect};
pub use demand::{Demand, Pointer};
pub use describe::take_settings;
pub use error::{CallError, Error};
pub use guardrails::Guardrails;
pub use kinds::{INTERFACE, KindInfo, kinds};
pub use link::add_linked;
pub use mfa::AskForCode;
pub use policy::{MANAGED_POLICY_LIMIT, iam_policy, policy_size, shorten};
pub use progress::Progress;
pub use reader::{Inspection, Reader};
pub use s3::{Put, S3Object};
pub use settings::{Endpoint, Regions, Settings, Shard};
pub use transport::Transport;
pub use user_search::{UserSearch, Users};
pub use uses::is_searched_everywhere;
pub use writer::Writer;
