//! The table of verdicts: the first row that fits decides.

use super::case::Case;
use super::shields::Shield;
use super::{Court, Finding};
use crate::{Brake, Content, Doubt, Evidence, Ground, Proof, Resource, Search, Unread, Verdict};

impl Court<'_> {
    pub(super) fn settle(&self, resource: &Resource, mut case: Case, shield: Shield) -> Finding {
        let record = self.recall.record(resource);
        let rules = self.policy.rules_of(&resource.scope.account);
        let stands = |proof: &Proof| record.is_none_or(|r| !r.voided.contains(&proof.key));

        let offered = case.proofs.len();
        case.proofs.retain(stands);
        if case.proofs.len() < offered && case.presumption != Verdict::Owned {
            case.presumption = Verdict::Suspect;
            case.evidence.insert(0, Evidence::Doubt(Doubt::Voided));
        }
        let word = self.word_for(resource).filter(stands);
        let keys = || {
            case.proofs
                .iter()
                .chain(&word)
                .map(|proof| proof.key.clone())
                .collect()
        };
        let unowned_since = record
            .and_then(|record| record.unowned_since)
            .unwrap_or(self.now);
        let earliest = case.proofs.iter().min_by_key(|proof| proof.at);
        let is_leftover = earliest.is_some() || case.presumption == Verdict::Suspect;

        let holds_data = resource.content != Content::Configuration && !rules.delete_data;
        let brake = case
            .brake
            .clone()
            .or(shield.brake)
            .or(holds_data.then_some(Brake::Data));
        let unsearched = case.concerns_owner && self.seen.kubernetes.search == Search::NotMade;
        let unread = (shield
            .unread_owners
            .or(shield.unread_users.filter(|_| is_leftover)))
        .or(unsearched.then_some(Unread::Owners));

        let mut voids = Vec::new();
        let mut lead = Vec::new();
        let mut since = Some(earliest.map_or(unowned_since, |proof| proof.at));
        let verdict = if case.presumption == Verdict::Owned {
            // A mark may fit several owners, so it protects without undoing another's deletion.
            if !matches!(case.evidence.first(), Some(Evidence::BearsMarkOf(_))) {
                voids = keys();
            }
            since = None;
            Verdict::Owned
        } else if let Some(brake) = brake.filter(|_| is_leftover) {
            if brake.voids_proof() {
                voids = keys();
            }
            lead.push(Evidence::Brake(brake));
            lead.extend(earliest.cloned().map(Box::new).map(Evidence::Proof));
            Verdict::Retained
        } else if let Some(unread) = unread.filter(|_| case.presumption != Verdict::Retained) {
            lead.push(Evidence::Unread(unread));
            Verdict::Unknown
        } else if !is_leftover {
            since = since.filter(|_| case.presumption != Verdict::Unmanaged);
            case.presumption
        } else {
            let expired = rules.expire_suspects.is_some_and(|age| {
                !case.is_disputed() && self.now.duration_since(unowned_since) >= age
            });
            let aged = expired.then(|| Proof::new(Ground::Age, unowned_since, "age"));
            match earliest.cloned().or(word.clone()).or(aged) {
                Some(proof) => {
                    let due = proof.due(rules.grace);
                    lead.push(Evidence::Proof(Box::new(proof)));
                    lead.extend((self.now < due).then_some(Evidence::Grace(due)));
                    if self.now < due {
                        Verdict::Deleting
                    } else {
                        Verdict::Orphaned
                    }
                }
                None => Verdict::Suspect,
            }
        };

        lead.append(&mut case.evidence);
        if lead.is_empty() {
            lead.push(
                resource
                    .manager()
                    .map_or(Evidence::Unclaimed, |m| Evidence::Managed(m.into())),
            );
        }
        lead.shrink_to_fit();
        Finding {
            verdict,
            stack: case.stack,
            evidence: lead,
            since,
            whole: None,
            leader: case.leader,
            referrers: Vec::new(),
            voids,
        }
    }

    fn word_for(&self, resource: &Resource) -> Option<Proof> {
        let word = self.recall.word(resource)?;
        Some(Proof::new(
            Ground::Word(word.by.clone()),
            word.at,
            format!("word/{}", word.at),
        ))
    }
}
