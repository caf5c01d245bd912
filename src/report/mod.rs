//! The report, and its views.

mod model;

pub use model::*;
