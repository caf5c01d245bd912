//! What a controller's tags say of the object for which it made a resource.

use std::collections::BTreeMap;

use unmoor_core::{Origin, Requester};

use crate::signatures::{CLOUD_PROVIDER, EBS_CSI, INGRESS, PERSISTENT_VOLUME, SERVICE, Signature};
use crate::{AwsKind, INSTANCE, VOLUME};

/// The tag that Cluster API's AWS provider puts on the instance of a Machine.
const MACHINE_NAME: &str = "MachineName";

impl AwsKind {
    /// The object that asked for a resource with these tags, if unmoor reads such objects.
    pub fn requester(&self, tags: &BTreeMap<&str, &str>) -> Option<Requester> {
        // The first tag of a signature has the object's name.
        let signed = |keys: Signature| {
            let is_whole = keys.iter().all(|key| tags.contains_key(key));
            Some((*tags.get(keys.first().filter(|_| is_whole)?)?).to_owned())
        };
        let is_controllers = self.origin(tags)? == Origin::Controller;
        if self == INSTANCE {
            (is_controllers || tags.contains_key(MACHINE_NAME)).then_some(Requester::Machine)
        } else if self == VOLUME {
            signed(EBS_CSI)
                .or_else(|| signed(PERSISTENT_VOLUME))
                .map(|_| Requester::Volume)
        } else {
            (signed(INGRESS).map(Requester::Ingress))
                .or_else(|| signed(SERVICE).map(Requester::Service))
                .or_else(|| signed(CLOUD_PROVIDER).map(Requester::CloudService))
        }
    }
}
