//! What people made or changed, and that bears a dead cluster's or a deleted owner's tags.

use std::time::Duration;

use unmoor::demo;
use unmoor_aws::Regions;
use unmoor_core::Verdict;
use unmoor_simulator::blueprints::{VANISHED_INSTANCE, untagged};
use unmoor_simulator::{BalancerType, Builder, InstanceSpec};

use super::{World, entry, verdict};

const OWNED: (&str, &str) = ("kubernetes.io/cluster/shop-eu", "owned");

fn machine(build: &Builder, subnet: &str) -> String {
    build.instance(InstanceSpec {
        subnet,
        ..InstanceSpec::default()
    })
}

impl World {
    /// Builds what bears the tags of the claim `shop-eu`, and so goes when that is named.
    fn as_the_claim(&self) -> Builder {
        let composite = self.eu.composite["metadata"]["name"].as_str().unwrap();
        self.build.tagged([
            ("crossplane-kind", "any.aws.upbound.io"),
            ("crossplane-name", &format!("{composite}-zzzzz")),
        ])
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_whole_signature_from_the_clusters_life_makes_debris() {
    let mut world = World::new().await;
    world.pass.engine.policy.rules.delete_data = unmoor_kinds::data_kinds(["all"]);
    let (build, platform) = (&world.build, &world.eu.platform);
    let net = &platform.network;
    let seen_by_the_cni = build.tagged([
        ("node.k8s.amazonaws.com/instance_id", VANISHED_INSTANCE),
        ("cluster.k8s.amazonaws.com/name", "shop-eu"),
    ]);
    let for_the_controller = build.tagged([("elbv2.k8s.aws/cluster", "shop-eu")]);
    let adopted = for_the_controller
        .aged(Duration::from_hours(90 * 24))
        .tagged([
            ("service.k8s.aws/stack", "default/door"),
            ("service.k8s.aws/resource", "LoadBalancer"),
        ]);
    let saved = build.csi_volume(platform);
    world.aws.tag(&saved, OWNED.0, "shared");
    let driver = build.tagged([OWNED, ("CSIVolumeSnapshotName", "snapshot-1")]);
    let wanted = [
        seen_by_the_cni.interface(&net.private[0], &[], "DumpSource address"),
        for_the_controller.security_group(&net.vpc, "door", "Managed by Terraform"),
        adopted.load_balancer(BalancerType::Network, "door", &net.public_subnets(), &[]),
        machine(
            &build.tagged([("eks:cluster-name", "shop-eu")]),
            &net.private[0],
        ),
        driver.snapshot(&saved),
        saved,
    ];
    let debris = build.csi_volume(platform);
    world.strand();

    world.collect_claim("shop-eu").await;
    let report = world.collect().await;
    assert!(!world.aws.exists(&platform.cluster) && !world.aws.exists(&debris));
    for id in &wanted {
        let found = verdict(&report, id);
        assert!(
            matches!(found, Verdict::Suspect | Verdict::Unmanaged),
            "{id} is {found}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_stopped_machine_or_one_with_a_data_disk_goes_only_as_data() {
    let mut world = World::new().await;
    let (build, subnet) = (world.as_the_claim(), &world.eu.platform.network.private[0]);
    let [stopped, with_disk, plain] = [(); 3].map(|()| machine(&build, subnet));
    world.aws.set_state(&stopped, "stopped");
    world.build.data_disk(&with_disk);
    let pooled = world.build.karpenter_node(&world.eu.platform).instance;
    world.build.data_disk(&pooled);
    world.cluster.remove(world.eu.objects());

    let report = world.collect_claim("shop-eu").await;
    assert!(!world.aws.exists(&plain) && !world.aws.exists(&pooled));
    for id in [&stopped, &with_disk] {
        assert_eq!(entry(&report, id).evidence[0].code, "data");
    }

    world.pass.engine.policy.rules.delete_data = unmoor_kinds::data_kinds(["all"]);
    world.collect_claim("shop-eu").await;
    assert_eq!(world.left(), world.aws.ids_of("snapshot"));
    assert_eq!(world.left().len(), 3, "one for each disk");
}

#[tokio::test(start_paused = true)]
async fn a_stopped_member_of_a_pool_goes_only_as_data() {
    let mut world = World::new().await;
    let stopped = world.eu.platform.machines[0].clone();
    world.aws.set_state(&stopped, "stopped");
    world.strand();
    let report = world.collect().await;
    assert_eq!(
        entry(&report, &world.eu.platform.cluster).blocked_by,
        [stopped.as_str()]
    );
    assert!(world.aws.exists(&stopped));

    world.pass.engine.policy.rules.delete_data = unmoor_kinds::data_kinds(["all"]);
    world.collect().await;
    assert_eq!(world.left(), world.aws.ids_of("snapshot"));
    assert_eq!(world.left().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_running_cluster_outside_eks_is_no_leftover() {
    let world = World::new().await;
    let build = world.build.tagged([("kubernetes.io/cluster/lab", "owned")]);
    let subnet = &world.live.platform.network.private[0];
    let signed = build.tagged([("kubernetes.io/created-for/pv/name", "pvc-1")]);
    let ids = [machine(&build, subnet), signed.volume(20)];
    let report = world.pass.scan(&[]).await.unwrap();
    for id in &ids {
        assert_eq!(verdict(&report, id), Verdict::Unmanaged);
    }
}

#[tokio::test(start_paused = true)]
async fn a_subnet_or_group_that_a_live_cluster_finds_by_its_tags_stays() {
    for tag in [
        ("kubernetes.io/cluster/shop", "shared"),
        ("karpenter.sh/discovery", "shop"),
    ] {
        let world = World::new().await;
        let (build, vpc) = (
            world.as_the_claim().tagged([tag]),
            &world.live.platform.network.vpc,
        );
        let ids = [build.subnet(vpc), build.security_group(vpc, "spare", "")];
        world.cluster.remove(world.eu.objects());
        let report = world.collect_claim("shop-eu").await;
        for id in &ids {
            assert_eq!(
                entry(&report, id).blocked_by[0],
                world.live.platform.cluster
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_target_that_stays_blocks_its_balancer_though_it_is_unhealthy() {
    let world = World::new().await;
    let platform = &world.eu.platform;
    let (current, classic) = (
        world.build.ingress_balancer(platform),
        world.build.service_balancer(platform),
    );
    let target = machine(&world.build, &platform.network.private[0]);
    world.aws.set_state(&target, "stopped");
    world
        .build
        .register_target(&current.target_groups[0], &target);
    world.build.register_target(&classic.arn, &target);
    world.strand();
    let report = world.collect().await;
    for balancer in [current, classic] {
        assert_eq!(entry(&report, &balancer.arn).blocked_by, [target.as_str()]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_peering_between_two_observed_regions_is_one_resource() {
    let mut world = World::new().await;
    let far = world.aws.builder_in(world.build.account(), "eu-west-1");
    let far_vpc = far.vpc();
    let peering = world
        .as_the_claim()
        .peering(&world.eu.platform.network.vpc, &far_vpc);
    let mut settings = demo::settings(&world.aws);
    settings.regions = Regions::Named(vec![world.build.region().into(), "eu-west-1".into()]);
    world.pass = demo::pass(&world.aws, &settings, world.cluster.clone())
        .await
        .unwrap();
    world.cluster.remove(world.eu.objects());

    let report = world.pass.scan(&[]).await.unwrap();
    let sides = report
        .resources
        .iter()
        .filter(|it| it.id.as_str() == peering);
    assert_eq!(sides.count(), 1);
    world.collect_claim("shop-eu").await;
    assert_eq!(world.left(), world.aws.family(&far_vpc));
}

#[tokio::test(start_paused = true)]
async fn a_nodegroup_that_only_aws_condemns_stays_while_it_serves_a_balancer() {
    let make: [fn(&Builder, &_) -> _; 2] = [Builder::ingress_balancer, Builder::service_balancer];
    for make_balancer in make {
        let mut world = World::new().await;
        world.pass.engine.policy.rules.grace = jiff::SignedDuration::ZERO;
        let platform = world.build.platform("by-hand", &untagged);
        let balancer = make_balancer(&world.build, &platform);
        world.aws.set_state(&platform.nodegroup, "DELETE_FAILED");
        let report = world.collect().await;
        assert_eq!(
            entry(&report, &platform.nodegroup).blocked_by,
            [balancer.arn.as_str()]
        );

        world.aws.vanish(&balancer.arn);
        world.collect().await;
        assert!(!world.aws.exists(&platform.nodegroup));
    }
}
