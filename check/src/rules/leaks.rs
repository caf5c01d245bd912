//! What a cluster's controller made goes without that cluster only if its objects were read, and
//! none has it.

use hashbrown::HashMap;
use unmoor_core::{Origin, Resource, Scope, Workloads, may_be_equal};

use super::fault::{Fault, for_each_deletion};
use crate::inputs::Inputs;

pub(super) fn still_requested<'a>(inputs: &Inputs<'a>) -> Vec<Fault> {
    let mut readings: HashMap<(&Scope, &str), Vec<&Workloads>> = HashMap::new();
    for workloads in &inputs.observation.sources.workloads {
        for sign in inputs.all_resources() {
            if let Some(name) = workloads.name_shown_by(sign) {
                readings
                    .entry((&sign.scope, name))
                    .or_default()
                    .push(workloads);
            }
        }
    }
    for_each_deletion(inputs, |deletion| {
        let resource = deletion.resource;
        let name = resource.sole_cluster()?;
        let goes_alone = deletion.step.justification.as_ref()?.maker.is_none()
            && resource.requester.is_some()
            && resource.origin == Origin::Controller
            && inputs.never_had_owner(resource);
        let could_want = |cluster: &'a Resource| {
            cluster.scope == resource.scope
                && may_be_equal(&cluster.network, &resource.network)
                && resource
                    .created
                    .is_none_or(|made| Some(made) >= cluster.created)
                && inputs.stays(cluster)
        };
        let mut clusters = inputs
            .clusters
            .named(name)
            .iter()
            .filter_map(|it| it.listed());
        let mut readings = readings.get(&(&resource.scope, name)).into_iter().flatten();
        (goes_alone && clusters.any(could_want) && !readings.any(|it| it.lacks(resource)))
            .then_some("may be that of an object in a cluster that stays")
    })
}
