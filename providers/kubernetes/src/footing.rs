//! Recognises the cluster itself in AWS, so that unmoor never deletes what it stands on.

use serde::Deserialize;
use unmoor_core::Footing;

use crate::cluster::{Collection, PAGE_SIZE};
use crate::systems::instance_in;
use crate::{Cluster, Error};

/// How the issuers of EKS begin. Any other, such as kubeadm's default, points at nothing in AWS.
const EKS_ISSUERS: [&str; 2] = ["oidc.eks.", "oidc-eks."];

#[derive(Deserialize)]
struct OpenIdConfiguration {
    issuer: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    spec: NodeSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeSpec {
    #[serde(rename = "providerID")]
    provider_id: String,
}

impl Cluster {
    /// Adds its issuer and its machines.
    ///
    /// From outside, its URL is enough. A pod sees only a Service address, and needs one of them.
    pub(crate) async fn add_footing(&self, footing: &mut Footing) -> Result<(), Error> {
        let nodes = Collection::new("nodes", "/api/v1/nodes", PAGE_SIZE);
        let (machines, openid) = tokio::join!(
            self.list(&nodes, |node: Node| {
                let machine = instance_in(&node.spec.provider_id);
                footing.resources.extend(machine.map(Into::into));
            }),
            self.get("get the OIDC issuer", "/.well-known/openid-configuration"),
        );
        let mut names_eks = false;
        match openid {
            Ok(OpenIdConfiguration { issuer }) => {
                let issuer = issuer.trim_start_matches("https://");
                names_eks = EKS_ISSUERS.iter().any(|it| issuer.starts_with(it));
                footing.issuers.insert(issuer.to_owned());
            }
            Err(error) => tracing::debug!(%error, "going on without the issuer"),
        }
        if self.is_home && !names_eks {
            machines?;
        }
        Ok(())
    }
}
