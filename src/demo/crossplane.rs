//! An EKS platform as a Crossplane claim makes it.

use serde_json::{Value, json};
use unmoor_simulator::blueprints::{Member, Platform};
use unmoor_simulator::{Builder, StoreSpec, Tags};

use super::objects::{object, reference_to};

const PLATFORM_API: &str = "platform.example.org/v1alpha1";

/// The simulator's kinds, each with upjet's service and kind.
const KINDS: [(&str, &str, &str); 14] = [
    ("address", "ec2", "EIP"),
    ("database", "rds", "Instance"),
    ("database-subnets", "rds", "SubnetGroup"),
    ("eks-addon", "eks", "Addon"),
    ("eks-cluster", "eks", "Cluster"),
    ("eks-nodegroup", "eks", "NodeGroup"),
    ("iam-policy", "iam", "Policy"),
    ("iam-role", "iam", "Role"),
    ("internet-gateway", "ec2", "InternetGateway"),
    ("nat-gateway", "ec2", "NATGateway"),
    ("route-table", "ec2", "RouteTable"),
    ("security-group", "ec2", "SecurityGroup"),
    ("subnet", "ec2", "Subnet"),
    ("vpc", "ec2", "VPC"),
];

/// A platform in AWS, and the objects that own it.
#[derive(Clone, Debug)]
pub struct CrossplaneStack {
    /// What is in AWS.
    pub platform: Platform,
    /// The claim, in namespace `default`.
    pub claim: Value,
    /// Its composite.
    pub composite: Value,
    /// One managed resource for each of the platform's members, in their order.
    pub managed: Vec<Value>,
}

impl CrossplaneStack {
    /// Builds the platform of the claim `default/NAME`. Its cluster has that name too.
    pub fn new(aws: &Builder, name: &str) -> Self {
        let composite_name = format!("{name}-{}", suffix(name));
        let platform = aws.platform(name, &|kind, key| tags(&composite_name, kind, key));
        let labels = json!({
            "crossplane.io/claim-name": name,
            "crossplane.io/claim-namespace": "default",
            "crossplane.io/composite": composite_name,
        });
        let mut claim = object(
            (PLATFORM_API, "Platform"),
            name,
            "finalizer.apiextensions.crossplane.io",
            None,
        );
        let finalizer = "composite.apiextensions.crossplane.io";
        let mut composite = object(
            (PLATFORM_API, "XPlatform"),
            &composite_name,
            finalizer,
            None,
        );
        composite["metadata"]["labels"] = labels;
        let managed: Vec<_> = platform
            .members
            .iter()
            .map(|m| managed(m, &platform, &composite))
            .collect();

        let mut claim_ref = reference_to(&claim);
        claim_ref["namespace"] = json!("default");
        let composed: Vec<_> = managed.iter().map(reference_to).collect();
        composite["spec"] = json!({"claimRef": claim_ref, "resourceRefs": composed});
        claim["metadata"]["namespace"] = json!("default");
        claim["spec"] =
            json!({"resourceRef": reference_to(&composite), "compositeDeletePolicy": "Background"});
        Self {
            platform,
            claim,
            composite,
            managed,
        }
    }

    /// Adds the database `NAME-orders`, with its subnet group and its security group.
    pub fn with_database(mut self, aws: &Builder) -> Self {
        let network = self.platform.network.clone();
        let name = format!("{}-orders", self.platform.name);
        let subnets = self.add(aws, "database-subnets", "orders-subnets", |aws| {
            aws.database_subnets(&name, &network.private_subnets())
        });
        let group = self.add(aws, "security-group", "orders-group", |aws| {
            aws.security_group(&network.vpc, &name, "The database's clients")
        });
        let spec = StoreSpec {
            uses: &[&subnets],
            groups: &[&group],
            ..StoreSpec::default()
        };
        self.add(aws, "database", "orders", |aws| aws.database(&name, spec));
        self
    }

    /// Makes one more member, with its managed resource.
    fn add(
        &mut self,
        aws: &Builder,
        kind: &'static str,
        key: &'static str,
        make: impl FnOnce(&Builder) -> String,
    ) -> String {
        let composite = self.composite["metadata"]["name"].as_str();
        let id = make(&aws.tagged(tags(composite.unwrap_or_default(), kind, key)));
        let member = Member {
            kind,
            key,
            id: id.clone(),
        };
        let owner = managed(&member, &self.platform, &self.composite);
        if let Some(composed) = self.composite["spec"]["resourceRefs"].as_array_mut() {
            composed.push(reference_to(&owner));
        }
        self.managed.push(owner);
        self.platform.members.push(member);
        id
    }

