//! The ledger as `Stack` custom resources.

mod changed;
mod definition;
mod keeps;
mod layout;
mod write;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use unmoor_core::ledger::Header;
use unmoor_core::{Ledger, StackId};

use self::definition::API_VERSION;
pub use self::keeps::ClusterKeeps;
pub(crate) use self::keeps::dumped_keeps;
use self::layout::{Contents, ContentsBuilder, HEADER, is_object_name};
use crate::cluster::CONCURRENT_REQUESTS;
use crate::discovery::CRDS;
use crate::event::Event;
use crate::list_request::ListRequest;
use crate::object::Object;
use crate::{Cluster, Error};

/// A record can be half a megabyte.
const PAGE_SIZE: u32 = 50;
/// What the name of a piece has after that of its record.
const PIECE_INFIX: &str = "-piece-";

/// The ledger in one cluster.
#[derive(Clone, Debug)]
pub struct ClusterLedger {
    cluster: Cluster,
    /// The namespace that the user named.
    named: Option<String>,
    /// The namespace that it was last found in.
    found: Arc<Mutex<Option<String>>>,
}

/// The ledger as it was read, with the versions that a write must still find.
#[derive(Clone, Debug)]
pub struct Snapshot {
    namespace: String,
    contents: Contents,
}

impl Snapshot {
    /// What was read.
    pub fn ledger(&self) -> &Ledger {
        &self.contents.ledger
    }

    /// What was read, without the versions, and with a keep for each stack whose object asks for one.
    pub fn into_ledger(self) -> Ledger {
        let Contents {
            mut ledger, heads, ..
        } = self.contents;
        ledger.migrate();
        let marked = heads.into_iter().filter(|(name, _)| name != HEADER);
        let keeps = marked.filter_map(|(name, head)| Some((name, head.keep()?)));
        ledger.header.keeps.extend(keeps);
        ledger
    }
}

impl ClusterLedger {
    /// Without a namespace, it uses the one that has `Stack` objects, or else the context's.
    pub fn new(cluster: &Cluster, namespace: Option<String>) -> Self {
        Self {
            cluster: cluster.clone(),
            named: namespace,
            found: Arc::default(),
        }
    }

    /// The CustomResourceDefinition that it needs.
    pub fn definition() -> Value {
        definition::definition()
    }

    /// Where it is, for messages.
    pub fn location(&self) -> String {
        format!(
            "namespace {} of cluster {}",
            self.namespace(),
            self.cluster.name()
        )
    }

    /// Reads it whole. The answer is `None` only if its CRD is confirmed not to be installed.
    pub async fn read(&self) -> Result<Option<Snapshot>, Error> {
        let stacks = ListRequest::new(definition::NAME, path(self.named.as_deref()), PAGE_SIZE);
        let (mut builder, mut flaw, mut namespaces) =
            (ContentsBuilder::default(), None, BTreeSet::new());
        let listing = self.cluster.list(&stacks, |object: Object| {
            flaw = flaw.take().or_else(|| builder.add(&object).err());
            namespaces.extend(object.metadata.namespace);
        });
        if let Err(error) = listing.await {
            return self.unless_undefined(error).await;
        }
        if namespaces.len() > 1 {
            let all = Vec::from_iter(namespaces).join(", ");
            return Err(Error::Ledger {
                location: format!("cluster {}", self.cluster.name()),
                cause: format!("there is one in each of {all}. Name one with --ledger-namespace"),
            });
        }
        *self.found.lock().unwrap_or_else(PoisonError::into_inner) = namespaces.pop_first();
        if let Some(newer) = flaw {
            return Err(self.unusable(newer));
        }
        let namespace = self.namespace();
        Ok(Some(Snapshot {
            contents: builder.finish(&namespace),
            namespace,
        }))
    }

    /// Reads the header alone.
    pub async fn read_header(&self) -> Result<Option<Header>, Error> {
        let snapshot = self.read_stacks(&BTreeSet::new()).await?;
        let header = |mut ledger: Ledger| match ledger.damaged.remove(HEADER) {
            Some(damage) => Err(Error::Damaged(damage)),
            None => Ok(ledger.header),
        };
        snapshot.map(|it| header(it.into_ledger())).transpose()
    }

