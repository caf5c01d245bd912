//! Volumes whose tags name no cluster, and the end of a throwaway management cluster.

use std::collections::BTreeSet;
use std::sync::Arc;

use unmoor::demo::CrossplaneStack;
use unmoor::engine::Request;
use unmoor::pass::Selector;
use unmoor::report::Report;
use unmoor::sources::{Fixed, Sources};
use unmoor_core::Verdict;
use unmoor_simulator::{DEFAULT_ACCOUNT, DEFAULT_REGION};

use super::{World, verdict};

#[tokio::test(start_paused = true)]
async fn a_volume_whose_tags_name_no_cluster_goes_with_the_one_that_it_was_seen_in() {
    let mut world = World::new().await;
    let tags = [
        ("ebs.csi.aws.com/cluster", "true"),
        ("CSIVolumeName", "pvc-1"),
    ];
    let [seen, unseen] = [(); 2].map(|()| world.build.tagged(tags).volume(20));
    world
        .build
        .attach_volume(&seen, &world.eu.platform.machines[0]);
    assert_eq!(
        verdict(&world.pass.scan(&[]).await.unwrap(), &seen),
        Verdict::Owned
    );
    world.strand();
    world.collect().await;
    let report = world.pass.scan(&[]).await.unwrap();
    let verdicts = [&seen, &unseen].map(|id| verdict(&report, id));
    assert_eq!(verdicts, [Verdict::Retained, Verdict::Unmanaged]);

    world.pass.engine.policy.rules.delete_data = unmoor_kinds::data_kinds(["all"]);
    world.collect().await;
    assert_eq!(
        [&seen, &unseen].map(|id| world.aws.exists(id)),
        [false, true]
    );
}

