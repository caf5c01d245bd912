//! Whole objects with conditional writes, addressed in path style.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use bytes::Bytes;

use crate::Simulator;
use crate::store::World;
use crate::wire::{Action, Failure, Outcome, Reply, Request};

type Bucket = BTreeMap<String, Bytes>;
pub(crate) type Objects = BTreeMap<String, Bucket>;

pub(super) const ACTIONS: &[Action] = &[
    Action::new("GetObject", "Bucket/Key", get).at("GET /{Bucket}/{Key+}"),
    Action::new("PutObject", "Bucket/Key", put).at("PUT /{Bucket}/{Key+}"),
];

/// Like S3's, it depends on the content alone.
fn etag(body: &Bytes) -> String {
    let mut hasher = DefaultHasher::new();
    body.hash(&mut hasher);
    format!("\"{:032x}\"", hasher.finish())
}

fn has_etag(body: &Bytes, wanted: &str) -> bool {
    wanted == "*" || wanted.trim_matches('"') == etag(body).trim_matches('"')
}

fn bucket<'a>(world: &'a mut World, request: &Request) -> Result<&'a mut Bucket, Failure> {
    let missing =
        || Failure::new("NoSuchBucket", "The specified bucket does not exist").status(404);
    world
        .objects
        .get_mut(request.required("Bucket")?)
        .ok_or_else(missing)
}

fn no_such_key() -> Failure {
    Failure::new("NoSuchKey", "The specified key does not exist.").status(404)
}

fn precondition_failed() -> Failure {
    Failure::new(
        "PreconditionFailed",
        "At least one of the pre-conditions you specified did not hold",
    )
    .status(412)
}

fn get(world: &mut World, request: &Request) -> Outcome {
    let body = bucket(world, request)?
        .get(request.required("Key")?)
        .ok_or_else(no_such_key)?;
    if request
        .params
        .get("if-match")
        .is_some_and(|wanted| !has_etag(body, wanted))
    {
        return Err(precondition_failed());
    }
    if request
        .params
        .get("if-none-match")
        .is_some_and(|known| has_etag(body, known))
    {
        return Err(Failure::new("NotModified", "Not Modified").status(304));
    }
    Ok(Reply::Object {
        etag: etag(body),
        body: body.clone(),
    })
}

fn put(world: &mut World, request: &Request) -> Outcome {
    let (bucket, key) = (bucket(world, request)?, request.required("Key")?);
    if let Some(wanted) = request.params.get("if-match")
        && !has_etag(bucket.get(key).ok_or_else(no_such_key)?, wanted)
    {
        return Err(precondition_failed());
    }
    match request.params.get("if-none-match") {
        Some("*") if bucket.contains_key(key) => return Err(precondition_failed()),
        Some("*") | None => {}
        Some(_) => {
            return Err(
                Failure::new("NotImplemented", "If-None-Match on a write must be *").status(501),
            );
        }
    }
    bucket.insert(key.to_owned(), request.body.clone());
    Ok(Reply::Object {
        etag: etag(&request.body),
        body: Bytes::new(),
    })
}

impl Simulator {
    /// Adds an empty S3 bucket that every account can use.
    pub fn add_bucket(&self, name: &str) {
        self.lock()
            .world
            .objects
            .entry(name.to_owned())
            .or_default();
    }

    /// The content of an S3 object.
    pub fn object(&self, bucket: &str, key: &str) -> Option<Bytes> {
        self.lock().world.objects.get(bucket)?.get(key).cloned()
    }

    /// Writes an S3 object, making its bucket if need be.
    pub fn put_object(&self, bucket: &str, key: &str, body: impl Into<Bytes>) {
        self.lock()
            .world
            .objects
            .entry(bucket.to_owned())
            .or_default()
            .insert(key.to_owned(), body.into());
    }
}
