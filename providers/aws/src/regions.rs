//! Which regions exist, and which of them to read.

use std::collections::BTreeSet;
use std::sync::Arc;

use unmoor_core::Region;

use crate::account::Account;
use crate::calls::{Call, Effect, Service};
use crate::error::{Cause, Error, Result};
use crate::session::Session;
use crate::settings::Regions;

pub(crate) const DESCRIBE: Call = Service::Ec2.read("DescribeRegions");

/// For each partition but the commercial one, the prefix of its regions and its global region.
const GLOBAL_REGIONS: [(&str, &str); 7] = [
    ("cn-", "cn-northwest-1"),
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

/// Refuses what cannot be a region, before it becomes part of a host name.
pub(crate) fn check_form(region: &Region) -> Result<()> {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase());
    match region.as_str().rsplit_once('-') {
        Some((words, number)) if words.split('-').all(is_word) && number.parse::<u8>().is_ok() => {
            Ok(())
        }
        _ => Err(Error::UnknownRegion(region.clone())),
    }
}

/// The regions of an account.
pub(crate) struct Offered {
    existing: BTreeSet<Region>,
    enabled: BTreeSet<Region>,
}

impl Offered {
    async fn to(aws: &Session) -> Result<Self> {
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

/// The regions to read in an account. A named one that it has not enabled is left out, since the
/// accounts of a fleet differ in that.
pub(crate) async fn choose(account: &Arc<Account>, wanted: &Regions) -> Result<Vec<Region>> {
    let named = match wanted {
        Regions::Named(named) if !named.is_empty() => named.clone(),
        Regions::Named(_) | Regions::Default => vec![account.home.clone()],
        Regions::All { except } => except.clone(),
    };
    let named: BTreeSet<Region> = named.into_iter().collect();
    let all = matches!(wanted, Regions::All { .. });
    let offered = match Offered::to(&account.at_home()).await {
        Ok(offered) => offered,
        // The list would only have checked the names, and a wrong one still ends as gaps.
        Err(error) if !all && error.is_denied() => return Ok(named.into_iter().collect()),
        Err(error) => return Err(blame_home(account, error).await),
    };
    if let Some(unknown) = named.difference(&offered.existing).next() {
        return Err(Error::UnknownRegion(unknown.clone()));
    }
    if all {
        return Ok(offered.enabled.difference(&named).cloned().collect());
    }
    for region in named.difference(&offered.enabled) {
        tracing::warn!(account = %account.id, %region, "leaving out a region that is not enabled");
    }
    Ok(named.intersection(&offered.enabled).cloned().collect())
}

/// A misspelt or disabled region looks like a broken network or bad credentials. The partition's
/// global region can tell which it was.
pub(crate) async fn blame_home(account: &Arc<Account>, error: Error) -> Error {
    let global = global_region(&account.home);
    let could_be_the_region = matches!(
        error.cause(),
        Some(Cause::Unreachable | Cause::Unavailable | Cause::BadCredentials | Cause::Refused)
    );
    if !could_be_the_region || global == account.home {
        return error;
    }
    let aws = Session::new(Arc::clone(account), Some(global), Effect::Read);
    match Offered::to(&aws).await {
        Ok(offered) if !offered.enabled.contains(&account.home) => {
            Error::UnknownRegion(account.home.clone())
        }
        _ => error,
    }
}
