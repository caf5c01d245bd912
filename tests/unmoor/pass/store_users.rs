//! What stays, and keeps a claim's bucket, queue, topic, table, repository or function.

use serde_json::json;
use unmoor::engine::Request;
use unmoor::pass::Run;
use unmoor_simulator::{DEFAULT_ACCOUNT, DEFAULT_REGION, FunctionSpec};

use super::{TIMEOUT, World, entry};

/// Each resource is blocked by its user alone, and is still there.
async fn assert_blocked(mut world: World, pairs: &[(&str, &str)]) {
    world.strand();
    world.cover_data("all");
    let report = world.collect().await;
    for (used, user) in pairs {
        assert_eq!(entry(&report, used).blocked_by, [*user], "{used}");
        assert!(world.aws.exists(used), "{used}");
    }
    assert_eq!((report.gaps, world.aws.refusals()), (vec![], vec![]));
}

#[tokio::test(start_paused = true)]
async fn whatever_sends_to_a_queue_or_reads_it_keeps_it() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let [a, b, c, d, e] = ["a", "b", "c", "d", "e"].map(|it| world.own_plain(build.queue(it)));
    let (source, bucket) = (build.queue("source"), build.bucket("theirs"));
    build.redrive(&source, &a);
    build.bucket_notification(&bucket, &b);
    let subscription = build.subscription(&build.topic("news"), &c);
    let rule = build.event_rule("orders", "paid", &[&d], None);
    let role = &world.live.platform.node_role;
    let function = build.function(
        "billing",
        FunctionSpec {
            role,
            ..FunctionSpec::default()
        },
    );
    let mapping = build.event_source_mapping(&e, &function);
    assert_blocked(
        world,
        &[
            (&a, &source),
            (&b, &bucket),
            (&c, &subscription),
            (&d, &rule),
            (&e, &mapping),
        ],
    )
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_subscription_keeps_its_dead_letter_queue() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let queue = world.own_plain(build.queue("undelivered"));
    let subscription = build.subscription(&build.topic("news"), &build.queue("theirs"));
    build.redrive_subscription(&subscription, &queue);
    assert_blocked(world, &[(&queue, &subscription)]).await;
}

#[tokio::test(start_paused = true)]
async fn a_function_that_stays_keeps_all_that_it_names() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let role = world.own_plain(build.role("billing", "lambda.amazonaws.com"));
    let named = [
        build.repository("web"),
        build.topic("dead"),
        build.queue("failed"),
        build.table("carts"),
        build.bucket("in"),
        build.queue("out"),
    ];
    let [images, dead, failed, table, bucket, out] = named.map(|it| world.own_plain(it));
    let url = format!("https://sqs.{DEFAULT_REGION}.amazonaws.com/{DEFAULT_ACCOUNT}/out");
    let spec = FunctionSpec {
        role: &role,
        repository: Some(&images),
        dead_letters: Some(&dead),
        on_failure: Some(&failed),
        variables: &[
            ("TABLE", "carts"),
            ("SOURCE", "s3://in/new/"),
            ("SINK", &url),
        ],
        ..FunctionSpec::default()
    };
    let function = build.function("billing", spec);
    let all = [&role, &images, &dead, &failed, &table, &bucket, &out];
    assert_blocked(world, &all.map(|it| (it.as_str(), function.as_str()))).await;
}

#[tokio::test(start_paused = true)]
async fn a_function_that_stays_keeps_the_secrets_and_the_key_in_its_environment() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let [by_arn, by_name] = ["token", "shop/password"]
        .map(|it| world.own_arn("secretsmanager/Secret", build.secret(it)));
    let key = world.own_arn("kms/Key", build.key());
    let spec = FunctionSpec {
        role: &world.live.platform.node_role,
        variables: &[
            ("TOKEN", &by_arn),
            ("PASSWORD", "shop/password"),
            ("KEY", &key),
        ],
        ..FunctionSpec::default()
    };
    let function = build.function("billing", spec);
    let all = [&by_arn, &by_name, &key];
    assert_blocked(world, &all.map(|it| (it.as_str(), function.as_str()))).await;
}

