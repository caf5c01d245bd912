use std::collections::BTreeSet;

use super::{Marks, Member, Network, Roster};
use crate::{Builder, NodegroupSpec};

/// An EKS cluster with all that it needs.
#[derive(Clone, Debug)]
pub struct Platform {
    /// The cluster's name.
    pub name: String,
    /// Its network.
    pub network: Network,
    /// Key `control-plane`. The cluster uses it, and it and `node_group` admit each other.
    pub control_plane_group: String,
    /// A security group, key `nodes`.
    pub node_group: String,
    /// `<name>-cluster`, key `cluster-role`.
    pub cluster_role: String,
    /// `<name>-node`, key `node-role`. It has an inline policy too.
    pub node_role: String,
    /// `<name>-workloads`, key `policy`. It has two versions, and the node role has it.
    pub policy: String,
    /// Key `cluster`.
    pub cluster: String,
    /// The security group that EKS made.
    pub cluster_group: String,
    /// The URL of the cluster's OIDC issuer.
    pub issuer: String,
    /// `vpc-cni`, key `addon`.
    pub addon: String,
    /// `<name>-workers`, key `nodegroup`.
    pub nodegroup: String,
    /// The nodegroup's `eks-remoteAccess-*` group.
    pub remote_access_group: String,
    /// The nodegroup's two instances.
    pub machines: Vec<String>,
    /// What an owner would make, the network included.
    pub members: Vec<Member>,
    /// The members and all that AWS made for them.
    pub ids: BTreeSet<String>,
    /// The cluster's unique id, which debris needs also when the cluster is gone.
    pub(super) uid: String,
}

impl Builder {
    /// A whole [`Platform`] in a network of its own.
    pub fn platform(&self, name: &str, marks: Marks) -> Platform {
        self.platform_in(self.network(marks), name, marks)
    }

    /// A [`Platform`] in a network that exists, and may be marked otherwise.
    pub fn platform_in(&self, network: Network, name: &str, marks: Marks) -> Platform {
        let mut roster = Roster {
            builder: self,
            marks,
            members: network.members.clone(),
        };
        let [control_plane_group, node_group] = ["control-plane", "nodes"].map(|key| {
            roster.add("security-group", key, |make| {
                make.security_group(&network.vpc, &format!("{name}-{key}"), key)
            })
        });
        self.ingress_rule(&control_plane_group, &node_group);
        self.ingress_rule(&node_group, &control_plane_group);

        let cluster_role = roster.add("iam-role", "cluster-role", |make| {
            make.role(&format!("{name}-cluster"), "eks.amazonaws.com")
        });
        let node_role = roster.add("iam-role", "node-role", |make| {
            make.role(&format!("{name}-node"), "ec2.amazonaws.com")
        });
        let policy = roster.add("iam-policy", "policy", |make| {
            make.policy(&format!("{name}-workloads"), 2)
        });
        self.attach_policy(&cluster_role, &self.aws_policy("AmazonEKSClusterPolicy"));
        self.attach_policy(&node_role, &self.aws_policy("AmazonEKSWorkerNodePolicy"));
        self.attach_policy(&node_role, &policy);
        self.inline_policy(&node_role, "pull-images");

        let subnets = network.private_subnets();
        let cluster = roster.add("eks-cluster", "cluster", |make| {
            make.cluster(name, &cluster_role, &subnets, &[&control_plane_group])
        });
        let addon = roster.add("eks-addon", "addon", |make| {
            make.addon(&cluster, "vpc-cni", None)
        });
        let workers = format!("{name}-workers");
        let spec = NodegroupSpec {
            name: &workers,
            role: &node_role,
            subnets: &subnets,
            size: 2,
            remote_access: true,
            template: None,
        };
        let nodegroup = roster.add("eks-nodegroup", "nodegroup", |make| {
            make.nodegroup(&cluster, spec)
        });
        Platform {
            name: name.to_owned(),
            cluster_group: self.cluster_group(&cluster),
            issuer: self.cluster_issuer(&cluster),
            uid: self.change(|world| world[&cluster].text("uid").to_owned()),
            remote_access_group: self.remote_access_group(&nodegroup).unwrap_or_default(),
            machines: self.machines(&nodegroup),
            ids: roster
                .members
                .iter()
                .flat_map(|member| self.simulator.family(&member.id))
                .collect(),
            members: roster.members,
            network,
            control_plane_group,
            node_group,
            cluster_role,
            node_role,
            policy,
            cluster,
            addon,
            nodegroup,
        }
    }
}
