//! One of each kind of database, cache, file system and endpoint service.

use unmoor_simulator::blueprints::Platform;
use unmoor_simulator::{BalancerType, Builder, SettingsGroup, StoreSpec};

pub fn add_one_of_each(make: &Builder, shop: &Platform) {
    let subnets = shop.network.private_subnets();
    let groups = [0, 1, 2, 3]
        .map(|n| make.security_group(&shop.network.vpc, &format!("store-{n}"), "stores"));
    let groups = groups.each_ref().map(|id| [id.as_str()]);
    let spec = |uses, n: usize| StoreSpec {
        uses,
        groups: &groups[n],
        ..StoreSpec::default()
    };
    let home = make.database_subnets("shop", &subnets);
    let of_instances = make.settings_group(SettingsGroup::Database, "orders", "tuned");
    let of_clusters = make.settings_group(SettingsGroup::DatabaseCluster, "carts", "tuned");
    make.settings_group(SettingsGroup::Options, "audit", "audited");
    let uses = [[&*home, &*of_instances], [&*home, &*of_clusters]];
    make.database("orders", spec(&uses[0], 0));
    let cluster = make.database_cluster("carts", spec(&uses[1], 1));
    let uses = [&*home, &*cluster];
    make.database("carts-1", spec(&uses, 1));
    make.database_proxy("carts", &subnets, &groups[1]);

    let home = make.cache_subnets("shop", &subnets);
    let parameters = make.settings_group(SettingsGroup::Cache, "sessions", "tuned");
    let uses = [&*home, &*parameters];
    make.replication_group("sessions", spec(&uses, 2));
    make.cache_cluster("pages", spec(&uses, 2));
    make.serverless_cache("queries", &subnets, spec(&[], 2));

    let system = make.file_system();
    make.mount_target(&system, subnets[0], &groups[3]);
    make.access_point(&system);
    make.endpoint_service(&make.load_balancer(BalancerType::Network, "api", &subnets, &[]));
}
