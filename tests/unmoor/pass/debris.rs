//! What a cluster leaves behind, and what moves into its network.

use std::collections::BTreeSet;

use unmoor_core::Verdict;
use unmoor_simulator::blueprints::VANISHED_INSTANCE;
use unmoor_simulator::{InstanceSpec, Occupant};

use super::{World, entry, verdict};

#[tokio::test(start_paused = true)]
async fn every_kind_of_debris_goes_with_its_cluster_and_data_only_when_asked() {
    let mut world = World::new().await;
    let (build, platform) = (&world.build, &world.eu.platform);
    build.ingress_balancer(platform);
    build.service_balancer(platform);
    build.service_network_balancer(platform);
    build.karpenter_node(platform);
    build.cni_interface(platform, VANISHED_INSTANCE);
    build.trunk_and_branch(platform);
    build.cluster_oidc_provider(platform);
    build.guardduty(&platform.network);
    build.auto_mode_node(&platform.cluster, &platform.network.private[0]);
    build.capability(&platform.cluster, "argo", &platform.cluster_role);
    let volume = build.csi_volume(platform);
    let data = BTreeSet::from([volume.clone(), build.cluster_log_group(platform)]);
    world.strand();

    let report = world.collect().await;
    assert_eq!(world.left(), data, "{:#?}", report.steps);
    assert_eq!(world.aws.refusals(), []);
    assert_eq!(verdict(&report, &volume), Verdict::Retained);

    world.pass.engine.policy.rules.delete_data = unmoor_kinds::data_kinds(["all"]);
    world.collect().await;
    assert_eq!(world.left(), world.aws.ids_of("snapshot"));
    assert_eq!(world.left().len(), 1);
    assert_eq!(world.collect().await.steps, [], "the snapshot is no debris");
}

#[tokio::test(start_paused = true)]
async fn a_keep_tag_that_only_inspection_shows_changes_the_verdict_of_a_scan() {
    let mut world = World::new().await;
    world.pass.engine.policy.rules.delete_data = unmoor_kinds::data_kinds(["all"]);
    let logs = world.build.cluster_log_group(&world.eu.platform);
    world.strand();
    let scan = async || verdict(&world.pass.scan(&[]).await.unwrap(), &logs);
    assert_eq!(scan().await, Verdict::Orphaned);
    world.aws.tag(&logs, unmoor_core::KEEP, "");
    assert_eq!(scan().await, Verdict::Retained);
}

#[tokio::test(start_paused = true)]
async fn leaked_interfaces_go_without_a_listing_of_their_network_for_each_few() {
    let world = World::new().await;
    let leaks: Vec<_> = (0..64)
        .map(|_| {
            world
                .build
                .cni_interface(&world.eu.platform, VANISHED_INSTANCE)
        })
        .collect();
    world.aws.set_rate_limits(false);
    world.collect().await;
    assert!(!leaks.iter().any(|id| world.aws.exists(id)));
    let count = |action| {
        world
            .aws
            .calls()
            .iter()
            .filter(|it| it.action == action)
            .count()
    };
    // Each check reads the interfaces and their machine. Each of two passes lists both.
    assert_eq!(
        count("DescribeNetworkInterfaces"),
        count("DescribeInstances")
    );
}

#[tokio::test(start_paused = true)]
async fn the_rest_of_a_networks_kinds_go_in_an_order_that_aws_accepts() {
    let world = World::new().await;
    let (platform, net) = (&world.eu.platform, &world.eu.platform.network);
    let composite = world.eu.composite["metadata"]["name"].as_str().unwrap();
    let name = format!("{composite}-zzzzz");
    let build = world.build.tagged([
        ("crossplane-kind", "any.aws.upbound.io"),
        ("crossplane-name", &name),
    ]);
    let subnets = net.private_subnets();
    build.interface_endpoint(&net.vpc, "ecr.api", &subnets, &[&platform.node_group]);
    build.gateway_endpoint(&net.vpc, "s3", &[&net.private_table]);
    build.egress_only_gateway(&net.vpc);
    build.dhcp_options(&[&net.vpc]);
    build.transit_attachment(&net.vpc, &subnets);
    build.vpn_gateway(&net.vpc);
    build.network_acl(&net.vpc, &subnets);
    build.peering(&net.vpc, &build.vpc());
    for name in ["one", "two"] {
        build.fargate_profile(&platform.cluster, name, &platform.node_role, &subnets);
    }
    build.auto_scaling_group(
        "spot",
        &build.launch_template("spot"),
        InstanceSpec {
            subnet: subnets[0],
            ..InstanceSpec::default()
        },
        2,
    );
    world.cluster.remove(world.eu.objects());
    world.assert_all_went_smoothly(&world.collect_claim("shop-eu").await);
}

