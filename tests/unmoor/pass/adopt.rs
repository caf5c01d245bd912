//! The manifests of `adopt`, read back as owners.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};
use unmoor::demo::{self, ManagementCluster};
use unmoor_core::Verdict;
use unmoor_simulator::{DEFAULT_REGION, Simulator};

use super::{World, verdict};
use crate::aws::world::every_kind;

/// Stores them as an API server would, before any provider has seen them.
fn create(cluster: &ManagementCluster, manifests: &[Value]) {
    for (number, manifest) in manifests.iter().enumerate() {
        let mut object = manifest.clone();
        object["metadata"]["uid"] = json!(format!("adopted-{number}"));
        cluster.apply([&object]);
    }
}

/// An object's kind, name and external name.
fn identity(object: &Value) -> String {
    let metadata = &object["metadata"];
    let external_name = &metadata["annotations"]["crossplane.io/external-name"];
    format!("{} {} {external_name}", object["kind"], metadata["name"])
}

#[tokio::test(start_paused = true)]
async fn a_vanished_stack_gets_its_old_owners_back_and_is_owned_with_its_debris() {
    let world = World::new().await;
    let eu = &world.eu.platform;
    world.build.ingress_balancer(eu);
    world
        .aws
        .tag(&eu.node_role, "crossplane-providerconfig", "identities");
    world.cluster.remove(world.eu.objects());

    let (adoption, report) = world.pass.adopt("shop-eu").await.unwrap();
    assert_eq!(verdict(&report, &eu.cluster), Verdict::Suspect);
    let former = world.eu.managed.iter().filter(|it| it["kind"] != "Addon");
    let adopted = BTreeSet::from_iter(adoption.manifests.iter().map(identity));
    assert_eq!(adopted, former.map(identity).collect());
    let spec_of = |external_name: &str| {
        let mut all = adoption.manifests.iter();
        let found = all.find(|it| identity(it).ends_with(&format!("\"{external_name}\"")));
        found.unwrap()["spec"].clone()
    };
    let expected = json!({
        "managementPolicies": ["Observe"],
        "deletionPolicy": "Orphan",
        "forProvider": {"clusterName": "shop-eu", "region": DEFAULT_REGION},
        "providerConfigRef": {"name": "default"},
    });
    assert_eq!(spec_of("shop-eu-workers"), expected);
    assert_eq!(
        spec_of("shop-eu-node")["providerConfigRef"]["name"],
        "identities"
    );

    create(&world.cluster, &adoption.manifests);
    let report = world.collect().await;
    assert!(
        report
            .resources
            .iter()
            .all(|it| it.verdict == Verdict::Owned)
    );
    assert_eq!((report.stacks.len(), report.steps.len()), (2, 0));
}

#[tokio::test(start_paused = true)]
async fn a_hanging_owner_keeps_its_name_and_its_resource_is_rescued_under_another() {
    let world = World::new().await;
    world.strand();
    let (adoption, _) = world.pass.adopt("shop-eu").await.unwrap();
    let name = |object: &Value| object["metadata"]["name"].to_string();
    let hanging = BTreeSet::from_iter(world.eu.managed.iter().map(name));
    assert!(
        adoption
            .manifests
            .iter()
            .all(|it| !hanging.contains(&name(it)))
    );

    create(&world.cluster, &adoption.manifests);
    world.collect().await;
    assert_eq!(world.aws.mutations(), []);
}

#[tokio::test(start_paused = true)]
async fn no_manifest_has_a_name_that_a_composite_still_asks_for() {
    let world = World::new().await;
    world.cluster.remove(&world.eu.managed);
    let (adoption, _) = world.pass.adopt("shop-eu").await.unwrap();
    let name = |object: &Value| object["metadata"]["name"].to_string();
    let asked_for = BTreeSet::from_iter(world.eu.managed.iter().map(name));
    let given = BTreeSet::from_iter(adoption.manifests.iter().map(name));
    assert!(
        !given.is_empty() && given.is_disjoint(&asked_for),
        "{given:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn namespaced_marks_give_namespaced_manifests_and_a_policy_keeps_its_path() {
    let world = World::new().await;
    let tags = [
        ("crossplane-kind", "policy.iam.aws.m.upbound.io"),
        ("crossplane-name", "batch-0a1b2c3d4e5f"),
        ("crossplane-providerconfig", "jobs"),
    ];
    world.build.tagged(tags).policy("team/a/purge", 1);
    let (adoption, _) = world.pass.adopt("batch").await.unwrap();
    let expected = json!({
        "apiVersion": "iam.aws.m.upbound.io/v1beta1",
        "kind": "Policy",
        "metadata": {
            "name": "batch-0a1b2c3d4e5f",
            "labels": {"crossplane.io/composite": "batch"},
            "annotations": {"crossplane.io/external-name": "purge"},
        },
        "spec": {
            "managementPolicies": ["Observe"],
            "forProvider": {"path": "/team/a/"},
            "providerConfigRef": {"kind": "ClusterProviderConfig", "name": "jobs"},
        },
    });
    assert_eq!(adoption.manifests, [expected]);
}

#[tokio::test(start_paused = true)]
async fn every_kind_is_owned_once_it_is_adopted() {
    for domain in ["aws.upbound.io", "aws.m.upbound.io"] {
        let (aws, cluster) = (Simulator::new(1), Arc::new(ManagementCluster::default()));
        every_kind(&aws);
        for (number, id) in aws.ids().iter().enumerate() {
            aws.tag(id, "crossplane-kind", &format!("any.any.{domain}"));
            aws.tag(id, "crossplane-name", &format!("all-{number:012x}"));
        }
        let pass = demo::pass(&aws, &demo::settings(&aws), cluster.clone())
            .await
            .unwrap();
        let (adoption, before) = pass.adopt("all").await.unwrap();
        assert_eq!(adoption.left_out, []);
        assert!(
            adoption.manifests.len() > 40,
            "{}",
            adoption.manifests.len()
        );

        let mut manifests = adoption.manifests;
        if domain.contains(".m.") {
            manifests
                .iter_mut()
                .for_each(|it| it["metadata"]["namespace"] = json!("team"));
        }
        // Under their old names, the marks alone would make them owned.
        for (number, manifest) in manifests.iter_mut().enumerate() {
            manifest["metadata"]["name"] = json!(format!("renamed-{number}"));
        }
        create(&cluster, &manifests);
        let after = pass.scan(&[]).await.unwrap();
        let verdicts = before
            .resources
            .iter()
            .map(|it| (&it.id, verdict(&after, it.id.as_str())));
        assert_eq!(
            Vec::from_iter(verdicts.filter(|it| it.1 != Verdict::Owned)),
            []
        );
    }
}
