//! Reads owners from what `kubectl get -o yaml` or `-o json` wrote.

mod documents;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use unmoor_core::{Extent, ObjectName, Owners, Search};

use crate::Error;
use crate::discovery::Definition;
use crate::harvest::Harvest;
use crate::object::{Malformed, Object, object_name};
use crate::systems::{Announcements, ApiKind, Source, categories_by_shape};

/// Stands for the cluster of a dump that lacks its `kube-system` namespace.
const ORIGIN: &str = "manifests";

/// Reads files, folders and, for `-`, standard input as one dump of one cluster.
///
/// A dump that is cut short, empty or without an owner is refused, and so is a file of over
/// 256 MiB, over 100 levels of nesting, or aliases that expand to over a million values.
pub fn read_manifests(paths: &[PathBuf], now: Timestamp) -> Result<Owners, Error> {
    let mut objects = Vec::new();
    for path in paths {
        objects.extend(documents::objects_in(path)?);
    }
    let found = read_objects(objects, now);
    let mut listings = found.listings.iter();
    if found.gaps.is_empty() && listings.all(|it| it.owners.is_empty() && it.not_covered.is_empty())
    {
        let paths: Vec<_> = paths.iter().map(|path| documents::label(path)).collect();
        return Err(Error::Manifests {
            path: paths.join(", "),
            cause: "it holds no Crossplane, Cluster API or ACK object. Dump them from all \
                namespaces, or use --no-kubernetes if there are none"
                .to_owned(),
        });
    }
    Ok(found)
}

/// Reads objects that are already in memory as one dump.
pub fn read_objects(objects: Vec<Value>, now: Timestamp) -> Owners {
    let objects = newest_of_each(objects);
    let sources = sources_of(&objects);
    let kube_system = objects.get(&object_name("", "Namespace", None, "kube-system"));
    let cluster = kube_system.and_then(|it| it["metadata"]["uid"].as_str());
    let cluster = cluster.unwrap_or(ORIGIN).into();

    let mut harvest = Harvest::new(ORIGIN);
    let mut announcements = Announcements::default();
    for (name, value) in objects {
        if name.kind == "Event" {
            announcements.add(&value);
        } else if let Some(source) = sources.iter().find(|it| it.api.is_kind_of(&name)) {
            let object = Object::deserialize(value);
            let object = object.map_err(|cause| Malformed(format!("in {name}, {cause}")));
            harvest.add(source, object.and_then(|object| source.digest(object)));
        }
    }
    let (mut listing, gaps) = harvest.finish(&sources, cluster, Extent::Dump, now);
    listing.announced = announcements.into_owners();
    Owners {
        search: Search::Made,
        listings: vec![listing],
        gaps,
        ..Owners::default()
    }
}

/// Overlapping dumps repeat objects.
fn newest_of_each(mut objects: Vec<Value>) -> BTreeMap<ObjectName, Value> {
    fn text<'a>(object: &'a Value, pointer: &str) -> &'a str {
        let text = object.pointer(pointer).and_then(Value::as_str);
        text.unwrap_or_default()
    }
    objects.sort_by_cached_key(|it| text(it, "/metadata/resourceVersion").parse::<u64>().ok());
    let named = objects.into_iter().map(|it| {
        let group = text(&it, "/apiVersion")
            .split_once('/')
            .unwrap_or_default()
            .0;
        let namespace = Some(text(&it, "/metadata/namespace")).filter(|it| !it.is_empty());
        let name = text(&it, "/metadata/name");
        (object_name(group, text(&it, "/kind"), namespace, name), it)
    });
    named.collect()
}

/// The kinds in the dump: by their CRDs where it has those, and else by their objects.
fn sources_of(objects: &BTreeMap<ObjectName, Value>) -> Vec<Source> {
    let definitions = objects
        .iter()
        .filter(|(name, _)| name.kind == "CustomResourceDefinition");
    let mut sources: Vec<Source> = definitions
        .filter_map(|(_, value)| Definition::deserialize(value).ok()?.source())
        .collect();
    for (name, value) in objects {
        if !sources.iter().any(|source| source.api.is_kind_of(name)) {
            sources.extend(Source::of(ApiKind {
                group: name.group.clone(),
                kind: name.kind.clone(),
                plural: name.kind.to_lowercase(),
                categories: categories_by_shape(value),
                namespaced: name.namespace.is_some(),
                ..ApiKind::default()
            }));
        }
    }
    sources
}
