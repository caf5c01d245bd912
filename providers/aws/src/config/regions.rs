//! Which regions exist, and which of them to read.

use std::collections::BTreeSet;
use std::sync::Arc;

use unmoor_core::Region;

use super::settings::{Regions, Settings};
use crate::api::account::Account;
use crate::api::calls::{Call, Effect, Service};
use crate::api::session::Session;
use crate::error::{Error, FailureKind, Result};

pub(crate) const DESCRIBE: Call = Service::Ec2.read("DescribeRegions");

/// For each partition but the commercial one, the prefix of its regions and its global region.
const GLOBAL_REGIONS: [(&str, &str); 7] = [
    ("cn-", "cn-north-1"),
    ("eu-isoe-", "eu-isoe-west-1"),
    ("eusc-", "eusc-de-east-1"),
    ("us-gov-", "us-gov-west-1"),
    ("us-iso-", "us-iso-east-1"),
    ("us-isob-", "us-isob-east-1"),
    ("us-isof-", "us-isof-south-1"),
];

/// The region in which IAM's events land, in the partition of this one.
pub(crate) fn global_region(region: &Region) -> Region {
    let mut known = GLOBAL_REGIONS.iter();
    let found = known.find(|(prefix, _)| region.as_str().starts_with(prefix));
    found.map_or("us-east-1", |(_, global)| global).into()
}

/// The regions of an account.
pub(crate) struct AccountRegions {
    existing: BTreeSet<Region>,
    enabled: BTreeSet<Region>,
}

impl AccountRegions {
    async fn read(aws: &Session) -> Result<Self> {
        let request = aws.ec2().describe_regions().all_regions(true);
        let reply = send!(aws, DESCRIBE, request)?;
        let named = |only_enabled: bool| {
            let regions = reply.regions().iter();
            regions
                .filter(|region| !only_enabled || region.opt_in_status() != Some("not-opted-in"))
                .filter_map(|region| region.region_name().map(Region::from))
                .collect()
        };
        Ok(Self {
            existing: named(false),
            enabled: named(true),
        })
    }
}

/// The regions of an account that unmoor works in.
pub(crate) struct SelectedRegions {
    /// Those whose resources are listed.
    pub listed: Vec<Region>,
    /// Those in which the users of something global are looked for, unless they cannot be told.
    pub searched: Result<Vec<Region>>,
}

/// A named region that the account has not enabled is left out, since the accounts of a fleet
/// differ in that.
pub(crate) async fn choose(account: &Arc<Account>, settings: &Settings) -> Result<SelectedRegions> {
    let named: BTreeSet<Region> = match &settings.regions {
        Regions::Named(named) if !named.is_empty() => named.iter().cloned().collect(),
        Regions::Named(_) | Regions::Default => [account.home.clone()].into(),
        Regions::All => BTreeSet::new(),
    };
    let all = settings.regions == Regions::All;
    let offered = match AccountRegions::read(&Session::at_home(account)).await {
        Ok(offered) => offered,
        // A wrong name still ends as gaps, and so does the search for the users of IAM.
        Err(error) if !all && error.is_denied() => {
            let (listed, searched) = (named.into_iter().collect(), Err(error));
            return Ok(SelectedRegions { listed, searched });
        }
        Err(error) => return Err(diagnose_home_region(account, error).await),
    };
    let excluded = &settings.excluded_regions;
    let mut given = named.iter().chain(excluded);
    if let Some(unknown) = given.find(|region| !offered.existing.contains(*region)) {
        return Err(Error::UnknownRegion(unknown.clone()));
    }
    for region in named.difference(&offered.enabled) {
        tracing::warn!(account = %account.id, %region, "leaving out a region that is not enabled");
    }
    let mut searched = Vec::from_iter(offered.enabled);
    searched.retain(|region| named.contains(region) || !excluded.contains(region));
    let mut listed = searched.clone();
    listed.retain(|region| all || named.contains(region));
    let searched = Ok(searched);
    Ok(SelectedRegions { listed, searched })
}

/// A misspelt or disabled region looks like a broken network or bad credentials. The partition's
/// global region can tell which it was.
pub(crate) async fn diagnose_home_region(account: &Arc<Account>, error: Error) -> Error {
    let global = global_region(&account.home);
    let could_be_the_region = matches!(
        error.kind(),
        Some(
            FailureKind::Unreachable
                | FailureKind::Unavailable
                | FailureKind::BadCredentials
                | FailureKind::Refused
        )
    );
    if !could_be_the_region || global == account.home {
        return error;
    }
    let aws = Session::new(Arc::clone(account), Some(global), Effect::Read);
    match AccountRegions::read(&aws).await {
        Ok(offered) if !offered.enabled.contains(&account.home) => {
            Error::UnknownRegion(account.home.clone())
        }
        _ => error,
    }
}
