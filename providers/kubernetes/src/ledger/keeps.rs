//! The ConfigMap of a cluster's keeps and hold. It needs no CRD, and has one place in every
//! cluster, so that a chart which is installed later finds it from any namespace.

use std::collections::BTreeMap;

use http::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use unmoor_core::ObjectName;
use unmoor_core::ledger::Header;

use super::write::absence_as_conflict;
use crate::object::object_name;
use crate::packed::Packed;
use crate::{Cluster, Error};

/// Whoever can write there can lift a keep, and few may write to `kube-system`.
const NAMESPACE: &str = "kube-system";
const NAME: &str = "unmoor-keeps";
/// The key names the format, so that no release takes another's for empty.
const KEY: &str = "keeps.v1.json";

/// The ConfigMap in one cluster.
#[derive(Clone, Debug)]
pub struct ClusterKeeps {
    cluster: Cluster,
}

#[derive(Default, Deserialize)]
struct ConfigMap {
    metadata: Value,
    #[serde(default)]
    data: BTreeMap<String, String>,
}

impl ConfigMap {
    fn decode(&self, location: String) -> Result<Header, Error> {
        let header = match self.data.get(KEY).map(|it| serde_json::from_str(it)) {
            Some(parsed) => parsed.map_err(|cause| format!("{KEY} is damaged ({cause})")),
            None => Err(format!("it has no key {KEY}")),
        };
        header
            .map(Header::into_brakes)
            .map_err(|cause| Error::Ledger {
                location,
                cause: format!("{cause}. Restore it, or delete it to forget its keeps and hold"),
            })
    }
}

/// The keeps and the hold in a dump, if it has the ConfigMap.
pub(crate) fn dumped_keeps(
    objects: &BTreeMap<ObjectName, Packed>,
) -> Result<Option<Header>, Error> {
    let Some(packed) = objects.get(&object_name("", "ConfigMap", Some(NAMESPACE), NAME)) else {
        return Ok(None);
    };
    // One that is not a map of texts has no keeps that could be read either.
    let found: ConfigMap = packed.open().unwrap_or_default();
    found
        .decode(format!("ConfigMap {NAMESPACE}/{NAME} in the dump"))
        .map(Some)
}

impl ClusterKeeps {
    /// The ConfigMap of this cluster, which the first write makes.
    pub fn new(cluster: &Cluster) -> Self {
        Self {
            cluster: cluster.clone(),
        }
    }

    /// Where it is, for messages.
    pub fn location(&self) -> String {
        let cluster = self.cluster.name();
        format!("ConfigMap {NAMESPACE}/{NAME} of cluster {cluster}")
    }

    /// Its keeps and hold. The answer is `None` only if it is confirmed not to exist.
    pub async fn read(&self) -> Result<Option<Header>, Error> {
        self.find()
            .await?
            .map(|it| it.decode(self.location()))
            .transpose()
    }

    /// Applies a change by compare-and-swap, and returns the result. Only keeps and the hold are
    /// stored. After [`Error::is_conflict`], try again.
    pub async fn update(&self, change: impl FnOnce(Header) -> Header) -> Result<Header, Error> {
        let found = self.find().await?;
        let before = found
            .as_ref()
            .map(|it| it.decode(self.location()))
            .transpose()?;
        let before = before.unwrap_or_default();
        let after = change(before.clone()).into_brakes();
        if after == before {
            return Ok(after);
        }
        let (method, path, metadata) = match found {
            Some(found) => (Method::PUT, format!("{}/{NAME}", path()), found.metadata),
            None => (Method::POST, path(), json!({"name": NAME})),
        };
        let body = json!({"metadata": metadata, "data": {KEY: json!(after).to_string()}});
        let action = format!("write ConfigMap {NAMESPACE}/{NAME}");
        match self.cluster.change(&action, method, &path, &body).await {
            Ok(IgnoredAny) => Ok(after),
            Err(error) => Err(absence_as_conflict(error, NAME)),
        }
    }

    async fn find(&self) -> Result<Option<ConfigMap>, Error> {
        let action = format!("get ConfigMap {NAMESPACE}/{NAME}, which may hold a keep or a hold,");
        self.cluster.find(&action, &path(), NAME).await
    }
}

fn path() -> String {
    format!("/api/v1/namespaces/{NAMESPACE}/configmaps")
}
