//! The stores and secrets that have been used since their proof.

use jiff::SignedDuration;
use serde_json::json;
use unmoor_simulator::{FunctionSpec, TrailEvent};

use super::{World, entry};

/// Has each of a queue, a topic, a table and a function named `busy` used just now.
fn use_all(world: &World) {
    for (namespace, metric, dimension) in [
        ("AWS/SQS", "NumberOfEmptyReceives", "QueueName"),
        ("AWS/SNS", "NumberOfMessagesPublished", "TopicName"),
        ("AWS/DynamoDB", "ConsumedReadCapacityUnits", "TableName"),
        ("AWS/Lambda", "Invocations", "FunctionName"),
    ] {
        world.build.metric(
            namespace,
            metric,
            &[(dimension, "busy")],
            3.0,
            world.aws.now(),
        );
    }
}

async fn busy_claim() -> (World, Vec<String>) {
    let mut world = World::new().await;
    let build = world.build.clone();
    let mut ids = [
        build.queue("busy"),
        build.topic("busy"),
        build.table("busy"),
    ]
    .map(|it| world.own_plain(it))
    .to_vec();
    ids.push(world.own_function("busy", FunctionSpec::default()));
    world.cover_data("all");
    (world, ids)
}

#[tokio::test(start_paused = true)]
async fn a_table_that_is_read_only_through_an_index_is_in_use() {
    let mut world = World::new().await;
    let table = world.own_plain(world.build.table("orders"));
    world.build.table_index(&table, "by-day");
    world.cover_data("all");
    world.strand();
    world.aws.vanish(&world.eu.platform.cluster);
    let of = [
        ("TableName", "orders"),
        ("GlobalSecondaryIndexName", "by-day"),
    ];
    let (metric, now) = ("ConsumedReadCapacityUnits", world.aws.now());
    world.build.metric("AWS/DynamoDB", metric, &of, 3.0, now);
    let report = world.collect().await;
    world.assert_blocked(&report, &table, "was used at");
}

#[tokio::test(start_paused = true)]
async fn traffic_that_nothing_collected_accounts_for_blocks_for_a_week() {
    let (world, ids) = busy_claim().await;
    world.strand();
    world.aws.vanish(&world.eu.platform.cluster);
    use_all(&world);
    world.wait_hours(24);
    let report = world.collect().await;
    for id in &ids {
        assert!(
            entry(&report, id).blockers[0]
                .reason
                .contains("was used at"),
            "{id}"
        );
        assert!(world.aws.exists(id), "{id}");
    }
    world.wait_hours(6 * 24);
    world.collect().await;
    assert!(ids.iter().all(|it| !world.aws.exists(it)));
}

#[tokio::test(start_paused = true)]
async fn the_traffic_of_a_claims_own_pods_does_not_hold_it_up() {
    let (world, ids) = busy_claim().await;
    world.strand();
    use_all(&world);
    let report = world.collect().await;
    world.assert_all_went_smoothly(&report);
    let deletions = world.aws.deletions();
    let end = deletions[&world.eu.platform.cluster].ended.unwrap();
    assert!(ids.iter().all(|it| deletions[it].started >= end));
}

#[tokio::test(start_paused = true)]
async fn traffic_that_ended_soon_after_the_proof_holds_only_until_it_is_seen_to_have_ended() {
    let (mut world, ids) = busy_claim().await;
    world.pass.engine.policy.rules.grace = SignedDuration::ZERO;
    world.aws.vanish(&world.eu.platform.cluster);
    world.cluster.remove(world.eu.roots());
    let now = world.aws.now();
    world
        .cluster
        .delete(&world.eu.managed, now - SignedDuration::from_mins(10));
    use_all(&world);
    let report = world.pass.scan(&[]).await.unwrap();
    ids.iter()
        .for_each(|id| world.assert_blocked(&report, id, "was used at"));
    world.wait_hours(1);
    world.collect().await;
    assert!(ids.iter().all(|it| !world.aws.exists(it)));
}

