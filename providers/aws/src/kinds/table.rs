//! DynamoDB tables.

use aws_sdk_dynamodb::types::{BackupSummary, KeySchemaElement, TableDescription};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::prelude::*;
use super::support::lazy_details::{self, Fill};
use super::support::traffic::Traffic;
use super::support::{needs, policy_users};
use crate::lock::lock;
use crate::metrics;
use crate::spec::progress::or_refused;

const KIND: &AwsKind = kind::TABLE;
const LIST: Call = Service::DynamoDb.read("ListTables");
pub const DESCRIBE: Call = Service::DynamoDb.read("DescribeTable");
const TAGS: Call = Service::DynamoDb
    .read("ListTagsOfResource")
    .rate_limit(10, 10.0);
const POLICY: Call = Service::DynamoDb.read("GetResourcePolicy");
const BACKUPS: Call = Service::DynamoDb
    .read("ListBackups")
    .only_for(Feature::DeleteData)
    .rate_limit(5, 5.0);
const BACK_UP: Call = Service::DynamoDb.change("CreateBackup");
const DELETE: Call = Service::DynamoDb.change("DeleteTable");
const FILL: Fill = |aws, table| Box::pin(fill(aws, table));
/// Flags one that has global secondary indexes.
const HAS_INDEXES: &str = "has-indexes";

/// A backup takes no tags, so its name is how a later run finds it.
const BACKUP_NAME: &str = "unmoor-last-backup";
/// A table can be written to for as long as it exists, so an earlier run's backup soon goes stale.
const MAX_AGE: SignedDuration = SignedDuration::from_mins(15);
const CANNOT_BACK_UP: &[ErrorCode] = &[
    Is("BackupInUseException"),
    Is("ContinuousBackupsUnavailableException"),
    Is("LimitExceededException"),
    Is("TableInUseException"),
    Is("TableNotFoundException"),
];
const TRAFFIC: Traffic = Traffic(
    "AWS/DynamoDB",
    "TableName",
    &["ConsumedReadCapacityUnits", "ConsumedWriteCapacityUnits"],
);

