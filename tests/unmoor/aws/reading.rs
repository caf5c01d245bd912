use std::collections::{BTreeMap, BTreeSet};

use unmoor_aws::{INTERFACE, kinds};
use unmoor_core::{GapImpact, Inventory, Kind, Locator, Mark, Relation, Resource, State};
use unmoor_simulator::blueprints::untagged;
use unmoor_simulator::{DEFAULT_REGION, Fault, FaultEffect, Simulator};

use super::world::every_kind;
use super::{find, read, reader};

fn ids(resources: &[Resource]) -> BTreeSet<String> {
    resources.iter().map(|r| r.id.to_string()).collect()
}

fn locators(inventory: &Inventory) -> Vec<Locator> {
    inventory.resources.iter().map(Resource::locator).collect()
}

#[tokio::test(start_paused = true)]
async fn every_resource_of_every_kind_is_listed_and_nothing_is_changed() {
    let aws = Simulator::new(1);
    every_kind(&aws);
    let inventory = read(&reader(&aws).await).await;

    // The simulator keeps records inside their zones.
    let mut listed = ids(&inventory.resources);
    listed.retain(|id| !unmoor_kinds::RECORD.is_id(id));
    assert_eq!(listed, aws.ids());
    let all: BTreeSet<Kind> = kinds().map(|info| info.row.kind()).collect();
    let found = inventory.resources.iter().map(|r| r.kind.clone());
    assert_eq!(found.collect::<BTreeSet<_>>(), all);
    assert!(
        inventory
            .resources
            .iter()
            .all(|r| inventory.has_listed(&r.scope, &r.kind))
    );
    assert_eq!(aws.mutations(), []);
}

#[tokio::test(start_paused = true)]
async fn short_and_empty_pages_give_the_same_inventory() {
    let aws = Simulator::new(1);
    every_kind(&aws);
    let reader = reader(&aws).await;
    let whole = read(&reader).await;

    aws.set_page_size(1);
    let actions: BTreeSet<_> = aws.calls().iter().map(|call| call.action).collect();
    for action in actions {
        aws.inject(Fault::new(FaultEffect::EmptyPage).action(action).times(2));
    }
    assert_eq!(read(&reader).await.resources, whole.resources);
}

