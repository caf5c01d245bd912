//! The machines of Nodes: listing them, and stopping one.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_ec2::types::{Instance, InstanceStateName};
use unmoor_check::nodes::ConfirmedStop;
use unmoor_core::nodes::{Machine, MachineRef, Power};
use unmoor_core::{Gap, GapImpact, Mark, Region};
use unmoor_kinds::INSTANCE;

use crate::api::calls::{Call, Feature, Service};
use crate::api::session::Session;
use crate::error::{Error, Result};
use crate::kinds::instance::{DESCRIBE, first_launch};
use crate::reader::Reader;
use crate::spec::ec2::{EC2_PAGE, tagged};
use crate::spec::filter;
use crate::spec::reply::{tag, time};
use crate::writer::Writer;

pub(crate) const STOP: Call = Service::Ec2
    .change("StopInstances")
    .only_for(Feature::StopMachines);

pub(crate) const TYPES: Call = Service::Ec2.read("DescribeInstanceTypes");
const TYPES_IN_A_CALL: usize = 100;

/// Whether each instance type has an instance store.
type Stores = BTreeMap<String, bool>;

/// The tags that name something which terminates a stopped machine, and what that is.
const POOLS: [(&str, &str); 2] = [
    ("aws:autoscaling:groupName", "auto scaling group"),
    ("karpenter.sh/nodepool", "Karpenter NodePool"),
];

impl Reader {
    /// Every machine in a region, with the terminated ones that AWS still shows.
    pub async fn machines(&self, region: &Region) -> Result<Vec<Machine>, Gap> {
        let found = read(&self.sessions().in_region(Some(region)), None).await;
        found.map_err(|error| error.gap(INSTANCE.name, self.account(), GapImpact::Nothing))
    }

    /// One machine, or `None` if AWS no longer shows it.
    pub async fn machine(&self, at: &MachineRef) -> Result<Option<Machine>, Error> {
        let aws = self.sessions().in_scope(&at.scope)?;
        let found = read(&aws, Some(at)).await?;
        Ok(found.into_iter().find(|machine| machine.at == *at))
    }
}

impl Writer {
    /// Asks a machine to shut down. With `force`, AWS cuts its power if it does not.
    pub async fn stop(&self, stop: &ConfirmedStop, force: bool) -> Result<(), Error> {
        let at = stop.machine();
        let aws = self.sessions().in_scope(&at.scope)?;
        let request = aws.ec2().stop_instances().instance_ids(at.id.as_str());
        send!(aws, STOP, request.set_force(force.then_some(true))).map(drop)
    }
}

async fn read(aws: &Session, only: Option<&MachineRef>) -> Result<Vec<Machine>> {
    let request = aws
        .ec2()
        .describe_instances()
        .include_managed_resources(true)
        .max_results(EC2_PAGE);
    let request = request.set_filters(only.map(|at| vec![filter("instance-id", &[&at.id])]));
    let reservations = list!(aws, DESCRIBE, request => reservations)?;
    let instances = reservations.iter().flat_map(|it| it.instances());
    let types = BTreeSet::from_iter(instances.clone().filter_map(type_of));
    // Only a stop depends on this, and its brake says so if it is missing.
    let stores = stores(aws, &Vec::from_iter(types))
        .await
        .unwrap_or_else(|error| {
            tracing::debug!("the instance types were not read: {error}");
            Stores::new()
        });
    instances.map(|item| describe(aws, item, &stores)).collect()
}

fn type_of(item: &Instance) -> Option<&str> {
    item.instance_type().map(|it| it.as_str())
}

async fn stores(aws: &Session, types: &[&str]) -> Result<Stores> {
    let mut found = Stores::new();
    for chunk in types.chunks(TYPES_IN_A_CALL) {
        let request = aws.ec2().describe_instance_types();
        let request = request.set_instance_types(Some(chunk.iter().map(|&it| it.into()).collect()));
        for it in list!(aws, TYPES, request => instance_types)? {
            let name = it.instance_type().map(|it| it.as_str().to_owned());
            found.extend(name.zip(it.instance_storage_supported()));
        }
    }
    Ok(found)
}

fn describe(aws: &Session, item: &Instance, stores: &Stores) -> Result<Machine> {
    let resource = tagged(aws, INSTANCE, item.instance_id(), item.tags())?;
    let of_interfaces = item
        .network_interfaces()
        .iter()
        .filter_map(|it| it.private_ip_address());
    let ipv4 = item.private_ip_address().into_iter().chain(of_interfaces);
    let ipv6 = (item.network_interfaces().iter()).flat_map(|it| it.ipv6_addresses());
    let ipv6 = ipv6
        .filter_map(|it| it.ipv6_address())
        .chain(item.ipv6_address());
    let mut addresses: Vec<_> = ipv4.chain(ipv6).map(str::to_owned).collect();
    addresses.sort();
    addresses.dedup();
    Ok(Machine {
        kept: resource.marks.contains(&Mark::Keep),
        clusters: resource.cluster_names().map(str::to_owned).collect(),
        at: MachineRef {
            id: resource.id,
            scope: resource.scope,
        },
        power: match item.state().and_then(|state| state.name()) {
            Some(InstanceStateName::Running) => Power::Running,
            Some(InstanceStateName::Stopping) => Power::Stopping,
            Some(InstanceStateName::Stopped) => Power::Stopped,
            Some(InstanceStateName::Terminated) => Power::Terminated,
            _ => Power::Changing,
        },
        network: item.vpc_id().map(Into::into),
        addresses,
        launched: first_launch(item),
        started: time(item.launch_time()),
        pool: pool(item),
        instance_store: type_of(item).and_then(|it| stores.get(it)).copied(),
    })
}

fn pool(item: &Instance) -> Option<String> {
    let named = |(key, what)| Some(format!("{what} {}", tag(item.tags(), key)?));
    let is_managed = item.operator().is_some_and(|it| it.managed() == Some(true));
    POOLS
        .into_iter()
        .find_map(named)
        .or_else(|| is_managed.then(|| "a service of AWS".to_owned()))
}
