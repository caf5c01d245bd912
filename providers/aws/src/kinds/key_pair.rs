//! EC2 key pairs.

use aws_sdk_ec2::types::{Filter, KeyPairInfo};
use serde_json::{Value, json};

use super::prelude::*;

const KIND: &AwsKind = kind::KEY_PAIR;
const DESCRIBE: Call = Service::Ec2.read("DescribeKeyPairs");
const DELETE: Call = Service::Ec2.change("DeleteKeyPair");

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, DELETE],
    settings: Some(|aws, pair| Box::pin(settings(aws, pair))),
    delete: Some(|aws, pair| Box::pin(delete(aws, pair))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

async fn fetch(aws: &Session, filters: Option<Vec<Filter>>) -> Result<Vec<KeyPairInfo>> {
    let request = aws.ec2().describe_key_pairs().include_public_key(true);
    let reply = send!(aws, DESCRIBE, request.set_filters(filters))?;
    Ok(reply.key_pairs.unwrap_or_default())
}

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let listed = fetch(aws, which.filter("key-pair-id")).await?;
    let describe = |item: &KeyPairInfo| {
        let mut pair = tagged(aws, KIND, item.key_pair_id(), item.tags())?;
        pair.name = item.key_name.clone();
        pair.created = time(item.create_time());
        Ok(pair)
    };
    listed.iter().map(describe).collect()
}

async fn settings(aws: &Session, pair: &Resource) -> Result<Value> {
    let listed = fetch(aws, Some(vec![filter("key-pair-id", &[&pair.id])])).await?;
    let key = listed.first().and_then(KeyPairInfo::public_key);
    Ok(json!({"KeyName": pair.name, "PublicKeyMaterial": key}))
}

/// By its id, so that a namesake is safe.
async fn delete(aws: &Session, pair: &Resource) -> Result<Progress> {
    let request = aws.ec2().delete_key_pair().key_pair_id(pair.id.as_str());
    send!(aws, DELETE, request)?;
    Ok(Progress::Done)
}
