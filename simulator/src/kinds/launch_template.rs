use serde_json::json;

use super::{auto_scaling_group, instance, nodegroup};
use crate::store::{Kind, Link, World};
use crate::wire::{Action, By, Listing, Outcome, Request, iso, reply};
use crate::{Builder, harm};

pub(crate) static KIND: Kind = Kind {
    name: "launch-template",
    prefix: "lt",
    missing: "InvalidLaunchTemplateId.NotFound",
    actions: &[
        Action::new(
            "DescribeLaunchTemplates",
            "LaunchTemplateId",
            |world, request| LISTING.answer(world, request),
        ),
        Action::new("DeleteLaunchTemplate", "LaunchTemplateId", delete),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "launchTemplates",
    sizes: Some(1..=200),
    extra: &["IncludeManagedResources"],
    filters: &[("launch-template-name", By::Path("launchTemplateName"))],
    render: |_, template| {
        json!({
            "launchTemplateId": template.id,
            "launchTemplateName": template["name"],
            "createTime": iso(template.created),
            "defaultVersionNumber": 1,
            "latestVersionNumber": 1,
            "operator": instance::operator(template),
            "tagSet": template.tag_set(),
        })
    },
};

fn delete(world: &mut World, request: &Request) -> Outcome {
    let template = world.target(request, &KIND)?;
    instance::refuse_if_managed(&template)?;
    let users = |kind| world.users(&template.id, Link::Target, kind);
    let victim = harm::first(
        world
            .follow(&template, Link::Parent)
            .into_iter()
            .chain(users(&nodegroup::KIND))
            .chain(users(&auto_scaling_group::KIND)),
    );
    harm::record(
        world,
        request,
        &template.id,
        victim,
        "loses its launch template",
    );
    let deleted = (LISTING.render)(world, &template);
    world.end(&template.id);
    reply(json!({"launchTemplate": deleted}))
}

impl Builder {
    /// A launch template.
    pub fn launch_template(&self, name: &str) -> String {
        self.add(&KIND, |draft| draft.with("name", name))
    }
}
