//! Reads known resources again, or in more detail.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::future::try_join;
use serde_json::Value;
use unmoor_core::{Gap, GapImpact, Kind, Locator, Resource, ResourceId, Scope};

use super::{Reader, add_gap};
use crate::api::session::RecordedSettings;
use crate::api::session_pool::SessionPool;
use crate::concurrent::{each, gather};
use crate::error::{Error, IfFound, Result};
use crate::kinds::{self, interface, security_group};
use crate::spec::describe::{Describe, take_settings};
use crate::spec::{IDS_IN_A_CALL, Which};

/// What [`Reader::inspect`] came to.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Inspection {
    /// The reads that failed, each over the resources that it was for.
    pub gaps: Vec<Gap>,
    /// Whether a verdict could depend on a gap or on something that was learnt. That a resource
    /// has no mark does not count, since only its owner shows whether it had one.
    pub bears_on_verdicts: bool,
}

impl Reader {
    /// Adds to these resources what no listing has: protection, healthy targets, restores and some
    /// tags. A failure is a gap over the resources that the read was for.
    pub async fn inspect(&self, mut resources: Vec<&mut Resource>) -> Inspection {
        let mut inspection = self.note_restores(&mut resources).await;
        resources.retain(|it| kinds::find(&it.kind).is_some_and(|spec| spec.inspect.is_some()));
        let mut work = Vec::new();
        for resource in resources {
            work.push(async move {
                let listed = resource.as_judged();
                // One that has gone since the listing is found out before its deletion.
                let error = self.inspect_one(resource).await.err();
                let gap = error.map(|error| {
                    let impact = GapImpact::Resources(vec![resource.id.clone()]);
                    error.gap(resource.id.as_str(), self.account(), impact)
                });
                let inspected = Resource {
                    has_read_tags: listed.has_read_tags,
                    ..resource.as_judged()
                };
                (gap, inspected != listed)
            });
        }
        for (gap, is_news) in each(work).await {
            inspection.bears_on_verdicts |= is_news || gap.is_some();
            if let Some(gap) = gap {
                add_gap(&mut inspection.gaps, gap);
            }
        }
        inspection
    }

    /// Gives nothing if the resource turns out to be gone.
    async fn inspect_one(&self, resource: &mut Resource) -> Result<Option<()>> {
        let spec = kinds::get(&resource.kind)?;
        let Some(inspect) = spec.inspect else {
            return Ok(Some(()));
        };
        let aws = self.0.sessions.in_scope(&resource.scope)?;
        let found = inspect(&aws, resource).await.if_found(spec.kind.gone)?;
        resource.normalize();
        Ok(found)
    }

    /// Those of these resources that still exist, with the links that their own description gives.
    pub async fn refresh(&self, locators: &[Locator]) -> Result<Vec<Resource>, Error> {
        self.refresh_in(&self.0.sessions, locators).await
    }

    /// [`Self::refresh`], with what [`crate::take_settings`] takes. That needs the right to collect.
    pub async fn refresh_with_settings(&self, these: &[Locator]) -> Result<Vec<Resource>, Error> {
        self.refresh_in(&self.0.recording, these).await
    }

    /// All the tags of those of these resources that still exist, each as a JSON object.
    pub async fn tags(&self, these: &[Locator]) -> Result<BTreeMap<ResourceId, Value>, Error> {
        let sessions = SessionPool::recording(
            Arc::clone(self.shared_account()),
            RecordedSettings::WhatItReads,
        );
        let found = self.refresh_in(&sessions, these).await?;
        let tags = |mut it: Resource| (it.id.clone(), take_settings(&mut it)["Tags"].take());
        Ok(found.into_iter().map(tags).collect())
    }

    async fn refresh_in(
        &self,
        sessions: &SessionPool,
        locators: &[Locator],
    ) -> Result<Vec<Resource>> {
        let mut groups: BTreeMap<(&Scope, &Kind), Vec<ResourceId>> = BTreeMap::new();
        for Locator { scope, kind, id } in locators.iter().collect::<BTreeSet<_>>() {
            groups.entry((scope, kind)).or_default().push(id.clone());
        }
        let mut work = Vec::new();
        for ((scope, kind), ids) in &groups {
            for ids in ids.chunks(IDS_IN_A_CALL) {
                work.push(Self::refresh_chunk(sessions, scope, kind, ids));
            }
        }
        gather(work).await
    }

    async fn refresh_chunk(
        sessions: &SessionPool,
        scope: &Scope,
        kind: &Kind,
        ids: &[ResourceId],
    ) -> Result<Vec<Resource>> {
        let aws = sessions.in_scope(scope)?;
        let mut found = (kinds::get(kind)?.read)(&aws, Which::These(ids)).await?;
        found.retain(|resource| ids.contains(&resource.id));
        found.iter_mut().for_each(Describe::normalize);
        Ok(found)
    }

    /// [`Self::refresh_with_settings`], together with the reads of [`Self::inspect`].
    pub async fn refresh_in_full(&self, locators: &[Locator]) -> Result<Vec<Resource>, Error> {
        let mut work = Vec::new();
        for mut resource in self.refresh_with_settings(locators).await? {
            work.push(async move {
                let inspected = self.inspect_one(&mut resource).await?;
                Ok(inspected.map(|()| resource))
            });
        }
        gather(work).await
    }

    /// Those of its settings that take calls of their own, unless it has none or is gone.
    pub async fn settings(&self, resource: &Resource) -> Result<Option<Value>, Error> {
        let spec = kinds::get(&resource.kind)?;
        let Some(settings) = spec.settings else {
            return Ok(None);
        };
        let aws = self.0.sessions.in_scope(&resource.scope)?;
        settings(&aws, resource).await.if_found(spec.kind.gone)
    }

    /// What may have come to need these since they were listed: every interface in the VPCs, and
    /// the security groups whose rules name the groups. Each has the links of its own description.
    pub async fn newcomers(
        &self,
        scope: &Scope,
        networks: &[ResourceId],
        groups: &[ResourceId],
    ) -> Result<Vec<Resource>, Error> {
        let aws = self.0.sessions.in_scope(scope)?;
        let (networks, groups) = (networks.chunks(IDS_IN_A_CALL), groups.chunks(IDS_IN_A_CALL));
        let (mut found, naming) = try_join(
            gather(networks.map(|vpcs| interface::in_networks(&aws, vpcs))),
            gather(groups.map(|ids| security_group::with_rules_for(&aws, ids))),
        )
        .await?;
        found.extend(naming);
        found.iter_mut().for_each(Describe::normalize);
        Ok(found)
    }
}
