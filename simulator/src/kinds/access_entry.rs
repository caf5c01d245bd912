use serde_json::json;

use super::eks;
use crate::store::{Kind, World};
use crate::wire::{Action, Outcome, Request, done, reply};
use crate::{Builder, harm};

const KEY: &str = "clusterName/principalArn";

pub(crate) static KIND: Kind = Kind {
    name: "eks-access-entry",
    actions: &[
        Action::new("ListAccessEntries", "clusterName", |world, request| {
            eks::list(world, request, &KIND, "accessEntries", eks::own_name)
        })
        .at("GET /clusters/{clusterName}/access-entries"),
        Action::new("DescribeAccessEntry", KEY, describe)
            .at("GET /clusters/{clusterName}/access-entries/{principalArn}"),
        Action::new("DeleteAccessEntry", KEY, delete)
            .at("DELETE /clusters/{clusterName}/access-entries/{principalArn}"),
    ],
    ..eks::PLAIN
};

fn describe(world: &mut World, request: &Request) -> Outcome {
    let entry = world.target(request, &KIND)?;
    let own =
        json!({"principalArn": entry["name"], "accessEntryArn": entry.id, "type": "STANDARD"});
    reply(json!({"accessEntry": eks::render(&entry, own)}))
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let entry = world.target(request, &KIND)?;
    let victim = harm::with_role(world, entry.text("name"));
    harm::record(world, request, &entry.id, victim, harm::DISARMED);
    world.end(&entry.id);
    done()
}

impl Builder {
    /// An access entry for a role.
    pub fn access_entry(&self, cluster: &str, role: &str) -> String {
        self.create(&KIND, |world, draft| {
            let uuid = world.uuid();
            let path = format!(
                "access-entry/{}/role/{}/{}/{uuid}",
                world[cluster].name,
                self.account(),
                world[role].name
            );
            let entry = eks::child(world, draft, cluster, "", role).at(&path);
            world.insert(entry)
        })
    }
}
