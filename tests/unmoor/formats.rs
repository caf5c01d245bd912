//! Files of format 1, which every later release must open whole. Never edit them.

use serde_json::Value;
use unmoor::ledger::document;
use unmoor::pass::SavedPlan;

use crate::cli::Desk;

pub const LEDGER: &str = include_str!("../fixtures/ledger-1.json");
pub const PLAN: &str = include_str!("../fixtures/plan-1.json");

pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_ledger_of_format_1_loses_nothing() {
    let written = document::encode(&document::decode(LEDGER.as_bytes()).unwrap());
    assert_eq!(json(str::from_utf8(&written).unwrap()), json(LEDGER));
}

#[test]
fn a_plan_of_format_1_loses_nothing() {
    let plan = SavedPlan::parse(PLAN.as_bytes()).unwrap();
    assert_eq!(serde_json::to_value(plan).unwrap(), json(PLAN));
}

#[test]
fn the_history_and_the_hold_in_a_ledger_of_format_1_still_count() {
    let desk = Desk::new();
    desk.write("ledger.json", LEDGER);
    desk.orphan(&desk.suspect("shop"));
    desk.run("history --ledger ledger.json", 0)
        .prints("done delete eks:cluster cluster/shop");
    let collect = "collect --no-kubernetes --grace 0s --yes --account ACCOUNT --ledger ledger.json";
    desk.run(collect, 4);
    assert_eq!(desk.aws.mutations(), []);
}
