//! The reads that are made only for what may go: its protection and its users.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join;
use futures::{StreamExt, stream};
use unmoor_aws::{Inspection, Reader, UserSearch};
use unmoor_core::{
    AccountId, Activity, Inventory, Judgement, Origin, Relation, Resource, ResourceId,
    ResourceIndex, Verdict,
};
use unmoor_judge::passive_dependents;
use unmoor_kinds::{CLASSIC_LOAD_BALANCER, LOAD_BALANCER};

use super::{ACCOUNTS_AT_ONCE, Assessment, Engine};

impl Engine {
    /// Reads, of each resource that may go, its protection and its users, and judges again if need be.
    pub(crate) async fn inspect(&self, assessment: &mut Assessment) {
        let (aws, judgement) = (&mut assessment.observation.aws, &assessment.judgement);
        let may_go = |index: ResourceIndex| {
            let finding = &judgement.findings[index];
            finding.verdict.has_proof() && assessment.focus.includes(finding.stack.as_ref())
        };
        let with_kept = networks_with_kept_balancer(aws, judgement);
        let mut searches: BTreeMap<AccountId, UserSearch> = BTreeMap::new();
        let mut owned_with_unread_tags = Vec::new();
        for (index, resource) in ResourceIndex::zip(&aws.resources).filter(|it| may_go(it.0)) {
            let account = &resource.scope.account;
            let search = searches.entry(account.clone());
            let search = search.or_insert_with(|| UserSearch::after_listing(aws, account));
            search.add(resource);
            if !resource.has_read_tags && judgement.findings[index].maker.is_none() {
                owned_with_unread_tags.push(index);
            }
            let is_beside_kept = resource.network.iter().any(|it| with_kept.contains(it));
            if resource.activity == Activity::Machine
                && (is_beside_kept || judgement.rests_on_aws_alone(index))
            {
                search.add_balancers_of(resource);
            }
        }
        if searches.is_empty() {
            return;
        }
        // A subnet that stays keeps its NAT gateway if anything launches into it.
        let dependents = passive_dependents(aws, judgement);
        let mut wanted: BTreeMap<AccountId, SearchTargets> = BTreeMap::new();
        for (index, resource) in ResourceIndex::all(aws.resources.len()).zip(&mut aws.resources) {
            let account = &resource.scope.account;
            if may_go(index) {
                wanted
                    .entry(account.clone())
                    .or_default()
                    .going
                    .push(resource);
            } else if dependents.binary_search(&index).is_ok()
                && let Some(search) = searches.get_mut(account)
            {
                search.add(resource);
                wanted
                    .entry(account.clone())
                    .or_default()
                    .staying
                    .push(resource);
            }
        }
        let inspections: Vec<_> = (wanted.into_iter().zip(searches.into_values()))
            .filter_map(|((account, wanted), search)| {
                Some(inspect_account(self.reader(&account)?, wanted, search))
            })
            .collect();
        let inspections = stream::iter(inspections).buffered(ACCOUNTS_AT_ONCE);
        let inspections: Vec<_> = inspections.collect().await;
        let may_have_lost_mark = |&at: &ResourceIndex| aws.resources[at].lacks_owner_mark();
        let must_judge = inspections.iter().any(|it| it.bears_on_verdicts)
            || owned_with_unread_tags.iter().any(may_have_lost_mark);
        aws.gaps
            .extend(inspections.into_iter().flat_map(|it| it.gaps));
        if must_judge {
            self.judge(assessment);
        }
    }
}

/// A balancer is kept for what it serves. One that a controller made serves only its cluster.
fn networks_with_kept_balancer(aws: &Inventory, judgement: &Judgement) -> BTreeSet<ResourceId> {
    let kept = ResourceIndex::zip(&aws.resources).filter(|&(at, it)| {
        judgement.findings[at].verdict == Verdict::Retained
            && (it.kind == LOAD_BALANCER || it.kind == CLASSIC_LOAD_BALANCER)
            && it.origin != Origin::Controller
    });
    kept.filter_map(|(_, it)| it.network.clone()).collect()
}

/// The resources of one account whose users are searched for.
#[derive(Default)]
struct SearchTargets<'a> {
    going: Vec<&'a mut Resource>,
    staying: Vec<&'a mut Resource>,
}

/// A scaling group or Auto Mode terminates its machines whatever their own protection.
fn is_pool_member(resource: &Resource) -> bool {
    resource.activity == Activity::Machine && resource.linked(Relation::PartOf).next().is_some()
}

async fn inspect_account(
    reader: &Reader,
    SearchTargets { mut going, staying }: SearchTargets<'_>,
    search: UserSearch,
) -> Inspection {
    let lent = going.iter_mut().map(|it| &mut **it);
    let lent = lent.filter(|it| !is_pool_member(it)).collect();
    let (mut inspection, users) = join(reader.inspect(lent), search.run(reader)).await;
    going.extend(staying);
    let gaps = users.fill_all(going);
    inspection.bears_on_verdicts |= !gaps.is_empty();
    inspection.gaps.extend(gaps);
    inspection
}
