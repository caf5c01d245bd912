//! What machines are launched with. A pool needs all of it, also while it has no machine.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use aws_sdk_ec2::types::{FleetLaunchTemplateSpecification, LaunchTemplateVersion};
use tokio::sync::OnceCell;

use super::reference::Spelling;
use super::user_data;
use crate::kinds::prelude::*;
use crate::lock::lock;

pub(super) const VERSIONS: Call = Service::Ec2.read("DescribeLaunchTemplateVersions");
const VERSION_GONE: &[ErrorCode] = &[Is("InvalidLaunchTemplateId.VersionNotFound")];
const PAGE: i32 = 200;
const LATEST: &str = "$Latest";
const DEFAULT: &str = "$Default";

/// The kinds that machines are launched with.
pub(super) const NAMED: &[&AwsKind] = &[
    kind::INSTANCE_PROFILE,
    kind::KEY,
    kind::KEY_ALIAS,
    kind::KEY_PAIR,
    kind::LAUNCH_TEMPLATE,
    kind::SECURITY_GROUP,
    kind::SNAPSHOT,
    kind::SUBNET,
];

/// A group or a profile, which a pool may give by its name as well as by its id.
pub(super) fn id_or_name(kind: &'static AwsKind, text: &str) -> [Spelling; 2] {
    [Spelling::id(text), Spelling::name(kind, text)]
}

/// Subnets, of which one setting may hold several.
pub(super) fn subnets(text: Option<&str>) -> impl Iterator<Item = Spelling> {
    let ids = text.into_iter().flat_map(|text| text.split(','));
    ids.map(|id| Spelling::id(id.trim()))
}

/// A version of a launch template, as a pool gives it.
#[derive(Clone, Copy)]
pub(super) struct TemplateChoice<'a> {
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
    pub version: Option<&'a str>,
}

impl<'a> From<&'a FleetLaunchTemplateSpecification> for TemplateChoice<'a> {
    fn from(template: &'a FleetLaunchTemplateSpecification) -> Self {
        Self {
            id: template.launch_template_id(),
            name: template.launch_template_name(),
            version: template.version(),
        }
    }
}

impl TemplateChoice<'_> {
    fn is_of(self, version: &LaunchTemplateVersion) -> bool {
        match self.id {
            Some(_) => self.id == version.launch_template_id(),
            None => self.name == version.launch_template_name(),
        }
    }
}

type Slot = Arc<OnceCell<Vec<Spelling>>>;

/// What each numbered version names, by its template's id. A version cannot be edited, so it is
/// read once in a pass.
#[derive(Default)]
pub(crate) struct VersionCache(Mutex<BTreeMap<(String, String), Slot>>);

impl VersionCache {
    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    fn slot(&self, id: &str, version: &str) -> Slot {
        let key = (id.to_owned(), version.to_owned());
        Arc::clone(lock(&self.0).entry(key).or_default())
    }
}

/// The launch templates of one region, for one search.
pub(crate) struct Templates<'a> {
    numbered: &'a VersionCache,
    /// The latest and the default version of every template, which one call gives.
    current: OnceCell<Result<Vec<LaunchTemplateVersion>>>,
}

impl<'a> Templates<'a> {
    pub fn new(numbered: &'a VersionCache) -> Self {
        let current = OnceCell::new();
        Self { numbered, current }
    }

    /// These templates, and all that the chosen versions name.
    pub(super) async fn named_by(
        &self,
        aws: &Session,
        choices: Vec<TemplateChoice<'_>>,
    ) -> Result<Vec<Spelling>> {
        let mut named = Vec::new();
        for choice in choices {
            named.extend(match (choice.id, choice.name) {
                (Some(id), _) => Some(Spelling::id(id)),
                (None, name) => name.map(|name| Spelling::name(kind::LAUNCH_TEMPLATE, name)),
            });
            named.extend(self.in_version(aws, choice).await?);
        }
        Ok(named)
    }

    /// The latest and the default version of every template.
    pub(super) async fn current(&self, aws: &Session) -> Result<&[LaunchTemplateVersion]> {
        let current = self.current.get_or_init(|| read_current(aws)).await;
        current.as_deref().map_err(Clone::clone)
    }

    async fn in_version(&self, aws: &Session, choice: TemplateChoice<'_>) -> Result<Vec<Spelling>> {
        let version = choice.version.filter(|it| !it.is_empty());
        match (version.unwrap_or(DEFAULT), choice.id) {
            (alias @ (LATEST | DEFAULT), _) => {
                let own = self.current(aws).await?.iter();
                let chosen = own
                    .filter(|it| choice.is_of(it))
                    .filter(|it| alias == LATEST || it.default_version() == Some(true))
                    .max_by_key(|it| it.version_number());
                Ok(chosen.map(named_in).unwrap_or_default())
            }
            (number, Some(id)) => {
                let slot = self.numbered.slot(id, number);
                let named = slot.get_or_try_init(|| read_numbered(aws, choice)).await;
                named.cloned()
            }
            (_, None) => read_numbered(aws, choice).await,
        }
    }
}

async fn read_current(aws: &Session) -> Result<Vec<LaunchTemplateVersion>> {
    let request = aws.ec2().describe_launch_template_versions();
    let request = request.versions(LATEST).versions(DEFAULT);
    let request = request.include_managed_resources(true).max_results(PAGE);
    list!(aws, VERSIONS, request => launch_template_versions)
}

/// A template or version that is gone names nothing.
async fn read_numbered(aws: &Session, choice: TemplateChoice<'_>) -> Result<Vec<Spelling>> {
    let request = aws.ec2().describe_launch_template_versions();
    let request = match choice.id {
        Some(id) => request.launch_template_id(id),
        None => request.set_launch_template_name(choice.name.map(Into::into)),
    };
    let request = request.versions(choice.version.unwrap_or(DEFAULT));
    let request = request.include_managed_resources(true);
    let found = match list!(aws, VERSIONS, request => launch_template_versions) {
        Err(error) if error.is_any(VERSION_GONE) => None,
        found => found.if_found(kind::LAUNCH_TEMPLATE.gone)?,
    };
    Ok(found.iter().flatten().flat_map(named_in).collect())
}

pub(super) fn named_in(version: &LaunchTemplateVersion) -> Vec<Spelling> {
    let Some(data) = version.launch_template_data() else {
        return Vec::new();
    };
    let (interfaces, profile) = (data.network_interfaces(), data.iam_instance_profile());
    let groups = data
        .security_group_ids()
        .iter()
        .chain(data.security_groups());
    let groups = groups.chain(interfaces.iter().flat_map(|it| it.groups()));
    let profile = profile.and_then(|it| it.arn().or(it.name()));
    let disks = data.block_device_mappings().iter();

    let mut named = Vec::from_iter(groups.flat_map(|it| id_or_name(kind::SECURITY_GROUP, it)));
    named.extend(
        profile
            .into_iter()
            .flat_map(|it| id_or_name(kind::INSTANCE_PROFILE, it)),
    );
    named.extend(interfaces.iter().flat_map(|it| subnets(it.subnet_id())));
    named.extend(
        interfaces
            .iter()
            .filter_map(|it| it.network_interface_id().map(Spelling::id)),
    );
    named.extend(data.key_name().map(|it| Spelling::name(kind::KEY_PAIR, it)));
    named.extend(
        disks
            .clone()
            .filter_map(|it| it.ebs()?.kms_key_id().map(Spelling::key)),
    );
    named.extend(disks.filter_map(|it| it.ebs()?.snapshot_id().map(Spelling::id)));
    named.extend(user_data::named_in(data.user_data()));
    named
}
