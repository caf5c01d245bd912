//! The least IAM policy for each feature.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use unmoor_core::Kind;

use crate::call_table::table;
use crate::calls::Feature;

/// The policy that allows the calls of these features, and nothing else. Data may be deleted only
/// in the kinds of `data`.
///
/// The statements of the S3 ledger name the bucket `LEDGER-BUCKET`, for the user to replace.
pub fn iam_policy(features: &[Feature], data: &BTreeSet<Kind>) -> Value {
    let features: BTreeSet<Feature> = features.iter().copied().collect();
    let statements: Vec<Value> = features
        .into_iter()
        .flat_map(|feature| {
            calls_of(feature, data)
                .into_iter()
                .chain(implied_by(feature, data))
        })
        .collect();
    json!({ "Version": "2012-10-17", "Statement": statements })
}

fn calls_of(feature: Feature, data: &BTreeSet<Kind>) -> Option<Value> {
    let actions: BTreeSet<String> = table(data)
        .filter(|call| call.feature == Some(feature))
        .map(|call| call.to_string())
        .collect();
    let resource = match feature {
        Feature::S3Ledger => "arn:*:s3:::LEDGER-BUCKET/*",
        _ => "*",
    };
    let sid = format!("{feature:?}");
    (!actions.is_empty())
        .then(|| json!({ "Sid": sid, "Effect": "Allow", "Action": actions, "Resource": resource }))
}

/// What AWS checks on the side of a call.
fn implied_by(feature: Feature, data: &BTreeSet<Kind>) -> impl Iterator<Item = Value> {
    let calls = table(data).filter(move |call| call.feature == Some(feature));
    calls
        .filter_map(|call| call.implied)
        .map(|statement| statement())
}
