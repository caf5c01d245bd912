//! EKS capabilities: Argo CD, ACK or kro, run by AWS for a cluster.

use aws_sdk_eks::types::CapabilityStatus;

use super::prelude::*;
use super::support::eks::{self, Child, Children};

const KIND: &AwsKind = kind::CAPABILITY;
const LIST: Call = Service::Eks.read("ListCapabilities");
const DESCRIBE: Call = Service::Eks.read("DescribeCapability");
const DELETE: Call = Service::Eks.change("DeleteCapability");
/// Noted after a failed deletion. That is no proof for its cluster, and so is not its state.
const DELETE_FAILED: &str = "delete-failed";

const CAPABILITIES: Children = Children {
    kind: KIND,
    list: |aws, cluster| Box::pin(names(aws, cluster)),
    describe: |aws, child| Box::pin(read_one(aws, child)),
};

pub const SPEC: Spec = Spec {
    calls: &[LIST, DESCRIBE, DELETE],
    relates_to: &[kind::CLUSTER, kind::ROLE],
    link: Some(eks::place_child),
    ..Spec::new(KIND, |aws, which| Box::pin(CAPABILITIES.read(aws, which)))
};

async fn names(aws: &Session, cluster: &str) -> Result<Vec<String>> {
    let request = aws.eks().list_capabilities().cluster_name(cluster);
    match list!(aws, LIST, request.max_results(eks::PAGE) => capabilities) {
        Ok(listed) => Ok(listed
            .into_iter()
            .filter_map(|c| c.capability_name)
            .collect()),
        Err(error) if is_not_offered(&error) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

/// Whether EKS does not know the call, as in a partition that has no capabilities.
fn is_not_offered(error: &Error) -> bool {
    error.code() == Some("UnknownOperationException")
        || error.says(
            "AccessDeniedException",
            "Unable to determine service/operation",
        )
}

async fn read_one(aws: &Session, child: Child<'_>) -> Result<Resource> {
    let request = aws.eks().describe_capability().cluster_name(child.cluster);
    let reply = send!(aws, DESCRIBE, request.capability_name(child.name))?;
    let item = reply
        .capability()
        .ok_or_else(|| aws.incomplete(child.name))?;

    let mut capability = child.resource(aws, KIND, item.arn())?;
    capability.tag_with_map(item.tags());
    capability.record(|| fields!(in camel, item => capability_name, r#type: word, role_arn));
    capability.created = time(item.created_at());
    capability.link(PartOf, child.parent(aws));
    capability.link_all(Needs, item.role_arn());
    match item.status() {
        Some(CapabilityStatus::Deleting) => capability.state = State::DeletingUnproven,
        Some(CapabilityStatus::DeleteFailed) => capability.flag(DELETE_FAILED),
        _ => {}
    }
    Ok(capability)
}

/// Starts to delete a cluster's capabilities, which EKS wants gone first. Names one that remains.
pub async fn remove_all(aws: &Session, cluster: &str) -> Result<Option<ResourceId>> {
    let remaining = CAPABILITIES.of_cluster(aws, cluster).await?;
    if let Some((kept, tag)) = remaining
        .iter()
        .find_map(|it| Some((&it.id, it.keep_tag()?)))
    {
        return Err(Error::Unusable(format!(
            "cluster {cluster} was not deleted: {kept} has the tag {tag}"
        )));
    }
    for capability in &remaining {
        if capability.state == State::Present {
            let request = aws.eks().delete_capability().cluster_name(cluster);
            let request = request.capability_name(Child::at(&capability.id)?.name);
            send!(aws, DELETE, request).if_found(KIND.gone)?;
        }
    }
    if let Some(failed) = remaining.iter().find(|c| c.has_detail(DELETE_FAILED)) {
        return Err(Error::Unusable(format!(
            "EKS failed to delete {} and is trying again; if it stays, mend the health issues that EKS shows for it",
            failed.id
        )));
    }
    Ok(remaining.into_iter().next().map(|capability| capability.id))
}