#[tokio::test(start_paused = true)]
async fn each_occupant_is_named_and_keeps_its_whole_way_out() {
    let occupants = [
        (Occupant::Database, "RDS"),
        (Occupant::FileSystem, "EFS"),
        (Occupant::Function, "Lambda"),
        (Occupant::Task, "ECS"),
    ];
    for (occupant, word) in occupants {
        let world = World::new().await;
        let (platform, net) = (&world.eu.platform, &world.eu.platform.network);
        let interface = world
            .build
            .occupant(occupant, &net.private[0], &[&platform.node_group]);
        world.strand();
        let report = world.collect().await;
        for needed in [
            &net.vpc,
            &net.private[0],
            &net.private_table,
            &net.nat,
            &net.address,
            &net.gateway,
        ] {
            let blocker = &entry(&report, needed).blockers[0];
            assert!(
                blocker.id == interface && blocker.reason.contains(word),
                "{blocker:?}"
            );
            assert!(world.aws.exists(needed));
        }
        assert!(!world.aws.exists(&platform.cluster) && !world.aws.exists(&net.private[1]));
        assert_eq!(world.aws.refusals(), []);
    }
}

#[tokio::test(start_paused = true)]
async fn a_balancer_that_serves_a_machine_outside_the_stack_stays() {
    let world = World::new().await;
    let balancer = world.build.ingress_balancer(&world.eu.platform);
    let outsider = &world.live.platform.machines[0];
    world
        .build
        .register_target(&balancer.target_groups[0], outsider);
    world.strand();
    let report = world.collect().await;
    assert_eq!(
        entry(&report, &balancer.arn).blocked_by,
        std::slice::from_ref(&world.live.platform.nodegroup)
    );
    assert!(balancer.ids().iter().all(|id| world.aws.exists(id)));
}

#[tokio::test(start_paused = true)]
async fn a_protected_cluster_keeps_its_debris() {
    let world = World::new().await;
    let balancer = world.build.ingress_balancer(&world.eu.platform);
    world.aws.set_protection(&world.eu.platform.cluster, true);
    world.strand();
    let report = world.collect().await;
    assert_eq!(
        entry(&report, &balancer.arn).blocked_by,
        std::slice::from_ref(&world.eu.platform.cluster)
    );
    assert!(world.aws.exists(&balancer.arn));
}

#[tokio::test(start_paused = true)]
async fn the_interfaces_of_a_balancer_that_has_just_gone_are_waited_for() {
    let world = World::new().await;
    let balancer = world.build.ingress_balancer(&world.eu.platform);
    world.strand();
    world
        .aws
        .set_duration("load-balancer", std::time::Duration::from_secs(600));
    world.aws.delete_as("console", &balancer.arn).unwrap();
    world.assert_all_went_smoothly(&world.collect().await);
}

#[tokio::test(start_paused = true)]
async fn an_interface_that_cilium_made_goes_once_its_machine_is_gone() {
    let world = World::new().await;
    let live = &world.live.platform;
    let make = |managed, machine: &str| {
        let marked = world.build.tagged([("io.cilium/cilium-managed", managed)]);
        let about = format!("Cilium-CNI ({machine})");
        marked.interface(&live.network.private[0], &[&live.node_group], &about)
    };
    let all = [
        make("true", VANISHED_INSTANCE),
        make("true", &live.machines[0]),
        make("false", VANISHED_INSTANCE),
    ];
    world.pass.scan(&[]).await.unwrap();
    world.wait_hours(1);
    world.collect().await;
    assert_eq!(all.map(|it| world.aws.exists(&it)), [false, true, true]);
}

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