    /// Reads at least the header and these stacks, at a cost that does not grow with the others.
    pub async fn read_stacks(&self, ids: &BTreeSet<StackId>) -> Result<Option<Snapshot>, Error> {
        let Some(namespace) = self.known_namespace() else {
            return self.read().await;
        };
        let names = ids.iter().map(StackId::as_str);
        let names = names.filter(|id| is_object_name(id)).chain([HEADER]);
        let mut builder = ContentsBuilder::default();
        if let Err(error) = self
            .add_objects(&namespace, names.collect(), &mut builder)
            .await
        {
            return self.unless_undefined(error).await;
        }
        let pieces = builder.missing_pieces();
        let names = pieces.iter().map(String::as_str).collect();
        self.add_objects(&namespace, names, &mut builder).await?;
        // A writer has swept the pieces meanwhile. Only one list is sure to show a record whole.
        if !builder.missing_pieces().is_empty() {
            return self.read().await;
        }
        let contents = builder.finish(&namespace);
        // The migration writes records that were not asked for.
        if !contents.ledger.header.unmigrated_nodes.is_empty() {
            return self.read().await;
        }
        Ok(Some(Snapshot {
            namespace,
            contents,
        }))
    }

    /// Adds those of these objects that exist.
    async fn add_objects(
        &self,
        namespace: &str,
        names: Vec<&str>,
        builder: &mut ContentsBuilder,
    ) -> Result<(), Error> {
        let stacks = path(Some(namespace));
        let find = |name| {
            self.cluster
                .find::<Object>("read the ledger", &stacks, name)
        };
        let reads: Vec<_> = names.into_iter().map(find).collect();
        let mut objects = stream::iter(reads).buffer_unordered(CONCURRENT_REQUESTS);
        while let Some(found) = objects.next().await {
            if let Some(object) = found? {
                builder.add(&object).map_err(|it| self.unusable(it))?;
            }
        }
        Ok(())
    }

    /// Records a Kubernetes Event on a stack's object.
    pub async fn event(
        &self,
        stack: &StackId,
        reason: &str,
        message: &str,
        warning: bool,
    ) -> Result<(), Error> {
        let namespace = self.namespace();
        let action = format!("record an Event on Stack {stack}");
        let stacks = path(Some(&namespace));
        let object: Option<Object> = self.cluster.find(&action, &stacks, stack.as_str()).await?;
        let event = Event {
            namespace: &namespace,
            name: format!("{stack}.{:x}", Timestamp::now().as_nanosecond()),
            about: json!({
                "apiVersion": API_VERSION,
                "kind": "Stack",
                "namespace": namespace,
                "name": stack,
                "uid": object.map(|it| it.metadata.uid),
            }),
            reason,
            message,
            warning,
        };
        self.cluster.record_event(&action, event).await
    }

    /// The error of a read, unless it failed only because the CRD is not installed.
    async fn unless_undefined<T>(&self, error: Error) -> Result<Option<T>, Error> {
        let definition = self
            .cluster
            .find("get the ledger's CRD", CRDS, definition::NAME);
        let may_be_undefined = matches!(error.code(), Some(403 | 404));
        if may_be_undefined && matches!(definition.await, Ok(None::<IgnoredAny>)) {
            return Ok(None);
        }
        Err(error)
    }

    /// The namespace that it is in, as far as is known before or after a read.
    pub fn namespace(&self) -> String {
        let of_context = || self.cluster.client().default_namespace().to_owned();
        self.known_namespace().unwrap_or_else(of_context)
    }

    fn known_namespace(&self) -> Option<String> {
        let found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        self.named.clone().or_else(|| found.clone())
    }

    fn unusable(&self, cause: impl ToString) -> Error {
        let (location, cause) = (self.location(), cause.to_string());
        Error::Ledger { location, cause }
    }
}

fn path(namespace: Option<&str>) -> String {
    let scope = namespace.map(|name| format!("/namespaces/{name}"));
    format!("/apis/{API_VERSION}{}/stacks", scope.unwrap_or_default())
}
