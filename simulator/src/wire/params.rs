use std::collections::BTreeMap;

use serde_json::Value;

/// A request's parameters in the query protocol's flat form, such as `Filter.1.Name`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Params(BTreeMap<String, String>);

impl Params {
    pub fn add_form(&mut self, form: &[u8]) {
        self.0.extend(form_urlencoded::parse(form).into_owned());
    }

    pub fn add_json(&mut self, path: &str, value: &Value) {
        let below = |key: &str| {
            if path.is_empty() {
                key.to_owned()
            } else {
                format!("{path}.{key}")
            }
        };
        match value {
            Value::Null => {}
            Value::Object(fields) => fields
                .iter()
                .for_each(|(key, field)| self.add_json(&below(key), field)),
            Value::Array(items) => {
                (1_usize..)
                    .zip(items)
                    .for_each(|(n, item)| self.add_json(&below(&n.to_string()), item));
            }
            Value::String(text) => self.insert(path, text),
            other => self.insert(path, &other.to_string()),
        }
    }

    pub fn insert(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), value.to_owned());
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The values of `name.1`, `name.2` and so on.
    pub fn list(&self, name: &str) -> Vec<&str> {
        (1_usize..)
            .map_while(|n| self.get(&format!("{name}.{n}")))
            .collect()
    }

    /// The paths of the structures `name.1`, `name.2` and so on, each with its final dot.
    pub fn structures(&self, name: &str) -> Vec<String> {
        let present = |path: &String| {
            self.0
                .range(path.clone()..)
                .next()
                .is_some_and(|(key, _)| key.starts_with(path))
        };
        (1_usize..)
            .map(|n| format!("{name}.{n}."))
            .take_while(present)
            .collect()
    }

    /// The value of the `name` field and the `values` list of each structure in a list.
    pub fn filters(&self, list: &str, name: &str, values: &str) -> Vec<(&str, Vec<&str>)> {
        let read = |path: String| {
            (
                self.get(&format!("{path}{name}")).unwrap_or_default(),
                self.list(&format!("{path}{values}")),
            )
        };
        self.structures(list).into_iter().map(read).collect()
    }
}