#[tokio::test(start_paused = true)]
async fn a_function_is_named_as_the_blocker_of_its_network() {
    let world = World::new().await;
    let subnet = world.eu.platform.network.private[0].clone();
    let spec = FunctionSpec {
        role: &world.live.platform.node_role,
        subnets: &[&subnet],
        groups: &[&world.eu.platform.node_group],
        ..FunctionSpec::default()
    };
    let function = world.build.function("billing", spec);
    assert_blocked(world, &[(&subnet, &function)]).await;
}

#[tokio::test(start_paused = true)]
async fn an_environment_that_cannot_be_decrypted_may_name_anything() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let queue = world.own_plain(build.queue("jobs"));
    let spec = FunctionSpec {
        role: &world.live.platform.node_role,
        variables: &[("QUEUE", "jobs")],
        ..FunctionSpec::default()
    };
    let function = build.function("billing", spec);
    build.encrypt(&function, &build.key());
    assert_blocked(world, &[(&queue, &function)]).await;
}

#[tokio::test(start_paused = true)]
async fn triggers_keep_a_function_a_stream_and_a_role() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let [a, b, c] = ["a", "b", "c"].map(|it| world.own_function(it, FunctionSpec::default()));
    let (table, role) = (
        world.own_plain(build.table("carts")),
        world.own_plain(build.role("rule", "events.amazonaws.com")),
    );
    let mapping = build.event_source_mapping(&table, &a);
    let rule = build.event_rule("default", "nightly", &[&format!("{b}:live")], Some(&role));
    let group = build.function_target_group("web", &c);
    assert_blocked(
        world,
        &[
            (&a, &mapping),
            (&table, &mapping),
            (&b, &rule),
            (&role, &rule),
            (&c, &group),
        ],
    )
    .await;
}

#[tokio::test(start_paused = true)]
async fn another_accounts_subscriber_keeps_a_topic_and_a_dead_subscription_keeps_nothing() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let [topic, quiet, queue] = [
        build.topic("news"),
        build.topic("quiet"),
        build.queue("jobs"),
    ]
    .map(|it| world.own_plain(it));
    let theirs = world.aws.builder_in("999999999999", DEFAULT_REGION);
    let subscriber = theirs.subscription(&topic, "https://example.org/hook");
    let pending = build.subscription(&quiet, "https://example.org/never");
    world.aws.set_state(&pending, "PendingConfirmation");
    world.strand();
    let gone = build.topic("gone");
    build.subscription(&gone, &queue);
    world.aws.vanish(&gone);
    let report = world.pass.scan(&[]).await.unwrap();
    assert_eq!(entry(&report, &topic).blocked_by, [subscriber]);
    assert!(
        [quiet, queue]
            .iter()
            .all(|it| entry(&report, it).blocked_by.is_empty())
    );
}

#[tokio::test(start_paused = true)]
async fn a_flow_log_that_stays_keeps_its_bucket() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let bucket = world.own_store(build.bucket("audit"), json!({"forceDestroy": true}));
    world.aws.put_object("audit", "flows/1", "text");
    let live = &world.live.platform;
    let log = build.flow_log(&live.network.vpc, &live.node_role, &bucket);
    assert_blocked(world, &[(&bucket, &log)]).await;
}

#[tokio::test(start_paused = true)]
async fn logs_and_replicas_from_any_region_keep_a_bucket() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let [logs, replica] = ["logs", "replica"].map(|it| world.own_plain(build.bucket(it)));
    let near = build.bucket("near");
    let far = world
        .aws
        .builder_in(DEFAULT_ACCOUNT, "eu-west-1")
        .bucket("far");
    build.bucket_logging(&near, &logs);
    build.bucket_replication(&far, &replica);
    assert_blocked(world, &[(&logs, &near), (&replica, &far)]).await;
}