    /// What a dump must hold beside the owners to give proof: their XRD, and the Deployments of a
    /// cluster whose provider is gone.
    pub fn supporting_objects() -> [Value; 2] {
        let (group, _) = PLATFORM_API.split_once('/').unwrap_or_default();
        let definition = json!({
            "apiVersion": "apiextensions.crossplane.io/v1",
            "kind": "CompositeResourceDefinition",
            "metadata": {"name": format!("xplatforms.{group}"), "uid": "xrd"},
            "spec": {"group": group, "names": {"kind": "XPlatform"}, "claimNames": {"kind": "Platform"}},
        });
        let metadata = json!({"name": "coredns", "namespace": "kube-system", "uid": "coredns"});
        let dns = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata});
        [definition, dns]
    }

    /// The claim and the composite.
    pub fn roots(&self) -> [&Value; 2] {
        [&self.claim, &self.composite]
    }

    /// Every object, each before those that hang from it.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.roots().into_iter().chain(&self.managed)
    }
}

fn upjet_kind(kind: &str) -> (&'static str, &'static str) {
    let row = KINDS.iter().find(|(own, ..)| *own == kind);
    row.map(|&(_, service, kind)| (service, kind))
        .expect("the table has every kind of a platform")
}

fn tags(composite: &str, kind: &str, key: &str) -> Tags {
    let (service, kind) = upjet_kind(kind);
    Tags::from([
        (
            "crossplane-kind".into(),
            format!("{}.{service}.aws.upbound.io", kind.to_lowercase()),
        ),
        ("crossplane-name".into(), managed_name(composite, key)),
        ("crossplane-providerconfig".into(), "default".into()),
    ])
}

fn managed_name(composite: &str, key: &str) -> String {
    format!("{composite}-{}", suffix(key))
}

/// Five letters such as the API server appends to a name, but the same in every run.
fn suffix(seed: &str) -> String {
    const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
    let seed = seed.bytes().fold(0_u64, |hash, byte| {
        hash.wrapping_mul(131).wrapping_add(byte.into())
    });
    let mut random = fastrand::Rng::with_seed(seed);
    (0..5)
        .map(|_| char::from(LETTERS[random.usize(..LETTERS.len())]))
        .collect()
}

fn managed(member: &Member, platform: &Platform, composite: &Value) -> Value {
    let (service, kind) = upjet_kind(member.kind);
    let name = managed_name(
        composite["metadata"]["name"].as_str().unwrap_or_default(),
        member.key,
    );
    let api_version = format!("{service}.aws.upbound.io/v1beta1");
    let finalizer = "finalizer.managedresource.crossplane.io";
    let mut managed = object((&api_version, kind), &name, finalizer, Some(composite));

    let place: Vec<_> = platform.cluster.split(':').collect();
    let (region, account) = (place[3], place[4]);
    let mut wanted = if service == "iam" {
        json!({})
    } else {
        json!({"region": region})
    };
    let path: Vec<_> = member.id.split('/').collect();
    let external_name = match kind {
        "Addon" => format!("{}:{}", path[1], path[2]),
        "NodeGroup" => path[2].to_owned(),
        _ => member
            .id
            .rsplit(['/', ':'])
            .next()
            .unwrap_or_default()
            .to_owned(),
    };
    if matches!(kind, "Addon" | "NodeGroup") {
        wanted["clusterName"] = json!(platform.name);
    }
    let observed = match service {
        "ec2" => json!({"id": member.id, "ownerId": account}),
        _ => json!({"id": external_name, "arn": member.id}),
    };
    managed["metadata"]["labels"] = composite["metadata"]["labels"].clone();
    managed["metadata"]["annotations"] = json!({
        "crossplane.io/external-name": external_name,
        "crossplane.io/external-create-succeeded": "2026-01-01T00:00:00Z",
    });
    managed["spec"] =
        json!({"deletionPolicy": "Delete", "managementPolicies": ["*"], "forProvider": wanted});
    managed["status"] = json!({"atProvider": observed});
    if kind == "Cluster" {
        managed["status"]["atProvider"]["vpcConfig"] = json!([{"vpcId": platform.network.vpc}]);
        managed["status"]["atProvider"]["identity"] =
            json!([{"oidc": [{"issuer": platform.issuer}]}]);
    }
    managed
}
