//! What Spot Fleets launch with, and the role in which they do it.

use aws_sdk_ec2::types::{SpotFleetLaunchSpecification, SpotFleetRequestConfig};

use super::environment;
use super::finder::{Context, Finder};
use super::fleets::has_ended;
use super::launch::{self, TemplateChoice, id_or_name, subnets};
use super::reference::{Reference, Spelling, references};
use super::user_data;
use crate::kinds::prelude::*;

const DESCRIBE: Call = Service::Ec2.read("DescribeSpotFleetRequests");

pub(super) const FINDER: Finder = Finder {
    protects: &[
        kind::INSTANCE_PROFILE,
        kind::KEY,
        kind::KEY_ALIAS,
        kind::KEY_PAIR,
        kind::LAUNCH_TEMPLATE,
        kind::ROLE,
        kind::SECURITY_GROUP,
        kind::SNAPSHOT,
        kind::SUBNET,
    ],
    protects_once: environment::can_name,
    calls: &[DESCRIBE, launch::VERSIONS],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &context.aws;
    let request = aws
        .ec2()
        .describe_spot_fleet_requests()
        .max_results(EC2_PAGE);
    let mut fleets = list!(aws, DESCRIBE, request => spot_fleet_request_configs)?;
    fleets.retain(|it| !has_ended(it.spot_fleet_request_state().map(|state| state.as_str())));
    gather(fleets.iter().map(|fleet| of_fleet(context, fleet))).await
}

async fn of_fleet(context: &Context<'_>, item: &SpotFleetRequestConfig) -> Result<Vec<Reference>> {
    let both = item
        .spot_fleet_request_id()
        .zip(item.spot_fleet_request_config());
    let (id, fleet) = both.ok_or_else(|| context.aws.incomplete("a Spot Fleet"))?;
    let configs = fleet.launch_template_configs();
    let templates = configs
        .iter()
        .filter_map(|it| it.launch_template_specification());
    let choices = Vec::from_iter(templates.map(TemplateChoice::from));
    let mut named = context.templates.named_by(&context.aws, choices).await?;
    let overrides = configs.iter().flat_map(|config| config.overrides());
    named.extend(overrides.flat_map(|it| subnets(it.subnet_id())));
    named.extend(fleet.launch_specifications().iter().flat_map(named_in));
    named.extend(fleet.iam_fleet_role().map(Spelling::id));
    Ok(references(
        id,
        "the launch settings of a Spot Fleet".into(),
        named,
    ))
}

fn named_in(spec: &SpotFleetLaunchSpecification) -> Vec<Spelling> {
    let groups = spec.security_groups().iter();
    let groups = groups.filter_map(|it| it.group_id().or(it.group_name()));
    let profile = spec
        .iam_instance_profile()
        .and_then(|it| it.arn().or(it.name()));
    let disks = spec.block_device_mappings().iter();

    let mut named = Vec::from_iter(groups.flat_map(|it| id_or_name(kind::SECURITY_GROUP, it)));
    named.extend(
        profile
            .into_iter()
            .flat_map(|it| id_or_name(kind::INSTANCE_PROFILE, it)),
    );
    named.extend(subnets(spec.subnet_id()));
    named.extend(spec.key_name().map(|it| Spelling::name(kind::KEY_PAIR, it)));
    named.extend(
        disks
            .clone()
            .filter_map(|it| it.ebs()?.kms_key_id().map(Spelling::key)),
    );
    named.extend(disks.filter_map(|it| it.ebs()?.snapshot_id().map(Spelling::id)));
    named.extend(user_data::named_in(spec.user_data()));
    for interface in spec.network_interfaces() {
        named.extend(interface.groups().iter().map(|it| Spelling::id(it)));
        named.extend(subnets(interface.subnet_id()));
        named.extend(interface.network_interface_id().map(Spelling::id));
    }
    named
}
