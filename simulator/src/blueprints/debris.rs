use jiff::Timestamp;

use super::{Network, Platform};
use crate::store::Link;
use crate::{Builder, InstanceSpec, Tags, tags};

/// The id of an instance that no simulator has.
pub const VANISHED_INSTANCE: &str = "i-0000000000000dead";

/// What Karpenter makes for one node.
#[derive(Clone, Debug)]
pub struct KarpenterNode {
    /// The running machine.
    pub instance: String,
    /// Its launch template.
    pub template: String,
    /// Its instance profile, around the platform's node role.
    pub profile: String,
}

/// What GuardDuty puts in a cluster's VPC.
#[derive(Clone, Debug)]
pub struct GuardDuty {
    /// The `guardduty-data` endpoint.
    pub endpoint: String,
    /// The endpoint's security group.
    pub group: String,
}

pub(crate) fn cni_tags(cluster: &str, instance: &str, created: Timestamp) -> Tags {
    tags([
        ("node.k8s.amazonaws.com/instance_id", instance),
        ("node.k8s.amazonaws.com/createdAt", &format!("{created:.0}")),
        ("cluster.k8s.amazonaws.com/name", cluster),
        ("eks:eni:owner", "amazon-vpc-cni"),
    ])
}

impl Builder {
    /// An unattached interface that the VPC CNI made for `instance`, in the cluster's group.
    pub fn cni_interface(&self, platform: &Platform, instance: &str) -> String {
        self.cni_interface_in(platform, instance, &[&platform.cluster_group])
    }

    /// Like [`Self::cni_interface`], in other groups.
    pub fn cni_interface_in(&self, platform: &Platform, instance: &str, groups: &[&str]) -> String {
        let marked = self.tagged(cni_tags(&platform.name, instance, self.created));
        marked.interface(
            &platform.network.private[0],
            groups,
            &format!("aws-K8S-{instance}"),
        )
    }

    /// An unattached trunk interface and its branch, as security groups for pods leave them.
    pub fn trunk_and_branch(&self, platform: &Platform) -> [String; 2] {
        let marked = self
            .owned_by(platform)
            .tagged([("eks:eni:owner", "eks-vpc-resource-controller")]);
        let (subnet, groups) = (
            &platform.network.private[0],
            [platform.cluster_group.as_str()],
        );
        let trunk = marked.typed_interface("trunk", subnet, &groups, "aws-k8s-trunk-eni");
        let marked = marked.tagged([
            ("vpcresources.k8s.aws/trunk-eni-id", trunk.as_str()),
            ("vpcresources.k8s.aws/vlan-id", "1"),
        ]);
        [
            trunk,
            marked.typed_interface("branch", subnet, &groups, "aws-k8s-branch-eni"),
        ]
    }

    /// A running Karpenter machine in the cluster's group, with its template and profile.
    pub fn karpenter_node(&self, platform: &Platform) -> KarpenterNode {
        let name = platform.name.as_str();
        let hash = self.change(|world| u64::from_str_radix(&world.hex(16), 16).unwrap_or_default());
        let marked = self.owned_by(platform).tagged([
            ("eks:eks-cluster-name", name),
            ("karpenter.k8s.aws/ec2nodeclass", "default"),
        ]);
        let template = marked.launch_template(&format!("karpenter.k8s.aws/{hash}"));
        let regional = marked.tagged([("topology.kubernetes.io/region", self.region())]);
        let profile =
            regional.instance_profile(&format!("{name}_{hash}"), Some(&platform.node_role));
        let pooled = marked.tagged([("karpenter.sh/nodepool", "general")]);
        let instance = pooled
            .tagged([
                ("karpenter.sh/nodeclaim", "general-4fq9z"),
                ("aws:eks:cluster-name", name),
            ])
            .instance(InstanceSpec {
                subnet: &platform.network.private[0],
                groups: &[&platform.cluster_group],
                profile: Some(&profile),
                ..InstanceSpec::default()
            });
        for part in self.simulator.family(&instance) {
            self.change(|world| world.edit(&part).tags.extend(pooled.tags.clone()));
        }
        KarpenterNode {
            instance: self.made_by(platform, instance),
            template,
            profile,
        }
    }

    /// A detached volume of the EBS CSI driver.
    pub fn csi_volume(&self, platform: &Platform) -> String {
        let name = format!("pvc-{}", self.change(|world| world.uuid()));
        let marked = self.owned_by(platform).tagged([
            ("ebs.csi.aws.com/cluster", "true"),
            ("ebs.csi.aws.com/cluster-name", &platform.name),
            ("KubernetesCluster", &platform.name),
            ("CSIVolumeName", &name),
            ("Name", &format!("{}-dynamic-{name}", platform.name)),
            ("kubernetes.io/created-for/pvc/name", "data"),
            ("kubernetes.io/created-for/pvc/namespace", "default"),
        ]);
        marked.volume(20)
    }

    /// The OIDC provider of the cluster's issuer.
    pub fn cluster_oidc_provider(&self, platform: &Platform) -> String {
        self.oidc_provider(&platform.issuer)
    }

    /// The log group of the cluster's control plane.
    pub fn cluster_log_group(&self, platform: &Platform) -> String {
        self.log_group(&format!("/aws/eks/{}/cluster", platform.name))
    }

    /// GuardDuty's endpoint in the private subnets, with its group.
    pub fn guardduty(&self, network: &Network) -> GuardDuty {
        let (marked, vpc) = (self.tagged([("GuardDutyManaged", "true")]), &network.vpc);
        let group = marked.security_group(
            vpc,
            &format!("GuardDutyManagedSecurityGroup-{vpc}"),
            "For GuardDuty's endpoint",
        );
        let endpoint =
            marked.interface_endpoint(vpc, "guardduty-data", &network.private_subnets(), &[&group]);
        GuardDuty { endpoint, group }
    }

    pub(super) fn owned_by(&self, platform: &Platform) -> Self {
        self.tagged([(format!("kubernetes.io/cluster/{}", platform.name), "owned")])
    }

    pub(super) fn made_by(&self, platform: &Platform, id: String) -> String {
        self.change(|world| world.link(&id, Link::Maker, &platform.uid));
        id
    }
}
