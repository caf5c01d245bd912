//! Expands `$(NAME)` in a container's settings, as the kubelet does.

use std::collections::HashMap;

use serde_json::Value;

/// Far above any name or URL. Variables that repeat one another could otherwise double at each step.
const MAX_BYTES: usize = 4096;

/// Its variables and arguments that refer to an earlier variable with a value in the spec.
pub(super) fn expanded(container: &Value) -> Vec<String> {
    let items = |key: &str| container[key].as_array().into_iter().flatten();
    let variables =
        items("env").filter_map(|it| Some((it["name"].as_str(), it["value"].as_str()?)));
    let words = items("command")
        .chain(items("args"))
        .filter_map(Value::as_str);
    let (mut known, mut found) = (HashMap::new(), Vec::new());
    for (name, text) in variables.chain(words.map(|it| (None, it))) {
        let value = expand(text, &known);
        found.extend((value != text).then(|| value.clone()));
        known.extend(name.map(|name| (name, value)));
    }
    found
}

fn expand(text: &str, known: &HashMap<&str, String>) -> String {
    let mut parts = text.split("$(");
    let mut whole = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let resolved = part
            .split_once(')')
            .and_then(|(name, rest)| Some((known.get(name)?, rest)));
        match resolved.filter(|(value, _)| whole.len() + value.len() <= MAX_BYTES) {
            Some((value, rest)) => whole.extend([value, rest]),
            None => whole.extend(["$(", part]),
        }
    }
    whole
}
