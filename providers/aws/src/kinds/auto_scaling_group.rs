//! Auto scaling groups.

use aws_sdk_autoscaling::types::{AutoScalingGroup, LaunchTemplateSpecification};
use serde_json::Value;

use super::classic_load_balancer;
use super::prelude::*;

const KIND: &AwsKind = kind::AUTO_SCALING_GROUP;
pub const DESCRIBE: Call = Service::AutoScaling.read("DescribeAutoScalingGroups");
const DELETE: Call = Service::AutoScaling.change("DeleteAutoScalingGroup");
pub const PAGE: i32 = 100;
pub(super) const MEMBER: &str = "member";
pub(super) const WARM_POOL: &str = "warm-pool";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, DELETE],
    relates_to: &[
        kind::CLASSIC_LOAD_BALANCER,
        kind::INSTANCE,
        kind::LAUNCH_TEMPLATE,
        kind::LOAD_BALANCER,
        kind::NODEGROUP,
        kind::SNAPSHOT,
        kind::SUBNET,
        kind::TARGET_GROUP,
    ],
    link: Some(link),
    delete: Some(|aws, group| Box::pin(delete(aws, group))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let listed = fetch(aws, which).await?;
    listed.iter().map(|item| describe(aws, item)).collect()
}

pub async fn fetch(aws: &Session, which: Which<'_>) -> Result<Vec<AutoScalingGroup>> {
    let names = match which {
        Which::All(_) => None,
        Which::These(ids) => Some(
            ids.iter()
                .map(|id| name_in(KIND, id))
                .collect::<Result<_>>()?,
        ),
    };
    let request = aws
        .autoscaling()
        .describe_auto_scaling_groups()
        .include_managed_resources(true)
        .max_records(PAGE);
    let request = request.set_auto_scaling_group_names(names);
    list!(aws, DESCRIBE, request => auto_scaling_groups)
}

pub fn describe(aws: &Session, item: &AutoScalingGroup) -> Result<Resource> {
    let mut group = aws.resource(KIND, item.auto_scaling_group_arn())?;
    group.tag_with(
        item.tags()
            .iter()
            .filter_map(|t| Some((t.key()?, t.value()))),
    );
    group.name = item.auto_scaling_group_name.clone();
    group.record(|| settings(item));
    group.created = time(item.created_time());
    group.activity = Activity::Pool;
    let subnets = item.vpc_zone_identifier().unwrap_or_default();
    group.link_all(Needs, subnets.split(',').map(str::trim));
    group.link_all(
        Needs,
        templates(item).filter_map(|it| it.launch_template_id()),
    );
    group.link_all(Needs, item.target_group_arns());
    let classic = item.load_balancer_names().iter();
    group.link_all(
        Needs,
        classic.map(|name| classic_load_balancer::arn(aws, name)),
    );
    group.add_detail(
        MEMBER,
        item.instances().iter().filter_map(|i| i.instance_id()),
    );
    if item.warm_pool_configuration().is_some() {
        group.flag(WARM_POOL);
    }
    let protected = item
        .deletion_protection()
        .is_some_and(|p| p.as_str() != "none");
    group.protect_if(protected, "deletion protection is on");
    group.protect_if(item.operator().is_some(), "an AWS service manages it");
    if item
        .status()
        .is_some_and(|status| status.starts_with("Delet"))
    {
        group.state = State::DeletingUnproven;
    }
    Ok(group)
}

pub fn templates(item: &AutoScalingGroup) -> impl Iterator<Item = &LaunchTemplateSpecification> {
    let mixed = item
        .mixed_instances_policy()
        .and_then(|p| p.launch_template());
    let overrides = mixed.into_iter().flat_map(|mixed| mixed.overrides());
    overrides
        .map(|choice| choice.launch_template_specification())
        .chain([
            mixed.and_then(|m| m.launch_template_specification()),
            item.launch_template(),
        ])
        .flatten()
}

/// Whether one of its machines is a spare in its warm pool, which it has stopped itself.
pub fn is_in_warm_pool(group: &Resource, machine: &str) -> bool {
    group.has_detail(WARM_POOL) && group.details_of(MEMBER).all(|member| member != machine)
}

fn link(group: &Resource, neighbours: &Neighbours<'_>, edits: &mut Edits) {
    for member in group.details_of(MEMBER) {
        edits.link(member, PartOf, group);
    }
    let mut needed = group
        .linked(Needs)
        .filter_map(|id| neighbours.get(id.as_str()));
    if let Some(subnet) = needed.find(|needed| needed.kind == kind::SUBNET) {
        edits.copy_vpc(group.id.as_str(), subnet);
    }
}

fn settings(item: &AutoScalingGroup) -> Value {
    fields!(item =>
        auto_scaling_group_name, min_size, max_size, desired_capacity, vpc_zone_identifier,
        launch_configuration_name, launch_template { launch_template_id, version },
        mixed_instances_policy {
            launch_template {
                launch_template_specification { launch_template_id, version },
                overrides [
                    instance_type, weighted_capacity,
                    launch_template_specification { launch_template_id, version },
                ],
            },
            instances_distribution {
                on_demand_allocation_strategy, on_demand_base_capacity,
                on_demand_percentage_above_base_capacity, spot_allocation_strategy, spot_max_price,
            },
        },
        load_balancer_names, target_group_arns, health_check_type, health_check_grace_period,
        default_cooldown, termination_policies, capacity_rebalance, max_instance_lifetime,
        placement_group, service_linked_role_arn,
        warm_pool_configuration { min_size, max_group_prepared_capacity, pool_state: word },
    )
}

async fn delete(aws: &Session, group: &Resource) -> Result<Progress> {
    let request = aws
        .autoscaling()
        .delete_auto_scaling_group()
        .force_delete(true);
    let request = request.auto_scaling_group_name(name_in(KIND, &group.id)?);
    send!(aws, DELETE, request)?;
    Ok(Progress::Started)
}
