//! Changes one account.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use unmoor_check::ConfirmedStep;
use unmoor_core::{Resource, ResourceId, State, Work};

use crate::api::calls::Effect;
use crate::api::session_pool::SessionPool;
use crate::error::{Error, Result};
use crate::kinds;
use crate::reader::Reader;
use crate::spec::progress::{Progress, errors_as_progress};

/// Changes one account, within the same rate limits as its reader.
#[derive(Clone)]
pub struct Writer {
    sessions: Arc<SessionPool>,
}

impl Writer {
    /// A writer with the reader's credentials.
    pub fn new(reader: &Reader) -> Self {
        let account = Arc::clone(reader.shared_account());
        Self {
            sessions: Arc::new(SessionPool::new(account, Effect::Change)),
        }
    }

    pub(crate) fn sessions(&self) -> &SessionPool {
        &self.sessions
    }

    /// Carries out a step, which can be repeated after a crash. A snapshot that an earlier run took
    /// serves only if it is not from before `proved_at`.
    pub async fn apply(
        &self,
        step: &ConfirmedStep,
        proved_at: Timestamp,
    ) -> Result<Progress, Error> {
        match (step.work(), step.resource()) {
            (Work::Await, _) => Ok(Progress::Started),
            (Work::Delete, Some(resource)) => self.delete(resource).await,
            (Work::Revoke(named), Some(holder)) => self.revoke(holder, named).await,
            (Work::Snapshot, Some(resource)) => self.snapshot(resource, proved_at).await,
            (Work::Release(..), _) | (_, None) => Err(Error::Unusable(
                "that step concerns nothing in AWS".to_owned(),
            )),
        }
    }

    /// Deletes a resource with its own parts. It never edits another resource.
    async fn delete(&self, resource: &Resource) -> Result<Progress, Error> {
        if matches!(resource.state, State::Deleting | State::DeletingUnproven) {
            return Ok(Progress::Started);
        }
        let refuse = |why| Error::Unusable(format!("{} was not deleted: {why}", resource.id));
        if let Some(protection) = &resource.protection {
            return Err(refuse(protection.as_str()));
        }
        let spec = kinds::get(&resource.kind)?;
        let delete = spec
            .delete
            .ok_or_else(|| refuse("it only goes with its parent"))?;
        let aws = self.sessions.in_scope(&resource.scope)?;
        errors_as_progress(delete(&aws, resource).await, spec.kind)
    }

    /// Revokes the rules of a resource that name these others, and no other rules.
    async fn revoke(&self, holder: &Resource, named: &[ResourceId]) -> Result<Progress, Error> {
        let spec = kinds::get(&holder.kind)?;
        let revoke = spec
            .revoke
            .ok_or_else(|| unable("revoke a rule of", holder))?;
        let aws = self.sessions.in_scope(&holder.scope)?;
        errors_as_progress(revoke(&aws, holder, named).await, spec.kind)
    }

    /// Copies a resource's data, and tags the copy to be kept. It is done once that is complete.
    ///
    /// One that an earlier run took serves, if it is recent and not from before `proved_at`.
    async fn snapshot(&self, resource: &Resource, proved_at: Timestamp) -> Result<Progress, Error> {
        let back_up = kinds::get(&resource.kind)?.back_up;
        let back_up = back_up.ok_or_else(|| unable("back up", resource))?;
        let aws = self.sessions.in_scope(&resource.scope)?;
        // Its errors stay errors: "not found" must not pass for a finished copy.
        back_up(&aws, resource, proved_at).await
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Writer")
            .field(&self.sessions.account.id)
            .finish()
    }
}

fn unable(what: &str, Resource { kind, id, .. }: &Resource) -> Error {
    Error::Unusable(format!(
        "unmoor cannot {what} {id}, which is of the kind {kind}; please report this as a bug"
    ))
}
