//! IAM instance profiles.

use aws_sdk_iam::types::InstanceProfile;

use super::prelude::*;
use super::support::iam;
use crate::arn::last_segment;

const KIND: &AwsKind = kind::INSTANCE_PROFILE;
const LIST: Call = Service::Iam.read("ListInstanceProfiles");
const GET: Call = Service::Iam.read("GetInstanceProfile");
const REMOVE_ROLE: Call = Service::Iam.change("RemoveRoleFromInstanceProfile");
const DELETE: Call = Service::Iam.change("DeleteInstanceProfile");

pub const SPEC: Spec = Spec {
    calls: &[LIST, GET, REMOVE_ROLE, DELETE],
    relates_to: &[kind::NODEGROUP, kind::ROLE],
    inspect: Some(|aws, profile| Box::pin(inspect(aws, profile))),
    delete: Some(|aws, profile| Box::pin(delete(aws, profile))),
    event: Some(Event {
        call: DELETE,
        target: |request| text(&request["instanceProfileName"]),
    }),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    if let Which::These(ids) = which {
        let read = |id| async move { read_one(aws, id).await.if_found(KIND.gone) };
        return gather(ids.iter().map(ResourceId::as_str).map(read)).await;
    }
    let request = aws.iam().list_instance_profiles().max_items(iam::PAGE);
    let listed = list!(aws, LIST, request => instance_profiles, set_marker(marker))?;
    gather(listed.iter().map(|item| complete(aws, item))).await
}

/// The listing has no tags. A nodegroup's own profile has none that matter before its deletion.
async fn complete(aws: &Session, item: &InstanceProfile) -> Result<Option<Resource>> {
    if matches!(split_uuid(item.instance_profile_name()), Some(("eks", _))) {
        let mut profile = describe(aws, item)?;
        profile.has_read_tags = false;
        return Ok(Some(profile));
    }
    read_one(aws, item.arn()).await.if_found(KIND.gone)
}

async fn read_one(aws: &Session, arn: &str) -> Result<Resource> {
    let request = aws.iam().get_instance_profile();
    let reply = send!(aws, GET, request.instance_profile_name(last_segment(arn)))?;
    describe(
        aws,
        reply
            .instance_profile()
            .ok_or_else(|| aws.incomplete(arn))?,
    )
}

fn describe(aws: &Session, item: &InstanceProfile) -> Result<Resource> {
    let mut profile = aws.resource(KIND, Some(item.arn()))?;
    iam::add_tags(&mut profile, item.tags());
    profile.record(|| fields!(item => instance_profile_name, path, roles [role_name]));
    profile.name = Some(item.instance_profile_name.clone());
    profile.identity = Some(item.instance_profile_id.clone());
    profile.created = time(Some(item.create_date()));
    let region = item
        .tags()
        .iter()
        .find(|tag| tag.key() == "topology.kubernetes.io/region");
    profile.region_of_use = region.map(|tag| tag.value().into());
    profile.link_all(BlocksDeletionOf, item.roles().iter().map(|role| role.arn()));
    Ok(profile)
}

async fn inspect(aws: &Session, profile: &mut Resource) -> Result<()> {
    if !profile.has_read_tags {
        let whole = read_one(aws, profile.id.as_str()).await?;
        profile.marks.extend(whole.marks);
        profile.has_read_tags = true;
    }
    Ok(())
}

async fn delete(aws: &Session, profile: &Resource) -> Result<Progress> {
    let name = last_segment(profile.id.as_str());
    for role in profile.linked(BlocksDeletionOf) {
        let request = aws
            .iam()
            .remove_role_from_instance_profile()
            .instance_profile_name(name);
        send!(
            aws,
            REMOVE_ROLE,
            request.role_name(last_segment(role.as_str()))
        )
        .if_found(KIND.gone)?;
    }
    send!(
        aws,
        DELETE,
        aws.iam()
            .delete_instance_profile()
            .instance_profile_name(name)
    )?;
    Ok(Progress::Done)
}
