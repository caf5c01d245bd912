//! Joins what was read of single objects into a listing of owners.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use unmoor_core::{ClusterUid, Completeness, Gap, GapImpact, OwnerListing, References, Role};

use crate::Error;
use crate::object::Malformed;
use crate::systems::{Context, KindReader, ParsedObject, Referrer, Selection};

/// A failed read of Kubernetes.
pub(crate) fn gap(origin: &str, what: &str, message: impl ToString, impact: GapImpact) -> Gap {
    Gap {
        source: format!("kubernetes:{what} {origin}"),
        message: message.to_string(),
        account: None,
        impact,
    }
}

/// The gap that an unreadable object leaves.
pub(crate) fn malformed(origin: &str, source: &KindReader, cause: &Malformed) -> Gap {
    let message = format!("{cause}. Mend or remove that object");
    gap(origin, &source.api.resource(), message, source.impact())
}

/// What has been read from one cluster or dump so far.
pub(crate) struct ListingBuilder<'a> {
    origin: &'a str,
    objects: Vec<(&'a KindReader, Arc<ParsedObject>)>,
    gaps: Vec<Gap>,
    missed_owners: bool,
    forbidden: BTreeSet<String>,
    references: References,
    selection: Option<Selection>,
}

impl<'a> ListingBuilder<'a> {
    pub fn new(origin: &'a str) -> Self {
        Self {
            origin,
            objects: Vec::new(),
            gaps: Vec::new(),
            missed_owners: false,
            forbidden: BTreeSet::new(),
            references: References::default(),
            selection: None,
        }
    }

    /// Says that a person chose the kinds, so that one which is missing may exist all the same.
    pub fn chosen_as(self, selection: Option<Selection>) -> Self {
        Self { selection, ..self }
    }

    pub fn add(
        &mut self,
        source: &'a KindReader,
        parsed: Result<impl Into<Arc<ParsedObject>>, Malformed>,
    ) {
        match parsed {
            Ok(parsed) => self.objects.push((source, parsed.into())),
            Err(cause) => self.miss(source, malformed(self.origin, source, &cause)),
        }
    }

    pub fn miss(&mut self, source: &KindReader, gap: Gap) {
        self.missed_owners |= source.feeds_ledger();
        self.gaps.push(gap);
        self.miss_references(source);
    }

    fn miss_references(&mut self, source: &KindReader) {
        let what = source.api.resource();
        self.references.add_unread(&what, source.could_name());
    }

    /// Notes that a kind could not be listed. If no verdict depends on it, a refusal is no gap:
    /// reports are whole without it, and it blocks only the deletion of what it could name.
    pub fn fail(&mut self, source: &KindReader, error: Error) {
        let what = source.api.resource();
        if source.only_refers() && error.code() == Some(403) {
            self.forbidden.insert(what);
            self.miss_references(source);
        } else {
            self.miss(source, gap(self.origin, &what, error, source.impact()));
        }
    }

    /// Completes each owner from the others. `Whole` is lowered if an owner was missed.
    pub fn finish(
        mut self,
        sources: &[KindReader],
        cluster: ClusterUid,
        completeness: Completeness,
        at: Timestamp,
    ) -> (OwnerListing, Vec<Gap>) {
        let completeness = match completeness {
            Completeness::Whole if self.missed_owners => Completeness::Partial,
            other => other,
        };
        let facts = self.objects.iter().filter_map(|(_, it)| it.fact.as_deref());
        let context = Context::new(sources, facts);
        let mut listing = OwnerListing::new(cluster, completeness, at, Vec::new());
        listing.forbidden = self.forbidden;
        listing.references = self.references;
        let objects = || self.objects.iter().map(|(source, it)| (*source, &**it));
        Referrer::add_all(objects().map(|(_, it)| it), &mut listing.references);
        if let Some(selection) = &self.selection {
            self.gaps
                .extend(selection.gaps(self.origin, objects(), &context));
        }
        for (source, parsed) in self.objects {
            let Some(draft) = &parsed.draft else { continue };
            let (owner, doubt) = draft.complete(source, &context);
            self.gaps
                .extend(doubt.map(|it| it.gap(self.origin, &owner)));
            if let Some(complaint) = draft.complaint.clone() {
                listing.complaints.insert(owner.uid.clone(), complaint);
            }
            if draft.is_deletion_refused {
                let usages = context.usages_of(&owner.object);
                listing.refused_deletions.insert(owner.uid.clone(), usages);
            }
            match owner.role {
                Role::NotCovered => listing.not_covered.push(owner),
                Role::Manager | Role::Group => listing.owners.push(owner.into()),
            }
        }
        (listing, self.gaps)
    }
}
