//! A few dozen owners, each on its way to one of four ends, and what is true of each.

use std::time::Instant;

use kube::Api;
use kube::api::{DynamicObject, Patch};
use serde_json::{Value, json};
use unmoor_core::Verdict;
use unmoor_simulator::{DEFAULT_ACCOUNT, DEFAULT_REGION, Simulator};

use crate::support::api_server::ApiServer;
use crate::support::objects::Crd;
use crate::support::wait::until;

const POPULATION: usize = 36;
const VPCS: Crd = Crd {
    group: "ec2.aws.upbound.io",
    version: "v1beta1",
    kind: "VPC",
    scope: "Cluster",
    categories: &["managed"],
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Delete,
    SwitchToOrphan,
    StripFinalizer,
}

const FATES: [&[Move]; 4] = [
    &[Move::Delete, Move::StripFinalizer],
    &[Move::Delete, Move::SwitchToOrphan, Move::StripFinalizer],
    &[Move::SwitchToOrphan, Move::Delete, Move::StripFinalizer],
    &[Move::StripFinalizer, Move::Delete],
];

/// A managed resource and its VPC.
#[derive(Debug)]
pub struct Owner {
    pub name: String,
    pub vpc: String,
    pub fate: &'static [Move],
    /// When each move so far was sent, and when it was answered.
    pub moves: Vec<(Instant, Instant)>,
}

impl Owner {
    pub fn has_ended(&self) -> bool {
        self.moves.len() == self.fate.len()
    }

    /// The verdict of someone who has seen every move.
    pub fn truth(&self) -> Verdict {
        let made = &self.fate[..self.moves.len()];
        match made {
            _ if !made.contains(&Move::Delete) => Verdict::Owned,
            _ if made.contains(&Move::SwitchToOrphan) => Verdict::Retained,
            [Move::StripFinalizer, ..] => Verdict::Suspect,
            _ => Verdict::Orphaned,
        }
    }
}

pub struct Owners {
    pub all: Vec<Owner>,
    api: Api<DynamicObject>,
    aws: Simulator,
    random: fastrand::Rng,
    born: usize,
}

impl Owners {
    pub async fn new(server: &ApiServer, aws: &Simulator) -> Self {
        // Without the subresource, an object and its status take one request.
        let mut crd = VPCS.definition();
        crd["spec"]["versions"][0]["subresources"] = Value::Null;
        server.install_crd(&crd).await;
        let mut owners = Self {
            all: Vec::new(),
            api: server.api_for(&object("any", "any")),
            aws: aws.clone(),
            random: fastrand::Rng::with_seed(1),
            born: 0,
        };
        for _ in 0..POPULATION {
            owners.add().await;
        }
        owners
    }

    /// Makes one owner's next move or, now and then, all that it has left. A new one follows its end.
    pub async fn make_move(&mut self) {
        let mut living: Vec<_> = self.all.iter_mut().filter(|it| !it.has_ended()).collect();
        let owner = living.swap_remove(self.random.usize(..living.len()));
        let at_once = if self.random.u8(..4) == 0 {
            usize::MAX
        } else {
            1
        };
        for step in owner.fate.iter().skip(owner.moves.len()).take(at_once) {
            let sent = Instant::now();
            let is_made = async || apply(&self.api, &owner.name, *step).await;
            until("the API server takes a move", is_made).await;
            owner.moves.push((sent, Instant::now()));
        }
        if owner.has_ended() {
            self.add().await;
        }
    }

    /// Takes the owners that have ended out of AWS and out of every ledger.
    pub async fn forget_ended(&mut self, server: &ApiServer) {
        let ended: Vec<_> = self.all.extract_if(.., |it| it.has_ended()).collect();
        ended.iter().for_each(|it| self.aws.vanish(&it.vpc));
        for record in server.list("unmoor.dev/v1alpha1", "Stack").await {
            if ended.iter().any(|it| record["spec"]["name"] == it.name) {
                let record = serde_json::from_value(record).unwrap();
                let (api, name) = (server.api_for(&record), record.metadata.name.unwrap());
                api.delete(&name, &Default::default()).await.unwrap();
            }
        }
    }

    async fn add(&mut self) {
        self.born += 1;
        let name = format!("net{}", self.born);
        let marks = [
            ("crossplane-kind", "vpc.ec2.aws.upbound.io"),
            ("crossplane-name", name.as_str()),
        ];
        let vpc = self.aws.builder().tagged(marks).vpc();
        let object = object(&name, &vpc);
        until("the API server takes an owner", async || {
            self.api.create(&Default::default(), &object).await.ok()
        })
        .await;
        self.all.push(Owner {
            name,
            vpc,
            fate: FATES[self.random.usize(..FATES.len())],
            moves: Vec::new(),
        });
    }
}

async fn apply(api: &Api<DynamicObject>, name: &str, step: Move) -> Option<()> {
    let patch = match step {
        Move::Delete => return api.delete(name, &Default::default()).await.ok().map(drop),
        Move::SwitchToOrphan => json!({"spec": {"deletionPolicy": "Orphan"}}),
        Move::StripFinalizer => json!({"metadata": {"finalizers": null}}),
    };
    let (parameters, patch) = (Default::default(), Patch::Merge(patch));
    api.patch(name, &parameters, &patch).await.ok().map(drop)
}

fn object(name: &str, vpc: &str) -> DynamicObject {
    let object = json!({
        "apiVersion": format!("{}/{}", VPCS.group, VPCS.version),
        "kind": VPCS.kind,
        "metadata": {
            "name": name,
            "finalizers": ["finalizer.managedresource.crossplane.io"],
            "annotations": {"crossplane.io/external-name": vpc},
        },
        "spec": {"forProvider": {"region": DEFAULT_REGION}},
        "status": {"atProvider": {"id": vpc, "ownerId": DEFAULT_ACCOUNT}},
    });
    serde_json::from_value(object).unwrap()
}
