//! Reads the objects inside a cluster for which its controllers make things in AWS.

mod balancers;
mod consumers;
mod mentions;
mod needs;
mod read_needs;
mod variables;

use serde_json::Value;
use unmoor_core::{ClusterAddress, References, RequesterKind, ResourceId, Workloads};

use self::consumers::Consumer;
pub(crate) use self::needs::add_dumped;
use crate::list_request::{ListRequest, PAGE_SIZE};
use crate::object::Object;
use crate::own_infrastructure::is_of_eks;
use crate::section::Malformed;
use crate::systems::{Referrer, instance_in, persistent_volumes};
use crate::{Cluster, Error};

/// The API group and the plural of the objects that launch a machine.
const NODE_CLAIMS: (&str, &str) = ("karpenter.sh", "nodeclaims");
const MACHINES: (&str, &str) = ("cluster.x-k8s.io", "machines");

/// What was read inside one cluster.
#[derive(Debug, Default)]
pub struct WorkloadReading {
    /// What its objects have.
    pub workloads: Workloads,
    /// What its PersistentVolumes and Machines name, and so protect.
    pub references: References,
    /// The reads that failed. Their kinds do not count as listed.
    pub failures: Vec<Error>,
}

impl Cluster {
    /// How it is reached.
    pub fn address(&self) -> ClusterAddress {
        ClusterAddress {
            context: self.name().to_owned(),
            endpoint: self.url.to_string(),
        }
    }

    /// Reads a workload cluster.
    pub async fn workloads(&self) -> WorkloadReading {
        let mut reading = self.identify().await;
        // One that does not answer would fail each list in the same way.
        if reading.failures.iter().all(Error::is_denied) {
            self.add_requesters(&mut reading).await;
            self.add_other_needs(&mut reading).await;
            let machines = self.add_launched(MACHINES, &mut reading.references).await;
            reading
                .workloads
                .ids
                .extend(reading.references.ids().cloned());
            reading.fail_machines(machines);
        }
        reading
    }

    /// Reads a management cluster, whose Machines are among its owners. One that is not in AWS has
    /// no leaks there, but its pods may still need a role, an image or a queue.
    pub async fn own_workloads(&self) -> WorkloadReading {
        let mut reading = self.identify().await;
        // One that does not answer would fail each list in the same way.
        if !reading.failures.iter().all(Error::is_denied) {
            consumers::miss_all(&mut reading.workloads.needs);
            return reading;
        }
        let Workloads { nodes, issuer, .. } = &reading.workloads;
        if !nodes.is_empty() || issuer.as_deref().is_some_and(is_of_eks) {
            self.add_requesters(&mut reading).await;
        } else {
            self.add_needs_of_services(&mut reading).await;
        }
        self.add_other_needs(&mut reading).await;
        reading
    }

    /// Reads what tells which cluster in AWS this is.
    async fn identify(&self) -> WorkloadReading {
        let (mut reading, mut all_have_provider_id) = (WorkloadReading::default(), true);
        reading.workloads.address = self.address();
        let nodes = ListRequest::new("nodes", "/api/v1/nodes", PAGE_SIZE);
        let listed = self.visit(&nodes, |node| {
            all_have_provider_id &= node.spec().text("providerID")?.is_some();
            reading.workloads.nodes.extend(machine_of(&node)?);
            Ok(())
        });
        let (listed, issuer) = tokio::join!(listed, self.issuer());
        reading.workloads.issuer = issuer;
        reading.note(RequesterKind::Machine, listed);
        // A Node without a provider id may be any machine.
        if !all_have_provider_id {
            reading.workloads.listed.remove(&RequesterKind::Machine);
        }
        reading
    }

