use serde_json::{Value, json};

use super::{LaunchSpec, auto_scaling_group, iam};
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Outcome, Request, Service, iso, reply};

/// The simulator gives each its own scaling group, with which it ends.
pub(crate) static KIND: Kind = Kind {
    name: "launch-configuration",
    service: Service::AutoScaling,
    missing: "ValidationError",
    detail: true,
    actions: &[Action::new("DescribeLaunchConfigurations", "", describe)],
    ..Kind::PLAIN
};

fn describe(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&["MaxRecords", "NextToken"])?;
    let (page, token) = auto_scaling_group::PAGING.named_or_all(world, request, &KIND)?;
    let items: Value = page.into_iter().map(render).collect();
    reply(json!({"LaunchConfigurations": items, "NextToken": token}))
}

fn render(configuration: &Resource) -> Value {
    let disk = |id| json!([{"DeviceName": "/dev/xvdb", "Ebs": {"SnapshotId": id}}]);
    json!({
        "LaunchConfigurationName": configuration.name,
        "ImageId": "ami-00000000000000000",
        "InstanceType": "m5.large",
        "CreatedTime": iso(configuration.created),
        "SecurityGroups": configuration["groups"],
        "IamInstanceProfile": configuration["profile"],
        "BlockDeviceMappings": configuration["snapshot"].as_str().map(disk),
        "UserData": configuration["user_data"],
    })
}

impl Builder {
    /// An auto scaling group at zero, with a launch configuration of the same name.
    pub fn configured_group(&self, name: &str, subnet: &str, spec: LaunchSpec) -> String {
        let group = self.create(&auto_scaling_group::KIND, |world, draft| {
            let draft = draft.link(Link::Subnet, subnet).with("configuration", name);
            auto_scaling_group::create(world, draft, name, 0)
        });
        self.add(&KIND, |draft| {
            draft
                .at(&format!("launchConfiguration:{name}"))
                .named(name)
                .link(Link::Parent, &group)
                .link_all(Link::Named, spec.ids())
                .with("groups", spec.groups)
                .with("profile", spec.profile.map(iam::last_segment))
                .with("snapshot", spec.snapshot)
                .with("user_data", spec.user_data)
        });
        group
    }
}