pub const SPEC: Spec = Spec {
    calls: &[
        LIST,
        DESCRIBE,
        TAGS,
        POLICY,
        metrics::GET,
        BACKUPS,
        BACK_UP,
        DELETE,
    ],
    inspect: Some(|aws, table| Box::pin(inspect(aws, table))),
    settings: Some(|aws, table| Box::pin(settings(aws, table))),
    back_up: Some(|aws, table, proved_at| Box::pin(back_up(aws, table, proved_at))),
    delete: Some(|aws, table| Box::pin(delete(aws, table))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

/// The name of every table.
pub async fn names(aws: &Session) -> Result<Vec<String>> {
    list!(aws, LIST, aws.dynamodb().list_tables()
        => table_names, set_exclusive_start_table_name(last_evaluated_table_name))
}

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    if let Which::These(ids) = which {
        return lazy_details::read_by_id(aws, KIND, ids, FILL).await;
    }
    let names = names(aws).await?;
    let arns = names
        .iter()
        .map(|it| aws.arn(Service::DynamoDb, &format!("table/{it}")));
    let listed = arns.map(|arn| lazy_details::from_arn(aws, KIND, Some(&arn)));
    let listed = listed.collect::<Result<_>>()?;
    lazy_details::fill_listing(aws, Service::DynamoDb, listed, FILL).await
}

async fn fetch(aws: &Session, id: &ResourceId) -> Result<TableDescription> {
    let request = aws
        .dynamodb()
        .describe_table()
        .table_name(name_in(KIND, id)?);
    let reply = send!(aws, DESCRIBE, request)?;
    reply.table.ok_or_else(|| aws.incomplete(id.as_str()))
}

async fn fill(aws: &Session, table: &mut Resource) -> Result<()> {
    let item = fetch(aws, &table.id).await?;
    let request = aws.dynamodb().list_tags_of_resource();
    // It has just been described, so "not found" is no absence: it may be only half made or gone.
    let tags = list!(aws, TAGS, request.resource_arn(table.id.as_str()) => tags);
    match tags.if_found(KIND.gone)? {
        Some(tags) => lazy_details::retag(table, tags.iter().map(|it| (it.key(), it.value()))),
        None => table.protect_if(true, "its tags could not be read"),
    }
    if !item.global_secondary_indexes().is_empty() {
        table.flag(HAS_INDEXES);
    }
    table.identity = item.table_id.clone();
    table.created = time(item.creation_date_time());
    if is_one_of(item.table_status(), &["DELETING"]) {
        table.state = State::DeletingUnproven;
    }
    let key = item
        .sse_description()
        .and_then(|it| it.kms_master_key_arn());
    needs::link_key(aws, table, key);
    let replicas = item.replicas().iter().filter_map(|it| it.region_name());
    let replicas = Vec::from_iter(replicas.filter(|it| *it != aws.region().as_str()));
    let shared = format!("it has a replica in {}", replicas.join(" and "));
    table.protect_if(!replicas.is_empty(), &shared);
    table.protect_if(
        item.deletion_protection_enabled() == Some(true),
        "deletion protection is on",
    );

    let class = item.table_class_summary().and_then(|it| it.table_class());
    let class = class.map_or("STANDARD", |it| it.as_str());
    let indexes = || item.global_secondary_indexes().iter();
    let sizes = indexes()
        .map(|it| it.index_size_bytes())
        .chain([item.table_size_bytes()]);
    table.meter(
        format!("table/{class}"),
        sizes.flatten().sum::<i64>() as f64 / BYTES_IN_GB,
    );
    let capacities = indexes().filter_map(|it| it.provisioned_throughput());
    for capacity in capacities.chain(item.provisioned_throughput()) {
        let units = [
            ("reads", capacity.read_capacity_units()),
            ("writes", capacity.write_capacity_units()),
        ];
        for (what, units) in units {
            if let Some(units) = units.filter(|it| *it > 0) {
                table.meter(format!("table-{what}/{class}"), units as f64);
            }
        }
    }
    Ok(())
}

async fn inspect(aws: &Session, table: &mut Resource) -> Result<()> {
    lazy_details::fill_once(aws, table, FILL).await?;
    let request = aws
        .dynamodb()
        .get_resource_policy()
        .resource_arn(table.id.as_str());
    let reply = send!(aws, POLICY, request).if_found(&[Is("PolicyNotFoundException")])?;
    if let Some(policy) = reply.and_then(|it| it.policy) {
        policy_users::note_all(aws, table, &policy, &[]).await?;
    }
    // A query of such an index leaves the table's own metrics at zero.
    let mut indexes = Vec::new();
    if table.has_detail(HAS_INDEXES) {
        let item = fetch(aws, &table.id).await?;
        for index in item.global_secondary_indexes() {
            let name = index.index_name.clone();
            indexes.extend(name.map(|name| ("GlobalSecondaryIndexName", name)));
        }
    }
    TRAFFIC.add_with_parts(aws, table, &indexes).await
}

async fn settings(aws: &Session, table: &Resource) -> Result<Value> {
    let item = fetch(aws, &table.id).await?;
    let keys = |keys: &[KeySchemaElement]| -> Value {
        let keys = keys.iter();
        keys.map(
            |it| json!({"AttributeName": it.attribute_name(), "KeyType": it.key_type().as_str()}),
        )
        .collect()
    };
    let indexes = item.global_secondary_indexes().iter();
    let indexes =
        indexes.map(|it| json!({"IndexName": it.index_name(), "KeySchema": keys(it.key_schema())}));
    let billing = item.billing_mode_summary().and_then(|it| it.billing_mode());
    let stream = item
        .stream_specification()
        .and_then(|it| it.stream_view_type());
    Ok(json!({
        "TableName": item.table_name(),
        "BackupName": BACKUP_NAME,
        "KeySchema": keys(item.key_schema()),
        "GlobalSecondaryIndexes": Value::from_iter(indexes),
        "BillingMode": billing.map(|it| it.as_str()),
        "StreamViewType": stream.map(|it| it.as_str()),
        "KMSMasterKeyArn": item.sse_description().and_then(|it| it.kms_master_key_arn()),
    }))
}

/// Starts the backup, or says how far it has come.
async fn back_up(aws: &Session, table: &Resource, proved_at: Timestamp) -> Result<Progress> {
    if table.state == State::DeletingUnproven {
        // Nothing can be saved any more, and no deletion will be sent.
        return Ok(Progress::Done);
    }
    let name = &name_in(KIND, &table.id)?;
    let request = aws.dynamodb().list_backups().table_name(name);
    let mut backups = list!(aws, BACKUPS, request
        => backup_summaries, set_exclusive_start_backup_arn(last_evaluated_backup_arn))?;
    backups.retain(|it| {
        it.backup_name() == Some(BACKUP_NAME) && is_current(aws, it, table, proved_at)
    });
    let is_any = |state| {
        backups
            .iter()
            .any(|it| is_one_of(it.backup_status(), &[state]))
    };
    if is_any("AVAILABLE") {
        return Ok(Progress::Done);
    }
    let pending = Progress::Again(format!("the backup {BACKUP_NAME} is being made"));
    if is_any("CREATING") {
        return Ok(pending);
    }
    let request = aws.dynamodb().create_backup().table_name(name);
    let started = send!(aws, BACK_UP, request.backup_name(BACKUP_NAME)).map(|reply| {
        lock(&aws.started_backups).extend(reply.backup_details.map(|it| it.backup_arn));
        pending
    });
    or_refused(started, CANNOT_BACK_UP)
}

/// One of an earlier table with this name, or from before the proof, holds other data.
fn is_current(
    aws: &Session,
    backup: &BackupSummary,
    table: &Resource,
    proved_at: Timestamp,
) -> bool {
    let taken = time(backup.backup_creation_date_time());
    let is_recent =
        taken.is_some_and(|at| at >= proved_at && aws.now().duration_since(at) < MAX_AGE);
    (is_recent && backup.table_id == table.identity)
        || backup
            .backup_arn()
            .is_some_and(|arn| lock(&aws.started_backups).contains(arn))
}

async fn delete(aws: &Session, table: &Resource) -> Result<Progress> {
    let request = aws.dynamodb().delete_table();
    send!(aws, DELETE, request.table_name(name_in(KIND, &table.id)?))?;
    Ok(Progress::Started)
}
