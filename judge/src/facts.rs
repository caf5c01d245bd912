//! What is known about a resource before brakes, gaps and the clock have their say.

use std::sync::Arc;

use jiff::Timestamp;
use unmoor_core::{
    Brake, Cause, Doubt, Evidence, Finding, Maker, Proof, ResourceIndex, StackId, Unread, Verdict,
};

/// What a stage has gathered about one resource, for the verdict table to decide on.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
    /// Never `deleting` or `orphaned`, which take a proof.
    pub verdict_without_proof: Verdict,
    pub cause_without_proof: Cause,
    pub evidence: Vec<Evidence>,
    pub proofs: Vec<Arc<Proof>>,
    /// The proofs that the mark of another owner or manager voids.
    pub voided_proofs: Vec<Arc<Proof>>,
    /// The signs that someone still wants it.
    pub signs_wanted: Vec<Doubt>,
    /// When the youngest owner that named it, and is no longer live, was made.
    pub last_claimed: Option<Timestamp>,
    /// The brake that one of its own owners puts on it.
    pub brake: Option<Brake>,
    /// Whether the owners that could give proof all said that it may be emptied.
    pub may_be_emptied: bool,
    pub stack: Option<StackId>,
    pub maker: Option<Maker>,
    pub made_for: Option<ResourceIndex>,
    /// Whether the verdict comes from an owner or an owner's mark.
    pub concerns_owner: bool,
}

impl Default for Facts {
    fn default() -> Self {
        Self {
            verdict_without_proof: Verdict::Unmanaged,
            cause_without_proof: Cause::Unclaimed,
            evidence: Vec::new(),
            proofs: Vec::new(),
            voided_proofs: Vec::new(),
            signs_wanted: Vec::new(),
            last_claimed: None,
            brake: None,
            may_be_emptied: false,
            stack: None,
            maker: None,
            made_for: None,
            concerns_owner: false,
        }
    }
}

impl Facts {
    /// Whether anything ties it to an owner or a cluster yet.
    pub fn is_attributed(&self) -> bool {
        self.verdict_without_proof != Verdict::Unmanaged || !self.proofs.is_empty()
    }

    /// Whether it would be `deleting`, `orphaned` or `suspect` if nothing held it.
    pub fn is_leftover_before_brakes(&self) -> bool {
        self.verdict_without_proof == Verdict::Suspect || !self.proofs.is_empty()
    }

    pub fn earliest_proof(&self) -> Option<&Arc<Proof>> {
        self.proofs.iter().min_by_key(|proof| proof.at)
    }

    /// Sets the verdict that it gets if no proof holds.
    pub fn presume(&mut self, verdict: Verdict, cause: Cause) {
        (self.verdict_without_proof, self.cause_without_proof) = (verdict, cause);
    }

    pub fn suspect(&mut self, doubt: Doubt) {
        self.presume(Verdict::Suspect, Cause::Doubt);
        self.signs_wanted
            .extend(doubt.shows_wanted().then(|| doubt.clone()));
        self.evidence.push(Evidence::Doubt(doubt));
    }

    pub fn unknown(&mut self, unread: Unread) {
        self.presume(Verdict::Unknown, Cause::Unread);
        self.evidence.push(Evidence::Unread(unread));
    }

    /// Drops the proofs that were voided earlier. What loses its last one is a suspect.
    pub fn retain_proofs(&mut self, stands: impl Fn(&Proof) -> bool) {
        let had_proof = !self.proofs.is_empty();
        self.proofs.retain(|proof| stands(proof));
        if had_proof && self.proofs.is_empty() && self.verdict_without_proof != Verdict::Owned {
            self.suspect(Doubt::Voided);
            self.evidence.rotate_right(1);
        }
    }

    /// Takes the signs that someone wants another resource, which this one is tied to.
    pub fn share_signs_wanted(&mut self, other: &Finding) {
        let signs_wanted = other.signs_wanted.iter().cloned();
        self.evidence
            .extend(signs_wanted.clone().map(Evidence::Doubt));
        self.signs_wanted.extend(signs_wanted);
    }

    /// Takes the proof or else the verdict of what made it, with the reasons.
    pub fn follow(&mut self, maker: Maker, finding: &Finding) {
        self.evidence.push(match &maker {
            Maker::Cluster(name) => Evidence::DebrisOf(name.to_string()),
            Maker::Resource(id) => Evidence::MadeFor(id.clone()),
        });
        (self.maker, self.stack) = (Some(maker), finding.stack.clone());
        match (finding.proof(), finding.verdict) {
            (Some(proof), _) => {
                // It is only suspect should this proof turn out to be void for it.
                self.presume(Verdict::Suspect, Cause::Doubt);
                self.proofs.push(proof.clone());
            }
            (None, verdict @ (Verdict::Owned | Verdict::Unmanaged)) => {
                self.presume(verdict, Cause::Inherited);
            }
            (None, verdict) => {
                self.presume(verdict, Cause::Inherited);
                self.evidence.extend(finding.evidence.iter().cloned());
                self.signs_wanted
                    .extend(finding.signs_wanted.iter().cloned());
            }
        }
    }
}
