//! The claims of some owners, by the resources that they fit.

use hashbrown::HashMap;
use unmoor_core::{Basis, Kind, Mark, Owner, OwnerClaim, Resource, Target, may_be_equal};

/// The ways in which an owner can name a resource.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Id(&'a str),
    Name(&'a Kind, &'a str),
    /// By its mark, while it has no id or name to go by.
    Mark(&'a Kind, &'a Mark),
}

/// One claim, and the owner that makes it.
pub(crate) type Claimant<'a> = (&'a Owner, &'a OwnerClaim);

pub(crate) struct Claims<'a>(HashMap<Key<'a>, Vec<Claimant<'a>>>);

impl<'a> Claims<'a> {
    pub fn new(owners: impl Iterator<Item = &'a Owner>) -> Self {
        let mut claims: HashMap<_, Vec<_>> = HashMap::new();
        for owner in owners {
            for claim in owner.claims.iter().filter(|it| it.basis != Basis::Hosted) {
                for key in keys(owner, claim) {
                    claims.entry(key).or_default().push((owner, claim));
                }
            }
        }
        Self(claims)
    }

    pub fn by_id(&self, resource: &'a Resource) -> impl Iterator<Item = Claimant<'a>> {
        self.under(Key::Id(resource.id.as_str()))
    }

    /// Those that name it by its id, or by its name where they may work.
    pub fn naming(&self, resource: &'a Resource) -> impl Iterator<Item = Claimant<'a>> {
        let name = resource.name.as_deref().unwrap_or_default();
        let by_name = self.under(Key::Name(&resource.kind, name));
        let by_name = by_name.filter(move |(owner, _)| may_work_where(owner, resource));
        self.by_id(resource).chain(by_name)
    }

    /// Those that name nothing yet, and whose mark it bears.
    pub fn by_mark(&self, resource: &'a Resource) -> impl Iterator<Item = Claimant<'a>> {
        let marks = resource.marks.iter();
        let marking = marks.flat_map(move |mark| self.under(Key::Mark(&resource.kind, mark)));
        marking.filter(move |(owner, _)| may_work_where(owner, resource))
    }

    fn under(&self, key: Key<'a>) -> impl Iterator<Item = Claimant<'a>> {
        self.0.get(&key).into_iter().flatten().copied()
    }
}

fn keys<'a>(owner: &'a Owner, claim: &'a OwnerClaim) -> Vec<Key<'a>> {
    let names_any = || {
        owner
            .claims
            .iter()
            .any(|it| it.basis.is_ownership() && it.target.named_kind().is_some())
    };
    match &claim.target {
        Target::Id { id, .. } => vec![Key::Id(id.as_str())],
        Target::Name { kind, name } => vec![Key::Name(kind, name)],
        Target::OneMarked { kind } if !names_any() => owner
            .marks
            .iter()
            .map(|mark| Key::Mark(kind, mark))
            .collect(),
        Target::OneMarked { .. } | Target::AllMarked(_) => Vec::new(),
    }
}

/// False only if the owner says that it works in another account or region.
pub(crate) fn may_work_where(owner: &Owner, resource: &Resource) -> bool {
    owner.account.iter().all(|it| *it == resource.scope.account)
        && may_be_equal(&owner.region, &resource.scope.region)
}
