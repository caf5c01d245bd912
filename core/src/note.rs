//! Evidence in the form that reports and the journal keep.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A reason, with a code for scripts and a sentence for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    /// A stable code, such as `deletion-witnessed`.
    pub code: String,
    /// The same for a person. It may hold any text from outside.
    pub message: String,
}
