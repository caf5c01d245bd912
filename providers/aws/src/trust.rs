//! Whom a role's trust policy lets in.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use unmoor_core::Arn;

/// The principals that a trust policy allows, given as IAM sends it. Unset if it is no policy.
pub(crate) fn principals(encoded: &str) -> Option<Vec<String>> {
    let policy: Value =
        serde_json::from_slice(&Vec::from_iter(percent_decode_str(encoded))).ok()?;
    let mut found = Vec::new();
    for statement in one_or_many(&policy["Statement"]) {
        if statement["Effect"] == "Allow" {
            let principal = &statement["Principal"];
            let lists = [&principal["AWS"], &principal["Federated"]].into_iter();
            let named = lists.chain(narrowed_to(&statement["Condition"]));
            let names = named.flat_map(one_or_many).filter_map(Value::as_str);
            found.extend(names.map(str::to_owned));
        }
    }
    Some(found)
}

/// Whether a trust policy, given as IAM sends it, mentions this service anywhere.
pub(crate) fn mentions(encoded: &str, service: &str) -> bool {
    percent_decode_str(encoded)
        .decode_utf8_lossy()
        .contains(service)
}

/// A policy may trust a whole account, and name the roles that it means in a condition.
fn narrowed_to(condition: &Value) -> impl Iterator<Item = &Value> {
    let tests = condition.as_object().into_iter().flatten();
    tests
        .filter(|(operator, _)| !operator.contains("Not"))
        .filter_map(|(_, keys)| keys.as_object())
        .flatten()
        .filter(|(key, _)| key.eq_ignore_ascii_case("aws:PrincipalArn"))
        .map(|(_, values)| values)
}

pub(crate) fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(many) => many,
        one => std::slice::from_ref(one),
    }
}

/// The issuer of a principal that is an OIDC provider.
pub(crate) fn issuer(principal: &str) -> Option<&str> {
    Arn::parse(principal)?
        .resource
        .strip_prefix("oidc-provider/")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_is_allowed_in_is_trusted() {
        let policy = json!({"Statement": [
            {"Effect": "Allow", "Principal": {"AWS": ["one", "two"], "Service": "ec2"}},
            {"Effect": "Deny", "Principal": {"AWS": "denied"}},
            {"Effect": "Allow", "Principal": "*", "Condition": {
                "ArnEquals": {"AWS:PrincipalARN": "three"},
                "ArnNotLike": {"aws:PrincipalArn": ["barred"]},
            }},
        ]});
        let found = principals(&policy.to_string()).unwrap();
        assert_eq!(found, ["one", "two", "three"]);
    }

    #[test]
    fn a_lone_statement_is_read_and_other_text_is_no_policy() {
        let lone = r#"%7B"Statement":{"Effect":"Allow","Principal":{"Federated":"a%2Fb"}}%7D"#;
        assert_eq!(principals(lone).unwrap(), ["a/b"]);
        assert_eq!(principals("%7B"), None);
    }
}
