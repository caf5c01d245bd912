//! Plays the three incidents between Nodes and their machines, and checks how they end.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use jiff::SignedDuration;
use tokio_util::sync::CancellationToken;
use unmoor_core::nodes::{Node, Policy, Profile, Remediation, Tainter};
use unmoor_core::{ClusterUid, Rules, Uid};
use unmoor_kubernetes::{self as kubernetes, NodeEdit, NodeEvent};
use unmoor_simulator::{DEFAULT_ACCOUNT, InstanceSpec, Simulator};

use super::Error;
use crate::ledger::{Ledgers, MemoryStore};
use crate::nodes::{NodePass, NodeSource};
use crate::pass::{self, Clock};
use crate::report::Screen;

/// A stop's half minute becomes a tenth of a second.
const TIME_SCALE: f64 = 0.004;
const FORCE_AFTER: Duration = Duration::from_millis(500);
/// Past the default grace period.
const LATER: SignedDuration = SignedDuration::from_hours(1);
const NAMES: [&str; 6] = [
    "server-1", "server-2", "server-3", "agent-1", "agent-2", "agent-3",
];

const STUCK: &str = "
A deletion can also stop half way between a Node and its machine. This is an RKE2 cluster with three
servers and three agents. Its Nodes name no instance, so unmoor finds their machines by address.

agent-3 was deleted an hour ago, just after an upgrade. It is still there, and nothing says why.
";
const UNRESPONSIVE: &str = "
server-1 has lost its storage but keeps running. Its self-remediation agent was due to reboot it an
hour ago. A clean shutdown will hang too.
";
const ZOMBIE: &str = "
server-1 was repaired and started. Then someone deleted the Node server-2 and left its machine
running. agent-1 is still connected to that machine's API server.
";

/// Plays the incidents, and gives each piece of their text to `show`.
pub async fn play_nodes(
    screen: Screen,
    stop: &CancellationToken,
    show: &(dyn Fn(&str) + Sync),
) -> Result<(), Error> {
    let edge = Arc::new(Edge::new());
    let (aws, mut pass) = (&edge.aws, edge.pass().await?);
    let act = async |pass: &NodePass, story: &str, flags: &str| {
        // As a CronJob would, a pass sees each incident begin.
        pass.scan().await.map_err(pass::Error::from)?;
        aws.set_now(aws.now() + LATER);
        show(&format!("{story}\n$ unmoor nodes --yes{flags}\n\n"));
        show(&screen.nodes(&pass.act(stop).await.map_err(pass::Error::from)?));
        Ok::<_, Error>(())
    };

    aws.vanish(&edge.machines["agent-3"]);
    edge.change("agent-3", |node| {
        (node.deleted_at, node.unready_since) = (Some(aws.now()), Some(aws.now()));
        node.finalizers = vec!["wrangler.cattle.io/cisnetworkpolicy-node".into()];
    });
    act(&pass, STUCK, "").await?;

    aws.hang_clean_stop(&edge.machines["server-1"]);
    edge.change("server-1", |node| {
        let by = "SelfNodeRemediation server-1".into();
        node.unready_since = Some(aws.now());
        node.remediation = Some(Remediation {
            node: "server-1".into(),
            by,
            due: aws.now(),
        });
    });
    pass.policy.fence = true;
    act(
        &pass,
        UNRESPONSIVE,
        &format!(" --fence --account {DEFAULT_ACCOUNT}"),
    )
    .await?;
    let was_fenced = edge.is_tainted("server-1") && edge.is_stopped("server-1");

    aws.start_instance(&edge.machines["server-1"]);
    edge.change("server-1", |node| {
        (node.unready_since, node.remediation) = (None, None)
    });
    edge.change("agent-1", |node| node.unready_since = Some(aws.now()));
    edge.nodes().remove("server-2");
    (pass.policy.fence, pass.policy.stop_zombies) = (false, true);
    act(
        &pass,
        ZOMBIE,
        &format!(" --stop-zombies --account {DEFAULT_ACCOUNT}"),
    )
    .await?;

    let was_released = !edge.nodes().contains_key("agent-3");
    let stopped: Vec<_> = NAMES
        .into_iter()
        .filter(|name| edge.is_stopped(name))
        .collect();
    let is_right =
        was_released && was_fenced && !edge.is_tainted("server-1") && stopped == ["server-2"];
    match is_right || stop.is_cancelled() {
        true => Ok(()),
        false => Err(Error::Wrong(format!(
            "released: {was_released}, fenced: {was_fenced}, stopped: {stopped:?}"
        ))),
    }
}