#[tokio::test(start_paused = true)]
async fn everything_of_a_cluster_goes_in_order_and_a_parallel_jobs_stack_stays() {
    let mut world = World::new().await;
    world.cluster.remove(world.live.objects());
    world.build.ingress_balancer(&world.eu.platform);
    world.build.karpenter_node(&world.eu.platform);
    let before = world.aws.ids();
    let parallel = CrossplaneStack::new(&world.build, "parallel").platform;
    for (ours, theirs) in world.eu.platform.members.iter().zip(&parallel.members) {
        for (key, value) in world.aws.tags(&ours.id).unwrap() {
            if key.starts_with("crossplane-") {
                world.aws.tag(&theirs.id, &key, &value);
            }
        }
    }
    world.live_ids.extend(&world.aws.ids() - &before);
    let report = world.pass.scan(&[]).await.unwrap();

    let uid = report.coverage.clusters[0].as_str();
    world.pass.engine.sources = Arc::new(Sources::new(vec![Arc::new(Fixed::default())]));
    world.pass.engine.policy.take_everything_of(uid.into());
    let request = Request {
        names: vec![Selector::EverythingOf(uid.into())],
        ..Request::default()
    };
    let report = world.collect_as(request).await;
    world.assert_all_went_smoothly(&report);
    assert_eq!(report.remaining().count(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_region_that_was_not_read_is_one_gap_after_the_last_pass_too() {
    let mut world = World::new().await;
    world.cluster.remove(world.live.objects());
    let mut managed = world.eu.managed.iter();
    let mut elsewhere = managed.find(|it| it["kind"] == "VPC").unwrap().clone();
    elsewhere["metadata"]["uid"] = "elsewhere".into();
    elsewhere["metadata"]["name"] = "elsewhere".into();
    elsewhere["metadata"]["annotations"]["crossplane.io/external-name"] = "vpc-0e15e".into();
    elsewhere["spec"]["forProvider"]["region"] = "ap-northeast-3".into();
    elsewhere["status"] = serde_json::json!({});
    world.cluster.apply([&elsewhere]);
    let report = world.pass.scan(&[]).await.unwrap();

    let uid = report.coverage.clusters[0].as_str();
    world.pass.engine.sources = Arc::new(Sources::new(vec![Arc::new(Fixed::default())]));
    world.pass.engine.policy.take_everything_of(uid.into());
    let request = Request {
        names: vec![Selector::EverythingOf(uid.into())],
        ..Request::default()
    };
    let report = world.collect_as(request).await;
    assert!(!world.aws.exists(&world.eu.platform.cluster));
    let gaps = report.gaps.iter();
    assert_eq!(
        gaps.filter(|it| it.message.contains("ap-northeast-3"))
            .count(),
        1
    );
}

#[tokio::test(start_paused = true)]
async fn what_a_lone_owner_of_a_kind_that_is_not_covered_made_remains() {
    let mut world = World::new().await;
    let [lone, _parallel] = ["trial", "other-x7k2p-b4n9q"].map(|name| {
        let arn = format!("arn:aws:ecs:{DEFAULT_REGION}:{DEFAULT_ACCOUNT}:cluster/{name}");
        let kind = ("crossplane-kind", "cluster.ecs.aws.upbound.io");
        let marked = world.build.tagged([kind, ("crossplane-name", name)]);
        marked.tagged_only(&arn);
        arn
    });
    let report = scan_after_end(&mut world).await;
    let remaining = report.unconfirmed.iter().map(|it| it.id.as_str());
    assert_eq!(Vec::from_iter(remaining), [lone.as_str()]);
}

#[tokio::test(start_paused = true)]
async fn the_untagged_disks_of_its_machines_and_the_snapshots_and_logs_of_its_clusters_remain() {
    let mut world = World::new().await;
    world.cluster.remove(world.live.objects());
    let (build, eu) = (&world.build, &world.eu.platform);
    let [earlier, later, theirs] = [(); 3].map(|()| build.volume(20));
    let [snapshot, _theirs] = ["shop-eu", "parallel"].map(|cluster| {
        let tag = format!("kubernetes.io/cluster/{cluster}");
        build.tagged([(&*tag, "owned")]).snapshot(&theirs)
    });
    let [logs, _theirs] = ["shop-eu", "shop-eu-2"]
        .map(|cluster| build.log_group(&format!("/aws/containerinsights/{cluster}/host")));
    let node = build.karpenter_node(eu).instance;
    build.attach_volume(&earlier, &node);
    build.attach_volume(&later, &eu.machines[0]);
    build.attach_volume(&theirs, &world.live.platform.machines[0]);
    let report = world.pass.scan(&[]).await.unwrap();
    world.aws.vanish(&node);

    let uid = report.coverage.clusters[0].as_str();
    world.pass.engine.sources = Arc::new(Sources::new(vec![Arc::new(Fixed::default())]));
    world.pass.engine.policy.take_everything_of(uid.into());
    world.pass.engine.policy.rules.delete_data = unmoor_kinds::data_kinds(["all"]);
    let names = vec![Selector::EverythingOf(uid.into())];
    let request = Request {
        names: names.clone(),
        ..Request::default()
    };
    let remaining = |report: Report| {
        BTreeSet::from_iter(report.remaining_in_stacks().map(|it| it.id.to_string()))
    };
    let left = BTreeSet::from([earlier, later, snapshot, logs]);
    assert_eq!(remaining(world.collect_as(request).await), left);
    assert_eq!(remaining(world.pass.scan(&names).await.unwrap()), left);
    left.iter().for_each(|id| world.aws.vanish(id));
    assert_eq!(remaining(world.pass.scan(&names).await.unwrap()), [].into());
}

/// A scan of all that the management cluster owned, once it has ended.
async fn scan_after_end(world: &mut World) -> Report {
    let report = world.pass.scan(&[]).await.unwrap();
    let uid = report.coverage.clusters[0].as_str();
    world.pass.engine.sources = Arc::new(Sources::new(vec![Arc::new(Fixed::default())]));
    world.pass.engine.policy.take_everything_of(uid.into());
    let names = [Selector::EverythingOf(uid.into())];
    world.pass.scan(&names).await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_providers_final_snapshot_remains_of_a_job_and_is_no_leftover_otherwise() {
    let mut world = World::new().await;
    let composite = world.eu.composite["metadata"]["name"].as_str().unwrap();
    let name = format!("{composite}-x7k2p");
    let tags = [
        ("crossplane-kind", "instance.rds.aws.upbound.io"),
        ("crossplane-name", &name),
    ];
    let [last, ..] = ["last", "unmoor-final-a", "rds:a-2026-01-01"].map(|name| {
        let arn = format!("arn:aws:rds:{DEFAULT_REGION}:{DEFAULT_ACCOUNT}:snapshot:{name}");
        world.build.tagged(tags).tagged_only(&arn);
        arn
    });
    assert!(world.pass.scan(&[]).await.unwrap().unconfirmed.is_empty());
    let report = scan_after_end(&mut world).await;
    let remaining = report.unconfirmed.iter().map(|it| it.id.as_str());
    assert_eq!(Vec::from_iter(remaining), [last.as_str()]);
}

#[tokio::test(start_paused = true)]
async fn a_composed_owner_whose_resource_nothing_can_show_is_a_gap() {
    for (api, kind) in [
        ("iam.aws.upbound.io/v1beta1", "Group"),
        ("tf.upbound.io/v1beta1", "Workspace"),
    ] {
        let mut world = World::new().await;
        let object = serde_json::json!({"apiVersion": api, "kind": kind, "name": "admins"});
        let composed = world.eu.composite["spec"]["resourceRefs"].as_array_mut();
        composed.unwrap().push(object);
        world.cluster.apply([&world.eu.composite]);
        let gaps = scan_after_end(&mut world).await.gaps;
        assert!(
            gaps.len() == 1 && gaps[0].message.contains(&format!("{kind} admins")),
            "{gaps:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_vpc_that_a_job_only_adopted_is_not_its_own() {
    let mut world = World::new().await;
    let owner = world
        .eu
        .managed
        .iter_mut()
        .find(|it| it["kind"] == "VPC")
        .unwrap();
    let annotations = owner["metadata"]["annotations"].as_object_mut().unwrap();
    annotations.remove("crossplane.io/external-create-succeeded");
    world.cluster.apply([&*owner]);
    let report = scan_after_end(&mut world).await;
    let network = &world.eu.platform.network;
    assert_eq!(verdict(&report, &network.private[0]), Verdict::Orphaned);
    assert_eq!(verdict(&report, &network.vpc), Verdict::Suspect);
}

#[tokio::test(start_paused = true)]
async fn what_an_ack_owner_may_have_made_before_it_learnt_the_id_is_a_gap() {
    for (namespace, gaps) in [("team", 1), ("other", 0)] {
        let mut world = World::new().await;
        world.cluster.apply([&serde_json::json!({
            "apiVersion": "ec2.services.k8s.aws/v1alpha1",
            "kind": "VPC",
            "metadata": {
                "name": "second",
                "namespace": "team",
                "uid": "second",
                "finalizers": ["finalizers.ec2.services.k8s.aws/VPC"],
            },
        })]);
        let tags = [
            ("services.k8s.aws/namespace", namespace),
            ("services.k8s.aws/controller-version", "ec2-1.4.0"),
        ];
        let vpc = world.build.tagged(tags).vpc();
        let report = scan_after_end(&mut world).await;
        let naming = report.gaps.iter().filter(|it| it.message.contains(&vpc));
        assert_eq!(naming.count(), gaps, "{:?}", report.gaps);
    }
}
