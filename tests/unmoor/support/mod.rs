//! The servers and programs that the tests run against.

pub mod api_server;
pub mod chart;
pub mod claims;
pub mod drift;
pub mod management;
pub mod moto;
pub mod objects;
pub mod process;
pub mod sandbox;
pub mod tools;
pub mod wait;

mod self_test;
