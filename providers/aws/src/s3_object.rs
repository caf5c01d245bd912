//! One object in S3, written only if nobody else has.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_smithy_types::byte_stream::ByteStream;
use bytes::Bytes;
use futures::future::BoxFuture;
use unmoor_core::Region;

use crate::api::account::Account;
use crate::api::calls::Effect;
use crate::api::session::Session;
use crate::api::session_pool::SessionPool;
use crate::config::settings::Settings;
use crate::error::{Error, Failure, FailureKind, Result};
use crate::lock::lock;
use crate::permissions::call_table::{ALLOWLIST, GET_LEDGER, PUT_LEDGER};

/// Far above the ledger of a fleet, so that a wrong key is refused and not loaded.
const MAX_BYTES: i64 = 256 << 20;
/// Enough for the largest object on a slow line.
const BODY_TIMEOUT: Duration = Duration::from_secs(300);

/// The outcome of a conditional write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Put {
    /// The object was written, and has this entity tag.
    Written(String),
    /// The object is not as expected: read it again. After a lost reply, the other writer may
    /// have been this one.
    Conflict,
}

/// One object in S3, reached with the caller's own credentials.
pub struct S3Object {
    sessions: SessionPool,
    region: Mutex<Region>,
    bucket: String,
    key: String,
}

impl S3Object {
    /// Prepares to use an object, and makes no call yet.
    pub async fn open(settings: &Settings, bucket: &str, key: &str) -> Result<Self, Error> {
        Self::new(settings, bucket, key, Effect::Change).await
    }

    /// The same, with clients that refuse to write.
    pub async fn open_to_read(settings: &Settings, bucket: &str, key: &str) -> Result<Self, Error> {
        Self::new(settings, bucket, key, Effect::Read).await
    }

    async fn new(settings: &Settings, bucket: &str, key: &str, allowed: Effect) -> Result<Self> {
        let (config, home) = settings.load().await?;
        let account = Account::unidentified(config, home.clone(), settings.rate_share, &ALLOWLIST);
        Ok(Self {
            sessions: SessionPool::new(account, allowed),
            region: Mutex::new(home),
            bucket: bucket.to_owned(),
            key: key.to_owned(),
        })
    }

    /// The content and its entity tag, or nothing if the bucket has no such key.
    pub async fn get(&self) -> Result<Option<(Vec<u8>, String)>, Error> {
        let download = |aws| Box::pin(self.download(aws)) as BoxFuture<'_, _>;
        match self.where_the_bucket_is(&download).await {
            Err(error) if error.code() == Some("NoSuchKey") => Ok(None),
            other => other.map(Some),
        }
    }

    /// Writes the object if it has the expected entity tag or, with none, if it does not exist.
    pub async fn put(&self, bytes: Vec<u8>, expected: Option<&str>) -> Result<Put, Error> {
        const CONFLICTS: [&str; 3] = [
            "ConditionalRequestConflict",
            "NoSuchKey",
            "PreconditionFailed",
        ];
        let bytes = Bytes::from(bytes);
        let upload = |aws| Box::pin(self.upload(aws, bytes.clone(), expected)) as BoxFuture<'_, _>;
        match self.where_the_bucket_is(&upload).await {
            Err(error) if error.code().is_some_and(|c| CONFLICTS.contains(&c)) => Ok(Put::Conflict),
            other => other.map(Put::Written),
        }
    }

    /// Makes a call, and again in another region if S3 says that the bucket is there.
    async fn where_the_bucket_is<'a, T>(
        &self,
        call: &(dyn Fn(Arc<Session>) -> BoxFuture<'a, Result<T>> + Sync),
    ) -> Result<T> {
        let tried = lock(&self.region).clone();
        let error = match call(self.sessions.in_region(Some(&tried))).await {
            Ok(output) => return Ok(output),
            Err(error) => error,
        };
        match error.failure().and_then(|f| f.bucket_region.clone()) {
            Some(region) if region != tried => {
                *lock(&self.region) = region.clone();
                call(self.sessions.in_region(Some(&region))).await
            }
            _ => Err(error),
        }
    }

    async fn download(&self, aws: Arc<Session>) -> Result<(Vec<u8>, String)> {
        let request = aws.s3().get_object().bucket(&self.bucket).key(&self.key);
        let object = send!(aws, GET_LEDGER, request)?;
        if object.content_length.unwrap_or_default() > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(Error::Unusable(format!(
                "{self} is larger than {limit} MiB; check that it is the right object"
            )));
        }
        let broken =
            |why: String| aws.failed(&GET_LEDGER, Failure::new(FailureKind::Unreachable, why));
        let body = tokio::time::timeout(BODY_TIMEOUT, object.body.collect()).await;
        let body = body.map_err(|error| broken(error.to_string()))?;
        let body = body.map_err(|error| broken(error.to_string()))?;
        let tag = object.e_tag.ok_or_else(|| aws.incomplete(&self.key))?;
        Ok((body.to_vec(), tag))
    }

    async fn upload(&self, aws: Arc<Session>, body: Bytes, tag: Option<&str>) -> Result<String> {
        if body.len() as i64 > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(Error::Unusable(format!(
                "{self} would grow past {limit} MiB and was left as it is; give some accounts a ledger of their own"
            )));
        }
        // A request with a body cannot be cloned, so each attempt builds its own.
        let written = aws
            .send(&PUT_LEDGER, &|| {
                let request = aws.s3().put_object().bucket(&self.bucket).key(&self.key);
                let request = match tag {
                    Some(tag) => request.if_match(tag),
                    None => request.if_none_match("*"),
                };
                let reply = request.body(ByteStream::from(body.clone())).send();
                Box::pin(async move { reply.await.map_err(Failure::of) })
            })
            .await?;
        written.e_tag.ok_or_else(|| aws.incomplete(&self.key))
    }
}

impl fmt::Display for S3Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "s3://{}/{}", self.bucket, self.key)
    }
}

impl fmt::Debug for S3Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
