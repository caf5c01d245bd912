//! Gives further resources an owner in the claim `shop-eu`.

use serde_json::{Value, json};
use unmoor::report::Report;
use unmoor_core::Action;
use unmoor_simulator::{DEFAULT_ACCOUNT, DEFAULT_REGION};

use super::{World, entry};

impl World {
    /// A world in which all data may go, and owners are released.
    pub(super) async fn without_restraint() -> Self {
        let mut world = Self::new().await;
        world.pass.engine.policy.rules.delete_data = unmoor_kinds::data_kinds(["all"]);
        world.pass.engine.policy.release_finalizers = true;
        world
    }

    /// Adds an upjet object of a kind such as `kms/Key`, with its external name, spec and status.
    pub(super) fn add_owner(&mut self, kind: &str, name: &str, mut wanted: Value, mut seen: Value) {
        let (service, kind) = kind.split_once('/').unwrap();
        let unique = format!("shop-eu-{}", self.eu.managed.len());
        if !["iam", "route53"].contains(&service) {
            wanted["region"] = DEFAULT_REGION.into();
        }
        seen["ownerId"] = DEFAULT_ACCOUNT.into();
        self.add_managed((service, kind), &unique, json!(name), wanted, seen);
    }

    /// Adds an upjet object with just this name, external name, spec and status.
    pub(super) fn add_managed(
        &mut self,
        (service, kind): (&str, &str),
        name: &str,
        external: Value,
        wanted: Value,
        seen: Value,
    ) {
        let mut owner = self.eu.managed[0].clone();
        owner["apiVersion"] = format!("{service}.aws.upbound.io/v1beta1").into();
        owner["kind"] = kind.into();
        owner["metadata"]["name"] = name.into();
        owner["metadata"]["uid"] = name.into();
        owner["metadata"]["annotations"] = json!({"crossplane.io/external-name": external});
        owner["spec"]["forProvider"] = wanted;
        owner["status"] = json!({"atProvider": seen});
        self.cluster.apply([&owner]);
        self.eu.managed.push(owner);
    }

    /// Adds the owner of a resource with an ARN, which is also its external name.
    pub(super) fn own_arn(&mut self, kind: &str, arn: String) -> String {
        self.add_owner(kind, &arn, json!({}), json!({"arn": arn, "id": arn}));
        arn
    }

    /// Asserts that the first changes with these actions came in this order.
    pub(super) fn assert_calls_in_order(&self, actions: &[&str]) {
        let calls = self.aws.mutations();
        let place = |action| {
            calls
                .iter()
                .position(|it| it.action == action)
                .expect(action)
        };
        let places = Vec::from_iter(actions.iter().copied().map(place));
        assert!(places.is_sorted(), "{actions:?} came at {places:?}");
    }

    /// Asserts that a resource is still there, and that a reason for that has these words.
    #[track_caller]
    pub(super) fn assert_blocked(&self, report: &Report, id: &str, words: &str) {
        let entry = entry(report, id);
        let mut reasons = entry.blockers.iter().map(|it| &it.reason);
        assert!(reasons.any(|it| it.contains(words)), "{words}: {entry:#?}");
        assert!(self.aws.exists(id), "{id}");
    }

    #[track_caller]
    pub(super) fn assert_all_released(&self, report: &Report) {
        let released = report
            .steps
            .iter()
            .filter(|it| it.action == Action::Release);
        assert_eq!(released.count(), self.eu.managed.len());
    }
}