    async fn add_requesters(&self, reading: &mut WorkloadReading) {
        let services = ListRequest::new("services", "/api/v1/services", PAGE_SIZE);
        let listed = self
            .visit(&services, |it| {
                consumers::SERVICE.add(&it, &mut reading.workloads.needs);
                balancers::add_service(&it, &mut reading.workloads)
            })
            .await;
        let listed = reading.note_if_unread(listed, &consumers::SERVICE);
        reading.note(RequesterKind::Service, listed);

        let path = "/apis/networking.k8s.io/v1/ingresses";
        let ingresses = ListRequest::new("ingresses.networking.k8s.io", path, PAGE_SIZE);
        let listed = self
            .visit(&ingresses, |it| {
                consumers::INGRESS.add(&it, &mut reading.workloads.needs);
                balancers::add_ingress(&it, &mut reading.workloads)
            })
            .await;
        let listed = reading.note_if_unread(listed, &consumers::INGRESS);
        reading.note(RequesterKind::Ingress, listed);

        if let Some(reader) = persistent_volumes() {
            let mut volumes = Vec::new();
            let listed = self
                .visit(&reader.api.list_request(), |it| {
                    reader.parse(it).map(|it| volumes.push(it))
                })
                .await;
            Referrer::add_all(volumes.iter(), &mut reading.references);
            reading.note(RequesterKind::Volume, listed);
        }

        // A NodeClaim protects nothing: Karpenter goes with its cluster, and so do its machines.
        let mut claimed = References::default();
        let listed = self.add_launched(NODE_CLAIMS, &mut claimed).await;
        reading.fail_machines(listed);
        reading
            .workloads
            .ids
            .extend(claimed.ids().chain(reading.references.ids()).cloned());
    }

    /// Adds the machines of a custom kind of object.
    async fn add_launched(&self, kind: (&str, &str), to: &mut References) -> Result<(), Error> {
        let listed = self.visit_custom(kind, |object| {
            if let Some(machine) = machine_of(&object)? {
                to.add(&object.name(), machine);
            }
            Ok(())
        });
        listed.await
    }

    /// Lists a custom kind, if the cluster has its API.
    async fn visit_custom(
        &self,
        (group, plural): (&str, &str),
        read: impl FnMut(Object) -> Result<(), Malformed>,
    ) -> Result<(), Error> {
        let (action, path) = (
            format!("get the API group {group}"),
            format!("/apis/{group}"),
        );
        let api: Value = match self.get(&action, &path).await {
            Err(error) if error.code() == Some(404) => return Ok(()),
            answer => answer?,
        };
        let version = api["preferredVersion"]["version"].as_str().unwrap_or("v1");
        let path = format!("{path}/{version}/{plural}");
        let list_request = ListRequest::new(format!("{plural}.{group}"), path, PAGE_SIZE);
        match self.visit(&list_request, read).await {
            // An older release has the group without this kind.
            Err(error) if error.code() == Some(404) => Ok(()),
            other => other,
        }
    }

    /// Lists a kind. An object that cannot be understood spoils the list.
    async fn visit(
        &self,
        list_request: &ListRequest,
        mut read: impl FnMut(Object) -> Result<(), Malformed>,
    ) -> Result<(), Error> {
        let mut fault = None;
        let listing = self.list(list_request, |object: Object| {
            let name = object.metadata.name.clone();
            if let Err(cause) = read(object) {
                fault.get_or_insert(Malformed(format!(
                    "in {name} among the {}, {cause}",
                    list_request.name
                )));
            }
        });
        listing.await?;
        fault.map_or(Ok(()), |it| Err(it.into()))
    }
}

impl WorkloadReading {
    fn note(&mut self, kind: RequesterKind, listed: Result<(), Error>) {
        match listed {
            Ok(()) => _ = self.workloads.listed.insert(kind),
            Err(error) => self.failures.push(error),
        }
    }

    /// Passes on how a list ended. If it failed, what its objects could name is spared.
    fn note_if_unread(&mut self, listed: Result<(), Error>, kind: &Consumer) -> Result<(), Error> {
        listed.inspect_err(|_| kind.miss(&mut self.workloads.needs))
    }

    /// Machines count as listed only if every kind that can have one was.
    fn fail_machines(&mut self, listed: Result<(), Error>) {
        if let Err(error) = listed {
            self.workloads.listed.remove(&RequesterKind::Machine);
            self.failures.push(error);
        }
    }
}

/// A Node and a Machine have its provider id in their spec, and a NodeClaim in its status.
fn machine_of(object: &Object) -> Result<Option<ResourceId>, Malformed> {
    let id = object
        .spec()
        .text("providerID")?
        .or(object.status().text("providerID")?);
    Ok(id.and_then(instance_in).map(Into::into))
}
