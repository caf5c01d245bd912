//! Recognises the cluster itself in AWS, so that unmoor never deletes what it stands on.

use serde::Deserialize;
use unmoor_core::OwnInfrastructure;

use crate::{Cluster, Error};

/// How the issuers of EKS begin. Any other, such as kubeadm's default, points at nothing in AWS.
const EKS_ISSUERS: [&str; 2] = ["oidc.eks.", "oidc-eks."];

#[derive(Deserialize)]
struct OpenIdConfiguration {
    issuer: String,
}

impl Cluster {
    /// Adds its issuer and its machines.
    ///
    /// From outside, its URL is enough. A pod sees only a Service address, and needs one of them.
    pub(crate) async fn add_own_infrastructure(
        &self,
        own_infrastructure: &mut OwnInfrastructure,
    ) -> Result<(), Error> {
        let (nodes, issuer) = tokio::join!(self.nodes(), self.issuer());
        let machines = nodes.iter().flat_map(|all| all.values());
        own_infrastructure
            .resources
            .extend(machines.filter_map(|it| it.identity.instance.clone()));
        let names_eks = issuer.as_deref().is_some_and(is_of_eks);
        own_infrastructure.issuers.extend(issuer);
        if self.is_home && !names_eks {
            nodes?;
        }
        Ok(())
    }

    /// Its OIDC issuer without `https://`, if that can be read.
    pub(crate) async fn issuer(&self) -> Option<String> {
        let openid = self.get("get the OIDC issuer", "/.well-known/openid-configuration");
        let log = |error: &Error| tracing::debug!(%error, "going on without the issuer");
        let OpenIdConfiguration { issuer } = openid.await.inspect_err(log).ok()?;
        Some(issuer.trim_start_matches("https://").to_owned())
    }
}

pub(crate) fn is_of_eks(issuer: &str) -> bool {
    EKS_ISSUERS.iter().any(|it| issuer.starts_with(it))
}