#[tokio::test(start_paused = true)]
async fn a_policy_that_lets_another_account_in_keeps_a_bucket_a_queue_and_a_topic() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let theirs = "arn:aws:iam::210987654321:root";
    let bucket = world.own_store(build.bucket("replicas"), json!({"forceDestroy": true}));
    world.aws.put_object("replicas", "1", "text");
    let policy = json!({"Statement": [{"Effect": "Allow", "Principal": {"AWS": theirs}}]});
    world.aws.set_bucket_policy(&bucket, policy);
    let [queue, topic] = [build.queue("jobs"), build.topic("news")].map(|it| world.own_plain(it));
    build.share_by_policy(&queue, "210987654321");
    build.share_by_policy(&topic, "210987654321");
    assert_blocked(
        world,
        &[(&bucket, theirs), (&queue, theirs), (&topic, theirs)],
    )
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_policy_that_lets_the_organization_in_keeps_a_bucket() {
    let mut world = World::new().await;
    let bucket = world.own_plain(world.build.bucket("artifacts"));
    let condition = json!({"StringEquals": {"aws:PrincipalOrgID": "o-a1b2c3d4e5"}});
    let statement = json!({"Effect": "Allow", "Principal": "*", "Condition": condition});
    world
        .aws
        .set_bucket_policy(&bucket, json!({"Statement": statement}));
    assert_blocked(world, &[(&bucket, "o-a1b2c3d4e5")]).await;
}

#[tokio::test(start_paused = true)]
async fn a_deployment_or_a_recent_pull_keeps_a_repository() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let [run, pulled] = ["run", "pulled"]
        .map(|it| world.own_store(build.repository(it), json!({"forceDelete": true})));
    let image = format!("{DEFAULT_ACCOUNT}.dkr.ecr.{DEFAULT_REGION}.amazonaws.com/run:v1");
    world.cluster.apply([&json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "web", "namespace": "tools", "uid": "web"},
        "spec": {"template": {"spec": {"containers": [{"image": image}]}}},
    })]);
    world.strand();
    build.image(&pulled, "ACTIVE");
    // The claim's own cluster goes, and accounts for no later pull.
    world.collect().await;
    world.wait_hours(24);
    build.created_at(world.aws.now()).image(&pulled, "ACTIVE");
    assert_blocked(world, &[(&run, "Deployment tools/web"), (&pulled, &pulled)]).await;
}

#[tokio::test(start_paused = true)]
async fn a_user_that_comes_after_the_plan_keeps_a_queue() {
    let mut world = World::new().await;
    let queue = world.own_plain(world.build.queue("jobs"));
    world.strand();
    let proposal = world.pass.propose(Request::default()).await.unwrap();
    let rule = world.build.event_rule("default", "late", &[&queue], None);
    world
        .pass
        .collect(proposal, Run::quiet(TIMEOUT))
        .await
        .unwrap();
    assert_eq!(world.left(), [queue, rule].into());
}

#[tokio::test(start_paused = true)]
async fn a_secret_keeps_the_function_that_rotates_it() {
    let mut world = World::new().await;
    let function = world.own_function("rotate", FunctionSpec::default());
    let secret = world.build.secret("password");
    world.build.rotate_secret(&secret, &function);
    assert_blocked(world, &[(&function, &secret)]).await;
}

#[tokio::test(start_paused = true)]
async fn an_alarm_keeps_what_it_notifies() {
    let mut world = World::new().await;
    let topic = world.own_plain(world.build.topic("pager"));
    let function = world.own_function("restart", FunctionSpec::default());
    let plain = world.build.alarm("MetricAlarm", "errors", &topic);
    let composite = world.build.alarm("CompositeAlarm", "outage", &function);
    assert_blocked(world, &[(&topic, &plain), (&function, &composite)]).await;
}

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
async fn traffic_that_nothing_collected_accounts_for_blocks_until_it_stops() {
    let (world, ids) = busy_claim().await;
    world.strand();
    world.aws.vanish(&world.eu.platform.cluster);
    use_all(&world);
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
    world.wait_hours(1);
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
