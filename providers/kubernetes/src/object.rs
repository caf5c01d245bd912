//! A Kubernetes object of any kind, and checked access to its fields.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use unmoor_core::ObjectName;

/// An object, without the bulky metadata that unmoor never uses.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Object {
    pub api_version: String,
    pub kind: String,
    pub metadata: Metadata,
    spec: Value,
    status: Value,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Metadata {
    pub name: String,
    pub namespace: Option<String>,
    pub uid: String,
    pub resource_version: String,
    pub creation_timestamp: Option<Timestamp>,
    pub deletion_timestamp: Option<Timestamp>,
    #[serde(deserialize_with = "or_default")]
    pub labels: BTreeMap<String, String>,
    #[serde(deserialize_with = "or_default")]
    pub annotations: BTreeMap<String, String>,
    #[serde(deserialize_with = "or_default")]
    pub finalizers: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub owner_references: Vec<Reference>,
}

/// A pointer to another object, in any of the forms that the controllers use.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Reference {
    api_version: String,
    api_group: Option<String>,
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
    pub uid: Option<String>,
    pub controller: Option<bool>,
}

impl Reference {
    pub fn group(&self) -> &str {
        let group = self.api_group.as_deref();
        group.unwrap_or_else(|| group_of(&self.api_version))
    }

    /// What it points at, taken to be in this namespace unless it names another.
    pub fn object(&self, namespace: Option<&str>) -> ObjectName {
        let named = self.namespace.as_deref().filter(|it| !it.is_empty());
        object_name(self.group(), &self.kind, named.or(namespace), &self.name)
    }
}

pub(crate) fn object_name(
    group: &str,
    kind: &str,
    namespace: Option<&str>,
    name: &str,
) -> ObjectName {
    ObjectName {
        group: group.to_owned(),
        kind: kind.to_owned(),
        namespace: namespace.map(str::to_owned),
        name: name.to_owned(),
    }
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// Reads `null` as an empty collection, as Go writes those.
pub(crate) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// A field that unmoor relies on has the wrong type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Malformed(pub String);

impl Object {
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    pub fn namespace(&self) -> Option<&str> {
        self.metadata
            .namespace
            .as_deref()
            .filter(|it| !it.is_empty())
    }

    pub fn name(&self) -> ObjectName {
        let name = &self.metadata.name;
        object_name(self.group(), &self.kind, self.namespace(), name)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.get(key).map(String::as_str)
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        let value = self.metadata.labels.get(key).map(String::as_str);
        value.filter(|it| !it.is_empty())
    }

    pub fn spec(&self) -> Section<'_> {
        Section::new("spec", &self.spec)
    }

    pub fn status(&self) -> Section<'_> {
        Section::new("status", &self.status)
    }
}

/// A part of an object.
///
/// A path is keys joined by dots, with `*` for every key. It passes through lists and ignores
/// case, because versions and providers differ in just those ways: `vpcConfig` is a list in one
/// version and a map in the next, and one provider's `vpcId` is another's `vpcID`.
#[derive(Clone, Debug)]
pub(crate) struct Section<'a> {
    path: String,
    pub value: &'a Value,
}

impl<'a> Section<'a> {
    pub fn new(path: impl Into<String>, value: &'a Value) -> Self {
        let path = path.into();
        Self { path, value }
    }

    /// The part under this key, which is empty if there is none.
    pub fn section(&self, key: &str) -> Result<Self, Malformed> {
        let value = match self.value {
            Value::Object(_) | Value::Null => &self.value[key],
            _ => return Err(Malformed(format!("{} is not a map", self.path))),
        };
        Ok(Self::new(format!("{}.{key}", self.path), value))
    }

    pub fn values(&self, path: &str) -> Result<Vec<&'a Value>, Malformed> {
        let mut found = Vec::new();
        descend(self.value, path, &mut found).ok_or_else(|| self.wrong(path, "inside a map"))?;
        Ok(found)
    }

    /// Every text at the path, but for empty ones.
    pub fn texts(&self, path: &str) -> Result<Vec<&'a str>, Malformed> {
        let texts = self.values(path)?.into_iter().map(Value::as_str);
        let texts = texts.filter(|text| *text != Some(""));
        let texts: Option<_> = texts.collect();
        texts.ok_or_else(|| self.wrong(path, "text"))
    }

    pub fn text(&self, path: &str) -> Result<Option<&'a str>, Malformed> {
        Ok(self.texts(path)?.first().copied())
    }

    /// The text at the first of these paths that has one.
    pub fn first_text(&self, paths: &[&str]) -> Result<Option<&'a str>, Malformed> {
        let mut texts = paths.iter().filter_map(|path| self.text(path).transpose());
        texts.next().transpose()
    }

    pub fn flag(&self, path: &str) -> Result<bool, Malformed> {
        let flag = self
            .values(path)?
            .first()
            .map_or(Some(false), |it| it.as_bool());
        flag.ok_or_else(|| self.wrong(path, "true or false"))
    }

    /// The references at the path that name something.
    pub fn references(&self, path: &str) -> Result<Vec<Reference>, Malformed> {
        let all = self.values(path)?.into_iter().map(Reference::deserialize);
        let all: Result<Vec<_>, _> = all.collect();
        let mut all = all.map_err(|_| self.wrong(path, "a reference to an object"))?;
        all.retain(|reference| !reference.name.is_empty());
        Ok(all)
    }

    fn wrong(&self, path: &str, expected: &str) -> Malformed {
        Malformed(format!("{}.{path} is not {expected}", self.path))
    }
}

/// Collects the values at the path. Gives `None` if the path runs into a scalar.
fn descend<'a>(value: &'a Value, path: &str, found: &mut Vec<&'a Value>) -> Option<()> {
    match value {
        Value::Null => {}
        Value::Array(items) => items.iter().try_for_each(|it| descend(it, path, found))?,
        _ if path.is_empty() => found.push(value),
        Value::Object(fields) => {
            let (step, rest) = path.split_once('.').unwrap_or((path, ""));
            for (key, field) in fields {
                if step == "*" || key.eq_ignore_ascii_case(step) {
                    descend(field, rest, found)?;
                }
            }
        }
        _ => return None,
    }
    Some(())
}
