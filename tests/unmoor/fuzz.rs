//! Damaged input for all that unmoor parses by its own code. Nothing may panic or hang.
//!
//! Seeded mutations damage owners, provider ids, ledgers, plans, tags, the ARNs in AWS's replies
//! and the values of flags, and push times to the ends of their range. They are not guided by
//! coverage. `scripts/simulate --fuzz 2` gives each target two minutes of fresh seeds.

mod mutate;
mod sample;

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use serde_json::Value;
use unmoor::demo;
use unmoor::engine::{Request, SavedPlan};
use unmoor::ledger::document;
use unmoor::report::{History, Report, Screen, Selection, export};
use unmoor::sources::DumpSource;
use unmoor_check::{Context, check};
use unmoor_core::{Completeness, KEEP, Ledger, Mark, Observation, Supervision, name_before_suffix};
use unmoor_judge::{PlanScope, judge, plan};
use unmoor_kubernetes::read_objects;

use crate::formats;
use crate::simulation::{rewriting, seeds};
use sample::Sample;

fn on_a_paused_clock<T>(work: impl Future<Output = T>) -> T {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().start_paused(true).build().unwrap();
    runtime.block_on(Box::pin(work))
}

/// A damaged document, now and then so damaged that it is no JSON.
fn damaged(document: &Value, rng: &mut Rng) -> Vec<u8> {
    match rng.u8(..10) {
        0 => mutate::text(&document.to_string(), rng).into(),
        _ => mutate::document(document, rng).to_string().into(),
    }
}

/// Does with owners and a ledger all that a pass does, short of reading and reporting.
fn decide(sample: &Sample, objects: Value, mut ledger: Ledger) {
    let (now, policy) = (sample.pass.engine.clock.now(), &sample.pass.engine.policy);
    let objects: Vec<Value> = serde_json::from_value(objects).unwrap_or_default();
    let mut seen = Observation {
        aws: sample.inventory.clone(),
        sources: read_objects(objects, now),
        trail: Vec::new(),
    };
    for listing in &mut seen.sources.listings {
        listing.completeness = Completeness::Whole;
        ledger.record_owners(listing);
    }
    let judgement = judge(&seen, &ledger, policy, now);
    assert_eq!(judgement.findings.len(), seen.aws.resources.len());
    let unattended = Supervision::Unattended {
        named: Default::default(),
    };
    let limits = (&PlanScope::Everything, &unattended);
    let plan = plan(&seen.aws, &judgement, &ledger, policy, limits, now);
    let context = Context {
        observation: &seen,
        ledger: &ledger,
        policy,
        supervision: &unattended,
        now,
    };
    check(&plan, context);
    ledger.record_judgement(&seen.aws, &judgement, now);
    ledger.expire(&seen.aws, &judgement, now);
    ledger.remember_nodes(&"fuzzed".into(), &[], now);
    let selection = Selection {
        id: Some("shop"),
        since: None,
    };
    for selection in [selection, Selection::default()] {
        Screen::PLAIN.history(&History::of(&ledger, selection, jiff::Timestamp::MAX));
    }
    document::decode(&document::encode(&ledger)).expect("what it writes, it can open");
}

#[test]
fn damaged_owners_are_judged_or_refused() {
    let sample = on_a_paused_clock(Sample::new());
    seeds::each(0..150, move |seed| {
        let objects = mutate::document(&sample.objects, &mut Rng::with_seed(seed));
        decide(&sample, objects, Ledger::default());
    });
}

#[test]
fn a_damaged_ledger_is_judged_or_refused() {
    let sample = on_a_paused_clock(Sample::new());
    let stored = formats::json(formats::LEDGER);
    seeds::each(0..150, move |seed| {
        let rng = &mut Rng::with_seed(seed);
        for original in [&sample.ledger, &stored] {
            if let Ok(ledger) = document::decode(&damaged(original, rng)) {
                let objects = rng.choice([&sample.objects, &Value::Null]).unwrap();
                decide(&sample, objects.clone(), ledger);
            }
        }
    });
}

#[test]
fn a_damaged_plan_is_opened_whole_or_refused() {
    let stored = formats::json(formats::PLAN);
    seeds::each(0..1000, move |seed| {
        if let Ok(plan) = SavedPlan::parse(&damaged(&stored, &mut Rng::with_seed(seed))) {
            let written = serde_json::to_vec(&plan).unwrap();
            assert_eq!(SavedPlan::parse(&written).unwrap(), plan);
        }
    });
}

