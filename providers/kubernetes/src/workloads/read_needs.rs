//! Lists the objects inside a cluster that only need what others made.

use std::collections::BTreeSet;

use futures::{StreamExt, stream};
use unmoor_core::{ObjectName, References};

use super::WorkloadReading;
use super::consumers::{self, Consumer};
use super::needs::{self, KeyValueObject};
use crate::cluster::CONCURRENT_REQUESTS;
use crate::object::Object;
use crate::{Cluster, Error};

impl Cluster {
    /// Reads the kinds that have nothing made for them, and only need what others made.
    pub(super) async fn add_other_needs(&self, reading: &mut WorkloadReading) {
        let accounts = &consumers::SERVICE_ACCOUNT;
        let mut list_request = accounts.list_request();
        list_request.metadata_only = true;
        let to = &mut reading.workloads.needs;
        let listed = self.list(&list_request, |it: Object| drop(accounts.add(&it, to)));
        let mut outcomes = vec![(accounts, listed.await.map(drop))];
        let mut config_maps = BTreeSet::new();
        for kind in consumers::WORKLOADS {
            let list_request = kind.list_request();
            let listed = self.list(&list_request, |it: Object| {
                config_maps.extend(kind.add(&it, to))
            });
            outcomes.push((kind, listed.await.map(drop)));
        }
        let classes = &consumers::STORAGE_CLASS;
        let list_request = classes.list_request();
        let listed = self.list(&list_request, |it: KeyValueObject| {
            classes.add_key_values(&it, to)
        });
        outcomes.push((classes, listed.await.map(drop)));
        for kind in consumers::CUSTOM {
            let listed = self.visit_custom((kind.group, kind.plural), |it| {
                config_maps.extend(kind.add(&it, to));
                Ok(())
            });
            outcomes.push((kind, listed.await));
        }
        for (kind, names) in [
            (&consumers::AWS_AUTH, [needs::aws_auth()].into()),
            (&consumers::CONFIG_MAP, config_maps),
        ] {
            outcomes.push((kind, self.add_config_maps(kind, names, to).await));
        }
        for (kind, listed) in outcomes {
            let failure = reading.note_if_unread(listed, kind).err();
            reading.failures.extend(failure);
        }
    }

    /// Outside AWS these have no balancers, but an `ExternalName` may still lead to a database.
    pub(super) async fn add_needs_of_services(&self, reading: &mut WorkloadReading) {
        for kind in [&consumers::SERVICE, &consumers::INGRESS] {
            let (list_request, to) = (kind.list_request(), &mut reading.workloads.needs);
            let listed = self
                .list(&list_request, |it: Object| drop(kind.add(&it, to)))
                .await;
            let failure = reading.note_if_unread(listed.map(drop), kind).err();
            reading.failures.extend(failure);
        }
    }

    /// Each is read by its name, so that no other is seen.
    async fn add_config_maps(
        &self,
        kind: &Consumer,
        names: BTreeSet<ObjectName>,
        to: &mut References,
    ) -> Result<(), Error> {
        let get = |object: ObjectName| async move {
            let namespace = object.namespace.as_deref().unwrap_or("default");
            let path = format!("/api/v1/namespaces/{namespace}/configmaps");
            self.find::<KeyValueObject>(&format!("get the {object}"), &path, &object.name)
                .await
        };
        let mut replies = stream::iter(names).map(get).buffered(CONCURRENT_REQUESTS);
        while let Some(reply) = replies.next().await {
            reply?.inspect(|it| kind.add_key_values(it, to));
        }
        Ok(())
    }
}
