//! Plays both incidents beside a live stack, and checks how they end.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::SignedDuration;
use thiserror::Error;
use unmoor_simulator::blueprints::VANISHED_INSTANCE;
use unmoor_simulator::{DEFAULT_ACCOUNT, Simulator};

use super::{CapaStack, CrossplaneStack, ManagementCluster};
use crate::engine::Request;
use crate::pass::{Pass, Run};
use crate::report::{Report, Screen};

/// A nodegroup's four minutes become about a second.
const TIME_SCALE: f64 = 0.004;
/// Well past the default grace period.
const HOURS_LATER: SignedDuration = SignedDuration::from_hours(2);

/// What the collections may delete though it holds data.
const DATA: &str = "databases";

const OPENING: &str = "\
This account is simulated, and its clock runs fast. The SDK, the verdicts and the plan are real.

  shop       is the management cluster: a live Crossplane claim, with a load balancer.
  shop-eu    was a claim too. It was deleted two hours ago, and the provider's node died meanwhile.
             The claim is gone and its managed resources hang. Its cluster and database still run.
  batch      is a Cluster API cluster that has been deleting for two hours. Its nodegroup is in
             DELETE_FAILED, because a leaked CNI interface holds the nodegroup's security group.
";

const NEXT_STAGE: &str = "\
Cluster API deletes in stages, so batch's control plane was still live, and unmoor left it alone.
With the nodegroup gone, Cluster API deletes the control plane. Suppose that this hangs too.
";

/// Why the demo did not end as it should.
#[derive(Debug, Error)]
pub enum Error {
    /// The SDK could not reach the simulator.
    #[error(transparent)]
    Aws(#[from] unmoor_aws::Error),
    /// The pass failed.
    #[error(transparent)]
    Pass(#[from] crate::ledger::Error),
    /// The simulator's records show a fault.
    #[error("the demo went wrong: {0}; this is a fault in unmoor, please report it")]
    Wrong(String),
}

/// Plays the demo, gives each piece of its text to `show`, and returns the report of its scan.
pub async fn play(screen: Screen, run: Run, show: &(dyn Fn(&str) + Sync)) -> Result<Report, Error> {
    let scene = Scene::new()?;
    let (aws, cluster) = (&scene.aws, &scene.cluster);
    let live_before = aws.fingerprint(&scene.wanted);
    let mut pass = super::pass(aws, &super::settings(aws), cluster.clone()).await?;

    show(OPENING);
    let scan = pass.scan(&[]).await?;
    show(&format!("\n$ unmoor scan\n\n{}", screen.findings(&scan)));
    pass.engine.policy.rules.delete_data = unmoor_kinds::data_kinds([DATA]);
    collect(&pass, screen, &run, show).await?;
    if run.stop.is_cancelled() {
        return Ok(scan);
    }

    show(&format!("\n{NEXT_STAGE}"));
    cluster.remove(&scene.batch.pools);
    cluster.delete([&scene.batch.control_plane], aws.now());
    aws.set_now(aws.now() + HOURS_LATER);
    collect(&pass, screen, &run, show).await?;
    if !run.stop.is_cancelled() {
        show(&scene.ending(live_before == aws.fingerprint(&scene.wanted))?);
    }
    Ok(scan)
}

async fn collect(
    pass: &Pass,
    screen: Screen,
    run: &Run,
    show: &(dyn Fn(&str) + Sync),
) -> Result<(), Error> {
    let proposal = pass.propose(Request::default()).await?;
    let command = format!("unmoor collect --yes --account {DEFAULT_ACCOUNT} --delete-data={DATA}");
    show(&format!(
        "\n$ {command}\n\n{}\n",
        screen.plan(proposal.report())
    ));
    show(&format!(
        "\n{}",
        screen.outcome(&pass.collect(proposal, run.clone()).await?)
    ));
    Ok(())
}

struct Scene {
    aws: Simulator,
    cluster: Arc<ManagementCluster>,
    batch: CapaStack,
    /// What must be untouched at the end. All else must be gone.
    wanted: BTreeSet<String>,
}

impl Scene {
    fn new() -> Result<Self, Error> {
        let (aws, cluster) = (Simulator::new(1), Arc::new(ManagementCluster::default()));
        let build = aws.builder();
        let shop = CrossplaneStack::new(&build, "shop");
        build.ingress_balancer(&shop.platform);
        let mut wanted = aws.ids();

        let shop_eu = CrossplaneStack::new(&build, "shop-eu").with_database(&build);
        build.ingress_balancer(&shop_eu.platform);
        let batch = CapaStack::new(&build, "batch");
        wanted.extend(batch.shared().into_iter().cloned());
        cluster.apply(
            shop.objects()
                .chain(&shop_eu.managed)
                .chain(batch.objects()),
        );

        let stuck = &batch.platform;
        build.cni_interface_in(stuck, VANISHED_INSTANCE, &[&stuck.remote_access_group]);
        let deleted = shop_eu
            .managed
            .iter()
            .chain([&batch.cluster])
            .chain(&batch.pools);
        cluster.delete(deleted, aws.now());
        let asked = aws.delete_as("aws.cluster.x-k8s.io/v2", &stuck.nodegroup);
        asked.map_err(|refusal| Error::Wrong(format!("{refusal:?}")))?;
        aws.settle();
        aws.set_now(aws.now() + HOURS_LATER);
        aws.set_time_scale(TIME_SCALE);
        Ok(Self {
            aws,
            cluster,
            batch,
            wanted,
        })
    }

    /// What the simulator itself has to say, which owes nothing to unmoor's report.
    fn ending(&self, unchanged: bool) -> Result<String, Error> {
        let (snapshots, left): (Vec<_>, Vec<_>) = (&self.aws.ids() - &self.wanted)
            .into_iter()
            .partition(|id| id.contains(":snapshot:"));
        let (refusals, harms) = (self.aws.refusals(), self.aws.harms());
        let is_smooth = refusals.is_empty() && harms.is_empty();
        if !(unchanged && left.is_empty() && snapshots.len() == 1 && is_smooth) {
            let facts = format!(
                "unchanged: {unchanged}, left: {left:?}, {snapshots:?}, {refusals:?}, {harms:?}"
            );
            return Err(Error::Wrong(facts));
        }
        Ok(format!(
            "\nThe simulator's own records:\n  \
             Left of shop-eu and batch   {}\n  \
             Final snapshots             {}\n  \
             Spared, and unchanged       {} resources: all of shop, and the roles that clusters share\n  \
             Deletes that AWS refused    {} of {} changes\n",
            left.len(),
            snapshots.len(),
            self.wanted.len(),
            refusals.len(),
            self.aws.mutations().len(),
        ))
    }
}
