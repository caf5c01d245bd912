//! Takes the objects of a dump out of their lists, one at a time.

use std::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::packed::{Packed, text_at};
use crate::systems::is_fixed_group;

/// What is wrong with one document.
#[derive(Debug, thiserror::Error)]
pub(super) enum DocumentError {
    #[error("lacks a kind or apiVersion: it is cut short, or not from Kubernetes")]
    NotAnObject,
    #[error("has a misspelt kind, which starts with {0:?}")]
    MisspeltKind(String),
    #[error("is only one page of a longer list")]
    OnePage,
    #[error("has a {0:?} without a name: it may be cut short")]
    Unnamed(String),
}

/// The objects in a document or a list, or else what is wrong with it.
pub(super) struct Contents(pub Result<Vec<Packed>, DocumentError>);

impl Contents {
    fn of(document: &Value, items: Option<Self>) -> Result<Vec<Packed>, DocumentError> {
        let has = |pointer| text_at(document, pointer).is_some();
        // kubectl writes a List's kind after its items, so a cut anywhere in them takes the kind.
        let kind = text_at(document, "/kind").filter(|_| has("/apiVersion"));
        let kind = kind.ok_or(DocumentError::NotAnObject)?;
        let version = text_at(document, "/apiVersion").unwrap_or_default();
        let (group, _) = version.split_once('/').unwrap_or_default();
        // Read as typed, it would be some other kind, and the owner would protect nothing. A
        // user's own kind may well be in lower case.
        if (is_fixed_group(group) && !kind.starts_with(|c: char| c.is_ascii_uppercase()))
            || !kind.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        {
            // One wrong indent makes the next lines, which may be a Secret's, part of the kind.
            let word = kind.chars().take_while(char::is_ascii_alphanumeric);
            return Err(DocumentError::MisspeltKind(word.collect()));
        }
        if has("/metadata/continue") {
            return Err(DocumentError::OnePage);
        }
        match items.filter(|_| kind.ends_with("List")) {
            Some(Self(items)) => items,
            None if has("/metadata/name") => Ok(vec![Packed::new(document)]),
            None => Err(DocumentError::Unnamed(kind.to_owned())),
        }
    }
}

impl<'de> Deserialize<'de> for Contents {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Unpacker).map(Self)
    }
}

struct Unpacker;

/// Refuses a scalar without quoting it, as serde's own error would: a dump may hold Secrets.
macro_rules! refuse {
    ($($visit:ident: $scalar:ty),*) => {
        $(fn $visit<E: Error>(self, _: $scalar) -> Result<Self::Value, E> {
            Ok(Err(DocumentError::NotAnObject))
        })*
    };
}

impl<'de> Visitor<'de> for Unpacker {
    type Value = Result<Vec<Packed>, DocumentError>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Kubernetes objects")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut fields, mut items) = (Map::new(), None);
        while let Some(key) = map.next_key::<String>()? {
            if key == "items" {
                let listed: Option<Contents> = map.next_value()?;
                items = Some(listed.unwrap_or(Contents(Ok(Vec::new()))));
            } else {
                fields.insert(key, map.next_value()?);
            }
        }
        Ok(Contents::of(&fields.into(), items))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let (mut objects, mut flaw) = (Vec::new(), None);
        while let Some(Contents(item)) = items.next_element()? {
            match item {
                Ok(more) => objects.extend(more),
                Err(cause) => _ = flaw.get_or_insert(cause),
            }
        }
        Ok(flaw.map_or(Ok(objects), Err))
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Err(DocumentError::NotAnObject))
    }

    refuse!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);
}
