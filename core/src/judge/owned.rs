//! What a resource's owners, or their marks, say about it.

use super::Court;
use super::case::Case;
use super::roster::Member;
use super::stacks::Stacks;
use super::ties::{Reach, Tie, bears_mark};
use crate::{Brake, Doubt, Evidence, OwnerBrake, Proof, Resource, Verdict};

impl<'a> Court<'a> {
    /// Opens a resource's case with what its owners, their marks and AWS say.
    pub(super) fn open(&self, resource: &Resource, ties: &[Tie], stacks: &mut Stacks<'a>) -> Case {
        let mut case = Case::new();
        let deciding = self.deciding(ties);
        let (live, ended): (Vec<_>, Vec<_>) =
            deciding.into_iter().partition(|t| self.of(t).is_live());
        let ended = self.without_superseded(&ended);

        self.hear_ended(resource, &ended, &mut case);
        if let Some(tie) = live
            .iter()
            .find(|tie| tie.reach == Reach::Named)
            .or(live.first())
        {
            let member = self.of(tie);
            let evidence = if tie.reach == Reach::Named {
                Evidence::Claimed
            } else {
                Evidence::BearsMarkOf
            };
            case.evidence = vec![evidence(member.name())];
            case.presumption = Verdict::Owned;
            case.stack = Some(member.stack.clone());
        } else if case.presumption == Verdict::Unmanaged {
            self.hear_marks(resource, ties, &mut case, stacks);
        }
        case.concerns_owner = case.is_decided();
        self.add_aws_proofs(resource, &ended, &mut case);
        case
    }

    pub(super) fn of(&self, tie: &Tie) -> &'a Member<'a> {
        &self.roster.members[tie.member]
    }

    /// The live owners that refer to a resource without owning it.
    pub(super) fn referrers(&self, at: usize) -> Vec<String> {
        /// Enough to show in a report. A subnet may have thousands.
        const SHOWN: usize = 3;
        let ties = self.ties[at].iter();
        let referring = ties.filter(|tie| matches!(tie.reach, Reach::Referred | Reach::Part));
        let live = referring
            .map(|tie| self.of(tie))
            .filter(|member| member.is_live());
        live.take(SHOWN).map(Member::name).collect()
    }

    /// The ties that have a say. An id outranks a mark, so the nearest owner decides.
    fn deciding(&self, ties: &[Tie]) -> Vec<Tie> {
        let nearest = ties
            .iter()
            .find(|tie| tie.reach == Reach::Named && tie.proves);
        let inside = ties.iter().any(|tie| tie.proves);
        let has_say = |tie: &&Tie| match (tie.reach, nearest) {
            (Reach::Named, _) | (Reach::Marked, None) => true,
            // A live owner elsewhere may be about to adopt what bears its mark.
            (Reach::Marked, Some(nearest)) => {
                self.of(tie).is_live()
                    && (self.of(tie).stack != self.of(nearest).stack
                        || self.of(tie).owner().object == self.of(nearest).owner().object)
            }
            (Reach::Loose, _) => !inside && self.of(tie).is_live(),
            (Reach::Duplicate | Reach::Referred | Reach::Part, _) => false,
        };
        ties.iter().filter(has_say).copied().collect()
    }

    /// Drops the owners that were gone before a later one, which took the resource over, ended.
    fn without_superseded(&self, ties: &[Tie]) -> Vec<Tie> {
        let succeeds = |later: &Member, earlier: &Member| {
            let ended = later.owner().deleted_at.unwrap_or(later.record.seen_at);
            !earlier.exists()
                && later.owner().created >= earlier.owner().created
                && later.record.seen_at > earlier.record.seen_at
                && ended.as_second() >= earlier.record.seen_at.as_second()
        };
        let stands = |tie: &&Tie| {
            !ties
                .iter()
                .any(|t| t.proves && succeeds(self.of(t), self.of(tie)))
        };
        ties.iter().filter(stands).copied().collect()
    }

    /// Hears the owners that are not live. There is proof only if every one of them gives it.
    fn hear_ended(&self, resource: &Resource, ties: &[Tie], case: &mut Case) {
        let lifted = self.recall.record(resource).map(|record| &record.lifted);
        let mut latest: Option<&Proof> = None;
        let mut unanimous = true;
        for tie in ties {
            let member = self.of(tie);
            let is_lifted = lifted.is_some_and(|lifted| lifted.contains(&member.owner().uid));
            let brake = member
                .brakes
                .iter()
                .find(|(_, brake)| **brake != OwnerBrake::DebrisOptOut);
            if let Some((holder, brake)) = brake.filter(|_| !is_lifted) {
                case.brake = Some(Brake::Owner(holder.object.to_string(), (*brake).clone()));
            }
            if !tie.proves {
                continue;
            }
            case.stack = Some(member.stack.clone());
            case.presumption = Verdict::Suspect;
            match &member.outcome {
                Some(Ok(proof)) => latest = latest.filter(|p| p.at >= proof.at).or(Some(proof)),
                Some(Err(doubt)) => {
                    unanimous = false;
                    if !case.evidence.contains(&Evidence::Doubt(doubt.clone())) {
                        case.suspect(doubt.clone());
                    }
                }
                None => {}
            }
        }
        case.proofs.extend(latest.filter(|_| unanimous).cloned());

        let mut marking = ties.iter().map(|tie| self.of(tie));
        if case.presumption == Verdict::Unmanaged
            && let Some(member) = marking.find(|member| bears_mark(resource, member.owner()))
        {
            case.stack = Some(member.stack.clone());
            let doubt = member.outcome.clone().and_then(Result::err);
            case.suspect(doubt.unwrap_or_else(|| Doubt::WeakClaim(member.name())));
        }
    }

    /// With no owner to speak for it, a resource's marks make it at most a suspect.
    fn hear_marks(
        &self,
        resource: &Resource,
        ties: &[Tie],
        case: &mut Case,
        stacks: &mut Stacks<'a>,
    ) {
        let Some(mark) = resource.marks.iter().find(|mark| mark.names_an_owner()) else {
            return;
        };
        // AWS copies an owner's tags to some of the things that it makes for the owner's resource.
        if resource.linked(crate::Relation::SweptBy).next().is_some() {
            return;
        }
        match ties.iter().find(|tie| tie.reach == Reach::Duplicate) {
            Some(original) => {
                case.suspect(Doubt::Duplicate(self.of(original).name()));
                case.stack = Some(stacks.alone(resource));
            }
            None => {
                case.suspect(Doubt::MarkOnly(mark.clone()));
                case.stack = Some(stacks.by_marks(resource));
            }
        }
    }
}