/// Machines in the simulator, and their Nodes in memory. A Node's UID is its name.
struct Edge {
    aws: Simulator,
    machines: BTreeMap<&'static str, String>,
    nodes: Mutex<BTreeMap<Uid, Node>>,
}

impl Edge {
    fn new() -> Self {
        let aws = Simulator::new(2);
        aws.set_time_scale(TIME_SCALE);
        let build = aws.builder();
        let subnet = build.subnet(&build.vpc());
        let (mut machines, mut nodes) = (BTreeMap::new(), BTreeMap::new());
        for (number, name) in NAMES.into_iter().enumerate() {
            let (address, server) = (format!("10.0.8.1{number}"), name.starts_with("server"));
            let spec = InstanceSpec {
                subnet: &subnet,
                private_address: Some(&address),
                ..InstanceSpec::default()
            };
            machines.insert(name, build.instance(spec));
            let profile = Profile {
                name: name.into(),
                created: aws.now(),
                instance: None,
                address: Some(address),
                server,
            };
            nodes.insert(
                name.into(),
                Node {
                    profile,
                    control_plane: server,
                    etcd_member: server,
                    ..Node::default()
                },
            );
        }
        Self {
            aws,
            machines,
            nodes: Mutex::new(nodes),
        }
    }

    /// A pass that has seen the cluster in good health.
    async fn pass(self: &Arc<Self>) -> Result<NodePass, Error> {
        let time = self.aws.clone();
        let pass = NodePass {
            cluster: self.clone(),
            aws: unmoor_aws::connect(&super::settings(&self.aws)).await?,
            ledger: Ledgers::only(Arc::new(MemoryStore::default())),
            clock: Clock::new(move || time.now()),
            policy: Policy {
                grace: Rules::default().grace,
                accounts: [DEFAULT_ACCOUNT.into()].into(),
                ..Policy::default()
            },
            force_after: FORCE_AFTER,
            operator: "demo".into(),
        };
        pass.scan().await.map_err(pass::Error::from)?;
        Ok(pass)
    }

    fn nodes(&self) -> MutexGuard<'_, BTreeMap<Uid, Node>> {
        self.nodes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, name: &str, change: impl FnOnce(&mut Node)) {
        let mut nodes = self.nodes();
        if let Some(node) = nodes.get_mut(name) {
            change(node);
        }
        nodes.retain(|_, node| node.deleted_at.is_none() || !node.finalizers.is_empty());
    }

    fn is_tainted(&self, name: &str) -> bool {
        self.nodes()
            .get(name)
            .is_some_and(|it| it.out_of_service.is_some())
    }

    fn is_stopped(&self, name: &str) -> bool {
        self.aws.state(&self.machines[name]) == Some("stopped")
    }
}

#[async_trait]
impl NodeSource for Edge {
    async fn list(&self) -> Result<(ClusterUid, BTreeMap<Uid, Node>), kubernetes::Error> {
        Ok(("edge".into(), self.nodes().clone()))
    }

    async fn get(&self, _: &str, uid: &Uid) -> Result<Option<Node>, kubernetes::Error> {
        Ok(self.nodes().get(uid).cloned())
    }

    async fn remediations(&self) -> Result<Vec<Remediation>, kubernetes::Error> {
        Ok(self
            .nodes()
            .values()
            .filter_map(|it| it.remediation.clone())
            .collect())
    }

    async fn edit(&self, uid: &Uid, _: &Node, edit: NodeEdit<'_>) -> Result<(), kubernetes::Error> {
        self.change(uid.as_str(), |node| match edit {
            NodeEdit::Release(finalizer) => node.finalizers.retain(|it| it != finalizer),
            NodeEdit::Taint => node.out_of_service = Some(Tainter::Unmoor),
            NodeEdit::Untaint => node.out_of_service = None,
        });
        Ok(())
    }

    async fn announce(&self, _: &NodeEvent<'_>) -> Result<(), kubernetes::Error> {
        Ok(())
    }
}
