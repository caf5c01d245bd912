//! Reads again, in AWS, what the steps that are ready concern.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Display;

use futures::future::{join, join_all, join3};
use serde_json::Value;
use unmoor_aws::{Error, INTERFACE, Reader, UserSearch, Users};
use unmoor_core::{Locator, Outcome, Resource, ResourceId, ResourceKey, Scope, Work};
use unmoor_judge::SliceIndex;
use unmoor_kinds::SECURITY_GROUP;

use super::related::RelatedResources;
use super::resource_settings::{self, SettingsError, SettingsRequest};
use super::scheduler::Scheduler;
use super::task::StepIndex;
use crate::engine::Engine;

/// What to read in one scope for the steps that are ready there.
#[derive(Default)]
struct ScopeReads {
    steps: Vec<StepIndex>,
    targets: BTreeSet<Locator>,
    /// What the targets lead to, as a DNS record does.
    destinations: BTreeSet<Locator>,
    /// For each step, the other resources whose users would block it too.
    indirect: BTreeMap<StepIndex, BTreeSet<Locator>>,
    /// What could have been tagged to keep the targets: their parts, users and makers.
    around: BTreeSet<Locator>,
    /// The VPCs in which something may have moved in.
    networks: BTreeSet<ResourceId>,
    /// The interfaces that are known in those.
    interfaces: Vec<ResourceKey>,
    settings_requests: Vec<SettingsRequest>,
}

struct ReadResults {
    resources: Result<Vec<Resource>, Error>,
    newcomers: Result<Vec<Resource>, Error>,
    users: Users,
    settings: HashMap<StepIndex, Result<Value, SettingsError>>,
}

/// Brings `world` up to date for these steps, and returns those that still have work to do.
pub(super) async fn read_again(
    engine: &Engine,
    world: &mut SliceIndex,
    scheduler: &mut Scheduler<'_>,
    ready: Vec<StepIndex>,
) -> Vec<StepIndex> {
    scheduler
        .take_removed()
        .iter()
        .for_each(|it| world.remove(it));
    let is_release = |&step: &StepIndex| matches!(scheduler.steps[step].work, Work::Release(..));
    let (mut remaining, in_aws): (Vec<_>, Vec<_>) = ready.into_iter().partition(is_release);
    let by_scope = reads_by_scope(world, scheduler, in_aws);
    let asked = by_scope.iter().filter_map(|(scope, reads)| {
        let reader = engine.reader(&scope.account)?;
        let wanted = reads
            .targets
            .iter()
            .chain(reads.indirect.values().flatten());
        let wanted = BTreeSet::from_iter(wanted);
        let search = UserSearch::for_recheck(world.resources(), &scope.account, wanted);
        Some(async move { (scope, reads, reads.run(reader, scope, search).await) })
    });
    let asked: Vec<_> = asked.collect();
    for (scope, reads, results) in join_all(asked).await {
        remaining.extend(reads.apply(results, scope, world, scheduler));
    }
    remaining
}

fn reads_by_scope(
    world: &SliceIndex,
    scheduler: &Scheduler,
    ready: Vec<StepIndex>,
) -> BTreeMap<Scope, ScopeReads> {
    let known = world.resources_around(&scheduler.steps_at(&ready));
    let related = RelatedResources::new(&known);
    let mut all: BTreeMap<Scope, ScopeReads> = BTreeMap::new();
    for step in ready {
        let target = &scheduler.steps[step].target;
        let reads = all.entry(target.scope.clone()).or_default();
        reads.steps.push(step);
        reads.targets.insert(target.clone());
        let parts = scheduler.tasks[step].parts.iter();
        reads
            .around
            .extend(parts.filter(|it| it.kind != INTERFACE).cloned());
        let resource = related.find(&target.key());
        if scheduler.steps[step].work != Work::Await {
            let mut request =
                SettingsRequest::new(step, &scheduler.tasks[step], &target.id, resource);
            for swept in resource.into_iter().flat_map(|it| related.swept_by(it)) {
                request.parts.push(swept.id.clone());
                reads.around.insert(swept.locator());
            }
            reads.settings_requests.push(request);
        }
        if let Some(resource) = resource {
            reads.around.extend(related.of(resource));
            let destination = related.destination_of(resource).map(Resource::locator);
            let mut indirect = related.passive_dependents(resource);
            indirect.extend(destination.clone());
            reads.indirect.insert(step, indirect);
            reads.destinations.extend(destination);
            // Nothing that moves in can come to need an interface, and they come in thousands.
            let network = resource.network.iter().filter(|_| target.kind != INTERFACE);
            reads.networks.extend(network.cloned());
        }
    }
    for interface in known.iter().filter(|it| it.kind == INTERFACE) {
        if let Some((reads, network)) = all
            .get_mut(&interface.scope)
            .zip(interface.network.as_ref())
            && reads.networks.contains(network)
        {
            reads.interfaces.push(interface.key());
        }
    }
    all
}

