//! OpenTofu, with `stack.tf` as the configuration of a platform that exists.

use std::collections::BTreeMap;
use std::fs;

use serde_json::json;
use tokio::process::Command;
use unmoor_simulator::blueprints::Platform;

use crate::bay::Bay;
use crate::support::tools;

/// Imports the platform, and gives the command that destroys it.
pub async fn prepare_destroy(bay: &Bay, platform: &Platform) -> Command {
    let ids: BTreeMap<_, _> = (platform.members.iter())
        .map(|member| (member.key, &member.id))
        .collect();
    let variables = json!({"name": platform.name, "ids": ids});
    bay.write("terraform.tfvars.json", &variables.to_string());
    for name in ["stack.tf", "imports.tf"] {
        let source = tools::in_repository("benches/peers").join(name);
        bay.write(name, &fs::read_to_string(source).unwrap());
    }

    let mut init = tofu(bay, "init");
    init.arg("-plugin-dir").arg(tools::path("providers"));
    bay.run(&mut init).await.with_status(0);
    let plan = bay.run(tofu(bay, "plan").arg("-out=import.plan")).await;
    let plan = plan.with_status(0).log;
    assert!(
        plan.contains(" 0 to add,"),
        "stack.tf has drifted from the blueprint: {plan}"
    );
    let import = bay.run(tofu(bay, "apply").arg("import.plan")).await;
    let import = import.with_status(0);
    assert_eq!(import.count(|call| call.mutating), 0, "{}", import.log);

    let mut destroy = tofu(bay, "destroy");
    destroy.arg("-auto-approve");
    destroy
}

fn tofu(bay: &Bay, verb: &str) -> Command {
    let mut command = bay.command(tools::path("tofu"));
    command.args([verb, "-no-color", "-input=false"]);
    command
}
