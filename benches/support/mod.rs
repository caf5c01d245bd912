//! What the benchmarks share, with the servers of the tests.

#[path = "../../tests/unmoor/support/api_server.rs"]
pub mod api_server;
#[path = "../../tests/unmoor/support/claims.rs"]
pub mod claims;
pub mod crowd;
#[path = "../../tests/unmoor/support/objects.rs"]
pub mod objects;
#[path = "../../tests/unmoor/support/process.rs"]
pub mod process;
#[path = "../../tests/unmoor/support/sandbox.rs"]
pub mod sandbox;
pub mod stack;
#[path = "../../tests/unmoor/support/tools.rs"]
pub mod tools;
pub mod usage;
#[path = "../../tests/unmoor/support/wait.rs"]
pub mod wait;