impl ScopeReads {
    async fn run(&self, reader: &Reader, scope: &Scope, search: UserSearch) -> ReadResults {
        let mut in_full = self.targets.clone();
        in_full.extend(self.destinations.iter().cloned());
        let groups = self.targets.iter().filter(|it| it.kind == SECURITY_GROUP);
        let groups = Vec::from_iter(groups.map(|it| it.id.clone()));
        let around = Vec::from_iter(self.around.difference(&in_full).cloned());
        let targets = Vec::from_iter(in_full);
        let networks = Vec::from_iter(self.networks.iter().cloned());
        let described = async {
            let (targets, around) = join(
                reader.refresh_in_full(&targets),
                reader.refresh_with_settings(&around),
            )
            .await;
            let mut resources: Result<Vec<_>, _> =
                targets.and_then(|all| Ok(all.into_iter().chain(around?).collect()));
            let present = resources.as_deref_mut().unwrap_or_default();
            let settings = resource_settings::read(reader, &self.settings_requests, present).await;
            (resources, settings)
        };
        let newcomers = reader.newcomers(scope, &networks, &groups);
        let ((resources, settings), newcomers, users) =
            join3(described, newcomers, search.run(reader)).await;
        ReadResults {
            resources,
            newcomers,
            users,
            settings,
        }
    }

    /// Ends each step that is done or cannot be checked, updates the world, and returns the rest.
    fn apply(
        &self,
        mut results: ReadResults,
        scope: &Scope,
        world: &mut SliceIndex,
        scheduler: &mut Scheduler,
    ) -> Vec<StepIndex> {
        let mut present: HashMap<_, _> = match results.resources {
            Ok(all) => all.into_iter().map(|it| (it.id.clone(), it)).collect(),
            Err(error) => {
                self.steps
                    .iter()
                    .for_each(|&step| fail(scheduler, step, &error));
                return Vec::new();
            }
        };
        let mut remaining = Vec::new();
        for &step in &self.steps {
            let mut indirect = self.indirect.get(&step).into_iter().flatten();
            let unread = |it: &Locator| results.users.fill(present.get_mut(&it.id)?).pop();
            if let Some(why) = indirect.find_map(unread) {
                fail(scheduler, step, &why);
                continue;
            }
            let resource = present.get_mut(&scheduler.steps[step].target.id);
            match (resource, &results.newcomers) {
                (None, _) => scheduler.await_parts(step),
                (Some(resource), Err(error)) if resource.network.is_some() => {
                    fail(scheduler, step, error);
                }
                (Some(resource), _) => match results.users.fill(resource).first() {
                    Some(why) => fail(scheduler, step, why),
                    None => match results.settings.remove(&step).transpose() {
                        Ok(settings) => {
                            scheduler.tasks[step].settings = settings;
                            remaining.push(step);
                        }
                        Err(why) => {
                            let message =
                                format!("its settings could not be recorded first: {why}");
                            scheduler.end(step, Outcome::Failed, Some(message));
                        }
                    },
                },
            }
        }

        let relisted = self.interfaces.iter().filter(|_| results.newcomers.is_ok());
        let named = self.targets.iter().chain(&self.around).map(Locator::key);
        let asked: Vec<_> = named.chain(relisted.cloned()).collect();
        let newcomers = results.newcomers.into_iter().flatten();
        let mut fresh: BTreeMap<_, _> = newcomers.map(|it| (it.id.clone(), it)).collect();
        fresh.extend(present);
        // A stale read must not bring back what this run has seen go.
        fresh.retain(|id, _| !scheduler.has_removed(&ResourceKey::new(&scope.account, id)));
        let absent = asked.iter().filter(|it| !fresh.contains_key(&it.id));
        absent.for_each(|it| world.remove(it));
        fresh.into_values().for_each(|it| world.update(it));
        remaining
    }
}

fn fail(scheduler: &mut Scheduler, step: StepIndex, why: &impl Display) {
    let message = format!("it could not be checked first: {why}");
    scheduler.end(step, Outcome::Failed, Some(message));
}
