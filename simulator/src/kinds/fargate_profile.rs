use serde_json::json;

use super::{eks, network_interface};
use crate::Builder;
use crate::store::{Kind, Link, World};
use crate::wire::{Action, Outcome, Request, reply};

const KEY: &str = "clusterName/fargateProfileName";

pub(crate) static KIND: Kind = Kind {
    name: "eks-fargate-profile",
    seconds: 120,
    actions: &[
        Action::new("ListFargateProfiles", "clusterName", |world, request| {
            eks::list(world, request, &KIND, "fargateProfileNames", eks::own_name)
        })
        .at("GET /clusters/{clusterName}/fargate-profiles"),
        Action::new("DescribeFargateProfile", KEY, describe)
            .at("GET /clusters/{clusterName}/fargate-profiles/{fargateProfileName}"),
        Action::new("DeleteFargateProfile", KEY, delete)
            .at("DELETE /clusters/{clusterName}/fargate-profiles/{fargateProfileName}"),
    ],
    ..eks::PLAIN
};

fn describe(world: &mut World, request: &Request) -> Outcome {
    let profile = world.target(request, &KIND)?;
    let own = json!({
        "fargateProfileName": profile["name"],
        "fargateProfileArn": profile.id,
        "podExecutionRoleArn": profile.linked(Link::Role),
        "subnets": profile.link_list(Link::Subnet),
    });
    reply(json!({"fargateProfile": eks::render(&profile, own)}))
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let profile = world.target(request, &KIND)?;
    let siblings = profile
        .links(Link::Parent)
        .flat_map(|cluster| world.users(cluster, Link::Parent, &KIND));
    if let Some(other) = siblings
        .into_iter()
        .find(|other| other.id != profile.id && other.state == "DELETING")
    {
        return Err(eks::in_use(format!(
            "Cannot delete while Fargate profile {} is in status DELETING",
            other.text("name")
        )));
    }
    world.delete_slowly(&profile.id, "DELETING");
    describe(world, request)
}

impl Builder {
    /// The interface of a pod, which goes with its profile.
    pub fn fargate_pod(&self, profile: &str, subnet: &str, groups: &[&str]) -> String {
        self.change(|world| {
            let draft =
                network_interface::of_service(world, subnet, "interface", "578734482556", "");
            world.insert(
                draft
                    .link_all(Link::Group, groups)
                    .link(Link::Parent, profile),
            )
        })
    }

    /// A Fargate profile.
    pub fn fargate_profile(
        &self,
        cluster: &str,
        name: &str,
        role: &str,
        subnets: &[&str],
    ) -> String {
        self.create(&KIND, |world, draft| {
            let profile = eks::child(world, draft, cluster, "fargateprofile", name);
            world.insert(
                profile
                    .link(Link::Role, role)
                    .link_all(Link::Subnet, subnets),
            )
        })
    }
}
