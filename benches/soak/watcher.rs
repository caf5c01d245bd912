//! A watcher with a ledger of its own, and the verdicts that follow from that ledger.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;
use std::time::Duration;

use tempfile::TempDir;
use unmoor::ledger::document;
use unmoor::report::Report;
use unmoor_core::{Ledger, Verdict};
use unmoor_simulator::DEFAULT_REGION;

use crate::owners::Owners;
use crate::support::api_server::{ADMIN, ApiServer};
use crate::support::process::{Process, free_ports};
use crate::support::sandbox::confine;
use crate::support::usage::memory_mib;
use crate::support::wait::until;

/// The verdict on each resource, by its id.
pub type Verdicts = BTreeMap<String, Verdict>;

/// What every run of unmoor is given.
pub struct Site {
    home: TempDir,
    kubeconfig: PathBuf,
    endpoint: String,
}

impl Site {
    pub fn new(server: &ApiServer, endpoint: &str) -> Rc<Self> {
        let home = TempDir::new().unwrap();
        // A build in the meantime must not change what is being tried.
        fs::copy(env!("CARGO_BIN_EXE_unmoor"), home.path().join("unmoor")).unwrap();
        Rc::new(Self {
            home,
            kubeconfig: server.kubeconfig(ADMIN),
            endpoint: endpoint.to_owned(),
        })
    }

    fn command(&self, namespace: &str, line: &str) -> Command {
        let home = self.home.path();
        let mut command = Command::new(home.join("unmoor"));
        confine(&mut command, &self.endpoint, DEFAULT_REGION, home)
            .env("KUBECONFIG", &self.kubeconfig)
            .env("UNMOOR_RATE_SHARE", "unlimited")
            .env("UNMOOR_LEDGER_NAMESPACE", namespace)
            .args(line.split(' '));
        command
    }

    fn watch(&self, namespace: &str) -> (Process, String) {
        let address = format!("127.0.0.1:{}", free_ports::<1>()[0]);
        let mut command = self.command(
            namespace,
            &format!("watch --ledger cluster --listen {address}"),
        );
        let log = self.home.path().join(format!("{namespace}.log"));
        (Process::spawn(&mut command, &log), address)
    }
}

pub struct Watcher {
    site: Rc<Site>,
    namespace: &'static str,
    process: Process,
    address: String,
    client: reqwest::Client,
}

impl Watcher {
    pub fn start(site: &Rc<Site>, namespace: &'static str) -> Self {
        let (process, address) = site.watch(namespace);
        Self {
            site: Rc::clone(site),
            namespace,
            process,
            address,
            client: reqwest::Client::builder().no_proxy().build().unwrap(),
        }
    }

    pub fn terminate(&mut self) {
        assert!(self.process.terminate().success(), "{}", self.process.log());
    }

    pub fn kill(&mut self) {
        self.process.kill();
    }

    pub fn start_again(&mut self) {
        (self.process, self.address) = self.site.watch(self.namespace);
    }

    pub async fn is_ready(&mut self) -> bool {
        self.process.assert_running();
        let request = self.client.get(format!("http://{}/readyz", self.address));
        let reply = request.send().await;
        reply.is_ok_and(|it| it.status().is_success())
    }

    /// Without the mapped code, which the system may take back at any time.
    pub fn memory_mib(&self) -> u64 {
        memory_mib(self.process.id(), "RssAnon:").unwrap()
    }

    /// Its ledger, once that has the newest owner and shows none that has ended as existing.
    pub async fn ledger_once_current(&self, owners: &Owners) -> Ledger {
        until("the ledger is current", async || {
            let ledger =
                document::decode(&self.run("ledger export --ledger cluster").await).ok()?;
            let records = ledger.stacks.values().flat_map(|it| it.owners.values());
            let existing = records.filter(|it| it.gone_at.is_none());
            let mut recorded: Vec<_> = existing.map(|it| &it.owner.object.name).collect();
            let living = owners.all.iter().filter(|it| !it.has_ended());
            let mut living: Vec<_> = living.map(|it| &it.name).collect();
            recorded.sort();
            living.sort();
            let is_current = recorded == living;
            if !is_current {
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            is_current.then_some(ledger)
        })
        .await
    }

    /// Scans with its ledger, and writes nothing to that.
    pub async fn scan(&self) -> Verdicts {
        let json = self.run("scan --ledger none --grace 0s -o json").await;
        let report: Report = serde_json::from_slice(&json).unwrap();
        for gap in report.gaps {
            println!("gap in {}: {}: {}", self.namespace, gap.source, gap.message);
        }
        let resources = report.resources.into_iter();
        resources
            .map(|it| (it.id.to_string(), it.verdict))
            .collect()
    }

    async fn run(&self, line: &str) -> Vec<u8> {
        let mut command = tokio::process::Command::from(self.site.command(self.namespace, line));
        let output = command.output().await.unwrap();
        if output.stdout.is_empty() {
            println!("{line}: {}", String::from_utf8_lossy(&output.stderr));
        }
        output.stdout
    }
}
