//! What a webhook is told, and when.

use std::fs;
use std::sync::{Arc, Mutex};

use axum::routing::post;
use axum::{Json, Router};
use http::StatusCode;
use jiff::SignedDuration;
use serde_json::Value;
use tokio::net::TcpListener;
use unmoor::ledger::document;
use unmoor_simulator::{Fault, FaultEffect};

use crate::cli::{Desk, Ran};

const SECRET: &str = "T000-B000-hush";
const SCAN: &str = "scan --no-kubernetes --grace 0s";
const COLLECT: &str = "collect --no-kubernetes --grace 0s --yes --account ACCOUNT";

/// A webhook that keeps what it accepts.
struct Slack<'a> {
    desk: &'a Desk,
    url: String,
    state: Arc<Mutex<Channel>>,
}

#[derive(Default)]
struct Channel {
    /// The answers to the next requests, the last one first.
    refusals: Vec<StatusCode>,
    lines: Vec<String>,
}

impl<'a> Slack<'a> {
    fn new(desk: &'a Desk) -> Self {
        let state = Arc::new(Mutex::new(Channel::default()));
        let shared = Arc::clone(&state);
        let receive = async move |Json(body): Json<Value>| {
            let mut channel = shared.lock().unwrap();
            channel.refusals.pop().unwrap_or_else(|| {
                channel
                    .lines
                    .extend(body["text"].as_str().unwrap().lines().map(str::to_owned));
                StatusCode::OK
            })
        };
        let listener = desk
            .runtime
            .block_on(TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}/{SECRET}", listener.local_addr().unwrap());
        let routes = Router::new().route(&format!("/{SECRET}"), post(receive));
        desk.runtime
            .spawn(axum::serve(listener, routes).into_future());
        Self { desk, url, state }
    }

    fn refuse_once(&self, status: StatusCode) {
        self.state.lock().unwrap().refusals.push(status);
    }

    /// Runs a command, and asserts that it posts exactly one notice with each of these phrases.
    #[track_caller]
    fn hears(&self, line: &str, status: i32, phrases: &[&str]) -> Vec<String> {
        let output = self
            .desk
            .command(line)
            .arg("-vv")
            .env("UNMOOR_WEBHOOK", &self.url)
            .output();
        let ran = Ran::from(output.unwrap()).with_status(status);
        assert!(!(ran.stdout + &ran.stderr).contains(SECRET));
        let lines = std::mem::take(&mut self.state.lock().unwrap().lines);
        let fits = lines
            .iter()
            .zip(phrases)
            .all(|(line, phrase)| line.contains(phrase));
        assert!(fits && lines.len() == phrases.len(), "{lines:#?}");
        lines
    }
}

/// A leaked interface in a cluster that nothing else is amiss with.
fn leak(desk: &Desk) -> String {
    desk.orphan(
        &desk
            .aws
            .builder()
            .platform("live", &unmoor_simulator::blueprints::untagged),
    )
}

/// Moves the start of the one notice period back by two hours.
fn let_time_pass(desk: &Desk) {
    let file = desk.path(".local/state/unmoor/ledger.json");
    let text = fs::read_to_string(&file).unwrap();
    let mut stacks = document::decode(text.as_bytes())
        .unwrap()
        .stacks
        .into_values();
    let start = stacks.find_map(|stack| stack.first_reported).unwrap();
    let earlier = start - SignedDuration::from_hours(2);
    fs::write(file, text.replace(&start.to_string(), &earlier.to_string())).unwrap();
}

#[test]
fn a_suspect_is_told_once_with_a_command_that_works_and_once_more_when_it_is_collected() {
    let desk = Desk::new();
    let shop = desk.suspect("shop");
    let slack = Slack::new(&desk);
    desk.run(SCAN, 0);
    slack.refuse_once(StatusCode::TOO_MANY_REQUESTS);
    let told = slack.hears(SCAN, 0, &["is suspect"]).remove(0);
    slack.hears(COLLECT, 0, &[]);

    let (_, command) = told.split_once("For the evidence: `unmoor ").unwrap();
    desk.run(command.trim_end_matches('`'), 0)
        .prints("suspect stack shop");
    desk.run("approve shop --no-kubernetes", 0);
    slack.refuse_once(StatusCode::NOT_FOUND);
    slack.hears(COLLECT, 1, &[]);
    assert!(!desk.aws.exists(&shop.network.vpc));
    slack.hears(COLLECT, 0, &["was collected"]);
    slack.hears(COLLECT, 0, &[]);
}

