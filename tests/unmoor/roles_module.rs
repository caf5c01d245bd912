//! The OpenTofu module in `deploy/opentofu/`, applied to moto. The simulator then holds a run to the
//! policies that it made.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use unmoor_aws::{MANAGED_POLICY_LIMIT, policy_size};

use crate::cli::Desk;
use crate::support::moto::Moto;
use crate::support::sandbox::DUMMY_KEY;
use crate::support::tools::{self, in_repository, succeed, tool};

/// The attributes of each resource that the module makes with these variables, by its address.
async fn apply(variables: Value) -> Value {
    let (moto, copy) = (Moto::start().await, TempDir::new().unwrap());
    succeed(
        Command::new("cp")
            .arg("-R")
            .arg(in_repository("deploy"))
            .arg(copy.path()),
    );
    let directory = copy.path().join("deploy/opentofu");
    std::fs::write(
        directory.join("terraform.tfvars.json"),
        variables.to_string(),
    )
    .unwrap();
    let tofu = |arguments: &[&str]| {
        succeed(
            moto.aim(&mut tool("tofu"))
                .current_dir(&directory)
                .args(arguments),
        )
    };
    tofu(&[
        "init",
        "-plugin-dir",
        tools::path("providers").to_str().unwrap(),
    ]);
    tofu(&["apply", "-no-color", "-auto-approve"]);
    let state: Value = serde_json::from_str(&tofu(&["show", "-json"])).unwrap();
    let resources = state["values"]["root_module"]["resources"]
        .as_array()
        .unwrap();
    let entry = |it: &Value| {
        (
            it["address"].as_str().unwrap().replace('"', ""),
            it["values"].clone(),
        )
    };
    resources.iter().map(entry).collect()
}

fn document(text: &Value) -> Value {
    serde_json::from_str(text.as_str().unwrap()).unwrap()
}

#[test]
fn the_hubs_collector_can_collect_within_its_limits() {
    let desk = Desk::new();
    let made = desk.runtime.block_on(apply(json!({
        "irsa_provider_arn": "arn:aws:iam::123456789012:oidc-provider/oidc.example.org/id/1",
        "pod_identity_cluster": "management",
        "member_accounts": ["*"],
        "delete_data": "all",
        "regions": [unmoor_simulator::DEFAULT_REGION],
        "keep_tags": ["DoNotDelete", "team=payments"],
        "ledger_bucket": "platform",
    })));
    let trust = made["aws_iam_role.this[reader]"]["assume_role_policy"].to_string();
    assert!(
        trust.contains("serviceaccount:unmoor:unmoor-watcher") && trust.contains("sts:TagSession")
    );
    assert!(!trust.contains("unmoor-collector"), "{trust}");
    let association = &made["aws_eks_pod_identity_association.this[unmoor-collector]"];
    assert_eq!(
        association["role_arn"],
        made["aws_iam_role.this[collector]"]["arn"]
    );
    assert_eq!(
        made["aws_eks_pod_identity_association.this[unmoor-nodes]"]["role_arn"],
        made["aws_iam_role.this[reader]"]["arn"]
    );
    let reach = made["aws_iam_role_policy.reach[reader]"]["policy"].to_string();
    assert!(reach.contains("role/unmoor-reader") && !reach.contains("role/unmoor-collector"));

    let mut statements = Vec::new();
    for address in [
        "aws_iam_policy.read",
        "aws_iam_policy.guardrails[0]",
        "aws_iam_role_policy.changes[0]",
        "aws_iam_role_policy.reach[collector]",
    ] {
        let policy = document(&made[address]["policy"]);
        assert!(policy_size(&policy) <= MANAGED_POLICY_LIMIT, "{address}");
        statements.extend(policy["Statement"].as_array().unwrap().clone());
    }
    let all = json!({"Statement": statements}).to_string();
    desk.aws.set_policy(DUMMY_KEY, &all).unwrap();
    let platform = desk.suspect("shop");
    let kept = desk.orphan(&platform);
    desk.aws.tag(&kept, "team", "payments");
    let collect = "collect --yes --account ACCOUNT --no-kubernetes --grace 0s --claim shop";
    desk.command(collect).output().unwrap();
    let left = desk.aws.ids();
    assert!(left.contains(&kept) && !left.contains(&platform.cluster));
}

#[tokio::test]
async fn a_member_that_is_only_scanned_gets_one_role_which_trusts_the_hubs_reader() {
    let made = apply(json!({"hub_account": "111122223333", "collector": false})).await;
    let addresses = made.as_object().unwrap().keys();
    assert_eq!(
        Vec::from_iter(addresses.filter(|it| !it.starts_with("data."))),
        [
            "aws_iam_policy.read",
            "aws_iam_role.this[reader]",
            "aws_iam_role_policy_attachment.read[reader]"
        ]
    );
    let trust = document(&made["aws_iam_role.this[reader]"]["assume_role_policy"]);
    let hub = "arn:aws:iam::111122223333:role/unmoor-reader";
    assert_eq!(trust["Statement"][0]["Principal"]["AWS"], hub);
}
