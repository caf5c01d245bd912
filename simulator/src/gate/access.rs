use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::policy::Policy;
use crate::services::DEFAULT_REGIONS;
use crate::wire::{Failure, Request};
use crate::{DEFAULT_ACCOUNT, Simulator};

/// Who holds an access key.
#[derive(Default)]
pub(crate) struct Caller {
    pub account: Option<String>,
    /// The ARNs of the role that it assumed and of its session.
    pub assumed: Option<(String, String)>,
    pub expires: Option<Timestamp>,
}

/// Who may call what, and where.
pub(crate) struct Access {
    pub callers: BTreeMap<String, Caller>,
    /// The organization's accounts, with their names and states.
    pub accounts: BTreeMap<String, (String, &'static str)>,
    /// The roles that can be assumed, with the external id that each demands.
    pub roles: BTreeMap<String, Option<String>>,
    pub regions: BTreeSet<String>,
    /// By access key or role ARN. A caller without one may do everything.
    policies: BTreeMap<String, Policy>,
    used: BTreeSet<String>,
}

impl Default for Access {
    fn default() -> Self {
        Self {
            callers: BTreeMap::new(),
            accounts: BTreeMap::new(),
            roles: BTreeMap::new(),
            regions: DEFAULT_REGIONS
                .iter()
                .map(|&region| region.to_owned())
                .collect(),
            policies: BTreeMap::new(),
            used: BTreeSet::new(),
        }
    }
}

impl Access {
    pub fn account(&self, access_key: &str) -> &str {
        self.callers
            .get(access_key)
            .and_then(|caller| caller.account.as_deref())
            .unwrap_or(DEFAULT_ACCOUNT)
    }

    /// The caller's ARN.
    pub fn principal(&self, request: &Request) -> String {
        self.assumed(request).map_or_else(
            || request.scope.arn("iam", "user/simulated"),
            |(_, session)| session.clone(),
        )
    }

    pub fn authenticate(&self, request: &Request, now: Timestamp) -> Result<(), Failure> {
        // A partition's global region cannot be disabled.
        if !self.regions.contains(&*request.scope.region) && request.scope != request.scope.global()
        {
            return Err(request.service.unrecognized());
        }
        match self
            .callers
            .get(&request.access_key)
            .and_then(|caller| caller.expires)
        {
            Some(expiry) if expiry <= now => Err(request.service.expired()),
            _ => Ok(()),
        }
    }

    pub fn authorize(&mut self, request: &Request) -> Result<(), Failure> {
        if request.action.name == "GetCallerIdentity" {
            return Ok(());
        }
        self.demand(request, &request.permission())
    }

    /// Checks one permission. Some calls need another besides their own.
    pub fn demand(&mut self, request: &Request, permission: &str) -> Result<(), Failure> {
        self.used.insert(permission.to_owned());
        let holder = self
            .assumed(request)
            .map_or(&request.access_key, |(role, _)| role);
        match self.policies.get(holder) {
            Some(policy) if !policy.allows(permission) => {
                Err(request.service.denied(&self.principal(request), permission))
            }
            _ => Ok(()),
        }
    }

    pub fn denial(&self, request: &Request) -> Failure {
        request
            .service
            .denied(&self.principal(request), &request.permission())
    }

    fn assumed(&self, request: &Request) -> Option<&(String, String)> {
        self.callers.get(&request.access_key)?.assumed.as_ref()
    }
}

impl Simulator {
    /// Makes calls that are signed with this key work in `account`.
    pub fn add_access_key(&self, access_key: &str, account: &str) {
        let access = &mut self.lock().world.access;
        access
            .callers
            .entry(access_key.to_owned())
            .or_default()
            .account = Some(account.to_owned());
    }

    /// Makes a key expire at a time, or with `None` never.
    pub fn set_key_expiry(&self, access_key: &str, expires: Option<Timestamp>) {
        self.lock()
            .world
            .access
            .callers
            .entry(access_key.to_owned())
            .or_default()
            .expires = expires;
    }

    /// Holds an access key, or the sessions of a role given by ARN, to an IAM policy document.
    /// An `Allow` counts for every resource, and a `Deny` only if it has no condition and names `*`.
    pub fn set_policy(&self, holder: &str, document: &str) -> Result<(), Failure> {
        let policy = Policy::parse(document)?;
        self.lock()
            .world
            .access
            .policies
            .insert(holder.to_owned(), policy);
        Ok(())
    }

    /// The permissions that calls have needed so far, granted or not, such as `ec2:DeleteVpc`.
    pub fn permissions_used(&self) -> BTreeSet<String> {
        self.lock().world.access.used.clone()
    }
}
