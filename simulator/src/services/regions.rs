use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::Simulator;
use crate::store::{Scope, World};
use crate::wire::{Action, Outcome, Request, reply};

/// The regions that an account has without opting in.
pub(crate) const DEFAULT_REGIONS: &[&str] = &[
    "ap-northeast-1",
    "ap-northeast-2",
    "ap-northeast-3",
    "ap-south-1",
    "ap-southeast-1",
    "ap-southeast-2",
    "ca-central-1",
    "cn-north-1",
    "cn-northwest-1",
    "eu-central-1",
    "eu-north-1",
    "eu-west-1",
    "eu-west-2",
    "eu-west-3",
    "sa-east-1",
    "us-east-1",
    "us-east-2",
    "us-gov-east-1",
    "us-gov-west-1",
    "us-west-1",
    "us-west-2",
];
const OPT_IN_REGIONS: &[&str] = &["af-south-1", "ap-east-1", "eu-south-1", "me-south-1"];

pub(super) const ACTIONS: &[Action] = &[Action::new("DescribeRegions", "", describe)];

fn describe(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&["AllRegions"])?;
    let enabled = &world.access.regions;
    let mut regions: BTreeSet<&str> = enabled.iter().map(String::as_str).collect();
    if request.params.flag("AllRegions") {
        regions.extend(OPT_IN_REGIONS);
    }
    regions.retain(|region| Scope::new("", region).partition() == request.scope.partition());
    let render = |region: &str| {
        let status = match region {
            _ if DEFAULT_REGIONS.contains(&region) => "opt-in-not-required",
            _ if world.access.is_enabled(&request.scope.account, region) => "opted-in",
            _ => "not-opted-in",
        };
        json!({
            "regionName": region,
            "regionEndpoint": format!("ec2.{region}.{}", request.scope.domain()),
            "optInStatus": status,
        })
    };
    reply(json!({"regionInfo": regions.into_iter().map(render).collect::<Value>()}))
}

impl Simulator {
    /// Replaces the enabled regions of all accounts. Any other refuses every call, except a
    /// partition's global one.
    pub fn set_regions(&self, regions: &[&str]) {
        self.lock().world.access.regions =
            regions.iter().map(|&region| region.to_owned()).collect();
    }
}
