//! Gives every resource a verdict, with its evidence.

use jiff::Timestamp;
use unmoor_core::{Judgement, Ledger, Observation, Policy};

use crate::brakes::{self, KeptStacks};
use crate::inputs::Inputs;
use crate::leaks::Leaks;
use crate::owners::{self, KnownOwners};
use crate::safeguards::Safeguards;
use crate::stacks::Stacks;
use crate::stages::{
    Findings, by_owner, clusters, debris, made_for, named_only, parts, running, unmarked,
};
use crate::verdict_table::VerdictTable;
use crate::{cluster_needs, owner_audit, trail, usage};

/// Judges an observation. Call [`Ledger::record_owners`] with each of its listings first, so that the
/// ledger has the owners' latest state.
pub fn judge(
    observation: &Observation,
    ledger: &Ledger,
    policy: &Policy,
    now: Timestamp,
) -> Judgement {
    // Owners come first, with what each one's deletion proves, since every stage asks about them.
    let unrecorded = owners::unrecorded(&observation.sources, ledger);
    let owners = KnownOwners::new(observation, ledger, &unrecorded, policy);
    let inputs = Inputs::new(observation, ledger, policy, now, &owners);
    // A leak takes neither the verdict of its live cluster nor its brakes, so leaks are found first.
    let leaks = Leaks::find(&inputs);

    // A kept stack keeps all that its members need, and only the verdicts tell who those are.
    let judgement = run_stages(&inputs, &leaks, &KeptStacks::default());
    let kept = brakes::kept_stacks(&inputs, &judgement);
    if kept.is_empty() {
        judgement
    } else {
        run_stages(&inputs, &leaks, &kept)
    }
}

/// Each stage decides some of the resources that those before it left open. It gathers their
/// facts, and the one [`VerdictTable`] turns those into verdicts.
fn run_stages(inputs: &Inputs, leaks: &Leaks, kept: &KeptStacks) -> Judgement {
    // Brakes and gaps reach all that a resource needs, so they are spread before any verdict.
    let table = VerdictTable::new(inputs, leaks, Safeguards::new(inputs, leaks, kept));
    let mut stacks = Stacks::new(inputs);
    let mut findings = Findings::none(inputs);

    // The nearest owner decides, so what has an owner of its own never follows anything else.
    findings.extend(by_owner::judge(&table, &mut stacks));
    // Clusters take their verdicts from their owners or from their machines, which have theirs now.
    let clusters = clusters::find(&table, &findings, &mut stacks);
    // Debris takes the verdict of its cluster.
    findings.extend(debris::judge(&table, &findings, &clusters, &mut stacks));
    running::flag_clusters(inputs, &clusters, &mut findings, &mut stacks);
    // A bare name is the weakest tie to an owner, so it counts only for what is no debris.
    findings.extend(named_only::judge(&table, &findings, &mut stacks));
    // What nothing marks is a suspect if it holds a leftover, and all of those are known now.
    findings.extend(unmarked::judge(&table, &findings, &mut stacks));
    // An interface follows its machine, which may be debris or unmarked.
    findings.extend(made_for::judge(&table, &findings, &clusters, &mut stacks));
    // Parts come last, since any resource can have them.
    findings.extend(parts::judge(inputs, &findings, &mut stacks));

    let mut findings = findings.into_complete();
    cluster_needs::add_referrers(inputs, &mut findings);
    cluster_needs::block_roles_without_service_accounts(inputs, &mut findings);
    let usage = usage::weigh(inputs, &findings, &clusters);
    drop((table, clusters));
    let audit = owner_audit::of_owners(inputs, &findings);
    Judgement {
        stacks: stacks.finish(&findings),
        trail: trail::cited_events(&inputs.trail, &findings),
        findings,
        usage,
        sources_read: (inputs.observation.sources.listings.iter())
            .map(|it| it.cluster.clone())
            .collect(),
        young_leaks: leaks.young.clone(),
        owners: audit.findings,
        releasable: audit.releasable,
        owner_updates: audit.updates,
        forgettable: audit.forgettable,
        keeps: inputs.ledger.header.keeps.keys().cloned().collect(),
    }
}
