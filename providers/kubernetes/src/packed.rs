//! An object of a dump as compact JSON. A whole dump as a tree of values would take ten times the memory.

use serde::de::DeserializeOwned;
use serde_json::Value;
use unmoor_core::ObjectName;

use crate::object::object_name;

/// One object.
pub(crate) struct Packed {
    pub name: ObjectName,
    pub version: Option<u64>,
    json: Box<str>,
}

impl Packed {
    pub fn new(object: &Value) -> Self {
        let text = |pointer| text_at(object, pointer).unwrap_or_default();
        let (group, _) = text("/apiVersion").split_once('/').unwrap_or_default();
        let namespace = text_at(object, "/metadata/namespace");
        Self {
            name: object_name(group, text("/kind"), namespace, text("/metadata/name")),
            version: text("/metadata/resourceVersion").parse().ok(),
            json: object.to_string().into(),
        }
    }

    pub fn open<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        // By way of a value, so that an error gives no position in a text that nobody wrote.
        serde_json::from_str(&self.json).and_then(serde_json::from_value)
    }
}

/// The text at a JSON pointer, unless it is empty.
pub(crate) fn text_at<'a>(object: &'a Value, pointer: &str) -> Option<&'a str> {
    let text = object.pointer(pointer)?.as_str();
    text.filter(|text| !text.is_empty())
}
