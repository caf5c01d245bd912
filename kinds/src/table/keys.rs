//! KMS, Secrets Manager and Certificate Manager.

use unmoor_core::{Content, Target};

use super::notes::NAMED_BY_CODE;
use crate::error_code::ErrorCode::Is;
use crate::owners::Manages::{One, Part, Requested};
use crate::owners::{ack, community, upjet};
use crate::row::{AwsKind, Id, Listed, Naming};

/// Each takes a key's id, an alias, or the ARN of either.
const KEY_FIELDS: &[&str] = &["kmsKeyId", "kmsMasterKeyId", "targetKeyId"];

/// KMS keys. One that is scheduled for deletion is not listed.
pub const KEY: &AwsKind = &AwsKind {
    restored_by: Some("CancelKeyDeletion"),
    listed: Listed::OnDemand("kms"),
    naming: Naming::LastSegment,
    content: Content::Data,
    data: "keys",
    gone: &[Is("NotFoundException")],
    busy: &[Is("KMSInvalidStateException")],
    name_fields: KEY_FIELDS,
    owners: &[
        upjet(
            "kms",
            &[
                One("Key"),
                One("ExternalKey"),
                One("ReplicaExternalKey"),
                One("ReplicaKey"),
                Part("Grant", "keyId"),
            ],
        ),
        community("kms", &[One("Key"), Part("Grant", "keyId")]),
        ack("kms", &[One("Key"), Part("Grant", "keyID")]),
    ],
    prices: &[("key", 1.0)],
    notes: &[
        "It is scheduled for deletion in 30 days, and counts as gone from then on. **It stops \
         working at once.**",
        "It stays while it encrypts anything that stays: a cluster, bucket, queue, topic, \
         repository, function, log group, trail, secret or SSM parameter, or the disks that a \
         pool launches. It also stays for any volume, database, cache, table, file system, snapshot or backup, even \
         one that is being collected, since that leaves a backup. Only a disk that goes with its \
         machine does not count.",
        "It stays if it is the default for EBS; has a grant, a replica or an alias that stays; \
         has a policy that names another account, an organization, a role or user that stays and \
         may use it (as with `kms:*`) or, in `aws:SourceArn`, something that may still be there; \
         or is named in the environment of a function or an ECS task. A vault of AWS Backup holds a grant. A copy in \
         another region has a key of its own there, and does not need this one.",
        "unmoor cannot see what an application encrypted with it, and does not look into single \
         S3 objects or earlier versions of a parameter. Only a grant, or a use since the proof, shows those.",
        "A key whose own policy denies a read is `unknown`. Other keys are not affected.",
    ],
    ..AwsKind::new(
        "kms:key",
        Id::Arn("kms", &["key/"]),
        "KMS key, with its grants; holds data, and can be restored for 30 days",
    )
};

/// The aliases of KMS keys.
pub const KEY_ALIAS: &AwsKind = &AwsKind {
    listed: Listed::OnDemand("kms"),
    naming: Naming::After("alias/"),
    by_other_form: alias_by_full_name,
    gone: &[Is("NotFoundException")],
    busy: &[Is("KMSInvalidStateException")],
    name_fields: KEY_FIELDS,
    owners: &[
        upjet("kms", &[One("Alias")]),
        community("kms", &[One("Alias")]),
        ack("kms", &[One("Alias")]),
    ],
    notes: &[
        "It stays while anything that stays names it. A use of its key counts as a use of the \
         alias.",
    ],
    ..AwsKind::new("kms:alias", Id::Arn("kms", &["alias/"]), "KMS alias")
};

/// Owners give an alias's name both with its prefix and without.
fn alias_by_full_name(text: &str) -> Option<Target> {
    Some(KEY_ALIAS.by_name(text.strip_prefix("alias/")?))
}

/// Secrets in Secrets Manager. One that is scheduled for deletion is not listed.
pub const SECRET: &AwsKind = &AwsKind {
    restored_by: Some("RestoreSecret"),
    listed: Listed::OnDemand("secrets"),
    naming: Naming::BeforeSuffix("secret:"),
    content: Content::Data,
    data: "secrets",
    gone: &[Is("ResourceNotFoundException")],
    name_fields: &["secretId"],
    owners: &[
        upjet(
            "secretsmanager",
            &[
                One("Secret"),
                Part("SecretPolicy", "secretArn"),
                Part("SecretRotation", "secretId"),
                Part("SecretVersion", "secretId"),
            ],
        ),
        community("secretsmanager", &[One("Secret")]),
        ack("secretsmanager", &[One("Secret")]),
    ],
    prices: &[("secret", 0.4)],
    notes: &[
        "It is scheduled for deletion in 30 days, and counts as gone from then on. Its name stays \
         taken meanwhile. Its replicas in other regions go with it, and their use counts as its \
         own.",
        "It stays while it is replicated between \
         accounts, an AWS service manages it, or an RDS Proxy, an event source mapping or a \
         pull-through cache rule signs in \
         with it. Its ARN counts also without the random suffix.",
        NAMED_BY_CODE,
    ],
    ..AwsKind::new(
        "secretsmanager:secret",
        Id::Arn("secretsmanager", &["secret:"]),
        "Secret, with its versions and replicas; holds data, and can be restored for 30 days, in which its name stays taken",
    )
};

/// Certificates in Certificate Manager.
pub const CERTIFICATE: &AwsKind = &AwsKind {
    listed: Listed::OnDemand("acm"),
    data: "certificates",
    gone: &[Is("ResourceNotFoundException")],
    in_use: &[Is("ResourceInUseException")],
    busy: &[Is("ConflictException")],
    owners: &[
        upjet(
            "acm",
            &[
                One("Certificate"),
                Part("CertificateValidation", "certificateArn"),
            ],
        ),
        community("acm", &[Requested("Certificate", "certificateARN")]),
        ack("acm", &[One("Certificate")]),
    ],
    notes: &[
        "It stays while anything that stays serves it. One that was issued through ACME always \
         stays, since only AWS deletes those.",
    ],
    ..AwsKind::new(
        "acm:certificate",
        Id::Arn("acm", &["certificate/"]),
        "ACM certificate; holds data if it was imported or can be exported",
    )
};