#[test]
fn a_keep_tag_counts_among_any_other_tags() {
    const TAGS: [(&str, &str); 5] = [
        ("crossplane-kind", "vpc.ec2.aws.upbound.io"),
        ("crossplane-name", "shop-f4gwx-0123456789ab"),
        ("kubernetes.io/cluster/shop", "owned"),
        ("sigs.k8s.io/cluster-api-provider-aws/cluster/shop", "owned"),
        ("aws:cloudformation:stack-name", "shop-f4gwx"),
    ];
    seeds::each(0..1000, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut perhaps = |text: &str| match rng.bool() {
            true => mutate::text(text, rng),
            false => text.to_owned(),
        };
        let damaged = TAGS.map(|(key, value)| (perhaps(key), perhaps(value)));
        let mut tags: BTreeMap<_, _> = damaged.iter().map(|(k, v)| (&**k, &**v)).collect();
        tags.insert(KEEP, &damaged[0].1);
        assert!(Mark::in_tags(&tags).contains(&Mark::Keep));
        for name in tags.values() {
            assert!(name_before_suffix(name).is_none_or(|stem| name.starts_with(stem)));
        }
    });
}

#[test]
fn a_damaged_value_of_a_flag_is_taken_or_refused_by_the_name_of_the_flag() {
    const FLAGS: [(&str, &str); 8] = [
        ("--grace", "1h30m"),
        ("--notice", "P1DT2.5H"),
        ("--timeout", "520w 1.999999999s"),
        ("--expire-suspects", "7d"),
        ("--account", "1234-5678-9012"),
        ("--shard", "3/4"),
        ("--rate-share", "0.5"),
        ("--ledger", "s3://platform/unmoor.json"),
    ];
    let command = Mutex::new(unmoor::cli::command());
    seeds::each(0..1000, move |seed| {
        let rng = &mut Rng::with_seed(seed);
        let (flag, value) = rng.choice(FLAGS).unwrap();
        let word = format!("{flag}={}", mutate::text(value, rng));
        let words = ["unmoor", "collect", &word];
        let parsed = command.lock().unwrap().try_get_matches_from_mut(words);
        if let Err(refusal) = parsed {
            assert_ne!(refusal.kind(), clap::error::ErrorKind::UnknownArgument);
            assert!(refusal.to_string().contains(flag), "{refusal}");
        }
    });
}

/// Damages about one in five of the ARNs in a reply, and leaves its XML or JSON sound.
fn with_damaged_arns(reply: &str, rng: &mut Rng) -> String {
    let is_harmless = |letter: &char| !letter.is_control();
    let pieces = reply.split_inclusive(['<', '>', '"']).map(|piece| {
        match piece
            .strip_suffix(['<', '"'])
            .filter(|it| it.starts_with("arn:"))
        {
            Some(arn) if rng.u8(..5) == 0 => {
                let damaged: String = mutate::text(arn, rng).chars().filter(is_harmless).collect();
                damaged + &piece[arn.len()..]
            }
            _ => piece.to_owned(),
        }
    });
    pieces.collect()
}

fn show(report: &Report) {
    for view in [Screen::findings, Screen::plan, Screen::outcome] {
        view(Screen::PLAIN, report);
    }
    for format in [export::csv, export::html, export::junit, export::markdown] {
        format(report, &mut io::sink()).unwrap();
    }
    export::json(report, &mut io::sink()).unwrap();
}

#[test]
fn a_whole_pass_reports_on_damaged_arns_tags_and_times_and_changes_nothing() {
    seeds::each(0..4, |seed| {
        on_a_paused_clock(async {
            let (mut sample, mut rng) = (Sample::new().await, Rng::with_seed(seed));
            let (aws, time) = (&sample.aws, mutate::extreme_time(&mut rng).to_string());
            aws.tag(&sample.leak, "node.k8s.amazonaws.com/createdAt", &time);
            for id in aws.ids() {
                for (key, value) in aws.tags(&id).unwrap() {
                    if rng.u8(..10) == 0 {
                        aws.tag(&id, &key, &mutate::text(&value, &mut rng));
                    }
                }
            }
            mutate::with_extreme_times(&mut sample.ledger, &mut rng);
            mutate::with_extreme_times(&mut sample.plan, &mut rng);
            let ledger = document::decode(sample.ledger.to_string().as_bytes()).unwrap();
            let saved = SavedPlan::parse(&damaged(&sample.plan, &mut rng)).ok();

            let role = mutate::text("arn:aws:iam::210987654321:role/ci/unmoor", &mut rng);
            let rng = Mutex::new(rng);
            let mut settings = rewriting::settings(aws, move |reply| {
                with_damaged_arns(reply, &mut rng.lock().unwrap())
            });
            if let Ok(mut pass) = demo::pass(aws, &settings, Arc::new(DumpSource::default())).await
            {
                pass.engine.sources = Arc::clone(&sample.pass.engine.sources);
                pass.engine.policy = sample.pass.engine.policy.clone();
                let restore = |stored: &mut Ledger| stored.clone_from(&ledger);
                pass.engine.ledger.own().update(&restore).await.unwrap();
                show(&pass.scan(&[]).await.unwrap());
                let request = Request {
                    saved,
                    ..Request::default()
                };
                // The checker may refuse a plan that was made from nonsense.
                if let Ok(proposal) = pass.propose(request).await {
                    show(proposal.report());
                }
            }
            settings.assume_roles = vec![role];
            drop(unmoor_aws::connect(&settings).await);
            assert_eq!(aws.mutations(), []);
        });
    });
}
