//! The tags that tie a resource to an owner, a cluster or another manager.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The tag on a resource, or annotation on an owner, that keeps it. Its value does not matter.
pub const KEEP: &str = "unmoor.dev/keep";

/// The start of the tag by which Kubernetes finds what a cluster owns or shares. Its name follows.
pub const CLUSTER_TAG: &str = "kubernetes.io/cluster/";

/// The same for Cluster API's AWS provider.
const CAPA_TAG: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster/";

/// Tags whose value is the name of the cluster whose controller made the resource.
const CLUSTER_NAME_TAGS: [&str; 7] = [
    "KubernetesCluster",
    "cluster.k8s.amazonaws.com/name",
    "ebs.csi.aws.com/cluster-name",
    "eks:cluster-name",
    "eks:eks-cluster-name",
    "elbv2.k8s.aws/cluster",
    "ingress.k8s.aws/cluster",
];

/// Prefixes of the tags of managers that unmoor leaves alone.
const MANAGER_TAGS: [(&str, &str); 6] = [
    ("alpha.eksctl.io/", "eksctl"),
    ("aws:cloudformation:", "CloudFormation"),
    ("eksctl.cluster.k8s.io/", "eksctl"),
    ("k8s.io/etcd/", "kOps"),
    ("k8s.io/role/", "kOps"),
    ("kops.k8s.io/", "kOps"),
];

/// What a tag, name or description says about a resource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Mark {
    /// A Crossplane managed resource made it. The tags hold no namespace and no UID.
    Crossplane {
        /// The lower-case kind and group, such as `vpc.ec2.aws.upbound.io`.
        kind: String,
        /// The object's name.
        name: String,
    },
    /// CAPA made it for the cluster of this name.
    Capa(String),
    /// An ACK object in this namespace made it.
    Ack(String),
    /// ACK, run by AWS as an EKS Capability, made it for the object of this `namespace/name`.
    AckCapability(String),
    /// The cluster of this name owns it.
    Cluster(String),
    /// It belongs to the cluster with this OIDC issuer, given without `https://`.
    Issuer(String),
    /// This other tool manages it.
    Manager(String),
    /// A person wants it kept.
    Keep,
    /// It has this tag that `--keep-tag` names, and so [`Mark::Keep`] too.
    KeepTag(String),
    /// The cluster of this name uses it and does not own it, whatever other tags say.
    Shared(String),
    /// Karpenter in the cluster of this name finds it by this tag, to launch machines with.
    Discovery(String),
    /// It is a running node of the cluster of this name, which is not in EKS.
    Node(String),
}

impl Mark {
    /// The marks in a set of tags.
    pub fn in_tags(tags: &BTreeMap<&str, &str>) -> Vec<Self> {
        let mut marks: Vec<Self> = tags
            .iter()
            .filter_map(|(k, v)| Self::in_tag(k, v))
            .collect();
        if let (Some(kind), Some(name)) = (tags.get("crossplane-kind"), tags.get("crossplane-name"))
        {
            marks.push(Self::Crossplane {
                kind: (*kind).to_owned(),
                name: (*name).to_owned(),
            });
        }
        let of_object = |what: &str| tags.get(format!("eks:kubernetes-{what}").as_str());
        if let Some(group) = tags.get("eks:kubernetes-api-group")
            && group.ends_with(".services.k8s.aws")
            && let Some((namespace, name)) = of_object("namespace").zip(of_object("resource-name"))
        {
            marks.push(Self::AckCapability(format!("{namespace}/{name}")));
        }
        marks.sort();
        marks.dedup();
        marks
    }

    fn in_tag(key: &str, value: &str) -> Option<Self> {
        let cluster_in = |prefix: &str, relation: &str| {
            let name = key.strip_prefix(prefix).filter(|name| !name.is_empty())?;
            let fits = value.trim().eq_ignore_ascii_case(relation);
            fits.then(|| name.to_owned())
        };
        let shared = || cluster_in(CLUSTER_TAG, "shared").or(cluster_in(CAPA_TAG, "shared"));
        // People type this one by hand, and a slip must not cost them the resource.
        if key.trim().eq_ignore_ascii_case(KEEP) {
            Some(Self::Keep)
        } else if key == "services.k8s.aws/namespace" {
            Some(Self::Ack(value.to_owned()))
        } else if CLUSTER_NAME_TAGS.contains(&key) && !value.is_empty() {
            Some(Self::Cluster(value.to_owned()))
        } else if let Some(name) = cluster_in(CLUSTER_TAG, "owned") {
            Some(Self::Cluster(name))
        } else if let Some(name) = cluster_in(CAPA_TAG, "owned") {
            Some(Self::Capa(name))
        } else if let Some(name) = shared() {
            Some(Self::Shared(name))
        } else if key == "karpenter.sh/discovery" {
            Some(Self::Discovery(value.to_owned()))
        } else {
            let (_, manager) = MANAGER_TAGS.iter().find(|(tag, _)| key.starts_with(tag))?;
            Some(Self::Manager((*manager).to_owned()))
        }
    }

