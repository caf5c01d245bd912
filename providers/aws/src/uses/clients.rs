//! The clients of databases, caches and file systems.
//!
//! CloudWatch does not say who they are. Machines and proxies that are being collected in the same
//! VPC are taken for them, and so go first. The deletion itself then waits until no client is left.
//! Where there are none, present clients block, and past ones are judged as a last use.

use unmoor_core::usage::IDLE_PERIOD;

use super::finder::{Context, Finder, described};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;
use crate::kinds::support::readiness::{self, QUIET_FOR};
use crate::kinds::{
    cache_cluster, cache_replication_group, db_cluster, db_instance, db_proxy, mount_target,
    serverless_cache,
};
use crate::metrics::{self, Metric};

type Gauges = fn(&Resource) -> Vec<Metric>;

const SERVERS: &[(Spec, Gauges)] = &[
    (cache_cluster::SPEC, cache_cluster::gauges),
    (
        cache_replication_group::SPEC,
        cache_replication_group::gauges,
    ),
    (db_cluster::SPEC, db_cluster::gauges),
    (db_instance::SPEC, db_instance::gauges),
    (db_proxy::SPEC, db_proxy::gauges),
    (mount_target::SPEC, mount_target::gauges),
    (serverless_cache::SPEC, serverless_cache::gauges),
];

/// In a recheck the metric would still show the machines that have just gone.
pub(super) const FINDER: Finder = Finder {
    protects_once: |it| SERVERS.iter().any(|(spec, _)| it.kind == spec.kind),
    calls: &[metrics::GET],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let (mut with_neighbours, mut alone) = (Vec::new(), Vec::new());
    for (spec, gauges_of) in SERVERS {
        for server in described(context, spec).await? {
            if server.state == State::Present && !server.is_part() {
                let neighbours = context.query.possible_clients.in_same_vpc(&server.id);
                let list = if neighbours.is_empty() {
                    &mut alone
                } else {
                    &mut with_neighbours
                };
                list.push((gauges_of(&server), (server.id, neighbours)));
            }
        }
    }
    let mut found = Vec::new();
    for (servers, window) in [(with_neighbours, IDLE_PERIOD), (alone, QUIET_FOR)] {
        let (gauges, servers): (Vec<_>, Vec<_>) = servers.into_iter().unzip();
        let shown = readiness::clients(&context.aws, &gauges, window).await?;
        for ((server, mut users), metric) in servers.into_iter().zip(shown) {
            let Some(metric) = metric else { continue };
            if users.is_empty() {
                users.push(format!("cloudwatch:{metric}").into());
            }
            for user in users {
                let what = format!("a client that its metric {metric} shows");
                found.extend(references(user, what, [Spelling::id(server.as_str())]));
            }
        }
    }
    Ok(found)
}
