//! What the table says of one kind.

use std::collections::BTreeMap;

use unmoor_core::{Content, Kind, Origin, Resource, Target};

use crate::error_code::ErrorCode;
use crate::external_name::ExternalName;
use crate::owners::OwnerKinds;
use crate::signatures::Signature;
use crate::use_metrics::UseMetric;

/// The month in which the rows' prices were AWS's.
pub const PRICES_AS_OF: &str = "2026-08";

/// A kind of resource that unmoor lists.
#[derive(Debug)]
pub struct AwsKind {
    /// Its name in reports and in the ledger, such as `ec2:vpc`.
    pub name: &'static str,
    /// What it is, and what goes with it.
    pub description: &'static str,
    /// What a user must know of this kind alone: what blocks it, what is left of it, how a namesake
    /// is told, and its limits. Each is a Markdown paragraph of `docs/kinds.md`.
    pub notes: &'static [&'static str],
    /// Whether it is listed once for an account and not in each region.
    pub global: bool,
    /// When it is listed.
    pub listed: Listed,

    /// The form of its id.
    pub id: Id,
    /// Where its name is.
    pub naming: Naming,
    /// Whether AWS takes its name in any case.
    pub ignores_case: bool,
    /// The one of this kind that a text names in another form than its id, such as a URL or a part's ARN.
    pub by_other_form: fn(&str) -> Option<Target>,
    /// The types in the ARNs of it and of its parts, where they differ from its name.
    pub arn_types: &'static [&'static str],

    /// What is lost with every one. That decides whether it is backed up first, and in which IAM
    /// policy its changes are.
    pub content: Content,
    /// The call that undoes its deletion, if there is one.
    pub restored_by: Option<&'static str>,
    /// The word under which `--delete-data` covers it, if it can hold data.
    pub data: &'static str,
    /// How long AWS may take to remove it and its parts once it has begun.
    pub minutes_to_delete: u32,
    /// Whether an interface counts as vanishing when its parent of this kind is not listed.
    pub outlived_by_interfaces: bool,
    /// The signatures of the controllers that make it, by which it can be a cluster's debris.
    pub signatures: &'static [Signature],

    /// How AWS says that it does not exist.
    pub gone: &'static [ErrorCode],
    /// How AWS refuses to delete it while something else depends on it.
    pub in_use: &'static [ErrorCode],
    /// How AWS refuses to touch it while it is between two states. That is waited out.
    pub busy: &'static [ErrorCode],

    /// Where an owner's status holds its id, if not in `id` or `arn`.
    pub id_field: &'static str,
    /// Where an owner's status holds what tells it from a namesake.
    pub identity_fields: &'static [&'static str],
    /// Whether AWS gives neither a unique id nor a time, so that only an owner's mark tells it from
    /// a namesake. A status then proves nothing by itself.
    pub needs_mark: bool,
    /// The field by which a managed resource allows it to be emptied, if there is one.
    pub emptied_by: Option<&'static str>,
    /// The fields of any owner's spec that refer to it by name.
    pub name_fields: &'static [&'static str],
    /// The kinds of object that manage it or a part of it.
    pub owners: &'static [OwnerKinds],
    /// What Crossplane's upjet provider finds one by, for `adopt`, where that is unusual.
    pub external_name: Option<fn(&Resource) -> Option<ExternalName>>,

    /// The metrics that show when it was last used.
    pub use_metrics: &'static [UseMetric],
    /// Each billed item with its price: on demand in us-east-1, in USD for a month of 730 hours,
    /// without traffic.
    pub prices: &'static [(&'static str, f64)],
    /// What those are the price of.
    pub billed_by: &'static str,
    /// AWS's default quota, for each region or, if it is global, for each account.
    pub quota: Option<usize>,
}

/// When a kind is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listed {
    /// In every pass.
    Always,
    /// Only where something points to it or to another kind of the group with this name, so that
    /// an account needs neither calls nor permissions for what it does not have.
    OnDemand(&'static str),
}

/// The form of a kind's id.
#[derive(Clone, Copy, Debug)]
pub enum Id {
    /// An EC2 id with this prefix.
    Ec2(&'static str),
    /// An ARN of this service, whose last field begins in one of these ways.
    Arn(&'static str, &'static [&'static str]),
    /// An ARN of this service, whose last field is this prefix and then so many words with colons
    /// between them. Anything longer is the ARN of a part.
    Words(&'static str, &'static str, usize),
    /// A text that passes this test.
    Other(fn(&str) -> bool),
}

/// Where the name is by which a controller finds a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// It has none.
    Unnamed,
    /// It has one, which is not to be taken from its id.
    Separate,
    /// It follows the last slash of the ARN.
    LastSegment,
    /// It is all that follows this text in the ARN.
    After(&'static str),
    /// It lies between this text in the ARN and a hyphen with a random suffix.
    BeforeSuffix(&'static str),
    /// It is unique only within an EKS cluster, and is spelt `CLUSTER:NAME`.
    InCluster,
    /// It is unique only on an event bus, and is spelt `BUS/NAME` on any but the default one.
    OnBus,
}

impl AwsKind {
    /// A regional kind with no name, data, owner or price.
    pub(crate) const fn new(name: &'static str, id: Id, description: &'static str) -> Self {
        Self {
            name,
            description,
            notes: &[],
            global: false,
            listed: Listed::Always,
            id,
            naming: Naming::Unnamed,
            ignores_case: false,
            by_other_form: |_| None,
            arn_types: &[],
            content: Content::Configuration,
            restored_by: None,
            data: "",
            minutes_to_delete: 15,
            outlived_by_interfaces: false,
            signatures: &[],
            gone: &[],
            in_use: &[],
            busy: &[],
            id_field: match id {
                Id::Arn(..) | Id::Words(..) => "arn",
                Id::Ec2(_) | Id::Other(_) => "id",
            },
            identity_fields: &[],
            needs_mark: false,
            emptied_by: None,
            name_fields: &[],
            owners: &[],
            external_name: None,
            use_metrics: &[],
            prices: &[],
            billed_by: "resource",
            quota: None,
        }
    }

    /// Its name as the core knows it.
    pub const fn kind(&self) -> Kind {
        Kind::new(self.name)
    }

    /// What its tags say of who made a resource, unless no controller signs this kind.
    pub fn origin(&self, tags: &BTreeMap<&str, &str>) -> Option<Origin> {
        let is_whole = |keys: &Signature| keys.iter().all(|key| tags.contains_key(key));
        match self.signatures {
            [] => None,
            all if all.iter().any(is_whole) => Some(Origin::Controller),
            _ => Some(Origin::LacksControllerTags),
        }
    }
}

impl PartialEq for AwsKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl PartialEq<&AwsKind> for Kind {
    fn eq(&self, row: &&AwsKind) -> bool {
        self.as_str() == row.name
    }
}
