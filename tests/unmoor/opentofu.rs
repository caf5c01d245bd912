//! The stacks in `terraform-fixtures/`, applied to moto by OpenTofu and then collected.

mod states;

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::moto::{ACCOUNT, Moto};
use crate::support::tools::{self, in_repository, succeed, tool};

/// A fixture that has been applied, with its outputs.
struct Applied {
    moto: Moto,
    selection: Vec<String>,
    must_go: BTreeSet<String>,
    must_stay: BTreeSet<String>,
}

impl Applied {
    async fn new(stack: &str) -> Self {
        let moto = Moto::start().await;
        // OpenTofu writes its lock file and state beside the sources.
        let copy = TempDir::new().unwrap();
        let fixtures = in_repository("terraform-fixtures");
        succeed(Command::new("cp").arg("-R").arg(fixtures).arg(copy.path()));
        let directory = copy.path().join("terraform-fixtures").join(stack);
        let tofu = |arguments: &[&str]| {
            let mut command = tool("tofu");
            succeed(
                moto.aim(&mut command)
                    .current_dir(&directory)
                    .args(arguments),
            )
        };

        let providers = tools::path("providers");
        tofu(&[
            "init",
            "-no-color",
            "-plugin-dir",
            providers.to_str().unwrap(),
        ]);
        // A state of its own, in case someone has applied this stack from the checkout.
        let state = "-state=moto.tfstate";
        tofu(&[
            "apply",
            "-no-color",
            "-auto-approve",
            "-parallelism=30",
            state,
        ]);
        let outputs: Value = serde_json::from_str(&tofu(&["output", "-json", state])).unwrap();
        let output = |name: &str| outputs[name]["value"].clone();
        Self {
            selection: serde_json::from_value(output("selection")).unwrap(),
            must_go: serde_json::from_value(output("must_go")).unwrap(),
            must_stay: serde_json::from_value(output("must_stay")).unwrap(),
            moto,
        }
    }

    /// Those of the dead and the live stack's resources that exist now.
    async fn remaining(&self) -> BTreeSet<String> {
        &self.moto.ids().await & &(&self.must_go | &self.must_stay)
    }
}

async fn check(stack: &str, leftovers: usize) {
    let applied = Applied::new(stack).await;
    let (must_go, must_stay) = (&applied.must_go, &applied.must_stay);
    assert_eq!(must_go.len(), leftovers);
    assert!(must_go.is_disjoint(must_stay));
    assert_eq!(applied.remaining().await, must_go | must_stay);

    let mut collect = Command::new(env!("CARGO_BIN_EXE_unmoor"));
    collect.args(["collect", "--yes", "--account", ACCOUNT, "--no-kubernetes"]);
    succeed(applied.moto.aim(&mut collect).args(&applied.selection));
    assert_eq!(&applied.remaining().await, must_stay);
}

#[tokio::test]
async fn a_vanished_claims_platform_is_collected_and_the_live_one_stays() {
    check("crossplane-claim", 11).await;
}

#[tokio::test]
async fn a_hung_nodegroups_cluster_is_collected_and_the_live_one_stays() {
    check("capa-nodegroup", 13).await;
}

#[tokio::test]
async fn the_launcher_answers_the_reads_that_moto_lacks() {
    let moto = Moto::start().await;
    let script = "import boto3
eks = boto3.client('eks', 'us-west-2')
print(eks.list_addons(clusterName='shop')['addons'],
      eks.list_capabilities(clusterName='shop')['capabilities'],
      boto3.client('cloudtrail', 'us-west-2').lookup_events()['Events'])";
    let answers = succeed(moto.aim(&mut tool("python")).args(["-c", script]));
    assert_eq!(answers, "[] [] []\n");
}
