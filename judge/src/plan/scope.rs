//! What a plan may contain.

use std::collections::BTreeSet;

use unmoor_core::{
    AccountId, Finding, Identities, Releasable, Resource, StackId, Step, Uid, Work, may_be_equal,
};

use super::categories::is_debris;

/// What a plan may contain. It only ever narrows what the verdicts allow.
#[derive(Clone, Debug, PartialEq)]
pub enum PlanScope {
    /// Every orphan.
    Everything,
    /// The orphans of these stacks.
    Stacks(BTreeSet<StackId>),
    /// No more than an earlier plan had.
    Fixed {
        /// These resources.
        resources: Identities,
        /// These owners' finalizers.
        owners: BTreeSet<Uid>,
        /// And any debris that has since appeared in these stacks. Each comes with an account, since
        /// a cap may have refused the same stack's share in another.
        debris_of: BTreeSet<(StackId, AccountId)>,
    },
}

impl PlanScope {
    /// Exactly what these steps change.
    pub fn of<'a>(
        steps: impl IntoIterator<Item = &'a Step>,
        debris_of: BTreeSet<(StackId, AccountId)>,
    ) -> Self {
        let (mut resources, mut owners) = (Identities::new(), BTreeSet::new());
        for step in steps {
            match &step.work {
                Work::Delete => _ = resources.insert(step.target.id.clone(), step.identity.clone()),
                Work::Release(_, owner) => _ = owners.insert(owner.uid.clone()),
                Work::Revoke(_) | Work::Snapshot | Work::Await => {}
            }
        }
        Self::Fixed {
            resources,
            owners,
            debris_of,
        }
    }

    pub(super) fn admits(&self, resource: &Resource, finding: &Finding) -> bool {
        let stack = finding.stack.as_ref();
        match self {
            Self::Everything => true,
            Self::Stacks(stacks) => stack.is_some_and(|stack| stacks.contains(stack)),
            Self::Fixed {
                resources,
                debris_of,
                ..
            } => {
                let confirmed = resources.get(&resource.id);
                let share = |stack: &StackId| (stack.clone(), resource.scope.account.clone());
                confirmed.is_some_and(|identity| may_be_equal(identity, &resource.identity))
                    || (is_debris(finding)
                        && stack.is_some_and(|it| debris_of.contains(&share(it))))
            }
        }
    }

    pub(super) fn admits_release(&self, release: &Releasable) -> bool {
        match self {
            Self::Everything => true,
            Self::Stacks(stacks) => stacks.contains(&release.stack),
            Self::Fixed { owners, .. } => owners.contains(&release.owner.uid),
        }
    }
}
