//! The instances and launch templates that name a key pair. AWS never refuses to delete one.

use super::finder::{Context, Finder};
use super::launch;
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;

const INSTANCES: Call = Service::Ec2.read("DescribeInstances");

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::KEY_PAIR],
    calls: &[INSTANCES, launch::VERSIONS],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &*context.aws;
    let request = aws.ec2().describe_instances().max_results(EC2_PAGE);
    let listed = list!(aws, INSTANCES, request.include_managed_resources(true) => reservations)?;
    let versions = context.templates.current(aws).await?;

    let machines = listed.iter().flat_map(|it| it.instances());
    let machines = machines
        .filter(|it| !is_one_of(it.state().and_then(|it| it.name()), &["terminated"]))
        .filter_map(|it| Some((it.instance_id()?, "an instance", it.key_name()?)));
    let templates = versions.iter().filter_map(|it| {
        let pair = it.launch_template_data()?.key_name()?;
        Some((it.launch_template_id()?, "a launch template", pair))
    });
    let mut found = Vec::new();
    for (id, what, pair) in machines.chain(templates) {
        let pair = Spelling::name(kind::KEY_PAIR, pair);
        found.extend(references(id, format!("the key of {what}"), [pair]));
    }
    Ok(found)
}
