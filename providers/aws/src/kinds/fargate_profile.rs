//! EKS Fargate profiles.

use aws_sdk_eks::types::{FargateProfile, FargateProfileStatus};
use serde_json::Value;

use super::prelude::*;
use super::support::eks::{self, Child, Children};
use super::{cluster, interface};

const KIND: &AwsKind = kind::FARGATE_PROFILE;
const LIST: Call = Service::Eks.read("ListFargateProfiles");
const DESCRIBE: Call = Service::Eks.read("DescribeFargateProfile");
const DELETE: Call = Service::Eks.change("DeleteFargateProfile");

const PROFILES: Children = Children {
    kind: KIND,
    list: |aws, cluster| Box::pin(names(aws, cluster)),
    describe: |aws, child| Box::pin(read_one(aws, child)),
};

pub const SPEC: Spec = Spec {
    calls: &[LIST, DESCRIBE, DELETE],
    relates_to: &[kind::CLUSTER, kind::ROLE, kind::SUBNET],
    link: Some(link),
    delete: Some(|aws, profile| Box::pin(delete(aws, profile))),
    ..Spec::new(KIND, |aws, which| Box::pin(PROFILES.read(aws, which)))
};

async fn names(aws: &Session, cluster: &str) -> Result<Vec<String>> {
    let request = aws.eks().list_fargate_profiles().cluster_name(cluster);
    match list!(aws, LIST, request.max_results(eks::PAGE) => fargate_profile_names) {
        // So EKS says that the account or region has no Fargate. IAM denies in other words.
        Err(error)
            if error.says(
                "AccessDeniedException",
                "not authorized to use this service",
            ) =>
        {
            Ok(Vec::new())
        }
        listed => listed,
    }
}

async fn read_one(aws: &Session, child: Child<'_>) -> Result<Resource> {
    let request = aws
        .eks()
        .describe_fargate_profile()
        .cluster_name(child.cluster);
    let reply = send!(aws, DESCRIBE, request.fargate_profile_name(child.name))?;
    let item = reply
        .fargate_profile()
        .ok_or_else(|| aws.incomplete(child.name))?;

    let mut profile = child.resource(aws, KIND, item.fargate_profile_arn())?;
    profile.tag_with_map(item.tags());
    profile.record(|| settings(item));
    profile.created = time(item.created_at());
    profile.activity = Activity::Pool;
    profile.link(BlocksDeletionOf, child.parent(aws));
    profile.link_all(Needs, item.pod_execution_role_arn());
    profile.link_all(Needs, item.subnets());
    profile.state = state(item);
    Ok(profile)
}

fn state(item: &FargateProfile) -> State {
    match item.status() {
        Some(FargateProfileStatus::Deleting) => State::DeletingUnproven,
        Some(FargateProfileStatus::DeleteFailed) => {
            let issues = item.health().into_iter().flat_map(|health| health.issues());
            eks::delete_failed(issues.map(|i| (i.code().map(|code| code.as_str()), i.message())))
        }
        _ => State::Present,
    }
}

/// Makes the interfaces of its pods parts of the cluster, since profiles may share a subnet. They
/// lie in its subnets, and have the group that EKS made for the cluster.
fn link(profile: &Resource, neighbours: &Neighbours<'_>, edits: &mut Edits) {
    eks::place_child(profile, neighbours, edits);
    let mut parents = profile.linked(BlocksDeletionOf);
    let Some(parent) = parents.find_map(|id| neighbours.get(id.as_str())) else {
        return;
    };
    for pod in neighbours.in_same_vpc(kind::INTERFACE, parent) {
        let holds = |id: &str| pod.linked(BlocksDeletionOf).any(|held| held.as_str() == id);
        if pod.has_detail(interface::MAYBE_POD)
            && parent.details_of(cluster::OWN_GROUP).any(holds)
            && profile.linked(Needs).any(|subnet| holds(subnet.as_str()))
        {
            edits.link(pod.id.as_str(), PartOf, parent);
        }
    }
}

fn settings(item: &FargateProfile) -> Value {
    fields!(in camel, item =>
        cluster_name, fargate_profile_name, pod_execution_role_arn, subnets,
        selectors [namespace, labels],
    )
}

async fn delete(aws: &Session, profile: &Resource) -> Result<Progress> {
    let child = Child::at(&profile.id)?;
    // EKS deletes one profile of a cluster at a time.
    let siblings = PROFILES.of_cluster(aws, child.cluster).await?;
    if let Some(busy) = siblings
        .iter()
        .find(|p| p.state == State::DeletingUnproven && p.id != profile.id)
    {
        return Ok(Progress::Again(format!(
            "EKS is still deleting {}",
            busy.id
        )));
    }
    let request = aws
        .eks()
        .delete_fargate_profile()
        .cluster_name(child.cluster);
    send!(aws, DELETE, request.fargate_profile_name(child.name))?;
    Ok(Progress::Started)
}

#[cfg(test)]
mod tests {
    use aws_sdk_eks::types::{FargateProfileHealth, FargateProfileIssue};

    use super::*;

    #[test]
    fn a_failed_deletion_is_a_state_that_gives_its_cause() {
        let issue = FargateProfileIssue::builder()
            .code("AccessDenied".into())
            .message("no role");
        let item = FargateProfile::builder()
            .status(FargateProfileStatus::DeleteFailed)
            .health(
                FargateProfileHealth::builder()
                    .issues(issue.build())
                    .build(),
            );
        let expected = State::DeleteFailed("AccessDenied: no role".into());
        assert_eq!(state(&item.build()), expected);
    }
}
