//! Whom a trust policy or a resource's own policy lets in, and what an identity's policy names.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use unmoor_core::Arn;

/// The conditions that say for which account or organization a call is made.
const CALLER_KEYS: &[&str] = &[
    "aws:PrincipalAccount",
    "aws:PrincipalOrgID",
    "aws:PrincipalOrgPaths",
    "aws:SourceAccount",
    "aws:SourceArn",
    "aws:SourceOrgID",
    "aws:SourceOrgPaths",
    "aws:SourceOwner",
    "kms:CallerAccount",
];

/// An entry that lets in callers which are not named.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Grant {
    /// The service's principal. Unset if the entry is for everyone.
    pub service: Option<String>,
    /// The ARNs of the resources on whose behalf alone it holds.
    pub sources: Vec<String>,
}

fn parse(encoded: &str) -> Option<Value> {
    serde_json::from_slice(&Vec::from_iter(percent_decode_str(encoded))).ok()
}

/// The principals that a trust policy allows, given as IAM sends it. Unset if it is no policy.
pub(crate) fn principals(encoded: &str) -> Option<Vec<String>> {
    let policy = parse(encoded)?;
    let mut found = Vec::new();
    for statement in allowing(&policy) {
        let principal = &statement["Principal"];
        let lists = [&principal["AWS"], &principal["Federated"]].into_iter();
        let named = lists.chain(narrowed_to(&statement["Condition"], &["aws:PrincipalArn"]));
        found.extend(named.flat_map(texts));
    }
    Some(found)
}

/// The accounts, organizations and ARNs for which a policy lets in everyone, or a service.
pub(crate) fn callers(encoded: &str) -> Option<Vec<String>> {
    let policy = parse(encoded)?;
    let mut found = Vec::new();
    for statement in allowing(&policy) {
        let principal = &statement["Principal"];
        if is_everyone(principal) || !principal["Service"].is_null() {
            found.extend(narrowed_to(&statement["Condition"], CALLER_KEYS).flat_map(texts));
        }
    }
    Some(found)
}

/// The entries for services, and those for everyone that name no account, organization or role.
pub(crate) fn grants(encoded: &str) -> Option<Vec<Grant>> {
    let policy = parse(encoded)?;
    let mut found = Vec::new();
    for statement in allowing(&policy) {
        let (principal, condition) = (&statement["Principal"], &statement["Condition"]);
        let sources = Vec::from_iter(narrowed_to(condition, &["aws:SourceArn"]).flat_map(texts));
        let roles = narrowed_to(condition, &["aws:PrincipalArn"]);
        let names_callers = narrowed_to(condition, CALLER_KEYS)
            .chain(roles)
            .next()
            .is_some();
        let is_open = is_everyone(principal) && !(names_callers && sources.is_empty());
        let services = texts(&principal["Service"]).map(Some);
        found.extend(
            services
                .chain(is_open.then_some(None))
                .map(|service| Grant {
                    service,
                    sources: sources.clone(),
                }),
        );
    }
    Some(found)
}

/// The resources on which an identity's policy allows anything.
pub(crate) fn resources(encoded: &str) -> Option<Vec<String>> {
    let policy = parse(encoded)?;
    Some(
        allowing(&policy)
            .flat_map(|it| texts(&it["Resource"]))
            .collect(),
    )
}

/// The principals that a policy allows this action. An entry for a whole account or for everyone
/// gives those that its condition names, if it names any.
pub(crate) fn allowed_to(encoded: &str, action: &str) -> Option<Vec<String>> {
    let (policy, action) = (parse(encoded)?, action.to_lowercase());
    let covers = |patterns: &Value| {
        texts(patterns).map(|it| it.to_lowercase()).any(|it| {
            it.strip_suffix('*')
                .map_or(it == action, |start| action.starts_with(start))
        })
    };
    let applies = |it: &&Value| match &it["NotAction"] {
        Value::Null => covers(&it["Action"]),
        others => !covers(others),
    };
    let mut found = Vec::new();
    for statement in allowing(&policy).filter(applies) {
        let narrowed = narrowed_to(&statement["Condition"], &["aws:PrincipalArn"]);
        match Vec::from_iter(narrowed.flat_map(texts)) {
            none if none.is_empty() => found.extend(texts(&statement["Principal"]["AWS"])),
            named => found.extend(named),
        }
    }
    Some(found)
}

