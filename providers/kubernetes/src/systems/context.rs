//! What objects tell about owners other than themselves.

use std::collections::{BTreeMap, BTreeSet};

use unmoor_core::{AccountId, ObjectName, Owner, Region};

use super::KindReader;
use super::built_in::Controller;
use super::definitions::{Definitions, Xrd};
use super::owner_draft::qualified;

/// A namespace and a name.
pub(crate) type NamespacedName = (String, String);

/// An object's account and region in AWS, as far as that object says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct AwsLocation {
    pub account: Option<AccountId>,
    pub region: Option<Region>,
    /// The provider config or identity that can tell the account.
    pub credentials: Option<ObjectName>,
}

/// A cluster in AWS, under the name that AWS knows it by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AwsCluster {
    pub name: String,
    pub place: AwsLocation,
    pub is_eks: bool,
}

/// One thing that an object says about other owners.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    /// This provider config or identity works in this account.
    Account(ObjectName, AccountId),
    /// This provider config reads its kubeconfig from this Secret, and was composed for the
    /// outermost composite of this name.
    ReadsSecret(ObjectName, NamespacedName, Option<String>),
    /// The first object is protected by the second, a Usage.
    Used(Box<(ObjectName, ObjectName)>),
    /// This Secret is written with the kubeconfig of this cluster.
    WritesSecret(NamespacedName, AwsCluster),
    /// This Cluster API cluster runs here.
    CapiCluster(NamespacedName, AwsCluster),
    /// This Cluster API cluster is paused.
    Paused(NamespacedName),
    /// This ACK object stands for the EKS cluster of this name.
    AckCluster(NamespacedName, String),
    /// This namespace exists, and has these annotations for ACK.
    Namespace(String, BTreeMap<String, String>),
    /// This controller is installed.
    Controller(Controller),
    /// This XRD exists.
    Xrd(Xrd),
}

/// The facts of one cluster, indexed.
#[derive(Debug, Default)]
pub(crate) struct Context {
    accounts: BTreeMap<ObjectName, AccountId>,
    secrets_read: BTreeMap<ObjectName, (NamespacedName, Option<String>)>,
    usages: BTreeMap<ObjectName, Vec<ObjectName>>,
    secrets_written: BTreeMap<NamespacedName, Vec<AwsCluster>>,
    cluster_scoped: BTreeMap<String, BTreeSet<String>>,
    pub(super) capi_clusters: BTreeMap<NamespacedName, AwsCluster>,
    pub(super) paused: BTreeSet<NamespacedName>,
    pub(super) ack_clusters: BTreeMap<NamespacedName, String>,
    pub(super) namespaces: BTreeMap<String, BTreeMap<String, String>>,
    pub(super) controllers: Vec<Controller>,
    pub(super) definitions: Definitions,
}

impl Context {
    pub fn new<'a>(
        readers: impl IntoIterator<Item = &'a KindReader>,
        facts: impl IntoIterator<Item = &'a Fact>,
    ) -> Self {
        let mut context = Self::default();
        for KindReader { api, .. } in readers {
            context.definitions.add_crd(api);
            if !api.namespaced {
                let kinds = context.cluster_scoped.entry(api.group.clone());
                kinds.or_default().insert(api.kind.clone());
            }
        }
        facts.into_iter().for_each(|it| context.learn(it.clone()));
        context.controllers.sort();
        context
    }

    fn learn(&mut self, fact: Fact) {
        match fact {
            Fact::Account(config, account) => self.accounts.extend([(config, account)]),
            Fact::ReadsSecret(config, secret, composite) => {
                self.secrets_read.insert(config, (secret, composite));
            }
            Fact::Used(both) => self.usages.entry(both.0).or_default().push(both.1),
            Fact::WritesSecret(secret, aws_cluster) => {
                self.secrets_written
                    .entry(secret)
                    .or_default()
                    .push(aws_cluster);
            }
            Fact::CapiCluster(cluster, aws_cluster) => {
                // An EKS control plane may stand beside an AWSCluster, and then names the cluster.
                if aws_cluster.is_eks || !self.capi_clusters.contains_key(&cluster) {
                    self.capi_clusters.insert(cluster, aws_cluster);
                }
            }
            Fact::Paused(cluster) => self.paused.extend([cluster]),
            Fact::AckCluster(object, name) => self.ack_clusters.extend([(object, name)]),
            Fact::Namespace(name, annotations) => self.namespaces.extend([(name, annotations)]),
            Fact::Controller(controller) => self.controllers.push(controller),
            Fact::Xrd(xrd) => self.definitions.add_xrd(&xrd),
        }
    }

    pub(super) fn is_cluster_scoped(&self, object: &ObjectName) -> bool {
        let kinds = self.cluster_scoped.get(&object.group);
        kinds.is_some_and(|kinds| kinds.contains(&object.kind))
    }

    /// Gives an owner its account and, unless they name one, the credentials that it shares.
    pub(super) fn place(&self, owner: &mut Owner, place: &AwsLocation) {
        owner.account = self.account(place);
        let credentials = place.credentials.as_ref();
        let silent = credentials.filter(|it| !self.accounts.contains_key(it));
        owner.credentials = silent.map(|it| {
            let name = qualified(it.namespace.as_deref(), &it.name);
            format!("{}.{} {name}", it.kind, it.group)
        });
    }

    fn account(&self, place: &AwsLocation) -> Option<AccountId> {
        let configured = || self.accounts.get(place.credentials.as_ref()?);
        place.account.as_ref().or_else(configured).cloned()
    }

    /// The cluster that a provider config leads to, if all that write its Secret agree.
    pub(super) fn cluster_behind(&self, config: &ObjectName) -> Option<&AwsCluster> {
        let writers = self
            .secrets_written
            .get(&self.secrets_read.get(config)?.0)?;
        let (first, others) = writers.split_first()?;
        let identity = |it: &AwsCluster| {
            (
                it.name.clone(),
                it.place.region.clone(),
                self.account(&it.place),
            )
        };
        others
            .iter()
            .all(|it| identity(it) == identity(first))
            .then_some(first)
    }

    /// Whether a provider config reads a kubeconfig, and no composition made it.
    pub(super) fn has_brought_kubeconfig(&self, config: &ObjectName) -> bool {
        let read = self.secrets_read.get(config);
        read.is_some_and(|(_, composite)| composite.is_none())
    }

    /// The Secret of a provider config that was composed for this composite, if nothing writes it.
    pub(super) fn unwritten_secret(&self, config: &ObjectName, composite: &str) -> Option<&str> {
        let (secret, composed_for) = self.secrets_read.get(config)?;
        let is_own = composed_for.as_deref() == Some(composite);
        (is_own && !self.secrets_written.contains_key(secret)).then_some(secret.1.as_str())
    }

    /// The Usages that protect an object. One in a namespace may protect what has none.
    pub fn usages_of(&self, object: &ObjectName) -> Vec<ObjectName> {
        let fits = |used: &ObjectName| {
            (&used.group, &used.kind, &used.name) == (&object.group, &object.kind, &object.name)
                && (object.namespace.is_none() || used.namespace == object.namespace)
        };
        let fitting = self.usages.iter().filter(|(used, _)| fits(used));
        fitting.flat_map(|(_, usages)| usages).cloned().collect()
    }

    /// The name of a Deployment that runs this kind's controller and is scaled to zero.
    pub(super) fn stopped_controller(&self, reader: &KindReader) -> Option<&str> {
        let mut stopped = self.controllers.iter().filter(|it| it.is_stopped);
        stopped
            .find(|it| it.runs(reader))
            .map(|it| it.name.as_str())
    }
}