#[tokio::test(start_paused = true)]
async fn what_was_written_to_since_its_proof_is_not_emptied_for_a_week() {
    let mut world = World::without_restraint().await;
    let build = world.build.clone();
    let names = ["small", "large", "idle"];
    let [small, large, idle] =
        names.map(|it| world.own_store(build.bucket(it), json!({"forceDestroy": true})));
    let images = world.own_store(build.repository("web"), json!({"forceDelete": true}));
    names
        .iter()
        .for_each(|it| world.aws.put_object(it, "old", "text"));
    (0..1200).for_each(|n| world.aws.put_object("large", &format!("{n:04}"), "text"));
    world.strand();
    world.aws.vanish(&world.eu.platform.cluster);
    // In the large one it is not on the first page.
    names[..2]
        .iter()
        .for_each(|it| world.aws.put_object(it, "today", "text"));
    build.created_at(world.aws.now()).push_image(&images);
    world.wait_hours(24);
    let report = world.collect().await;
    let written = [small, large, images];
    written
        .iter()
        .for_each(|id| world.assert_blocked(&report, id, "was used at"));
    assert!(
        names[..2]
            .iter()
            .all(|it| world.aws.object(it, "old").is_some())
    );
    assert!(!world.aws.exists(&idle));
    world.wait_hours(6 * 24);
    world.collect().await;
    assert!(written.iter().all(|it| !world.aws.exists(it)));
}

#[tokio::test(start_paused = true)]
async fn a_read_of_a_secret_on_the_day_of_its_proof_counts_unless_it_was_winding_down() {
    let mut world = World::without_restraint().await;
    let names = ["by-name", "by-arn", "early", "described"];
    let ids = names.map(|it| world.own_arn("secretsmanager/Secret", world.build.secret(it)));
    let hour = world.aws.now().as_second() / 3600 % 24;
    world.wait_hours(25 - hour);
    let proved = world.aws.now();
    world.strand();
    world.aws.vanish(&world.eu.platform.cluster);
    let events = [
        (names[0], "GetSecretValue", 50),
        (ids[1].as_str(), "GetSecretValue", 50),
        (ids[2].as_str(), "GetSecretValue", 5),
        (ids[3].as_str(), "DescribeSecret", 50),
    ];
    for (id, (spelling, call, minutes)) in ids.iter().zip(events) {
        world.build.last_used(id, proved);
        world.build.trail_event(TrailEvent {
            time: proved + SignedDuration::from_mins(minutes),
            source: "secretsmanager.amazonaws.com".into(),
            name: call.into(),
            resources: vec![spelling.into()],
            ..TrailEvent::default()
        });
    }
    world.collect().await;
    assert_eq!(
        ids.map(|it| world.aws.exists(&it)),
        [true, true, false, false]
    );
}

#[tokio::test(start_paused = true)]
async fn a_grant_to_something_that_stays_blocks_what_shows_no_use() {
    let (world, ids) = busy_claim().await;
    let grant = json!({"Statement": {"Effect": "Allow", "Action": "*", "Resource": ids}});
    world.build.user_group("billing", Some(&grant.to_string()));
    world.strand();
    let report = world.collect().await;
    for id in &ids {
        world.assert_blocked(&report, id, "an IAM policy's grant");
    }
}

#[tokio::test(start_paused = true)]
async fn a_secret_that_was_restored_after_its_controller_deleted_it_stays() {
    let mut world = World::without_restraint().await;
    let names = ["by-name", "by-arn", "denied", "other"];
    let ids = names.map(|it| world.own_arn("secretsmanager/Secret", world.build.secret(it)));
    world.strand();
    let restores = [
        (names[0], None),
        (ids[1].as_str(), None),
        (names[2], Some("AccessDenied")),
    ];
    for (spelling, error) in restores {
        world.build.trail_event(TrailEvent {
            time: world.aws.now(),
            name: "RestoreSecret".into(),
            request: json!({"secretId": spelling}),
            error_code: error.map(Into::into),
            ..TrailEvent::default()
        });
    }
    world.collect().await;
    assert_eq!(
        ids.map(|it| world.aws.exists(&it)),
        [true, true, false, false]
    );
}
