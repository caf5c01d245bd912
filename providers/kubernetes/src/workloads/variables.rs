//! Expands `$(NAME)` in a container's settings, as the kubelet does.

use std::collections::HashMap;

use serde_json::Value;

/// For all the containers of one object. Variables that repeat one another can double at each step.
pub(super) const MAX_ADDED_BYTES: usize = 1 << 20;

/// Its variables and arguments that refer to an earlier variable with a value in the spec.
pub(super) fn expanded(container: &Value, budget: &mut usize) -> Vec<String> {
    let items = |key: &str| container[key].as_array().into_iter().flatten();
    let variables =
        items("env").filter_map(|it| Some((it["name"].as_str(), it["value"].as_str()?)));
    let words = items("command")
        .chain(items("args"))
        .filter_map(Value::as_str);
    let (mut known, mut found) = (HashMap::new(), Vec::new());
    for (name, text) in variables.chain(words.map(|it| (None, it))) {
        let value = expand(text, &known, budget);
        found.extend((value != text).then(|| value.clone()));
        known.extend(name.map(|name| (name, value)));
    }
    found
}

fn expand(text: &str, known: &HashMap<&str, String>, budget: &mut usize) -> String {
    let mut parts = text.split("$(");
    let mut whole = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let resolved = part
            .split_once(')')
            .and_then(|(name, rest)| Some((known.get(name)?, rest)));
        match resolved.filter(|(value, _)| value.len() <= *budget) {
            Some((value, rest)) => {
                *budget -= value.len();
                whole.extend([value, rest]);
            }
            None => whole.extend(["$(", part]),
        }
    }
    whole
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn variables_that_double_stop_at_the_budget() {
        let mut env = vec![json!({"name": "A", "value": "word"})];
        env.extend(vec![json!({"name": "A", "value": "$(A)$(A)"}); 60]);
        let all = expanded(&json!({"env": env}), &mut 1000);
        assert_eq!(all[0], "wordword");
        assert!(all.concat().len() < 2000);
    }
}