    /// The name of the cluster that it says the resource belongs to.
    pub fn cluster_name(&self) -> Option<&str> {
        match self {
            Self::Cluster(name) | Self::Capa(name) => Some(name),
            _ => None,
        }
    }

    /// The name of the cluster that it says owns or uses the resource.
    pub fn mentioned_cluster(&self) -> Option<&str> {
        match self {
            Self::Shared(name) | Self::Discovery(name) | Self::Node(name) => Some(name),
            _ => self.cluster_name(),
        }
    }

    /// Whether it comes from a tag that keeps.
    pub fn is_keep(&self) -> bool {
        matches!(self, Self::Keep | Self::KeepTag(_))
    }

    /// Whether an owner's controller wrote it.
    pub fn names_an_owner(&self) -> bool {
        matches!(
            self,
            Self::Crossplane { .. } | Self::Capa(_) | Self::Ack(_) | Self::AckCapability(_)
        )
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crossplane { kind, name } => write!(f, "Crossplane's {kind} {name}"),
            Self::Capa(name) => write!(f, "Cluster API's cluster {name}"),
            Self::Ack(namespace) => write!(f, "an ACK object in namespace {namespace}"),
            Self::AckCapability(object) => write!(f, "the ACK object {object}"),
            Self::Cluster(name) | Self::Shared(name) | Self::Discovery(name) | Self::Node(name) => {
                write!(f, "cluster {name}")
            }
            Self::Issuer(issuer) => write!(f, "the cluster with issuer {issuer}"),
            Self::Manager(text) | Self::KeepTag(text) => f.write_str(text),
            Self::Keep => f.write_str(KEEP),
        }
    }
}

/// The name before the suffix that Kubernetes or Crossplane generated, if there is one.
///
/// A managed resource's name gives its composite's, and a composite's gives its claim's. A
/// Composition may set any name, so this is a hint for grouping and never proof.
pub fn name_before_suffix(name: &str) -> Option<&str> {
    const RANDOM_LETTERS: &str = "bcdfghjklmnpqrstvwxz2456789";
    let (stem, suffix) = name.rsplit_once('-')?;
    let generated = match suffix.len() {
        5 => suffix.chars().all(|c| RANDOM_LETTERS.contains(c)),
        12 => suffix.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f')),
        _ => false,
    };
    (generated && !stem.is_empty()).then_some(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(tags: &[(&str, &str)]) -> Vec<Mark> {
        Mark::in_tags(&tags.iter().copied().collect())
    }

    #[test]
    fn shared_and_selector_tags_show_use_and_no_ownership() {
        let tags = [
            ("kubernetes.io/cluster/shop", "shared"),
            (
                "sigs.k8s.io/cluster-api-provider-aws/cluster/shop",
                "shared",
            ),
            ("karpenter.sh/discovery", "shop"),
            ("ebs.csi.aws.com/cluster", "true"),
            ("crossplane-name", "without-its-kind"),
        ];
        let expected = [Mark::Shared("shop".into()), Mark::Discovery("shop".into())];
        assert_eq!(marks(&tags), expected);
    }

    #[test]
    fn several_tags_for_one_cluster_are_one_mark() {
        let tags = [
            ("kubernetes.io/cluster/shop", "owned"),
            ("elbv2.k8s.aws/cluster", "shop"),
        ];
        assert_eq!(marks(&tags), [Mark::Cluster("shop".into())]);
    }

    #[test]
    fn the_tags_of_an_eks_capability_name_an_ack_object() {
        let of_group = |group| {
            marks(&[
                ("eks:kubernetes-api-group", group),
                ("eks:kubernetes-namespace", "team"),
                ("eks:kubernetes-resource-name", "net"),
            ])
        };
        let expected = [Mark::AckCapability("team/net".into())];
        assert_eq!(of_group("ec2.services.k8s.aws"), expected);
        assert_eq!(of_group("example.org"), []);
    }

    #[test]
    fn the_keep_tag_counts_however_it_was_typed() {
        for tag in [(KEEP, ""), (KEEP, "false"), ("Unmoor.dev/Keep ", "yes")] {
            assert_eq!(marks(&[tag]), [Mark::Keep], "{tag:?}");
        }
    }

    #[test]
    fn only_a_generated_suffix_is_cut() {
        assert_eq!(name_before_suffix("shop-f4gwx-bqnvc"), Some("shop-f4gwx"));
        assert_eq!(name_before_suffix("shop-0a1b2c3d4e5f"), Some("shop"));
        for name in ["shop-target", "shop-stage", "shop", "-bqnvc", "shop-ééx"] {
            assert_eq!(name_before_suffix(name), None, "{name}");
        }
    }
}
