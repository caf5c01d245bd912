//! Tells whether a value has changed, without keeping a copy of it.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

/// A hash of the value's stored form.
pub(crate) fn fingerprint(value: &impl Serialize) -> u64 {
    let mut hasher = DefaultHasher::new();
    serde_json::to_vec(value).ok().hash(&mut hasher);
    hasher.finish()
}
