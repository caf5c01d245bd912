//! A claim's buckets, repositories, tables, queues, topics, rules and functions.

use std::sync::Arc;

use serde_json::{Value, json};
use unmoor::demo;
use unmoor::engine::Request;
use unmoor::ledger::{Ledgers, S3Store};
use unmoor::pass::RunOptions;
use unmoor::report::Report;
use unmoor_core::{Action, Outcome, Verdict};
use unmoor_simulator::{Fault, FaultEffect, FunctionSpec};

use super::{TIMEOUT, World, entry, verdict};
use crate::aws::world::premature_calls;

impl World {
    /// Gives a resource an upjet owner in `shop-eu`, and that owner's tags.
    pub(super) fn own_store(&mut self, arn: String, mut wanted: Value) -> String {
        let words: Vec<_> = arn.split([':', '/']).collect();
        let (service, kind) = match self.aws.kind(&arn).unwrap() {
            "bucket" => ("s3", "Bucket"),
            "event-rule" => ("cloudwatchevents", "Rule"),
            "event-source-mapping" => ("lambda", "EventSourceMapping"),
            "function" => ("lambda", "Function"),
            "iam-role" => ("iam", "Role"),
            "queue" => ("sqs", "Queue"),
            "repository" => ("ecr", "Repository"),
            "subscription" => ("sns", "TopicSubscription"),
            "table" => ("dynamodb", "Table"),
            _ => ("sns", "Topic"),
        };
        let (region, account, own) = (
            self.build.region(),
            self.build.account(),
            words[words.len() - 1],
        );
        let external = match kind {
            "Queue" => format!("https://sqs.{region}.amazonaws.com/{account}/{own}"),
            "TopicSubscription" => arn.clone(),
            _ => own.to_owned(),
        };
        let name = format!(
            "{}-{}",
            self.eu.composite["metadata"]["name"].as_str().unwrap(),
            self.eu.managed.len()
        );
        let group = format!("{service}.aws.upbound.io");
        if kind != "TopicSubscription" {
            self.aws.tag(
                &arn,
                "crossplane-kind",
                &format!("{kind}.{group}").to_lowercase(),
            );
            self.aws.tag(&arn, "crossplane-name", &name);
        }
        wanted["region"] = json!(region);
        let seen = json!({"id": external, "arn": arn});
        self.add_managed((service, kind), &name, json!(external), wanted, seen);
        arn
    }

    pub(super) fn own_plain(&mut self, arn: String) -> String {
        self.own_store(arn, json!({}))
    }

    pub(super) fn own_function(&mut self, name: &str, spec: FunctionSpec) -> String {
        let role = self.own_plain(self.build.role(name, "lambda.amazonaws.com"));
        self.own_plain(self.build.function(
            name,
            FunctionSpec {
                role: &role,
                ..spec
            },
        ))
    }

    pub(super) fn cover_data(&mut self, word: &str) {
        self.pass.engine.policy.rules.delete_data = unmoor_kinds::data_kinds([word]);
    }
}

fn code<'a>(report: &'a Report, id: &str) -> (Verdict, &'a str) {
    (verdict(report, id), &entry(report, id).evidence[0].code)
}

