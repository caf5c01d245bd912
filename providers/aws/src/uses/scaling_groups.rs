//! What auto scaling groups launch with, by a template or by a launch configuration.

use aws_sdk_autoscaling::types::{AutoScalingGroup, LaunchConfiguration};

use super::environment;
use super::finder::{Context, Finder};
use super::launch::{self, TemplateChoice, id_or_name};
use super::listed_kinds;
use super::reference::{Reference, Spelling, references};
use super::user_data;
use crate::kinds::auto_scaling_group;
use crate::kinds::prelude::*;

const CONFIGURATIONS: Call = Service::AutoScaling.read("DescribeLaunchConfigurations");

pub(super) const FINDER: Finder = Finder {
    protects: &[
        kind::CLASSIC_LOAD_BALANCER,
        kind::INSTANCE_PROFILE,
        kind::KEY,
        kind::KEY_ALIAS,
        kind::KEY_PAIR,
        kind::LAUNCH_TEMPLATE,
        kind::SECURITY_GROUP,
        kind::SNAPSHOT,
        kind::SUBNET,
        kind::TARGET_GROUP,
    ],
    protects_once: environment::can_name,
    calls: &[
        auto_scaling_group::DESCRIBE,
        CONFIGURATIONS,
        launch::VERSIONS,
    ],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &context.aws;
    let groups = auto_scaling_group::fetch(aws, Which::All(&context.cache)).await?;
    let mut configurations = Vec::new();
    if groups
        .iter()
        .any(|it| it.launch_configuration_name.is_some())
    {
        let request = aws.autoscaling().describe_launch_configurations();
        let request = request.max_records(auto_scaling_group::PAGE);
        configurations = list!(aws, CONFIGURATIONS, request => launch_configurations)?;
    }
    gather(
        groups
            .iter()
            .map(|it| of_group(context, it, &configurations)),
    )
    .await
}

async fn of_group(
    context: &Context<'_>,
    item: &AutoScalingGroup,
    configurations: &[LaunchConfiguration],
) -> Result<Vec<Reference>> {
    let group = auto_scaling_group::describe(&context.aws, item)?;
    let choices = Vec::from_iter(
        auto_scaling_group::templates(item).map(|it| TemplateChoice {
            id: it.launch_template_id(),
            name: it.launch_template_name(),
            version: it.version(),
        }),
    );
    let mut named = context.templates.named_by(&context.aws, choices).await?;
    let is_own = |it: &&LaunchConfiguration| {
        it.launch_configuration_name() == item.launch_configuration_name()
    };
    named.extend(configurations.iter().filter(is_own).flat_map(named_in));

    let name = group.name.as_deref().unwrap_or_default();
    let what = format!("the launch settings of auto scaling group {name}");
    let mut found = references(group.id.clone(), what, named);
    if !context.is_listed() {
        found.extend(listed_kinds::needs_of(&group));
    }
    Ok(found)
}

fn named_in(configuration: &LaunchConfiguration) -> Vec<Spelling> {
    let groups = configuration.security_groups().iter();
    let profile = configuration.iam_instance_profile().into_iter();
    let disks = configuration.block_device_mappings().iter();
    let mut named = Vec::from_iter(groups.flat_map(|it| id_or_name(kind::SECURITY_GROUP, it)));
    named.extend(profile.flat_map(|it| id_or_name(kind::INSTANCE_PROFILE, it)));
    named.extend(
        configuration
            .key_name()
            .map(|it| Spelling::name(kind::KEY_PAIR, it)),
    );
    named.extend(disks.filter_map(|it| it.ebs()?.snapshot_id().map(Spelling::id)));
    named.extend(user_data::named_in(configuration.user_data()));
    named
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_protects_every_kind_that_machines_are_launched_with() {
        let protected = Vec::from_iter(FINDER.protects.iter().map(|it| it.name));
        for kind in launch::NAMED {
            assert!(protected.contains(&kind.name), "{}", kind.name);
        }
    }
}
