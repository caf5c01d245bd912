//! Resources with the relations that the AWS provider gives them.

use jiff::Timestamp;
use unmoor_core::{
    Activity, ClusterFacts, Content, Kind, Locator, Mark, Origin, Relation, Resource, Scope,
};

pub const ACCOUNT: &str = "111111111111";
pub const OTHER_ACCOUNT: &str = "222222222222";
pub const REGION: &str = "us-west-2";
pub const OTHER_REGION: &str = "eu-west-1";

pub const INSTANCE: Kind = Kind::new("ec2:instance");
pub const INTERFACE: Kind = Kind::new("ec2:network-interface");
pub const ROLE: Kind = Kind::new("iam:role");
pub const SUBNET: Kind = Kind::new("ec2:subnet");
pub const VPC: Kind = Kind::new("ec2:vpc");
/// Stands for every kind that no test needs to tell apart.
pub const OTHER: Kind = Kind::new("ec2:other");

pub fn scope(account: &str, region: Option<&str>) -> Scope {
    Scope {
        account: account.into(),
        region: region.map(Into::into),
    }
}

pub fn here() -> Scope {
    scope(ACCOUNT, Some(REGION))
}

pub fn plain(id: &str) -> Resource {
    Resource::new(OTHER, id, here())
}

pub fn vpc(id: &str) -> Resource {
    Resource::new(VPC, id, here()).with(|it| it.network = Some(id.into()))
}

pub fn subnet(id: &str, vpc: &str) -> Resource {
    Resource::new(SUBNET, id, here()).lies_in(vpc)
}

/// Of a kind that a cluster's controllers make, such as a launch template.
pub fn template(id: &str) -> Resource {
    plain(id).with(|it| it.origin = Origin::Controller)
}

pub fn group(id: &str, vpc: &str) -> Resource {
    template(id).lies_in(vpc)
}

pub fn volume(id: &str) -> Resource {
    template(id).with(|it| it.content = Content::SnapshotFirst)
}

pub fn balancer(id: &str, vpc: &str) -> Resource {
    group(id, vpc).active()
}

pub fn instance(id: &str, vpc: &str) -> Resource {
    group(id, vpc).with(|it| (it.kind, it.activity) = (INSTANCE, Activity::Machine))
}

/// An unattached interface that the CNI made for a machine.
pub fn cni_interface(id: &str, machine: &str) -> Resource {
    let machine = Locator {
        scope: here(),
        kind: INSTANCE,
        id: machine.into(),
    };
    let interface = Resource::new(INTERFACE, id, here()).lies_in("vpc");
    interface.with(|it| it.origin = Origin::ForMachine(machine.into()))
}

/// Something with a name, whose id is `arn:` and that name.
fn named(kind: Kind, name: &str, scope: Scope) -> Resource {
    let mut resource = Resource::new(kind, format!("arn:{name}"), scope).active();
    resource.name = Some(name.to_owned());
    resource
}

pub fn role(name: &str) -> Resource {
    named(ROLE, name, scope(ACCOUNT, None)).identified("first")
}

pub fn facts(name: &str) -> ClusterFacts {
    ClusterFacts {
        name: name.to_owned(),
        endpoint: Some(format!("https://{name}.example")),
        issuer: Some(format!("oidc.example/{name}")),
    }
}

pub fn cluster(name: &str, vpc: &str) -> Resource {
    let cluster = named(Kind::CLUSTER, name, here()).lies_in(vpc);
    cluster
        .identified("first")
        .with(|it| it.cluster = Some(facts(name).into()))
}

/// Another cluster of this name, in another region.
pub fn far_cluster(name: &str) -> Resource {
    cluster(name, "far-vpc").with(|it| {
        (it.id, it.scope) = ("arn:far".into(), scope(ACCOUNT, Some(OTHER_REGION)));
    })
}

pub fn nodegroup(name: &str, cluster: &str) -> Resource {
    let pool = named(OTHER, name, here()).holds(&format!("arn:{cluster}"));
    pool.with(|it| it.activity = Activity::Pool)
}

/// Adjusts a resource in one expression.
pub trait Describe: Sized {
    fn with(self, change: impl FnOnce(&mut Resource)) -> Resource;

    fn linked_to(self, relation: Relation, target: &str) -> Resource {
        self.with(|it| it.link(relation, target))
    }

    fn holds(self, target: &str) -> Resource {
        self.linked_to(Relation::BlocksDeletionOf, target)
    }

    fn needs(self, target: &str) -> Resource {
        self.linked_to(Relation::Needs, target)
    }

    fn names(self, target: &str) -> Resource {
        self.linked_to(Relation::RuleRefersTo, target)
    }

    fn part_of(self, target: &str) -> Resource {
        self.linked_to(Relation::PartOf, target)
    }

    fn lies_in(self, vpc: &str) -> Resource {
        self.holds(vpc).with(|it| it.network = Some(vpc.into()))
    }

    fn marked(self, mark: Mark) -> Resource {
        self.with(|it| it.marks.push(mark))
    }

    fn of_cluster(self, name: &str) -> Resource {
        self.marked(Mark::Cluster(name.to_owned()))
    }

    fn active(self) -> Resource {
        self.with(|it| it.activity = Activity::Active)
    }

    fn identified(self, identity: &str) -> Resource {
        self.with(|it| it.identity = Some(identity.to_owned()))
    }

    fn made_at(self, time: Timestamp) -> Resource {
        self.with(|it| it.created = Some(time))
    }
}

impl Describe for Resource {
    fn with(mut self, change: impl FnOnce(&mut Resource)) -> Resource {
        change(&mut self);
        self
    }
}
