//! What AWS refuses, and that the same call succeeds once the cause is gone.

mod iam;
mod network;
mod workloads;
