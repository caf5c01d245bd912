use super::Platform;
use crate::{BalancerType, Builder};

/// A load balancer that a controller in a cluster made.
#[derive(Clone, Debug)]
pub struct Balancer {
    /// The balancer.
    pub arn: String,
    /// Its target groups.
    pub target_groups: Vec<String>,
    /// Its security groups. The cluster's group has a rule that admits the last of them.
    pub groups: Vec<String>,
}

impl Balancer {
    /// The balancer with its target groups and security groups.
    pub fn ids(&self) -> Vec<String> {
        [
            std::slice::from_ref(&self.arn),
            &self.target_groups,
            &self.groups,
        ]
        .concat()
    }
}

impl Builder {
    /// The AWS Load Balancer Controller's ALB for an Ingress.
    pub fn ingress_balancer(&self, platform: &Platform) -> Balancer {
        let (network, hash) = (&platform.network, self.change(|world| world.hex(10)));
        let name = format!("k8s-default-shop-{hash}");
        let marked = self.tagged([("elbv2.k8s.aws/cluster", &platform.name)]);
        let part = |resource: &str| {
            marked.tagged([
                ("ingress.k8s.aws/stack", "default/shop"),
                ("ingress.k8s.aws/resource", resource),
            ])
        };
        let front = part("ManagedLBSecurityGroup").security_group(
            &network.vpc,
            &name,
            "[k8s] Managed SecurityGroup for LoadBalancer",
        );
        let back = marked
            .tagged([("elbv2.k8s.aws/resource", "backend-sg")])
            .security_group(
                &network.vpc,
                &format!("k8s-traffic-{}-{hash}", platform.name),
                "[k8s] Shared Backend SecurityGroup for LoadBalancer",
            );
        let rule = self.ingress_rule(&platform.cluster_group, &back);
        self.set_description(&rule, "elbv2.k8s.aws/targetGroupBinding=shared");
        let arn = part("LoadBalancer").load_balancer(
            BalancerType::Application,
            &name,
            &network.public_subnets(),
            &[&front, &back],
        );
        let targets = part("default/shop-web:80").forward(platform, &arn, &name);
        Balancer {
            arn: self.made_by(platform, arn),
            target_groups: vec![targets],
            groups: vec![front, back],
        }
    }

    /// The cloud provider's classic balancer for a Service.
    pub fn service_balancer(&self, platform: &Platform) -> Balancer {
        let (network, name) = (&platform.network, self.service_balancer_name());
        let description = format!("Security group for Kubernetes ELB {name} (default/web)");
        let group = self.owned_by(platform).security_group(
            &network.vpc,
            &format!("k8s-elb-{name}"),
            &description,
        );
        self.ingress_rule(&platform.cluster_group, &group);
        let marked = self
            .owned_by(platform)
            .tagged([("kubernetes.io/service-name", "default/web")]);
        let arn = marked.classic_balancer(&name, &network.public_subnets(), &[&group]);
        self.register_nodes(platform, &arn);
        Balancer {
            arn: self.made_by(platform, arn),
            target_groups: Vec::new(),
            groups: vec![group],
        }
    }

    /// The cloud provider's NLB for a Service.
    pub fn service_network_balancer(&self, platform: &Platform) -> Balancer {
        let marked = self
            .owned_by(platform)
            .tagged([("kubernetes.io/service-name", "default/api")]);
        let arn = marked.load_balancer(
            BalancerType::Network,
            &self.service_balancer_name(),
            &platform.network.public_subnets(),
            &[],
        );
        let targets = marked.forward(
            platform,
            &arn,
            &format!("k8s-default-api-{}", self.change(|world| world.hex(10))),
        );
        Balancer {
            arn: self.made_by(platform, arn),
            target_groups: vec![targets],
            groups: Vec::new(),
        }
    }

    fn service_balancer_name(&self) -> String {
        format!("a{}", self.change(|world| world.hex(31)))
    }

    /// Gives the balancer a listener and a target group of the platform's nodes.
    fn forward(&self, platform: &Platform, balancer: &str, name: &str) -> String {
        let targets = self.target_group(&platform.network.vpc, name);
        self.register_nodes(platform, &targets);
        self.listener(balancer, &targets);
        targets
    }

    fn register_nodes(&self, platform: &Platform, holder: &str) {
        platform
            .machines
            .iter()
            .for_each(|machine| self.register_target(holder, machine));
    }
}