/// The VPC endpoints that a policy exempts from a denial.
pub(crate) fn required_endpoints(encoded: &str) -> Option<Vec<String>> {
    let policy = parse(encoded)?;
    let statements = one_or_many(&policy["Statement"]).iter();
    let denials = statements.filter(|it| it["Effect"] == "Deny");
    let exempt = denials.flat_map(|it| tested_values(&it["Condition"], true, &["aws:SourceVpce"]));
    Some(exempt.flat_map(texts).collect())
}

fn allowing(policy: &Value) -> impl Iterator<Item = &Value> {
    let statements = one_or_many(&policy["Statement"]).iter();
    statements.filter(|it| it["Effect"] == "Allow")
}

fn is_everyone(principal: &Value) -> bool {
    texts(&principal["AWS"])
        .chain(texts(principal))
        .any(|it| it == "*")
}

fn texts(value: &Value) -> impl Iterator<Item = String> {
    one_or_many(value)
        .iter()
        .filter_map(Value::as_str)
        .map(str::to_owned)
}

/// The services that a trust policy lets in, each by its name in the commercial partition.
pub(crate) fn services(encoded: &str) -> Vec<String> {
    let policy = parse(encoded).unwrap_or_default();
    let named = allowing(&policy).flat_map(|it| texts(&it["Principal"]["Service"]));
    named
        .map(|it| it.trim_end_matches(".cn").to_owned())
        .collect()
}

/// A policy may trust a whole account, and name the roles that it means in a condition.
fn narrowed_to<'a>(
    condition: &'a Value,
    wanted: &'static [&'static str],
) -> impl Iterator<Item = &'a Value> {
    tested_values(condition, false, wanted)
}

/// The values of these keys in a condition's plain tests, or else in its negated ones.
fn tested_values<'a>(
    condition: &'a Value,
    is_negated: bool,
    wanted: &'static [&'static str],
) -> impl Iterator<Item = &'a Value> {
    let tests = condition.as_object().into_iter().flatten();
    tests
        .filter(move |(operator, _)| operator.contains("Not") == is_negated)
        .filter_map(|(_, keys)| keys.as_object())
        .flatten()
        .filter(move |(key, _)| wanted.iter().any(|it| key.eq_ignore_ascii_case(it)))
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
    fn a_condition_names_callers_only_where_the_principal_does_not() {
        let allow = |principal: Value, key: &str, value: &str| {
            let condition = json!({"StringEquals": {key: value}});
            json!({"Effect": "Allow", "Principal": principal, "Condition": condition})
        };
        let statements = [
            allow(json!("*"), "aws:PrincipalOrgID", "one"),
            allow(json!({"AWS": ["*"]}), "kms:CallerAccount", "two"),
            allow(json!({"Service": "sns"}), "AWS:SourceArn", "three"),
            allow(json!({"AWS": "own"}), "aws:PrincipalOrgID", "narrower"),
            allow(json!("*"), "aws:SourceVpc", "other"),
        ];
        let found = callers(&json!({"Statement": statements}).to_string()).unwrap();
        assert_eq!(found, ["one", "two", "three"]);
    }

    #[test]
    fn an_action_is_allowed_by_name_by_pattern_or_by_omission() {
        let allow = |who: &str, field: &str, actions: Value| json!({"Effect": "Allow", "Principal": {"AWS": who}, field: actions});
        let mut narrowed = allow("account", "Action", json!("*"));
        narrowed["Condition"] = json!({"ArnEquals": {"aws:PrincipalArn": "four"}});
        let statements = [
            allow("one", "Action", json!("KMS:putkeypolicy")),
            allow("two", "Action", json!(["kms:Get*", "kms:Put*"])),
            allow("three", "NotAction", json!("kms:Decrypt")),
            allow("reader", "Action", json!(["kms:Get*", "kms:Put"])),
            allow("barred", "NotAction", json!("kms:P*")),
            narrowed,
        ];
        let policy = json!({"Statement": statements}).to_string();
        let found = allowed_to(&policy, "kms:PutKeyPolicy").unwrap();
        assert_eq!(found, ["one", "two", "three", "four"]);
    }

    #[test]
    fn a_lone_statement_is_read_and_other_text_is_no_policy() {
        let lone = r#"%7B"Statement":{"Effect":"Allow","Principal":{"Federated":"a%2Fb"}}%7D"#;
        assert_eq!(principals(lone).unwrap(), ["a/b"]);
        assert_eq!(principals("%7B"), None);
    }
}
