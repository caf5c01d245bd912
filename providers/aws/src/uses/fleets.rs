//! What EC2 Fleets launch with. Those of type `instant`, as Karpenter's are, launch only once, and
//! EC2 does not list them.

use aws_sdk_ec2::types::FleetData;

use super::environment;
use super::finder::{Context, Finder};
use super::launch::{self, TemplateChoice, subnets};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;

const DESCRIBE: Call = Service::Ec2.read("DescribeFleets");

pub(super) const FINDER: Finder = Finder {
    protects: launch::NAMED,
    protects_once: environment::can_name,
    calls: &[DESCRIBE, launch::VERSIONS],
    ..Finder::new(|context| Box::pin(find(context)))
};

/// Whether a fleet of either sort in this state will launch nothing more.
pub(super) fn has_ended(state: Option<&str>) -> bool {
    let ends = ["cancelled", "deleted", "failed"];
    state.is_some_and(|state| ends.iter().any(|end| state.starts_with(end)))
}

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &context.aws;
    let request = aws.ec2().describe_fleets().max_results(EC2_PAGE);
    let mut fleets = list!(aws, DESCRIBE, request => fleets)?;
    fleets.retain(|it| !has_ended(it.fleet_state().map(|state| state.as_str())));
    gather(fleets.iter().map(|fleet| of_fleet(context, fleet))).await
}

async fn of_fleet(context: &Context<'_>, fleet: &FleetData) -> Result<Vec<Reference>> {
    let id = fleet
        .fleet_id()
        .ok_or_else(|| context.aws.incomplete("a fleet"))?;
    let configs = fleet.launch_template_configs();
    let templates = configs
        .iter()
        .filter_map(|it| it.launch_template_specification());
    let choices = Vec::from_iter(templates.map(TemplateChoice::from));
    let mut named = context.templates.named_by(&context.aws, choices).await?;
    for choice in configs.iter().flat_map(|config| config.overrides()) {
        let disks = choice.block_device_mappings().iter();
        named.extend(subnets(choice.subnet_id()));
        named.extend(disks.filter_map(|it| it.ebs()?.snapshot_id().map(Spelling::id)));
    }
    Ok(references(
        id,
        "the launch settings of an EC2 Fleet".into(),
        named,
    ))
}