#[tokio::test(start_paused = true)]
async fn a_pipeline_goes_from_its_source_to_its_sink_and_every_owner_is_released() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let bucket = world.own_store(build.bucket("uploads"), json!({"forceDestroy": true}));
    let images = world.own_store(build.repository("worker"), json!({"forceDelete": true}));
    world.aws.put_object("uploads", "in/1", "text");
    build.delete_marker(&bucket, "in/0");
    build.image(&images, "ACTIVE");
    let [topic, jobs, failed, table] = [
        build.topic("news"),
        build.queue("jobs"),
        build.queue("failed"),
        build.table("carts"),
    ]
    .map(|it| world.own_plain(it));
    build.bucket_notification(&bucket, &topic);
    build.redrive(&jobs, &failed);
    world.own_plain(build.subscription(&topic, &jobs));
    let spec = FunctionSpec {
        repository: Some(&images),
        on_failure: Some(&failed),
        ..FunctionSpec::default()
    };
    let function = world.own_function("worker", spec);
    world.own_plain(build.event_source_mapping(&jobs, &function));
    world.own_plain(build.event_source_mapping(&table, &function));
    world.own_store(
        build.event_rule("orders", "paid", &[&function], None),
        json!({"eventBusName": "orders"}),
    );
    let target = json!({"eventBusName": "orders", "rule": "paid", "arn": function});
    world.add_owner("cloudwatchevents/Target", "worker", target, json!({}));

    let live = world.pass.scan(&[]).await.unwrap();
    assert!(live.resources.iter().all(|it| it.verdict == Verdict::Owned));
    assert!((entry(&live, &table).monthly_cost_usd - 2.9).abs() < 0.01);
    world.strand();
    world.cover_data("all");
    world.pass.engine.policy.release_finalizers = true;
    let report = world.collect().await;
    world.assert_all_went_smoothly(&report);
    let releases = report
        .steps
        .iter()
        .filter(|it| it.action == Action::Release);
    assert_eq!(releases.count(), world.eu.managed.len());
    let backup = world.aws.ids_of("table-backup").pop_first().unwrap();
    assert_eq!(world.aws.state(&backup), Some("AVAILABLE"));
}

#[tokio::test(start_paused = true)]
async fn what_is_empty_goes_and_what_is_full_needs_the_flag_and_its_owners_word() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let empty = [
        build.bucket("spare"),
        build.repository("spare"),
        build.queue("spare"),
    ]
    .map(|it| world.own_plain(it));
    let kept =
        [build.bucket("invoices"), build.repository("releases")].map(|it| world.own_plain(it));
    let allowed = [
        world.own_store(build.bucket("scratch"), json!({"forceDestroy": true})),
        world.own_store(build.repository("builds"), json!({"forceDelete": true})),
        world.own_plain(build.queue("backlog")),
        world.own_plain(build.table("carts")),
    ];
    for name in ["invoices", "scratch"] {
        world.aws.put_object(name, "1", "due");
    }
    build.image(&kept[1], "ACTIVE");
    build.image(&allowed[1], "ACTIVE");
    world.aws.set_messages(&allowed[2], "visible", 1);
    world.strand();
    world.cover_data("volumes");
    let report = world.collect().await;
    assert!(empty.iter().all(|it| !world.aws.exists(it)));
    for id in &allowed {
        assert_eq!(code(&report, id), (Verdict::Retained, "data"));
    }
    world.cover_data("all");
    let report = world.collect().await;
    for id in &kept {
        assert_eq!(code(&report, id), (Verdict::Retained, "not-empty"));
    }
    assert_eq!(
        (world.left(), premature_calls(&world.aws)),
        (kept.into(), vec![])
    );
}

