//! aws-nuke 2.16, configured for one job at a time.

use std::fs::File;
use std::path::PathBuf;

use serde_json::{Value, json};
use tokio::process::Command;
use unmoor_simulator::DEFAULT_REGION;
use unmoor_simulator::blueprints::Platform;

use crate::bay::Bay;
use crate::support::tools::ask_installer;

/// What it matches against the start of a type's name to find an endpoint.
const SERVICES: [&str; 6] = ["autoscaling", "cloudwatchlogs", "ec2", "eks", "elb", "iam"];

/// Its types for the kinds that unmoor lists. It has none for addons and capabilities.
const UNMOORS_KINDS: [&str; 36] = [
    "AutoScalingGroup",
    "CloudWatchLogsLogGroup",
    "EC2Address",
    "EC2DHCPOption",
    "EC2EgressOnlyInternetGateway",
    "EC2Instance",
    "EC2InternetGateway",
    "EC2InternetGatewayAttachment",
    "EC2LaunchTemplate",
    "EC2NATGateway",
    "EC2NetworkACL",
    "EC2NetworkInterface",
    "EC2RouteTable",
    "EC2SecurityGroup",
    "EC2Snapshot",
    "EC2Subnet",
    "EC2TGWAttachment",
    "EC2VPC",
    "EC2VPCEndpoint",
    "EC2VPCPeeringConnection",
    "EC2VPNGateway",
    "EC2VPNGatewayAttachment",
    "EC2Volume",
    "EKSCluster",
    "EKSFargateProfiles",
    "EKSNodegroups",
    "ELB",
    "ELBv2",
    "ELBv2TargetGroup",
    "IAMInstanceProfile",
    "IAMInstanceProfileRole",
    "IAMOpenIDConnectProvider",
    "IAMPolicy",
    "IAMRole",
    "IAMRolePolicy",
    "IAMRolePolicyAttachment",
];

/// Each of its prompts reads this many bytes, and drops all but the first line.
const PROMPT_BUFFER: usize = 4096;

/// The program, which is installed on first use.
pub fn path() -> PathBuf {
    ask_installer(&["aws-nuke"])
}

/// Lists all that unmoor lists, and deletes nothing.
pub fn dry_run(bay: &Bay) -> Command {
    command(bay, &UNMOORS_KINDS, &json!({}))
}

/// Deletes one platform with its debris.
pub fn tear_down(bay: &Bay, doomed: &Platform, neighbour: &Platform) -> Command {
    let filters = filters(doomed, neighbour);
    let types = filters.as_object().unwrap().keys().map(String::as_str);
    let mut command = command(bay, &Vec::from_iter(types), &filters);
    command.arg("--no-dry-run");
    command
}

/// What to spare, for each type that has to be deleted. Machines, attached interfaces and the
/// rest of what goes with its parent are left to AWS, which saves calls and refusals.
fn filters(doomed: &Platform, neighbour: &Platform) -> Value {
    let spare_all_but = |property: &str, pattern: &str| {
        json!({
            "property": property,
            "type": "regex",
            "value": pattern,
            "invert": "true",
        })
    };
    let own = format!(r"^{}\b", doomed.name);
    let by = |property: &str| json!([spare_all_but(property, &own)]);
    let (by_tag, by_name) = (by("tag:crossplane-name"), by(""));
    let by_cluster = by("tag:elbv2.k8s.aws/cluster");
    // A stack's groups have no mark in common, so the neighbour's are named instead.
    let neighbours =
        |property: &str| json!({"property": property, "type": "contains", "value": neighbour.name});
    json!({
        "EC2Address": by_tag,
        "EC2InternetGateway": by_tag,
        "EC2InternetGatewayAttachment": by("tag:igw:crossplane-name"),
        "EC2NATGateway": by_tag,
        "EC2NetworkInterface": [
            spare_all_but("VPC", &doomed.network.vpc),
            spare_all_but("Status", "available"),
        ],
        "EC2RouteTable": by_tag,
        "EC2SecurityGroup": [
            neighbours("Name"),
            neighbours("tag:elbv2.k8s.aws/cluster"),
            {"property": "Name", "type": "glob", "value": "eks-remoteAccess-*"},
        ],
        "EC2Subnet": by_tag,
        "EC2VPC": by_tag,
        "EKSCluster": by_name,
        "EKSNodegroups": by_name,
        "ELBv2": by_cluster,
        "ELBv2TargetGroup": by_cluster,
        "IAMPolicy": by_tag,
        "IAMRole": by_tag,
        "IAMRolePolicy": by_name,
        "IAMRolePolicyAttachment": by_name,
    })
}

fn command(bay: &Bay, types: &[&str], filters: &Value) -> Command {
    // With endpoints of its own it cannot ask STS, and makes up this id and alias.
    let account = format!("account-id-of-custom-region-{DEFAULT_REGION}");
    let services = SERVICES.map(|service| json!({"service": service, "url": bay.url()}));
    let config = json!({
        "regions": [DEFAULT_REGION],
        "endpoints": [{"region": DEFAULT_REGION, "services": services}],
        "account-blocklist": ["999999999999"],
        "resource-types": {"targets": types},
        "accounts": {&account: {"filters": filters}},
    });
    // Answering both prompts spares it the pauses that `--force` makes.
    let answer = format!("{account:0$}\n", PROMPT_BUFFER - 1);
    let answers = bay.write("answers.txt", &answer.repeat(2));
    let mut command = bay.command(path());
    command
        .arg("--config")
        .arg(bay.write("config.yaml", &format!("{config:#}")))
        .stdin(File::open(answers).unwrap());
    command
}
