//! EFS file systems.

use aws_sdk_efs::types::{FileSystemDescription, Tag};
use serde_json::{Value, json};

use super::prelude::*;
use super::support::service_interfaces::OF_FILE_SYSTEM;
use super::support::{policy_users, readiness};

const KIND: &AwsKind = kind::FILE_SYSTEM;
pub const DESCRIBE: Call = Service::Efs.read("DescribeFileSystems");
const REPLICATIONS: Call = Service::Efs.read("DescribeReplicationConfigurations");
const POLICY: Call = Service::Efs.read("DescribeFileSystemPolicy");
const DELETE: Call = Service::Efs.change("DeleteFileSystem");
/// Flags one that has mount targets.
pub const HAS_TARGETS: &str = "has-targets";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, REPLICATIONS, POLICY, DELETE],
    relates_to: &[kind::ACCESS_POINT, kind::MOUNT_TARGET],
    hint: Some(|it| it.has_detail(OF_FILE_SYSTEM)),
    inspect: Some(|aws, system| Box::pin(inspect(aws, system))),
    settings: Some(|aws, system| Box::pin(settings(aws, system))),
    delete: Some(|aws, system| Box::pin(delete(aws, system))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

/// The ARN of the one whose own id is this.
pub fn arn(aws: &Session, id: &str) -> String {
    aws.arn(Service::Efs, &format!("file-system/{id}"))
}

pub fn tag_with(resource: &mut Resource, tags: &[Tag]) {
    resource.tag_with(tags.iter().map(|t| (t.key(), Some(t.value()))));
}

async fn fetch(aws: &Session, which: Which<'_>) -> Result<Vec<FileSystemDescription>> {
    let request = aws.efs().describe_file_systems();
    let request = request.set_file_system_id(which.single_name(KIND));
    let listed = list!(aws, DESCRIBE, request => file_systems, set_marker(next_marker));
    which.allow_missing(KIND, listed)
}

pub async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let listed = fetch(aws, which).await?;
    listed.iter().map(|item| describe(aws, item)).collect()
}

fn describe(aws: &Session, item: &FileSystemDescription) -> Result<Resource> {
    let mut system = aws.resource(KIND, item.file_system_arn())?;
    system.name = Some(item.file_system_id.clone());
    tag_with(&mut system, item.tags());
    system.created = time(Some(item.creation_time()));
    system.activity = Activity::Active;
    system.link_all(Needs, item.kms_key_id());
    readiness::note_status(&mut system, Some(item.life_cycle_state().as_str()));
    if item.number_of_mount_targets() > 0 {
        system.flag(HAS_TARGETS);
    }
    if let Some(size) = item.size_in_bytes() {
        let classes = [
            ("standard", size.value_in_standard.or(Some(size.value))),
            ("infrequent", size.value_in_ia),
            ("archive", size.value_in_archive),
        ];
        for (class, bytes) in classes {
            if let Some(bytes) = bytes.filter(|bytes| *bytes > 0) {
                system.meter(format!("file-system/{class}"), bytes as f64 / BYTES_IN_GB);
            }
        }
    }
    if let Some(rate) = item.provisioned_throughput_in_mibps.filter(|it| *it > 0.0) {
        system.meter("file-system/throughput", rate);
    }
    Ok(system)
}

/// A replication shows from both of its ends.
async fn inspect(aws: &Session, system: &mut Resource) -> Result<()> {
    const NONE: &[ErrorCode] = &[Is("ReplicationNotFound")];
    let request = aws.efs().describe_replication_configurations();
    let request = request.set_file_system_id(system.name.clone());
    let found = list!(aws, REPLICATIONS, request => replications).if_found(NONE)?;
    let is_replicated = found.is_some_and(|all| !all.is_empty());
    system.protect_if(is_replicated, "it is one end of a replication");
    note_policy_users(aws, system.name.clone(), system).await
}

/// Notes, on a file system or a way into it, the other accounts that its policy lets mount it.
pub async fn note_policy_users(
    aws: &Session,
    system: Option<String>,
    on: &mut Resource,
) -> Result<()> {
    const NONE: &[ErrorCode] = &[Is("PolicyNotFound"), Is("FileSystemNotFound")];
    let request = aws.efs().describe_file_system_policy();
    let reply = send!(aws, POLICY, request.set_file_system_id(system)).if_found(NONE)?;
    match reply.and_then(|it| it.policy) {
        Some(policy) => policy_users::note_other_accounts(aws, on, &policy),
        None => Ok(()),
    }
}

async fn settings(aws: &Session, system: &Resource) -> Result<Value> {
    let found = fetch(aws, Which::These(std::slice::from_ref(&system.id))).await?;
    let item = found.first().ok_or_else(|| aws.incomplete(KIND.name))?;
    Ok(json!({
        "Name": item.name,
        "PerformanceMode": item.performance_mode().as_str(),
        "ThroughputMode": item.throughput_mode().map(|it| it.as_str()),
        "ProvisionedThroughputInMibps": item.provisioned_throughput_in_mibps,
        "AvailabilityZoneName": item.availability_zone_name,
        "Encrypted": item.encrypted,
        "KmsKeyId": item.kms_key_id,
    }))
}

/// It has no clients to wait for, since its mount targets have gone before it.
async fn delete(aws: &Session, system: &Resource) -> Result<Progress> {
    let request = aws.efs().delete_file_system();
    send!(aws, DELETE, request.set_file_system_id(system.name.clone()))?;
    Ok(Progress::Started)
}