#[tokio::test(start_paused = true)]
async fn what_fills_or_loses_its_owners_word_after_the_plan_stays() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let ids = [
        world.own_plain(build.bucket("uploads")),
        world.own_plain(build.repository("web")),
        world.own_plain(build.queue("jobs")),
        world.own_store(build.bucket("scratch"), json!({"forceDestroy": true})),
    ];
    world.aws.put_object("scratch", "1", "text");
    world.strand();
    world.cover_data("buckets");
    let proposal = world.pass.propose(Request::default()).await.unwrap();
    assert!(
        ids.iter()
            .all(|it| verdict(proposal.report(), it) == Verdict::Orphaned)
    );
    world.aws.put_object("uploads", "1", "text");
    build.image(&ids[1], "ACTIVE");
    world.aws.set_messages(&ids[2], "visible", 1);
    let withdraw = |it: &mut Value| it["spec"]["forProvider"]["forceDestroy"] = json!(false);
    world.cluster.edit(world.eu.managed.last(), withdraw);
    world
        .pass
        .collect(proposal, RunOptions::quiet(TIMEOUT))
        .await
        .unwrap();
    assert!(world.aws.object("scratch", "1").is_some());
    assert_eq!((world.left(), world.aws.refusals()), (ids.into(), vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_bucket_that_may_not_be_deleted_is_not_emptied() {
    let mut world = World::new().await;
    let bucket = world.own_store(world.build.bucket("audit"), json!({"forceDestroy": true}));
    world.aws.put_object("audit", "1", "text");
    let denial = Fault::new(FaultEffect::Denied).action("DeleteBucket");
    world.aws.inject(denial);
    world.strand();
    world.cover_data("buckets");
    let report = world.collect().await;
    let step = report
        .steps
        .iter()
        .find(|it| it.resource.as_str() == bucket);
    assert_eq!(step.unwrap().outcome, Outcome::Failed);
    assert!(world.aws.object("audit", "1").is_some());
}

#[tokio::test(start_paused = true)]
async fn nothing_protected_is_touched_and_neither_is_the_ledgers_bucket() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let [locked, barred, ledger] = ["locked", "barred", "ledger"].map(|name| {
        let bucket = world.own_store(build.bucket(name), json!({"forceDestroy": true}));
        world.aws.put_object(name, "1", "text");
        bucket
    });
    let [table, global, rule] = [
        build.table("accounts"),
        build.table("global"),
        build.event_rule("default", "managed", &[], None),
    ]
    .map(|it| world.own_plain(it));
    for id in [&locked, &table, &rule] {
        world.aws.set_protection(id, true);
    }
    let denial = json!({"Statement": {"Effect": "Deny", "Action": ["s3:DeleteBucket"]}});
    world.aws.set_bucket_policy(&barred, denial);
    build.table_replica(&global, "eu-west-1");
    let settings = demo::settings(&world.aws);
    let store = S3Store::open(&settings, "ledger", "unmoor.json")
        .await
        .unwrap();
    world.pass.engine.ledger = Ledgers::only(Arc::new(store));
    world.strand();
    world.cover_data("all");
    let report = world.collect().await;
    for (id, why) in [
        (&locked, "Object Lock"),
        (&barred, "policy"),
        (&table, "deletion protection"),
        (&global, "eu-west-1"),
        (&rule, "manages"),
    ] {
        assert!(entry(&report, id).blockers[0].reason.contains(why), "{id}");
        assert!(
            world
                .aws
                .mutations()
                .iter()
                .all(|it| !it.targets.contains(id)),
            "{id}"
        );
    }
    assert_eq!(code(&report, &ledger), (Verdict::Retained, "own-cluster"));
    assert!(world.aws.object("ledger", "1").is_some());
}

#[tokio::test(start_paused = true)]
async fn a_namesake_made_later_stays_and_a_bucket_changed_later_goes() {
    let mut world = World::new().await;
    let role = world.live.platform.node_role.clone();
    let make = |build: &unmoor_simulator::Builder| {
        [
            build.bucket("same"),
            build.repository("same"),
            build.table("same"),
            build.queue("same"),
            build.topic("same"),
            build.event_rule("default", "same", &[], None),
            build.function(
                "same",
                FunctionSpec {
                    role: &role,
                    ..FunctionSpec::default()
                },
            ),
        ]
    };
    let reused = make(&world.build).map(|it| world.own_plain(it));
    let changed = world.own_plain(world.build.bucket("changed"));
    world.strand();
    // The tagging API goes on giving their tags.
    reused.iter().for_each(|it| world.aws.vanish(it));
    make(&world.build.created_at(world.aws.now()));
    world
        .aws
        .set_bucket_policy(&changed, json!({"Statement": []}));
    world.cover_data("all");
    world.collect().await;
    assert_eq!(world.left(), reused.into());
}

#[tokio::test(start_paused = true)]
async fn a_denied_read_is_a_gap_and_releases_nothing() {
    for action in [
        "ListQueues",
        "GetQueueAttributes",
        "ListQueueTags",
        "ListEventSourceMappings",
        "ListBuckets",
    ] {
        let mut world = World::new().await;
        let queue = world.own_plain(world.build.queue("jobs"));
        world.strand();
        world.pass.engine.policy.release_finalizers = true;
        world
            .aws
            .inject(Fault::new(FaultEffect::Denied).action(action));
        let report = world.collect().await;
        assert!(
            world.aws.exists(&queue) && !report.gaps.is_empty(),
            "{action}"
        );
        assert!(
            report
                .steps
                .iter()
                .all(|it| !it.resource.as_str().starts_with("Queue ")),
            "{action}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_table_stays_when_its_backup_fails() {
    let mut world = World::new().await;
    let table = world.own_plain(world.build.table("carts"));
    world.strand();
    world.cover_data("tables");
    let missing = FaultEffect::Error(400, "TableNotFoundException");
    world.aws.inject(Fault::new(missing).action("CreateBackup"));
    world.collect().await;
    assert_eq!(world.left(), [table].into());
}

#[tokio::test(start_paused = true)]
async fn the_role_and_network_of_functions_wait_for_their_interfaces() {
    let mut world = World::new().await;
    let platform = world.eu.platform.clone();
    let (subnets, groups) = (
        platform.network.private_subnets(),
        [platform.node_group.as_str()],
    );
    let spec = FunctionSpec {
        subnets: &subnets,
        groups: &groups,
        ..FunctionSpec::default()
    };
    world.own_function("resize", spec);
    world.own_function("notify", spec);
    world.strand();
    let report = world.collect().await;
    world.assert_all_went_smoothly(&report);
}

#[tokio::test(start_paused = true)]
async fn a_leftover_of_an_earlier_report_is_listed_though_nothing_else_points_to_it() {
    let mut world = World::new().await;
    let queue = world.build.queue("jobs");
    let listed = async |world: &World| {
        let report = world.pass.scan(&[]).await.unwrap();
        report.resources.iter().any(|it| it.id.as_str() == queue)
    };
    assert!(!listed(&world).await);
    let inventory = crate::aws::read(&crate::aws::reader(&world.aws).await).await;
    world.pass.engine.earlier_leftovers = vec![crate::aws::find(&inventory, &queue).locator()];
    assert!(listed(&world).await);
}

#[tokio::test(start_paused = true)]
async fn a_rule_with_a_target_that_no_owner_manages_is_a_suspect() {
    let mut world = World::new().await;
    let build = world.build.clone();
    let (ours, theirs) = (build.queue("ours"), build.queue("theirs"));
    let rules = [("shared", &theirs), ("own", &ours)].map(|(name, other)| {
        let target = json!({"rule": name, "arn": ours});
        world.add_owner("cloudwatchevents/Target", name, target, json!({}));
        world.own_plain(build.event_rule("default", name, &[&ours, other], None))
    });
    world.strand();
    let report = world.collect().await;
    assert_eq!(verdict(&report, &rules[0]), Verdict::Suspect);
    assert_eq!(rules.map(|it| world.aws.exists(&it)), [true, false]);
}

#[tokio::test(start_paused = true)]
async fn the_owner_of_a_bucket_in_another_region_is_not_released() {
    let mut world = World::without_restraint().await;
    let far = world.aws.builder_in(world.build.account(), "eu-west-1");
    let bucket = world.own_plain(far.bucket("uploads"));
    world.strand();
    let report = world.collect().await;
    assert_eq!(world.left(), [bucket].into());
    let hanging = Vec::from_iter(report.hanging().map(|it| format!("{it:?}")));
    assert!(
        hanging.len() == 1 && hanging[0].contains("lies in eu-west-1"),
        "{hanging:?}"
    );
}
