use serde_json::{Value, json};

use super::{data_stores, database, subnet};
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Outcome, Request, Service, done, reply};

pub(crate) static KIND: Kind = Kind {
    name: "db-proxy",
    service: Service::Rds,
    prefix: "prx",
    missing: "DBProxyNotFoundFault",
    seconds: 180,
    release: data_stores::release,
    actions: &[
        Action::new("DescribeDBProxies", "DBProxyName", |world, request| {
            data_stores::describe(world, request, ["DBProxies", "member"], render)
        }),
        Action::new("DescribeDBProxyTargets", "DBProxyName", targets),
        Action::new("DeleteDBProxy", "DBProxyName", delete),
    ],
    ..Kind::PLAIN
};

fn render(_: &World, proxy: &Resource) -> Value {
    json!({
        "DBProxyName": proxy.name,
        "DBProxyArn": proxy.id,
        "Endpoint": data_stores::host(proxy),
        "Auth": Vec::from_iter(proxy["secret"].as_str().map(|it| json!({"SecretArn": it}))),
        "Status": proxy.state,
        "CreatedDate": data_stores::created(proxy),
        "VpcId": proxy.linked(Link::Vpc),
        "VpcSubnetIds": proxy.link_list(Link::Subnet),
        "VpcSecurityGroupIds": proxy.link_list(Link::Group),
    })
}

/// A cluster is listed together with its members.
fn targets(world: &mut World, request: &Request) -> Outcome {
    let proxy = world.target(request, &KIND)?;
    let mut all = Vec::new();
    if let Some(database) = world.get(proxy.text("database")) {
        let is_cluster = database.id.contains(":cluster:");
        let class = if is_cluster {
            "TRACKED_CLUSTER"
        } else {
            "RDS_INSTANCE"
        };
        all.push(json!({"Type": class, "RdsResourceId": database.name}));
        let members = world.users(&database.id, Link::Target, &database::INSTANCE);
        all.extend(members.map(|it| {
            json!({"Type": "RDS_INSTANCE", "RdsResourceId": it.name, "TrackedClusterId": database.name})
        }));
    }
    reply(json!({"Targets": all}))
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let proxy = world.target(request, &KIND)?;
    data_stores::check_available(&proxy, "InvalidDBProxyStateFault")?;
    world.delete_slowly(&proxy.id, "deleting");
    done()
}

impl Builder {
    /// Has a proxy sign in to its database with this secret.
    pub fn proxy_secret(&self, proxy: &str, secret: &str) {
        self.change(|world| {
            world.set(proxy, "secret", secret);
            world.link(proxy, Link::Named, secret);
        });
    }

    /// Puts a database or a cluster behind a proxy.
    pub fn proxy_target(&self, proxy: &str, database: &str) {
        self.change(|world| {
            world.set(proxy, "database", database);
            world.link(proxy, Link::Named, database);
        });
    }

    /// An RDS Proxy, with an interface in its first subnet.
    pub fn database_proxy(&self, name: &str, subnets: &[&str], groups: &[&str]) -> String {
        self.create(&KIND, |world, draft| {
            let arn = format!("db-proxy:{}", draft.id);
            let draft = draft
                .at(&arn)
                .named(name)
                .link(Link::Vpc, &subnet::vpc_of(world, subnets[0]))
                .link_all(Link::Subnet, subnets)
                .link_all(Link::Group, groups);
            let about = format!("Network interface for DBProxy {name}");
            let draft = data_stores::with_interface(
                world,
                draft,
                subnets[0],
                ["interface", "amazon-aws", &about],
            );
            world.insert(draft)
        })
    }
}
