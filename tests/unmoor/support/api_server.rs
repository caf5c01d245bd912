//! A real `kube-apiserver` with `etcd` on loopback.
//!
//! Nothing lifts finalizers or starts pods, and garbage is collected only where a test asks.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use serde_json::json;
use tempfile::TempDir;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::process::{Process, free_ports};
use super::tools::{succeed, tool};
use super::wait::until;

/// The token of a user who may do anything.
pub const ADMIN: &str = "admin-token";
/// The token of the user `powerless`, who has no role until a test binds one.
pub const POWERLESS: &str = "powerless-token";

const DEFAULT_ISSUER: &str = "https://kubernetes.default.svc";

/// A start costs seconds of CPU, so more at once would only starve each other.
static SLOTS: Semaphore = Semaphore::const_new(2);

/// A running API server with RBAC, stopped on drop.
pub struct ApiServer {
    server: Process,
    command: Command,
    client: Client,
    url: String,
    _etcd: Process,
    directory: TempDir,
    slot: Arc<SemaphorePermit<'static>>,
}

impl ApiServer {
    /// Starts an empty cluster.
    pub async fn start() -> Self {
        Self::with_issuer(DEFAULT_ISSUER).await
    }

    /// Starts an empty cluster whose service account tokens name `issuer`.
    pub async fn with_issuer(issuer: &str) -> Self {
        Self::launch(issuer, Arc::new(SLOTS.acquire().await.unwrap())).await
    }

    /// Starts a second cluster for the same test. A second `start` could wait forever for a slot.
    pub async fn another(&self) -> Self {
        Self::launch(DEFAULT_ISSUER, Arc::clone(&self.slot)).await
    }

    /// Kills the server and starts it again, with the same address and objects.
    pub async fn restart(&mut self) {
        self.restart_after(Duration::ZERO).await;
    }

    /// The same, with an outage of at least this long.
    pub async fn restart_after(&mut self, outage: Duration) {
        self.server.kill();
        tokio::time::sleep(outage).await;
        let log = self.directory.path().join("apiserver.log");
        self.server = Process::spawn(&mut self.command, &log);
        self.client = connect(&mut self.server, self.directory.path(), &self.url).await;
    }

    /// Runs Kubernetes' garbage collector and namespace controller, until the result is dropped.
    ///
    /// They look for new CRDs only twice a minute, so install those first.
    pub fn start_garbage_collection(&self) -> Process {
        let mut command = tool("kube-controller-manager");
        command
            .arg("--kubeconfig")
            .arg(self.kubeconfig(ADMIN))
            .args([
                "--controllers=garbage-collector-controller,namespace-controller",
                "--leader-elect=false",
                "--secure-port=0",
            ]);
        Process::spawn(&mut command, &self.directory.path().join("controllers.log"))
    }

    /// The administrator's client.
    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// The client of whoever holds `token`.
    pub async fn client_as(&self, token: &str) -> Client {
        client_from(&self.kubeconfig(token)).await.unwrap()
    }

    /// Writes a kubeconfig for whoever holds `token`, with the one context `test`.
    pub fn kubeconfig(&self, token: &str) -> PathBuf {
        write_kubeconfig(self.directory.path(), &self.url, token)
    }

    async fn launch(issuer: &str, slot: Arc<SemaphorePermit<'static>>) -> Self {
        let directory = TempDir::new().unwrap();
        let path = directory.path();
        write_credentials(path);
        let [store, peer, port] = free_ports();
        let url = format!("https://127.0.0.1:{port}");
        let etcd = Process::spawn(&mut etcd(path, store, peer), &path.join("etcd.log"));
        let mut command = kube_apiserver(path, store, port, issuer);
        let mut server = Process::spawn(&mut command, &path.join("apiserver.log"));
        let client = connect(&mut server, path, &url).await;
        Self {
            server,
            command,
            client,
            url,
            _etcd: etcd,
            directory,
            slot,
        }
    }
}

fn write_credentials(directory: &Path) {
    let users = format!("{ADMIN},admin,1,system:masters\n{POWERLESS},powerless,2\n");
    fs::write(directory.join("tokens.csv"), users).unwrap();
    let key =
        succeed(tool("openssl").args(["ecparam", "-name", "prime256v1", "-genkey", "-noout"]));
    fs::write(directory.join("signing.key"), key).unwrap();
}

fn etcd(directory: &Path, store: u16, peer: u16) -> Command {
    let mut command = tool("etcd");
    command.current_dir(directory).args([
        "--unsafe-no-fsync",
        "--heartbeat-interval=10",
        "--election-timeout=100",
        &format!("--listen-client-urls=http://127.0.0.1:{store}"),
        &format!("--advertise-client-urls=http://127.0.0.1:{store}"),
        &format!("--listen-peer-urls=http://127.0.0.1:{peer}"),
    ]);
    command
}

fn kube_apiserver(directory: &Path, store: u16, port: u16, issuer: &str) -> Command {
    let mut command = tool("kube-apiserver");
    // Much of a start is garbage collection, which a little more memory saves.
    command.current_dir(directory).env("GOGC", "400").args([
        &format!("--etcd-servers=http://127.0.0.1:{store}"),
        &format!("--secure-port={port}"),
        &format!("--service-account-issuer={issuer}"),
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--cert-dir=.",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--service-account-key-file=signing.key",
        "--service-account-signing-key-file=signing.key",
        "--enable-priority-and-fairness=false",
        "--profiling=false",
        // These two count on controllers: to make default accounts, and to lift a new Node's taint.
        "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
    ]);
    command
}

async fn connect(server: &mut Process, directory: &Path, url: &str) -> Client {
    let kubeconfig = write_kubeconfig(directory, url, ADMIN);
    until("kube-apiserver is ready", async || {
        server.assert_running();
        // The server writes the certificate that the client needs as it starts.
        let client = client_from(&kubeconfig).await?;
        for path in ["/readyz", "/api/v1/namespaces/default"] {
            let request = http::Request::get(path).body(Vec::new()).unwrap();
            client.request_text(request).await.ok()?;
        }
        Some(client)
    })
    .await
}

async fn client_from(kubeconfig: &Path) -> Option<Client> {
    let file = Kubeconfig::read_from(kubeconfig).unwrap();
    let config = Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
    Client::try_from(config.ok()?).ok()
}

fn write_kubeconfig(directory: &Path, url: &str, token: &str) -> PathBuf {
    let authority = directory.join("apiserver.crt");
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority": authority}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    });
    let file = tempfile::NamedTempFile::with_prefix_in("kubeconfig-", directory).unwrap();
    fs::write(&file, config.to_string()).unwrap();
    file.into_temp_path().keep().unwrap()
}
