//! The CPU time and memory of the real binary on a fleet, and how they grow with its size:
//! `cargo bench --bench fleet`. It needs Linux's `/proc`.
#![cfg(test)]

mod shapes;
mod site;
#[path = "../support/mod.rs"]
pub mod support;

use unmoor::demo::CrossplaneStack;
use unmoor_simulator::Builder;
use unmoor_simulator::blueprints::Platform;

use self::site::Site;

const ACCOUNTS: usize = 40;
const OWNERS: usize = 20_000;
/// One stack in this many is deleted at first.
const DELETED_ONE_IN: usize = 10;

const PLAN: &str = "collect --dry-run --ledger ledger.json";
const COLLECT: &str = "collect --yes --claim team-0 --ledger ledger.json";

#[tokio::main]
async fn main() {
    println!("| world | run | resources | owners | steps | calls | CPU s | peak MiB |");
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    let sizes = [
        (PLAN, 500),
        (PLAN, 5_000),
        (PLAN, 50_000),
        (COLLECT, 50),
        (COLLECT, 500),
    ];
    for (line, size) in sizes {
        lopsided("interfaces in one VPC", size, shapes::leak_interfaces, line).await;
        lopsided("groups in a chain", size, shapes::chain_groups, line).await;
    }
    lopsided(
        "interfaces in one VPC",
        5_000,
        shapes::leak_interfaces,
        COLLECT,
    )
    .await;
    fleet(ACCOUNTS / 10, OWNERS / 10).await;
    fleet(ACCOUNTS, OWNERS).await;
}

async fn fleet(accounts: usize, owners: usize) {
    let site = Site::new(accounts).await;
    let stacks = shapes::fleet(&site, owners).await;
    let deleted = stacks.iter().step_by(DELETED_ONE_IN);
    site.kubernetes.delete_crowd(deleted).await;
    let world = format!("{accounts} accounts, a tenth deleted");
    // The first finds the ledger empty.
    for _ in 0..2 {
        row(&site, &world, "scan --ledger ledger.json").await;
    }
    row(&site, &world, PLAN).await;
    row(
        &site,
        &world,
        "scan --ledger cluster --ledger-namespace default",
    )
    .await;
    for format in ["json", "yaml"] {
        let line = format!("scan --manifests {} --ledger none", site.dump(format));
        row(&site, &world, &line).await;
    }
    row(&site, &world, COLLECT).await;

    site.kubernetes.delete_crowd(stacks.iter()).await;
    let world = format!("{accounts} accounts, all deleted");
    row(&site, &world, PLAN).await;
}

/// One deleted stack, with very many of one thing.
async fn lopsided(what: &str, size: usize, add: fn(&Builder, &Platform, usize), line: &str) {
    let site = Site::new(1).await;
    let stacks = [CrossplaneStack::new(&site.accounts[0], "team-0")];
    add(&site.accounts[0], &stacks[0].platform, size);
    site.kubernetes.create_crowd(&stacks).await;
    site.kubernetes.delete_crowd(stacks.iter()).await;
    let world = format!("{size} {what}");
    row(&site, &world, line).await;
}

async fn row(site: &Site, world: &str, line: &str) {
    let (usage, report) = site.run(line).await;
    let resources: usize = report.resources.iter().map(|it| 1 + it.parts.len()).sum();
    println!(
        "| {world} | `{line}` | {resources} | {} | {} | {} | {:.2} | {} |",
        report.coverage.owners,
        report.steps.len(),
        site.aws.calls().len(),
        usage.cpu.as_secs_f64(),
        usage.peak_mib,
    );
}
