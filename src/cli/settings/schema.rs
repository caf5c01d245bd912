//! The JSON Schema of the config file.

use clap::{Arg, ArgAction, Command};
use serde_json::{Map, Value, json};

use super::catalog::{Catalog, is_list, rule_keys};
use super::file::ACCOUNTS;

/// The schema of the config file that these commands accept.
pub fn config_schema(mut command: Command) -> Value {
    command.build();
    let mut catalog = Catalog::of(&command);
    catalog.0.remove("config");
    let mut keys: Map<_, _> = catalog
        .0
        .iter()
        .map(|(key, flags)| ((*key).to_owned(), of_flag(flags[0])))
        .collect();
    let rules = rule_keys().into_iter().map(|key| {
        (
            key.clone(),
            json!({ "$ref": format!("#/properties/{key}") }),
        )
    });
    let accounts = json!({
        "description": "Rules for particular accounts, by account id",
        "type": "object",
        "additionalProperties": closed_object(rules.collect()),
    });
    keys.insert(ACCOUNTS.to_owned(), accounts);
    let mut schema = closed_object(keys);
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    schema["title"] = "The config file of unmoor".into();
    schema
}

fn closed_object(properties: Map<String, Value>) -> Value {
    json!({ "type": "object", "additionalProperties": false, "properties": properties })
}

fn of_flag(flag: &Arg) -> Value {
    let choices = flag.get_possible_values();
    let value_name = flag.get_value_names().and_then(<[_]>::first);
    let mut schema = match (flag.get_action(), value_name.map(|name| name.as_str())) {
        (ArgAction::SetTrue, _) => json!({ "type": "boolean" }),
        (ArgAction::Count, _) => json!({ "type": ["boolean", "integer"] }),
        _ if !choices.is_empty() => {
            json!({ "enum": choices.iter().map(|c| c.get_name()).collect::<Vec<_>>() })
        }
        (_, Some("WHAT")) => json!({ "type": ["boolean", "string"] }),
        (_, Some("N")) => json!({ "type": "integer", "minimum": 0 }),
        (_, Some("ID" | "SHARE")) => json!({ "type": ["string", "number"] }),
        _ => json!({ "type": "string" }),
    };
    if is_list(flag) {
        schema = json!({ "anyOf": [{ "type": "array", "items": schema }, schema] });
    }
    schema["description"] = flag
        .get_help()
        .map(ToString::to_string)
        .unwrap_or_default()
        .into();
    schema
}
