//! `unmoor doctor`

use serde_json::json;
use unmoor_simulator::{Fault, FaultEffect};

use crate::cli::{Desk, Ran};
use crate::kubernetes::VPCS;
use crate::support::api_server::POWERLESS;
use crate::support::chart::RELEASE;
use crate::support::management::with_cluster;

#[test]
fn doctor_passes_under_the_printed_policy_and_names_each_action_that_is_taken_away() {
    let desk = Desk::new();
    desk.suspect("shop");
    let policy = desk.run("iam-policy", 0).stdout;
    desk.aws.set_policy("testing", &policy).unwrap();
    desk.run("doctor --no-kubernetes --account ACCOUNT", 0)
        .prints("No check failed.");

    let actions = [
        "ec2:DescribeSubnets",
        "cloudtrail:LookupEvents",
        "tag:GetResources",
    ];
    let narrower = actions.iter().fold(policy, |policy, action| {
        policy.replace(action, "ec2:Nothing")
    });
    desk.aws.set_policy("testing", &narrower).unwrap();
    let ran = desk
        .run("doctor --no-kubernetes", 1)
        .prints("unmoor iam-policy");
    actions
        .iter()
        .fold(ran, |ran, action| ran.prints(&format!("FAIL {action}")));
    assert_eq!(desk.aws.mutations(), []);
    assert_eq!(std::fs::read_dir(desk.home.path()).unwrap().count(), 0);
}

#[test]
fn doctor_goes_on_after_a_failure_and_tells_of_all() {
    let desk = Desk::new();
    desk.run("doctor --no-kubernetes --account 999999999999", 1)
        .prints("the credentials do not reach it");
    desk.run("hold", 0);
    desk.run("doctor --no-kubernetes", 0)
        .prints("`unmoor hold --lift` ends it");

    desk.aws.inject(Fault::new(FaultEffect::ExpiredCredentials));
    desk.write("ledger.json", "{");
    desk.run("doctor --ledger ledger.json", 1)
        .prints("FAIL AWS credentials")
        .prints("there is no kubeconfig")
        .prints("is damaged")
        .prints("3 checks failed.");
}

#[test]
fn doctor_names_the_missing_crd_and_rbac_and_passes_with_the_chart() {
    with_cluster(async |desk, server| {
        let doctor = |token: &str, flags: &str, status| {
            let mut command = desk.command(&format!("doctor --ledger cluster{flags}"));
            command
                .env("KUBECONFIG", server.kubeconfig(token))
                .env("POD_NAMESPACE", RELEASE);
            Ran::from(command.output().unwrap()).with_status(status)
        };
        desk.run("doctor --ledger cluster", 1)
            .prints("no stacks.unmoor.dev CRD; install the chart");
        let chart = server.install_chart(&json!({})).await;
        server.define(VPCS).await;
        doctor(POWERLESS, "", 1).prints("list customresourcedefinitions.apiextensions.k8s.io");

        let collector = server
            .service_account_token(RELEASE, "unmoor-collector")
            .await;
        doctor(&collector, "", 0).prints("it holds 0 stacks");
        doctor(&collector, " --release-finalizers", 1).prints("patch vpcs.ec2.aws.upbound.io");

        let role = chart
            .0
            .iter()
            .find(|it| it["rules"][0]["resources"] == json!(["stacks"]));
        let read_only = json!([{"apiGroups": ["unmoor.dev"], "resources": ["stacks"], "verbs": ["get", "list"]}]);
        server
            .patch(role.unwrap(), &json!({"rules": read_only}))
            .await;
        doctor(&collector, "", 1).prints("grant `update stacks.unmoor.dev` in namespace unmoor");
        assert!(server.list("unmoor.dev/v1alpha1", "Stack").await.is_empty());
    });
}
