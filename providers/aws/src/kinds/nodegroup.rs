//! EKS managed nodegroups.

use aws_sdk_eks::types::{Nodegroup, NodegroupStatus};
use serde_json::Value;

use super::prelude::*;
use super::support::eks::{self, Child, Children};
use crate::arn::last_segment;

const KIND: &AwsKind = kind::NODEGROUP;
const LIST: Call = Service::Eks.read("ListNodegroups");
const DESCRIBE: Call = Service::Eks.read("DescribeNodegroup");
const DELETE: Call = Service::Eks.change("DeleteNodegroup");
const SCALING_GROUP: &str = "scaling-group";
const REMOTE_ACCESS_GROUP: &str = "remote-access-group";

const NODEGROUPS: Children = Children {
    kind: KIND,
    list: |aws, cluster| Box::pin(names(aws, cluster)),
    describe: |aws, child| Box::pin(read_one(aws, child)),
};

pub const SPEC: Spec = Spec {
    calls: &[LIST, DESCRIBE, DELETE],
    relates_to: &[
        kind::AUTO_SCALING_GROUP,
        kind::CLUSTER,
        kind::INSTANCE,
        kind::INSTANCE_PROFILE,
        kind::LAUNCH_TEMPLATE,
        kind::ROLE,
        kind::SECURITY_GROUP,
        kind::SUBNET,
    ],
    link: Some(link),
    delete: Some(|aws, nodegroup| Box::pin(delete(aws, nodegroup))),
    event: Some(Event {
        call: DELETE,
        target: name_in_event,
    }),
    ..Spec::new(KIND, |aws, which| Box::pin(NODEGROUPS.read(aws, which)))
};

fn name_in_event(request: &serde_json::Value) -> Option<String> {
    let cluster = text(&request["name"]).or_else(|| text(&request["clusterName"]))?;
    Some(format!("{cluster}:{}", text(&request["nodegroupName"])?))
}

async fn names(aws: &Session, cluster: &str) -> Result<Vec<String>> {
    let request = aws.eks().list_nodegroups().cluster_name(cluster);
    list!(aws, LIST, request.max_results(eks::PAGE) => nodegroups)
}

async fn read_one(aws: &Session, child: Child<'_>) -> Result<Resource> {
    let request = aws.eks().describe_nodegroup().cluster_name(child.cluster);
    let reply = send!(aws, DESCRIBE, request.nodegroup_name(child.name))?;
    let item = reply
        .nodegroup()
        .ok_or_else(|| aws.incomplete(child.name))?;

    let mut nodegroup = child.resource(aws, KIND, item.nodegroup_arn())?;
    nodegroup.tag_with_map(item.tags());
    nodegroup.record(|| settings(item));
    nodegroup.created = time(item.created_at());
    nodegroup.activity = Activity::Pool;
    nodegroup.link(BlocksDeletionOf, child.parent(aws));
    nodegroup.link_all(Needs, item.node_role());
    nodegroup.link_all(Needs, item.subnets());
    if let Some(template) = item.launch_template() {
        let version = template.version().unwrap_or_default();
        nodegroup.link_all(Needs, template.id());
        nodegroup.add_detail(TEMPLATE, template.id().map(|id| format!("{id}:{version}")));
    }
    if let Some(made) = item.resources() {
        nodegroup.add_detail(
            SCALING_GROUP,
            made.auto_scaling_groups().iter().filter_map(|g| g.name()),
        );
        nodegroup.add_detail(REMOTE_ACCESS_GROUP, made.remote_access_security_group());
    }
    nodegroup.state = match item.status() {
        Some(NodegroupStatus::Deleting) => State::Deleting,
        Some(NodegroupStatus::DeleteFailed) => {
            let issues = item.health().into_iter().flat_map(|health| health.issues());
            eks::delete_failed(issues.map(|i| (i.code().map(|code| code.as_str()), i.message())))
        }
        _ => State::Present,
    };
    Ok(nodegroup)
}

fn link(nodegroup: &Resource, neighbours: &Neighbours<'_>, edits: &mut Edits) {
    eks::place_child(nodegroup, neighbours, edits);
    for group in nodegroup.details_of(REMOTE_ACCESS_GROUP) {
        edits.link(group, PartOf, nodegroup);
    }
    let mut adopt = |kind, name: &str| {
        if let Some(part) = neighbours.named(kind, name, nodegroup) {
            edits.link(part.id.as_str(), PartOf, nodegroup);
        }
    };
    // EKS names all that it makes after one UUID, which ends the ARN and the scaling group's name.
    let mut uuids = vec![last_segment(nodegroup.id.as_str())];
    for name in nodegroup.details_of(SCALING_GROUP) {
        adopt(kind::AUTO_SCALING_GROUP, name);
        uuids.extend(split_uuid(name).map(|(_, uuid)| uuid));
    }
    for name in uuids.iter().map(|uuid| format!("eks-{uuid}")) {
        adopt(kind::LAUNCH_TEMPLATE, &name);
        adopt(kind::INSTANCE_PROFILE, &name);
    }
}

fn settings(item: &Nodegroup) -> Value {
    fields!(in camel, item =>
        cluster_name, nodegroup_name, version, release_version, node_role, subnets, ami_type: word,
        capacity_type: word, instance_types, disk_size, launch_template { id, name, version },
        scaling_config { min_size, max_size, desired_size }, labels, taints [key, value, effect: word],
        remote_access { ec2_ssh_key, source_security_groups }, node_repair_config { enabled },
        update_config { max_unavailable, max_unavailable_percentage, update_strategy: word },
    )
}

async fn delete(aws: &Session, nodegroup: &Resource) -> Result<Progress> {
    let child = Child::at(&nodegroup.id)?;
    let request = aws.eks().delete_nodegroup().cluster_name(child.cluster);
    send!(aws, DELETE, request.nodegroup_name(child.name))?;
    Ok(Progress::Started)
}
