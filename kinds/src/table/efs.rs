//! The Elastic File System.

use unmoor_core::Content;

use super::notes::CLIENTS;
use crate::error_code::ErrorCode::Is;
use crate::owners::Manages::{One, Part};
use crate::owners::{ack, community, upjet};
use crate::row::{AwsKind, Id, Listed, Naming};
use crate::use_metrics::FILE_SYSTEM_USE;

const LISTED: Listed = Listed::OnDemand("efs");

/// File systems. Their name is their own id, `fs-…`.
pub const FILE_SYSTEM: &AwsKind = &AwsKind {
    listed: LISTED,
    naming: Naming::LastSegment,
    content: Content::Data,
    data: "file-systems",
    gone: &[Is("FileSystemNotFound")],
    in_use: &[Is("FileSystemInUse")],
    id_field: "fileSystemARN",
    name_fields: &["fileSystemId", "fileSystemID", "sourceFileSystemId"],
    owners: &[
        upjet(
            "efs",
            &[
                One("FileSystem"),
                Part("BackupPolicy", "fileSystemId"),
                Part("FileSystemPolicy", "fileSystemId"),
                Part("ReplicationConfiguration", "sourceFileSystemId"),
            ],
        ),
        community("efs", &[One("FileSystem")]),
        ack("efs", &[One("FileSystem")]),
    ],
    use_metrics: FILE_SYSTEM_USE,
    prices: &[
        ("file-system/standard", 0.3),
        ("file-system/infrequent", 0.016),
    ],
    billed_by: "gigabyte",
    notes: &[
        "**Nothing is left of it.** Back it up first if you may want it.",
        "It stays while it is one end of a replication, a PersistentVolume names it, or it has a \
         mount target or access point that stays. The CSI driver's access points go with it.",
        "While it is retained as data, the mount targets whose owners were deleted stay only if \
         it has clients, its policy lets in another account, or a function, a live object, a [setting \
         or an IAM policy](#settings-and-iam-policies) names it, so that its VPC can go. Keep it to keep them for good.",
    ],
    ..AwsKind::new(
        "elasticfilesystem:file-system",
        Id::Arn("elasticfilesystem", &["file-system/"]),
        "EFS file system; holds data, of which no copy is taken",
    )
};

/// Mount targets.
pub const MOUNT_TARGET: &AwsKind = &AwsKind {
    listed: LISTED,
    gone: &[Is("MountTargetNotFound")],
    id_field: "mountTargetID",
    owners: &[
        upjet("efs", &[One("MountTarget")]),
        community("efs", &[One("MountTarget")]),
        ack("efs", &[One("MountTarget")]),
    ],
    notes: &[
        "It stays while its file system has clients through any target (`ClientConnections`).",
        CLIENTS,
        "It has no tags. One that no owner names, now or in the ledger, is `unmanaged` and blocks \
         its VPC and its file system, also under `--claim`.",
    ],
    ..AwsKind::new(
        "elasticfilesystem:mount-target",
        Id::Ec2("fsmt-"),
        "EFS mount target, with its interface",
    )
};

/// Access points. Their name is their own id, `fsap-…`.
pub const ACCESS_POINT: &AwsKind = &AwsKind {
    listed: LISTED,
    naming: Naming::LastSegment,
    gone: &[Is("AccessPointNotFound")],
    id_field: "accessPointARN",
    owners: &[
        upjet("efs", &[One("AccessPoint")]),
        community("efs", &[One("AccessPoint")]),
        ack("efs", &[One("AccessPoint")]),
    ],
    ..AwsKind::new(
        "elasticfilesystem:access-point",
        Id::Arn("elasticfilesystem", &["access-point/"]),
        "EFS access point",
    )
};