#[test]
fn the_notice_period_counts_from_a_warning_that_arrived() {
    let desk = Desk::new();
    let leak = leak(&desk);
    let slack = Slack::new(&desk);
    let collect = format!("{COLLECT} --notice 1h");
    slack.hears(SCAN, 0, &["`unmoor collect --stack s-"]);
    let_time_pass(&desk);
    slack.refuse_once(StatusCode::FORBIDDEN);
    slack.hears(&collect, 1, &[]);
    let_time_pass(&desk);
    let warning = slack
        .hears(&collect, 0, &["It will be collected after"])
        .remove(0);
    assert!(warning.contains("To keep it: `unmoor keep s-"));
    slack.hears(&collect, 0, &[]);
    slack.hears(SCAN, 0, &[]);
    assert!(desk.aws.exists(&leak));

    let_time_pass(&desk);
    slack.hears(&collect, 0, &["was collected: 1 resource deleted"]);
    assert!(!desk.aws.exists(&leak));
}

#[test]
fn a_step_that_keeps_failing_is_told_once() {
    let desk = Desk::new();
    leak(&desk);
    desk.aws
        .inject(Fault::new(FaultEffect::Denied).action("DeleteNetworkInterface"));
    let slack = Slack::new(&desk);
    slack.hears(COLLECT, 1, &["will be collected", "is blocked"]);
    slack.hears(COLLECT, 1, &[]);
}

#[test]
fn a_cap_is_told_once_with_the_command_that_clears_it() {
    let desk = Desk::new();
    desk.suspect("shop");
    let slack = Slack::new(&desk);
    let collect = format!("{COLLECT} --expire-suspects 0s --max-clusters 0");
    slack.hears(
        &collect,
        4,
        &["will be collected", "`unmoor approve --proven s-"],
    );
    slack.hears(&collect, 4, &[]);
}

#[test]
fn a_webhook_that_is_not_there_fails_the_run_without_showing_its_url_or_losing_the_report() {
    let desk = Desk::new();
    let shop = desk.suspect("shop");
    let [port] = crate::support::process::free_ports();
    let line = format!("{SCAN} -o json --webhook http://127.0.0.1:{port}/{SECRET}");
    let ran = desk.run(&line, 1).logs("cannot post to the webhook");
    assert!(!ran.stderr.contains(SECRET));
    assert_eq!(ran.verdict_of(&shop.cluster), "suspect");
}

#[test]
fn a_run_that_times_out_is_told() {
    let desk = Desk::new();
    desk.aws.set_time_scale(1.0);
    desk.suspect("shop");
    let collect = format!("{COLLECT} --claim shop --timeout 20s");
    Slack::new(&desk).hears(&collect, 3, &["will be collected", "--timeout ran out"]);
}

#[test]
fn a_run_that_times_out_before_it_has_read_anything_is_told_too() {
    let desk = Desk::new();
    desk.aws.set_latency(std::time::Duration::from_secs(3600));
    let collect = format!("{COLLECT} --timeout 2s");
    Slack::new(&desk).hears(&collect, 1, &["before all was read"]);
}

#[test]
fn a_stack_in_which_only_an_owner_hangs_is_told_once_for_each_later_deletion() {
    let desk = Desk::new();
    let slack = Slack::new(&desk);
    let workgroup = |name: &str, deleted: &str| {
        serde_json::json!({
            "apiVersion": "athena.aws.upbound.io/v1beta1",
            "kind": "Workgroup",
            "metadata": {
                "name": name,
                "uid": name,
                "labels": {"crossplane.io/composite": "shop-f4gwx"},
                "deletionTimestamp": deleted,
                "finalizers": ["finalizer.managedresource.crossplane.io"],
            },
            "spec": {"forProvider": {}},
        })
    };
    let first = workgroup("queries", "2020-01-01T00:00:00Z");
    let second = workgroup("audits", "2020-01-02T00:00:00Z");
    for (owners, phrases) in [
        (vec![&first], &["shop-f4gwx has 1 hanging owner"][..]),
        (vec![&first], &[]),
        (vec![&first, &second], &["Workgroup audits: it has hung"]),
        (vec![&first], &[]),
    ] {
        let list = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": owners});
        desk.write("owners.json", &list.to_string());
        slack.hears("scan --manifests owners.json", 0, phrases);
    }
}
