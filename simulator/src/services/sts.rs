use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::json;

use crate::Simulator;
use crate::gate::Caller;
use crate::store::{Scope, World};
use crate::wire::{Action, Outcome, Request, iso, reply};

const SESSION_SECONDS: RangeInclusive<u64> = 900..=3600;

pub(super) const ACTIONS: &[Action] = &[
    Action::new("GetCallerIdentity", "", identify),
    Action::new("AssumeRole", "RoleArn", assume),
];

fn identify(world: &mut World, request: &Request) -> Outcome {
    reply(json!({
        "Account": *request.scope.account,
        "Arn": world.access.principal(request),
        "UserId": "AIDASIMULATED",
    }))
}

fn assume(world: &mut World, request: &Request) -> Outcome {
    let (role, session) = (request.key()?, request.required("RoleSessionName")?);
    let trusts = |demanded: &Option<String>| {
        demanded.is_none() || demanded.as_deref() == request.params.get("ExternalId")
    };
    let account = role
        .split(':')
        .nth(4)
        .filter(|_| world.access.roles.get(role).is_some_and(trusts));
    let account = account.ok_or_else(|| world.access.denial(request))?;
    let seconds = request
        .params
        .get("DurationSeconds")
        .map_or(Ok(*SESSION_SECONDS.end()), str::parse);
    let seconds = seconds
        .ok()
        .filter(|seconds| SESSION_SECONDS.contains(seconds));
    let seconds = seconds.ok_or_else(|| {
        request
            .service
            .invalid("DurationSeconds is outside the role's limits")
    })?;

    let name = role.rsplit('/').next().unwrap_or_default();
    let arn = Scope::new(account, &request.scope.region)
        .arn("sts", &format!("assumed-role/{name}/{session}"));
    let key = format!("ASIA{:016}", world.access.callers.len());
    let expires = world.timeline.now() + Duration::from_secs(seconds);
    let caller = Caller {
        account: Some(account.to_owned()),
        assumed: Some((role.to_owned(), arn.clone())),
        expires: Some(expires),
    };
    world.access.callers.insert(key.clone(), caller);
    reply(json!({
        "AssumedRoleUser": {"Arn": arn, "AssumedRoleId": format!("AROASIMULATED:{session}")},
        "Credentials": {
            "AccessKeyId": key,
            "SecretAccessKey": "simulated",
            "SessionToken": "simulated",
            "Expiration": iso(expires),
        },
    }))
}

impl Simulator {
    /// Lets any caller assume the role with this ARN, given the external id if there is one.
    /// The role does not appear in IAM.
    pub fn allow_assume_role(&self, arn: &str, external_id: Option<&str>) {
        self.lock()
            .world
            .access
            .roles
            .insert(arn.to_owned(), external_id.map(str::to_owned));
    }
}
