//! Who has a network interface.
//!
//! Anyone can write any description, so one names a parent only where the type or the requester,
//! which AWS sets, agrees.

use aws_sdk_ec2::types::NetworkInterface;
use unmoor_core::Arn;

use super::eks;
use super::service_interfaces::{OF_CACHE, OF_DATABASE, OF_FILE_SYSTEM, OF_PROXY, PROXY_PREFIX};
use crate::kinds::prelude::*;

const CNI_INSTANCE_TAG: &str = "node.k8s.amazonaws.com/instance_id";
pub const EKS_PREFIX: &str = "Amazon EKS ";

/// What tells who has an interface.
pub struct InterfaceUse<'a> {
    pub item: &'a NetworkInterface,
    pub description: &'a str,
    pub class: &'a str,
    pub in_use: bool,
    /// Whether an AWS service made or attached it. Not all of them say `RequesterManaged`.
    pub of_a_service: bool,
}

impl<'a> InterfaceUse<'a> {
    pub fn of(aws: &Session, item: &'a NetworkInterface) -> Self {
        let attachment = item
            .attachment()
            .filter(|a| !is_one_of(a.status(), &["detached"]));
        let attached_by = attachment
            .and_then(|a| a.instance_owner_id())
            .filter(|id| !id.is_empty());
        Self {
            item,
            description: item.description().unwrap_or_default(),
            class: item.interface_type().map_or("", |class| class.as_str()),
            in_use: !is_one_of(item.status(), &["available"]),
            of_a_service: item.requester_managed() == Some(true) || !aws.owns(attached_by),
        }
    }

    fn instance(&self) -> Option<&'a str> {
        let id = self.item.attachment()?.instance_id()?;
        (self.in_use && !id.is_empty()).then_some(id)
    }

    /// The instance for which a CNI made it.
    pub fn cni_instance(&self) -> Option<&'a str> {
        self.vpc_cni_instance().or_else(|| self.cilium_instance())
    }

    /// Cilium's own collector deletes any unattached interface with this tag. Its other tag need
    /// not have the cluster's name in EKS, so that is no mark.
    fn cilium_instance(&self) -> Option<&'a str> {
        let is_managed = tag(self.item.tag_set(), "io.cilium/cilium-managed") == Some("true");
        let made_for = self.description.strip_prefix("Cilium-CNI (")?;
        (made_for.strip_suffix(')')).filter(|id| is_managed && kind::INSTANCE.is_id(id))
    }

    /// The VPC CNI tags every interface that it finds on a node, and only its own have its
    /// description.
    fn vpc_cni_instance(&self) -> Option<&'a str> {
        let tags = self.item.tag_set();
        let managed = tag(tags, "node.k8s.amazonaws.com/no_manage").is_none();
        let made_for = self.description.strip_prefix("aws-K8S-");
        tag(tags, CNI_INSTANCE_TAG).filter(|id| managed && made_for == Some(id))
    }

    /// Whether the VPC resource controller made it, for pods with security groups of their own.
    pub fn is_for_pod_groups(&self) -> bool {
        tag(self.item.tag_set(), "eks:eni:owner") == Some("eks-vpc-resource-controller")
            && matches!(self.description, "aws-k8s-trunk-eni" | "aws-k8s-branch-eni")
    }

    /// Every other service that is known to attach interfaces says what for, or names itself.
    pub fn may_be_of_a_pod(&self) -> bool {
        let requester = self.item.requester_id().unwrap_or_default();
        self.of_a_service
            && self.class == "interface"
            && self.instance().is_none()
            && !requester.starts_with("amazon-")
            && (self.description.is_empty() || self.description.starts_with("fargate-"))
    }

    /// The kind and id of what it goes with.
    pub fn parent(&self, aws: &Session) -> Option<(&'static AwsKind, String)> {
        if let Some(machine) = self.instance() {
            let goes_with_it = self.item.attachment()?.delete_on_termination() == Some(true)
                || self.cni_instance().is_some()
                || self.class == "trunk";
            return goes_with_it.then(|| (kind::INSTANCE, machine.to_owned()));
        }
        let named = |kind, prefix| Some((kind, self.description.strip_prefix(prefix)?.to_owned()));
        match self.class {
            "nat_gateway" | "natGateway" => named(kind::NAT_GATEWAY, "Interface for NAT Gateway "),
            "vpc_endpoint" | "gateway_load_balancer_endpoint" => {
                named(kind::ENDPOINT, "VPC Endpoint Interface ")
            }
            "transit_gateway" => named(
                kind::TRANSIT_ATTACHMENT,
                "Network Interface for Transit Gateway Attachment ",
            ),
            "load_balancer" | "network_load_balancer" | "gateway_load_balancer" => {
                self.balancer(aws)
            }
            "branch" if self.in_use => {
                let trunk = tag(self.item.tag_set(), "vpcresources.k8s.aws/trunk-eni-id")?;
                Some((kind::INTERFACE, trunk.to_owned()))
            }
            _ if self.is_of("amazon-elb") => self.balancer(aws),
            _ if self.of_a_service && self.in_use => {
                let name = self.description.strip_prefix(EKS_PREFIX)?;
                Some((kind::CLUSTER, eks::cluster_arn(aws, name)))
            }
            _ => None,
        }
    }

    /// Which of the kinds that are listed on demand it is for.
    pub fn service_flag(&self) -> Option<&'static str> {
        let is_of_rds = self.description == "RDSNetworkInterface" && self.is_of("amazon-rds");
        let flags = [
            (is_of_rds, OF_DATABASE),
            (
                self.of_a_service && self.description.starts_with(PROXY_PREFIX),
                OF_PROXY,
            ),
            (self.is_of("amazon-elasticache"), OF_CACHE),
            (self.class == "efs", OF_FILE_SYSTEM),
        ];
        flags
            .into_iter()
            .find_map(|(fits, flag)| fits.then_some(flag))
    }

    fn is_of(&self, service: &str) -> bool {
        let attached_by = self.item.attachment().and_then(|a| a.instance_owner_id());
        [self.item.requester_id(), attached_by].contains(&Some(service))
    }

    fn balancer(&self, aws: &Session) -> Option<(&'static AwsKind, String)> {
        let name = self.description.strip_prefix("ELB ")?;
        let kind = if name.contains('/') {
            kind::LOAD_BALANCER
        } else {
            kind::CLASSIC_LOAD_BALANCER
        };
        Some((kind, aws.arn(Service::Elb, &format!("loadbalancer/{name}"))))
    }

    /// What a person would call its user.
    pub fn occupant(&self) -> Option<String> {
        let description = self.description;
        if description.starts_with(PROXY_PREFIX) {
            Some(description.to_owned())
        } else if description == "RDSNetworkInterface" || self.is_of("amazon-rds") {
            Some("RDS database".to_owned())
        } else if let Some(rest) = description.strip_prefix("EFS mount target for ") {
            Some(format!("EFS mount target of {}", rest.split(' ').next()?))
        } else if let Some(rest) = description.strip_prefix("AWS Lambda VPC ENI") {
            let name = split_uuid(rest).map_or(rest, |(name, _)| name);
            let function = name.trim_start_matches([':', '-', ' ']);
            Some(format!("Lambda function {function}").trim_end().to_owned())
        } else if Arn::parse(description).is_some_and(|arn| arn.service == "ecs") {
            Some(format!(
                "ECS task with attachment {}",
                description.rsplit('/').next()?
            ))
        } else if !description.is_empty() {
            Some(description.to_owned())
        } else {
            self.instance().map(|id| format!("interface of {id}"))
        }
    }
}
