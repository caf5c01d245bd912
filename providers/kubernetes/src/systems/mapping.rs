//! What each kind of object manages in AWS, for the systems that mirror AWS's API kind by kind.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use unmoor_core::{Kind, OwnerRole};

use super::aws::{self, AwsKind, Family, Manages};
use super::{OwnerKind, Purpose};

/// What the objects of one kind manage.
#[derive(Debug)]
pub(super) enum Mapping {
    /// One resource, whose id is in this field of the status.
    One(&'static AwsKind, &'static str),
    /// One resource that it adopts and never deletes.
    Adopted(&'static AwsKind),
    /// A VPC's default of this kind, which goes only with the VPC.
    Default(&'static AwsKind),
    /// A part of the resources that these fields name. It is gone when any of them is. With none, it
    /// only needs what its spec names, and is never released.
    Part(Vec<(&'static str, &'static AwsKind)>),
}

/// The mappings of one family, by service and kind.
type Services = BTreeMap<&'static str, BTreeMap<&'static str, Mapping>>;

/// The table of kinds, from the owners' side.
static MAPPINGS: LazyLock<BTreeMap<Family, Services>> = LazyLock::new(|| {
    let mut families = BTreeMap::<_, Services>::new();
    let mut add = |family, service, kind, mapping| {
        let kinds = families
            .entry(family)
            .or_default()
            .entry(service)
            .or_default();
        match (kinds.get_mut(kind), mapping) {
            (Some(Mapping::Part(known)), Mapping::Part(more)) => known.extend(more),
            (_, mapping) => _ = kinds.insert(kind, mapping),
        }
    };
    for &row in aws::ALL {
        for owners in row.owners {
            for &manages in owners.kinds {
                add(
                    owners.family,
                    owners.service,
                    manages.kind(),
                    Mapping::new(row, manages),
                );
            }
        }
    }
    for &(family, service, kinds) in aws::REFERRER_KINDS {
        for &kind in kinds {
            add(family, service, kind, Mapping::Part(Vec::new()));
        }
    }
    families
});

pub(super) fn find(family: Family, group: &str, kind: &str) -> Option<&'static Mapping> {
    MAPPINGS
        .get(&family)?
        .get(family.service(group)?)?
        .get(kind)
}

/// The service and kind of each of a family's objects that own a resource.
pub(super) fn owner_kinds(family: Family) -> impl Iterator<Item = (&'static str, &'static str)> {
    let services = MAPPINGS.get(&family).into_iter().flatten();
    services.flat_map(|(&service, kinds)| {
        let owners = kinds.iter().filter(|(_, it)| it.resource().is_some());
        owners.map(move |(&kind, _)| (service, kind))
    })
}

pub(super) fn purpose(mapping: Option<&Mapping>) -> Purpose {
    mapping.map_or(Purpose::NotCovered, |it| {
        Purpose::Manager([it.manages(), it.part_of()].concat())
    })
}

pub(super) fn role(mapping: Option<&Mapping>) -> OwnerRole {
    mapping.map_or(OwnerRole::NotCovered, |_| OwnerRole::Managing)
}

pub(super) fn describe(family: Family, domain: &str) -> Vec<OwnerKind> {
    let services = MAPPINGS.get(&family).into_iter().flatten();
    let rows = services.flat_map(|(service, kinds)| {
        kinds.iter().map(move |(kind, mapping)| OwnerKind {
            manages: mapping.manages(),
            part_of: mapping.part_of(),
            ..OwnerKind::new(format!("{service}.{domain}"), kind)
        })
    });
    rows.collect()
}

impl Mapping {
    /// Whether its own resource has no row, so that only what it needs is read.
    pub fn only_refers(&self) -> bool {
        matches!(self, Self::Part(wholes) if wholes.is_empty())
    }

    fn new(row: &'static AwsKind, manages: Manages) -> Self {
        match manages {
            Manages::One(_) => Self::One(row, row.id_field),
            Manages::Requested(_, id_field) => Self::One(row, id_field),
            Manages::Adopted(_) => Self::Adopted(row),
            Manages::Default(_) => Self::Default(row),
            Manages::Part(_, field) => Self::Part(vec![(field, row)]),
        }
    }

    /// The kind of the one resource that it can give proof for.
    pub fn resource(&self) -> Option<&'static AwsKind> {
        match *self {
            Self::One(kind, _) | Self::Adopted(kind) => Some(kind),
            Self::Default(_) | Self::Part(_) => None,
        }
    }

    fn manages(&self) -> Vec<Kind> {
        self.resource().iter().map(|it| it.kind()).collect()
    }

    fn part_of(&self) -> Vec<Kind> {
        match self {
            Self::One(..) | Self::Adopted(_) => Vec::new(),
            Self::Default(kind) => vec![aws::VPC.kind(), kind.kind()],
            Self::Part(parents) => parents.iter().map(|(_, kind)| kind.kind()).collect(),
        }
    }
}
