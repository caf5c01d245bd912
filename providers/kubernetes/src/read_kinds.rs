//! Reads the objects of every kind, in an order that hides no brake.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use jiff::Timestamp;

use crate::cache::{KindCache, Objects, Parsed};
use crate::cluster::CONCURRENT_REQUESTS;
use crate::list_request::ListRequest;
use crate::object::Object;
use crate::systems::{KindReader, Purpose};
use crate::{Cluster, Error};

/// A provider for all of AWS has some 2,000 kinds that only refer, and nearly all are empty.
const CONCURRENT_REFERRER_LISTS: usize = 32;

/// The kinds that are being followed, by their path.
pub(crate) type KindCaches = BTreeMap<String, KindCache>;

/// What was read of one kind. A list that fails may have shown some objects.
pub(crate) struct KindRead<'a> {
    pub reader: &'a KindReader,
    pub objects: Objects,
    pub origin: Result<ReadFrom, Error>,
}

#[derive(PartialEq, Eq)]
pub(crate) enum ReadFrom {
    Cache,
    List,
    /// A list in a former version, which a watch of the kind's own could not follow.
    FormerList,
}

/// Reads each kind from its cache if that is current, and else lists it and, given caches, follows it.
pub(crate) async fn read_kinds<'a>(
    cluster: &Cluster,
    readers: &'a [KindReader],
    caches: Option<&mut KindCaches>,
) -> Vec<KindRead<'a>> {
    let mut reads: Vec<KindRead> = Vec::new();
    for (stage, at_once) in stages(readers) {
        let stage: Vec<_> = stage
            .into_iter()
            .map(|it| read_kind(cluster, it, caches.as_deref()))
            .collect();
        reads.extend(
            stream::iter(stage)
                .buffered(at_once)
                .collect::<Vec<_>>()
                .await,
        );
    }
    if let Some(caches) = caches {
        for read in reads.iter().filter(|it| it.reader.is_watched()) {
            let path = read.reader.api.path(None);
            match read.origin {
                Ok(ReadFrom::Cache) => {}
                Ok(ReadFrom::List) => {
                    let kind = KindCache::follow(cluster, read.reader, read.objects.clone());
                    caches.insert(path, kind);
                }
                Ok(ReadFrom::FormerList) | Err(_) => _ = caches.remove(&path),
            }
        }
    }
    reads
}

async fn read_kind<'a>(
    cluster: &Cluster,
    reader: &'a KindReader,
    caches: Option<&KindCaches>,
) -> KindRead<'a> {
    let read = |objects, origin| KindRead {
        reader,
        objects,
        origin,
    };
    if let Some(kind) = caches.and_then(|it| it.get(&reader.api.path(None)))
        && let Some(objects) = kind.current().await
    {
        return read(objects, Ok(ReadFrom::Cache));
    }
    let (objects, listed) = list(cluster, reader, &reader.api.list_request()).await;
    // Objects that are still stored in a former version need the provider's conversion webhook,
    // which may be dead. A list in any version is whole if it succeeds.
    if listed.as_ref().is_err_and(|it| !it.is_denied()) {
        for list_request in reader.api.former_list_requests() {
            if let (objects, Ok(())) = list(cluster, reader, &list_request).await {
                return read(objects, Ok(ReadFrom::FormerList));
            }
        }
    }
    read(objects, listed.map(|()| ReadFrom::List))
}

async fn list(
    cluster: &Cluster,
    reader: &KindReader,
    list_request: &ListRequest,
) -> (Objects, Result<(), Error>) {
    let (mut by_uid, complete_at) = (BTreeMap::<String, Parsed>::new(), Timestamp::now());
    let listing = cluster.list(list_request, |object: Object| {
        let uid = object.metadata.uid.clone();
        by_uid.insert(uid, reader.parse(object).map(Arc::new));
    });
    let listed = listing.await;
    let objects = Objects {
        by_uid: Arc::new(by_uid),
        complete_at,
        version: listed.as_ref().cloned().unwrap_or_default(),
    };
    (objects, listed.map(drop))
}

/// The kinds in the order of reading, and how many of each stage are listed at once.
///
/// The many that only refer come first, so that owners and their policies are fresh when a step
/// starts. Brakes come last, so one that was set before a deletion is never seen without it.
fn stages(readers: &[KindReader]) -> [(Vec<&KindReader>, usize); 3] {
    let (referrers, rest): (Vec<_>, Vec<_>) = readers.iter().partition(|it| it.only_refers());
    let is_manager = |reader: &&KindReader| matches!(reader.purpose, Purpose::Manager(_));
    let (managers, rest) = rest.into_iter().partition(is_manager);
    [
        (referrers, CONCURRENT_REFERRER_LISTS),
        (managers, CONCURRENT_REQUESTS),
        (rest, CONCURRENT_REQUESTS),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::systems::ApiKind;

    #[test]
    fn owners_are_read_after_what_only_refers_and_before_their_brakes() {
        let kinds = [
            ("apps", "Deployment"),
            ("ec2.aws.upbound.io", "VPC"),
            ("kinesis.aws.upbound.io", "Stream"),
            ("", "PersistentVolume"),
        ];
        let readers = kinds.map(|(group, kind)| {
            let api = ApiKind {
                group: group.to_owned(),
                kind: kind.to_owned(),
                ..ApiKind::default()
            };
            KindReader::of(api).unwrap()
        });
        let order = stages(&readers)
            .map(|(stage, _)| Vec::from_iter(stage.into_iter().map(|it| it.api.kind.as_str())));
        let expected = [
            &["Stream", "PersistentVolume"][..],
            &["VPC"],
            &["Deployment"],
        ];
        assert_eq!(order, expected);
    }
}
