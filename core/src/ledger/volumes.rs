//! Infers a volume's cluster from its machine, since a CSI driver that was given no cluster id
//! names none in the tags, and one that takes over another cluster's volume leaves them as they are.

use hashbrown::HashMap;

use super::Ledger;
use crate::{Activity, Inventory, Mark, Relation, Requester, Resource, ResourceKey};

impl Ledger {
    /// Marks each provisioner's volume for the cluster on whose machine it is, or was last seen.
    pub fn place_volumes(&self, inventory: &mut Inventory) {
        let unplaced = inventory.resources.iter().filter(|it| is_unplaced(it));
        let mut clusters: HashMap<ResourceKey, Option<Box<str>>> =
            unplaced.map(|it| (it.key(), None)).collect();
        if clusters.is_empty() {
            return;
        }
        for (id, record) in self.stacks.values().flat_map(|it| &it.resources) {
            if let Some(cluster) = clusters.get_mut(&(&record.scope.account, id.as_str())) {
                *cluster = cluster.take().or_else(|| record.seen_in.clone());
            }
        }
        // One that is now on a machine of no cluster has left its own.
        for machine in inventory
            .resources
            .iter()
            .filter(|it| it.activity == Activity::Machine)
        {
            for id in machine.linked(Relation::BlocksDeletionOf) {
                if let Some(cluster) = clusters.get_mut(&(&machine.scope.account, id.as_str())) {
                    *cluster = machine.sole_cluster().map(Into::into);
                }
            }
        }
        for volume in inventory.resources.iter_mut().filter(|it| is_unplaced(it)) {
            let seen_in = clusters.remove(&volume.key()).flatten();
            volume.seen_in = seen_in.filter(|name| volume.cluster_names().all(|it| it != &**name));
            let name = volume.seen_in.as_deref();
            volume
                .marks
                .extend(name.map(|it| Mark::Cluster(it.to_owned())));
        }
    }
}

fn is_unplaced(resource: &Resource) -> bool {
    resource.requester.as_deref() == Some(&Requester::Volume)
        && resource.seen_in.is_none()
        && resource.linked(Relation::PartOf).next().is_none()
}
