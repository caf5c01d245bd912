//! Gathers, for the journal, the settings of what is about to be changed.

use std::collections::{BTreeSet, HashMap};

use futures::future::{join_all, try_join_all};
use serde_json::{Map, Value, json};
use unmoor_aws::{Reader, take_settings};
use unmoor_core::ledger::{Settings, merge_settings};
use unmoor_core::{Relation, Resource, ResourceId, State};

use super::task::{StepIndex, Task};

/// The settings to read before one step changes its resource.
pub(super) struct SettingsRequest {
    step: StepIndex,
    target: ResourceId,
    /// What AWS deletes with it.
    pub parts: Vec<ResourceId>,
    /// Only a whole inventory tells some of these, such as a subnet's route table.
    uses: BTreeSet<ResourceId>,
    /// A repeat adds what its recheck has read anyway, and makes no call of its own.
    is_repeat: bool,
}

/// Why the settings cannot be recorded, which fails the step.
#[derive(Debug, thiserror::Error)]
pub(super) enum SettingsError {
    #[error(transparent)]
    Unread(#[from] unmoor_aws::Error),
    #[error("they are over {} MiB; save them, and delete it by hand", Settings::MAX_BYTES >> 20)]
    TooLarge,
}

/// Resources as they were just read, each with the settings that came with that.
type Described<'a> = HashMap<&'a ResourceId, (&'a Resource, Value)>;

impl SettingsRequest {
    pub fn new(
        step: StepIndex,
        task: &Task,
        target: &ResourceId,
        known: Option<&Resource>,
    ) -> Self {
        let links = known.into_iter().flat_map(|it| &it.links);
        let uses =
            links.filter(|it| matches!(it.relation, Relation::BlocksDeletionOf | Relation::Needs));
        Self {
            step,
            target: target.clone(),
            parts: task.parts.iter().map(|it| it.id.clone()).collect(),
            uses: uses.map(|it| it.target.clone()).collect(),
            is_repeat: task.started.is_some(),
        }
    }

    async fn read(&self, reader: &Reader, all: &Described<'_>) -> Result<Value, SettingsError> {
        let Some(target) = all.get(&self.target) else {
            return Ok(Value::Null);
        };
        let may_call = !self.is_repeat && !is_going(target.0);
        let parts = Vec::from_iter(self.parts.iter().filter_map(|id| all.get(id)));
        let mut of_parts = Vec::new();
        for part in &parts {
            of_parts.push(full_settings(reader, part, may_call));
        }
        let (mut settings, of_parts) = futures::try_join!(
            full_settings(reader, target, may_call),
            try_join_all(of_parts)
        )?;
        if !parts.is_empty() {
            let ids = parts.iter().map(|(part, _)| part.id.to_string());
            merge_settings(
                &mut settings,
                json!({ "Parts": Map::from_iter(ids.zip(of_parts)) }),
            );
        }
        if !self.uses.is_empty() {
            merge_settings(&mut settings, json!({ "Uses": self.uses }));
        }
        match settings.to_string().len() > Settings::MAX_BYTES {
            true => Err(SettingsError::TooLarge),
            false => Ok(settings),
        }
    }
}

/// AWS may refuse to tell more of what it is already removing.
fn is_going(resource: &Resource) -> bool {
    matches!(resource.state, State::Deleting | State::DeletingUnproven)
}

async fn full_settings(
    reader: &Reader,
    (resource, described): &(&Resource, Value),
    may_call: bool,
) -> Result<Value, unmoor_aws::Error> {
    let mut settings = described.clone();
    if may_call && !is_going(resource) {
        merge_settings(
            &mut settings,
            reader.settings(resource).await?.unwrap_or_default(),
        );
    }
    Ok(settings)
}

/// The settings for each step. It takes them out of the resources, which would only carry them around.
pub(super) async fn read(
    reader: &Reader,
    requests: &[SettingsRequest],
    resources: &mut [Resource],
) -> HashMap<StepIndex, Result<Value, SettingsError>> {
    let taken: Vec<_> = resources.iter_mut().map(take_settings).collect();
    let described: Described = (resources.iter().zip(taken))
        .map(|(resource, settings)| (&resource.id, (resource, settings)))
        .collect();
    let mut reads = Vec::new();
    for it in requests {
        reads.push(it.read(reader, &described));
    }
    let settings = join_all(reads).await;
    requests.iter().map(|it| it.step).zip(settings).collect()
}