#[tokio::test(start_paused = true)]
async fn passing_faults_leave_no_gap() {
    let aws = Simulator::new(1);
    every_kind(&aws);
    let reader = reader(&aws).await;
    let whole = read(&reader).await;
    for effect in [
        FaultEffect::Throttle,
        FaultEffect::ServerError,
        FaultEffect::LostReply,
    ] {
        for action in [
            "DescribeVpcs",
            "ListClusters",
            "GetPolicy",
            "DescribeTags",
            "DescribeLogGroups",
        ] {
            aws.inject(Fault::new(effect.clone()).action(action).times(2));
        }
        assert_eq!(read(&reader).await.resources, whole.resources, "{effect:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_refresh_agrees_with_the_listing_alone_and_in_bulk() {
    let aws = Simulator::new(1);
    every_kind(&aws);
    let reader = reader(&aws).await;
    let inventory = read(&reader).await;

    let bulk = reader.refresh(&locators(&inventory)).await.unwrap();
    assert_eq!(bulk.len(), inventory.resources.len());
    for again in &bulk {
        let listed = find(&inventory, again.id.as_str());
        let facts = |r: &Resource| {
            (
                r.marks.clone(),
                r.identity.clone(),
                r.created,
                r.activity,
                r.origin.clone(),
            )
        };
        assert_eq!(facts(again), facts(listed), "{}", again.id);
        assert!(
            again.links.iter().all(|link| listed.links.contains(link)),
            "{again:#?}"
        );
        let alone = reader.refresh(&[again.locator()]).await.unwrap();
        assert_eq!(alone, std::slice::from_ref(again));
    }
}

#[tokio::test(start_paused = true)]
async fn what_is_gone_is_absent_from_a_refresh_alone_and_in_bulk() {
    let aws = Simulator::new(1);
    every_kind(&aws);
    let reader = reader(&aws).await;
    let locators = locators(&read(&reader).await);

    let elsewhere = super::reader(&Simulator::new(2)).await;
    assert_eq!(elsewhere.refresh(&locators).await.unwrap(), []);
    for locator in locators {
        assert_eq!(elsewhere.refresh_in_full(&[locator]).await.unwrap(), []);
    }
}

#[tokio::test(start_paused = true)]
async fn a_failed_refresh_is_never_absence() {
    let aws = Simulator::new(1);
    every_kind(&aws);
    let reader = reader(&aws).await;
    let mut locators = locators(&read(&reader).await);
    locators.dedup_by_key(|locator| locator.kind.clone());

    for effect in [FaultEffect::Denied, FaultEffect::Error(404, "NotFound")] {
        aws.clear_faults();
        aws.inject(Fault::new(effect));
        for locator in &locators {
            let result = reader.refresh(std::slice::from_ref(locator)).await;
            assert!(result.is_err(), "{locator:?}");
        }
    }
    aws.clear_faults();
    locators[0].scope.account = "999999999999".into();
    assert!(reader.refresh(&locators[..1]).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_denied_listing_shadows_every_kind_that_it_links_to() {
    let aws = Simulator::new(1);
    every_kind(&aws);
    let reader = reader(&aws).await;
    let whole = read(&reader).await;

    aws.inject(Fault::new(FaultEffect::Denied));
    let blind = reader.read(reader.regions()).await;
    assert!(blind.listed.is_empty() && blind.resources.is_empty());
    // Gaps come in no order that names their kind, so each kind is denied by itself.
    let actions: BTreeSet<_> = aws.calls().iter().map(|c| (c.service, c.action)).collect();
    let mut covered = BTreeSet::new();
    for (service, action) in actions {
        aws.clear_faults();
        aws.inject(
            Fault::new(FaultEffect::Denied)
                .service(service)
                .action(action),
        );
        let partial = super::read_with_gaps(&reader).await;
        let unread = whole
            .resources
            .iter()
            .filter(|r| !partial.has_listed(&r.scope, &r.kind));
        for user in unread {
            covered.insert(&user.kind);
            let used = whole
                .resources
                .iter()
                .filter(|r| user.links.iter().any(|l| l.target == r.id));
            for used in used {
                let covers = |impact: &GapImpact| matches!(impact, GapImpact::Users { scope, of } if *scope == user.scope && of.contains(&used.kind));
                assert!(
                    partial.gaps.iter().any(|gap| covers(&gap.impact)),
                    "{} to {}",
                    user.kind,
                    used.kind
                );
            }
        }
    }
    assert_eq!(covered.len(), kinds().count());
}

#[tokio::test(start_paused = true)]
async fn a_page_that_fails_voids_its_listing_and_says_what_to_do() {
    let aws = Simulator::new(1);
    aws.builder().platform("shop", &untagged);
    let reader = reader(&aws).await;
    aws.set_page_size(1);
    aws.inject(
        Fault::new(FaultEffect::Denied)
            .action("DescribeNetworkInterfaces")
            .after(1),
    );
    let inventory = reader.read(reader.regions()).await;

    let [gap] = &inventory.gaps[..] else {
        panic!("{:?}", inventory.gaps)
    };
    assert_eq!(
        gap.source,
        format!("ec2:DescribeNetworkInterfaces {DEFAULT_REGION}")
    );
    assert!(gap.message.contains("unmoor iam-policy"), "{}", gap.message);
    assert!(inventory.resources.iter().all(|r| r.kind != INTERFACE));
}

#[tokio::test(start_paused = true)]
async fn a_scan_makes_one_call_a_listing_and_item_calls_only_where_it_must() {
    const STACKS: usize = 20;
    let aws = Simulator::new(1);
    for number in 0..STACKS {
        let shop = aws.builder().platform(&format!("shop{number}"), &untagged);
        aws.builder().ingress_balancer(&shop);
        aws.builder().cluster_log_group(&shop);
    }
    let reader = reader(&aws).await;
    aws.clear_calls();
    read(&reader).await;

    let mut counts = BTreeMap::new();
    for call in aws.calls() {
        *counts.entry((call.service, call.action)).or_insert(0) += 1;
    }
    let repeated = counts.iter().filter(|(_, count)| **count > 1);
    let repeated: BTreeMap<_, _> = repeated.map(|((_, action), n)| (*action, *n)).collect();
    let expected = [
        ("DescribeAddon", STACKS),
        ("DescribeCluster", STACKS),
        // Once for themselves, and once to find their mount targets.
        ("DescribeFileSystems", 2),
        ("DescribeNodegroup", STACKS),
        // One batch of balancers and one of target groups.
        ("DescribeTags", 2),
        // Once for roles and once for users.
        ("GetAccountAuthorizationDetails", 2),
        ("GetPolicy", STACKS),
        // Once for zones and once for records.
        ("ListHostedZones", 2),
        ("ListAddons", STACKS),
        ("ListCapabilities", STACKS),
        ("ListFargateProfiles", STACKS),
        ("ListNodegroups", STACKS),
    ];
    assert_eq!(repeated, expected.into());
}

#[tokio::test(start_paused = true)]
async fn inspection_asks_nothing_that_a_listing_has_told() {
    let aws = Simulator::new(1);
    let shop = aws.builder().platform("shop", &untagged);
    let balancer = aws.builder().ingress_balancer(&shop).arn;
    let reader = reader(&aws).await;
    let actions = async || {
        let mut balancer = find(&reader.read(reader.regions()).await, &balancer).clone();
        aws.clear_calls();
        assert_eq!(reader.inspect(vec![&mut balancer]).await.gaps, []);
        assert_eq!(balancer.linked(Relation::Serves).count(), 2);
        BTreeSet::from_iter(aws.calls().iter().map(|call| call.action))
    };
    let mut expected = BTreeSet::from(["DescribeLoadBalancerAttributes", "DescribeTargetHealth"]);
    assert_eq!(actions().await, expected);

    let listing = "DescribeTargetGroups";
    aws.inject(Fault::new(FaultEffect::Denied).action(listing).times(1));
    expected.insert(listing);
    assert_eq!(actions().await, expected);
}

#[tokio::test(start_paused = true)]
async fn inspection_finds_protection_healthy_targets_and_late_tags() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let shop = make.platform("shop", &untagged);
    let balancers = [
        make.ingress_balancer(&shop).arn,
        make.service_balancer(&shop).arn,
    ];
    let logs = make.cluster_log_group(&shop);
    aws.set_protection(&balancers[0], true);
    aws.set_protection(&shop.machines[0], true);
    aws.set_stop_protection(&shop.machines[1], true);
    make.attach_group_policy("admins", &shop.policy);
    aws.tag(&logs, unmoor_core::KEEP, "");
    let reader = reader(&aws).await;
    let mut inventory = read(&reader).await;
    let inspection = reader
        .inspect(inventory.resources.iter_mut().collect())
        .await;

    assert_eq!(inspection.gaps, []);
    for (id, reason) in [
        (&balancers[0], "deletion protection is on"),
        (&shop.machines[0], "termination protection is on"),
        (&shop.machines[1], "stop protection is on"),
        (&shop.policy, "IAM group admins has it"),
    ] {
        assert_eq!(find(&inventory, id).protection.as_deref(), Some(reason));
    }
    for balancer in &balancers {
        let served = find(&inventory, balancer).linked(Relation::Serves);
        let served: BTreeSet<_> = served.map(ToString::to_string).collect();
        assert_eq!(served, shop.machines.iter().cloned().collect());
    }
    assert!(find(&inventory, &logs).marks.contains(&Mark::Keep));
}

#[tokio::test(start_paused = true)]
async fn a_late_tag_bears_on_verdicts_and_protection_or_a_target_does_not() {
    let aws = Simulator::new(1);
    let shop = aws.builder().platform("shop", &untagged);
    aws.set_protection(&aws.builder().ingress_balancer(&shop).arn, true);
    let logs = aws.builder().cluster_log_group(&shop);
    let reader = reader(&aws).await;
    let bears_on_verdicts = async || {
        let mut inventory = reader.read(reader.regions()).await;
        let inspection = reader.inspect(inventory.resources.iter_mut().collect());
        inspection.await.bears_on_verdicts
    };
    assert!(!bears_on_verdicts().await);
    aws.tag(&logs, unmoor_core::KEEP, "");
    assert!(bears_on_verdicts().await);
}

#[tokio::test(start_paused = true)]
async fn a_failed_inspection_shadows_only_the_resources_asked_about() {
    let aws = Simulator::new(1);
    let shop = aws.builder().platform("shop", &untagged);
    let reader = reader(&aws).await;
    let mut inventory = read(&reader).await;
    aws.inject(Fault::new(FaultEffect::Denied));
    let machines: BTreeSet<_> = shop.machines.iter().map(|id| id.as_str().into()).collect();
    inventory.resources.retain(|it| machines.contains(&it.id));
    let inspection = reader
        .inspect(inventory.resources.iter_mut().collect())
        .await;

    assert!(inspection.bears_on_verdicts);
    let impacts = Vec::from_iter(inspection.gaps.into_iter().map(|gap| gap.impact));
    assert_eq!(
        impacts,
        [GapImpact::Resources(machines.into_iter().collect())]
    );
}

#[tokio::test(start_paused = true)]
async fn a_deleted_balancer_s_interfaces_vanish_only_by_a_whole_listing() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let (network, other) = (make.network(&untagged), make.network(&untagged));
    let balancer = make.classic_balancer("k8s-web", &network.public_subnets(), &[]);
    let reader = reader(&aws).await;
    aws.delete_as("aws-cli/2", &balancer).unwrap();
    let vanishing = |inventory: &Inventory| {
        inventory
            .resources
            .iter()
            .filter(|r| r.state == State::DeletingUnproven)
            .count()
    };
    let inventory = read(&reader).await;
    assert_eq!(vanishing(&inventory), 2);

    let scope = &find(&inventory, &network.vpc).scope;
    let count_in = async |vpc: &str| {
        reader
            .newcomers(scope, &[vpc.into()], &[])
            .await
            .unwrap()
            .len()
    };
    assert_eq!(
        (count_in(&network.vpc).await, count_in(&other.vpc).await),
        (3, 1)
    );

    aws.inject(Fault::new(FaultEffect::Denied).action("DescribeLoadBalancers"));
    assert_eq!(vanishing(&reader.read(reader.regions()).await), 0);
}
