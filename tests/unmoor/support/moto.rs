//! moto on loopback: an AWS emulator that shares no code, and so no mistake, with our simulator.

use std::collections::BTreeSet;
use std::process::Command;

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_ec2::config::Credentials;
use tempfile::TempDir;
use tokio::net::TcpStream;

use super::process::{Process, free_ports};
use super::sandbox::{DUMMY_KEY, confine};
use super::tools::{in_repository, tool};
use super::wait::until;

/// The account that moto puts everything in.
pub const ACCOUNT: &str = "123456789012";
const REGION: &str = "us-west-2";

/// A running moto, stopped on drop.
pub struct Moto {
    url: String,
    _server: Process,
    directory: TempDir,
}

impl Moto {
    /// Starts an account that holds only a default VPC.
    pub async fn start() -> Self {
        let directory = TempDir::new().unwrap();
        let [port] = free_ports();
        let mut command = tool("python");
        command
            .arg(in_repository("tests/unmoor/support/moto_server.py"))
            .arg(port.to_string())
            .env("MOTO_IAM_LOAD_MANAGED_POLICIES", "true")
            // moto would list the snapshots of its stock images as the account's own.
            .env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false");
        let mut server = Process::spawn(&mut command, &directory.path().join("moto.log"));
        until("moto listens", async || {
            server.assert_running();
            TcpStream::connect(("127.0.0.1", port)).await.ok()
        })
        .await;
        Self {
            url: format!("http://127.0.0.1:{port}"),
            _server: server,
            directory,
        }
    }

    /// Points `command` at moto, with none of the user's own settings, credentials or state.
    pub fn aim<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        confine(command, &self.url, REGION, self.directory.path())
    }

    /// The id or ARN of everything that exists, of the kinds that the OpenTofu fixtures make.
    pub async fn ids(&self) -> BTreeSet<String> {
        let config = self.config().await;
        let lists = [
            network_ids(&config).await,
            eks_arns(&config).await,
            role_arns(&config).await,
        ];
        lists.into_iter().flatten().collect()
    }

    async fn config(&self) -> SdkConfig {
        aws_config::defaults(BehaviorVersion::latest())
            .endpoint_url(&self.url)
            .region(Region::new(REGION))
            .credentials_provider(Credentials::new(DUMMY_KEY, DUMMY_KEY, None, None, "moto"))
            .load()
            .await
    }
}

async fn network_ids(config: &SdkConfig) -> Vec<String> {
    let ec2 = aws_sdk_ec2::Client::new(config);
    let mut ids = Vec::new();
    macro_rules! list {
        ($call:ident, $items:ident, $id:ident) => {
            let reply = ec2.$call().send().await.unwrap();
            ids.extend(reply.$items().iter().map(|item| item.$id.clone().unwrap()));
        };
    }
    list!(describe_vpcs, vpcs, vpc_id);
    list!(describe_subnets, subnets, subnet_id);
    list!(
        describe_internet_gateways,
        internet_gateways,
        internet_gateway_id
    );
    list!(describe_route_tables, route_tables, route_table_id);
    list!(describe_security_groups, security_groups, group_id);
    list!(
        describe_network_interfaces,
        network_interfaces,
        network_interface_id
    );
    ids
}

async fn eks_arns(config: &SdkConfig) -> Vec<String> {
    let eks = aws_sdk_eks::Client::new(config);
    let mut arns = Vec::new();
    for cluster in eks.list_clusters().send().await.unwrap().clusters() {
        let reply = eks.describe_cluster().name(cluster).send().await.unwrap();
        arns.push(reply.cluster.unwrap().arn.unwrap());
        let list = eks.list_nodegroups().cluster_name(cluster);
        for name in list.send().await.unwrap().nodegroups() {
            let describe = eks.describe_nodegroup().cluster_name(cluster);
            let reply = describe.nodegroup_name(name).send().await.unwrap();
            arns.push(reply.nodegroup.unwrap().nodegroup_arn.unwrap());
        }
    }
    arns
}

async fn role_arns(config: &SdkConfig) -> Vec<String> {
    let iam = aws_sdk_iam::Client::new(config);
    let roles = iam.list_roles().send().await.unwrap().roles;
    roles.into_iter().map(|role| role.arn).collect()
}
