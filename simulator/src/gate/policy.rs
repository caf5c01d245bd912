use serde_json::Value;

use crate::wire::{Failure, wildcard_match};

/// The action patterns of an IAM policy, in lower case.
#[derive(Default)]
pub(super) struct Policy {
    allowed: Vec<String>,
    denied: Vec<String>,
}

impl Policy {
    pub fn parse(document: &str) -> Result<Self, Failure> {
        let malformed = |message: &str| Failure::new("MalformedPolicyDocument", message);
        let document: Value =
            serde_json::from_str(document).map_err(|error| malformed(&error.to_string()))?;
        let mut policy = Self::default();
        for statement in one_or_many(&document["Statement"]) {
            let actions = one_or_many(&statement["Action"])
                .iter()
                .map(|action| action.as_str().map(str::to_lowercase));
            let actions: Vec<String> = actions
                .collect::<Option<_>>()
                .ok_or_else(|| malformed("Each statement needs an Action"))?;
            let everywhere = statement["Condition"].is_null()
                && one_or_many(&statement["Resource"]).contains(&"*".into());
            match statement["Effect"].as_str() {
                Some("Allow") => policy.allowed.extend(actions),
                Some("Deny") if everywhere => policy.denied.extend(actions),
                Some("Deny") => {}
                _ => return Err(malformed("Effect must be Allow or Deny")),
            }
        }
        Ok(policy)
    }

    pub fn allows(&self, permission: &str) -> bool {
        let permission = permission.to_lowercase();
        let covers = |patterns: &[String]| {
            patterns
                .iter()
                .any(|pattern| wildcard_match(pattern, &permission))
        };
        covers(&self.allowed) && !covers(&self.denied)
    }
}

fn one_or_many(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}
