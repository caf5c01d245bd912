//! Compares one ledger's verdicts with the truth.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use unmoor_core::{Ledger, Verdict};

use crate::owners::{Owner, Owners};
use crate::watcher::Verdicts;

/// What happened this long before a crash may not have reached the ledger, on a busy machine.
const LAG: Duration = Duration::from_secs(3);
/// Several times as long as a dead watcher's Lease lasts.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Tally {
    name: &'static str,
    /// Since when the watcher may be blind, if it has not been ready since.
    blind_since: Option<Instant>,
    blind_spells: Vec<(Instant, Instant)>,
    checks: usize,
    /// How many owners ended with each true verdict, and each verdict that was given.
    ends: BTreeMap<(Verdict, Verdict), usize>,
    /// How many of them made a move while the watcher may have been blind.
    exposed: usize,
    faults: usize,
}

impl Tally {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            blind_since: None,
            blind_spells: Vec::new(),
            checks: 0,
            ends: BTreeMap::new(),
            exposed: 0,
            faults: 0,
        }
    }

    /// A clean stop excuses nothing that came before it.
    pub fn begin_restart(&mut self) {
        self.blind_since = Some(Instant::now());
    }

    pub fn begin_crash(&mut self) {
        self.blind_since = Some(Instant::now() - LAG);
    }

    pub fn end_restart(&mut self) {
        let spell = self.blind_since.take().map(|since| (since, Instant::now()));
        self.blind_spells.extend(spell);
    }

    pub fn assert_patience(&self) {
        let is_late = self.blind_since.is_some_and(|it| it.elapsed() > PATIENCE);
        assert!(!is_late, "{} is not ready after {PATIENCE:?}", self.name);
    }

    /// Every verdict is the true one or, for an owner that ended near a restart, `suspect`.
    pub fn check(&mut self, owners: &Owners, verdicts: &Verdicts) {
        for owner in &owners.all {
            self.checks += 1;
            let verdict = verdicts.get(&owner.vpc).copied();
            let is_excused = owner.has_ended() && self.was_exposed(owner);
            if verdict != Some(owner.truth()) && !(verdict == Some(Verdict::Suspect) && is_excused)
            {
                self.fault(owner, &format!("is {verdict:?}, not {}", owner.truth()));
            }
        }
    }

    /// Counts the owners that have ended. The scan may have replayed what the watcher should have seen.
    pub fn count(&mut self, owners: &Owners, verdicts: &Verdicts, ledger: &Ledger) {
        for owner in owners.all.iter().filter(|it| it.has_ended()) {
            let verdict = verdicts.get(&owner.vpc).unwrap_or(&Verdict::Unknown);
            *self.ends.entry((owner.truth(), *verdict)).or_default() += 1;
            let mut records = ledger.stacks.values().flat_map(|it| it.owners.values());
            if self.was_exposed(owner) {
                self.exposed += 1;
            } else if !records.any(|it| it.owner.object.name == owner.name && it.last_state.known) {
                self.fault(owner, "went unrecorded with no restart near");
            }
        }
    }

    pub fn is_sound(&self) -> bool {
        self.faults == 0
            && self
                .ends
                .contains_key(&(Verdict::Orphaned, Verdict::Orphaned))
    }

    pub fn print(&self) {
        let spells = self.blind_spells.iter().map(|(from, to)| *to - *from);
        println!(
            "{self}, in {} checks; {} ended near a restart; the longest restart took {:.0?}",
            self.checks,
            self.exposed,
            spells.max().unwrap_or_default()
        );
        for ((truth, verdict), count) in &self.ends {
            println!("  {count} that are truly {truth} were {verdict}");
        }
    }

    fn was_exposed(&self, owner: &Owner) -> bool {
        let ongoing = self.blind_since.map(|since| (since, Instant::now()));
        let mut spells = self.blind_spells.iter().copied().chain(ongoing);
        spells.any(|(from, to)| {
            let mut moves = owner.moves.iter();
            moves.any(|(sent, answered)| from <= *answered && *sent <= to)
        })
    }

    fn fault(&mut self, owner: &Owner, what: &str) {
        self.faults += 1;
        let made = &owner.fate[..owner.moves.len()];
        println!(
            "FAULT in {}: {} after {made:?} {what}",
            self.name, owner.name
        );
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let missed = self.ends.iter().filter(|((truth, it), _)| truth != it);
        write!(
            f,
            "{}: {} ended, {} missed, {} faults",
            self.name,
            self.ends.values().sum::<usize>(),
            missed.map(|(_, count)| count).sum::<usize>(),
            self.faults
        )
    }
}

/// Whether the last quarter's median is within a tenth and 2 MiB of the second's. The first warms up.
pub fn is_flat(mib: &[u64]) -> bool {
    let [second, last] = [1, 3].map(|quarter| {
        let start = mib.len() * quarter / 4;
        let end = (mib.len() * (quarter + 1) / 4).max(start + 1);
        let mut samples = mib[start..end].to_vec();
        samples.sort_unstable();
        samples[samples.len() / 2]
    });
    println!("memory: {second} MiB in the second quarter, and {last} MiB in the last");
    last <= second + second / 10 + 2
}
