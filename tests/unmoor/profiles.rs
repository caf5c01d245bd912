//! A profile that was named is the identity that is used, or the run fails.

use std::fs::{self, File};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

use crate::cli::{Desk, Ran};
use crate::support::api_server::{ADMIN, ApiServer};

const MACHINE: &str = "111111111111";
const NAMED: &str = "222222222222";
const ASSUMED: &str = "333333333333";

const CONFIG: &str = "\
[default]
region = us-west-2
[profile bare]
region = us-west-2
[profile named]
aws_access_key_id = named
aws_secret_access_key = dummy
[profile role]
role_arn = arn:aws:iam::333333333333:role/unmoor
credential_source = EcsContainer
[profile dangling]
role_arn = arn:aws:iam::333333333333:role/unmoor
source_profile = missing
[profile guarded]
role_arn = arn:aws:iam::333333333333:role/admin
source_profile = named
mfa_serial = arn:aws:iam::222222222222:mfa/phone
[profile beyond]
role_arn = arn:aws:iam::333333333333:role/unmoor
source_profile = guarded
[profile browser]
login_session = arn:aws:iam::222222222222:user/admin
[profile proxied]
aws_access_key_id = named
aws_secret_access_key = dummy
ca_bundle = apiserver.crt
";

/// A machine with credentials of its own, which a stand-in on loopback hands out.
struct Machine {
    desk: Desk,
    url: String,
    asked: Arc<AtomicUsize>,
}

impl Machine {
    fn new() -> Self {
        let (desk, asked) = (Desk::new(), Arc::new(AtomicUsize::new(0)));
        desk.aws.add_access_key("machine", MACHINE);
        desk.aws.add_access_key("named", NAMED);
        let role = format!("arn:aws:iam::{ASSUMED}:role/unmoor");
        desk.aws.allow_assume_role(&role, None);
        desk.write("config", CONFIG);

        let counter = Arc::clone(&asked);
        let hand_out = async move || {
            counter.fetch_add(1, Ordering::Relaxed);
            Json(json!({
                "AccessKeyId": "machine",
                "SecretAccessKey": "dummy",
                "Token": "dummy",
                "Expiration": "2999-01-01T00:00:00Z",
            }))
        };
        let listener = desk.runtime.block_on(TcpListener::bind("127.0.0.1:0"));
        let listener = listener.unwrap();
        let url = format!("http://{}/credentials", listener.local_addr().unwrap());
        let routes = Router::new().route("/credentials", get(hand_out));
        desk.runtime
            .spawn(axum::serve(listener, routes).into_future());
        Self { desk, url, asked }
    }

    fn scan(&self, flags: &str, variables: &[(&str, &str)]) -> Ran {
        self.scan_typing(flags, variables, "")
    }

    fn scan_typing(&self, flags: &str, variables: &[(&str, &str)], typed: &str) -> Ran {
        self.desk.write("typed", typed);
        let mut command = self
            .desk
            .command(&format!("scan --no-kubernetes -o json{flags}"));
        command
            .env_remove("AWS_ACCESS_KEY_ID")
            .env("AWS_CONFIG_FILE", self.desk.path("config"))
            .env("AWS_CONTAINER_CREDENTIALS_FULL_URI", &self.url)
            .stdin(File::open(self.desk.path("typed")).unwrap())
            .envs(variables.iter().copied());
        command.output().unwrap().into()
    }
}

#[test]
fn a_missing_or_empty_profile_fails_without_asking_for_the_machines_credentials() {
    let machine = Machine::new();
    for (name, status, why) in [
        ("nmaed", 2, "does not exist"),
        ("", 2, "does not exist"),
        ("bare", 2, "has no credentials"),
        ("dangling", 1, "credentials"),
    ] {
        let flag = format!(" --profile={name}");
        machine.scan(&flag, &[]).with_status(status).logs(why);
        for variable in ["AWS_PROFILE", "AWS_DEFAULT_PROFILE"] {
            let ran = machine.scan("", &[(variable, name)]);
            ran.with_status(status).logs(why);
        }
    }
    let keys = ("AWS_ACCESS_KEY_ID", "machine");
    machine.scan(" --profile bare", &[keys]).with_status(2);
    machine
        .scan("", &[keys, ("AWS_PROFILE", "nmaed")])
        .with_status(2);
    assert_eq!(machine.asked.load(Ordering::Relaxed), 0);
    assert_eq!(machine.desk.aws.calls(), []);
}

#[test]
fn a_profile_gives_the_account_that_the_aws_cli_would_use() {
    let machine = Machine::new();
    let keys = ("AWS_ACCESS_KEY_ID", "machine");
    let [profile, fallback] = ["AWS_PROFILE", "AWS_DEFAULT_PROFILE"];
    for (flags, variables, account) in [
        ("", &[][..], MACHINE),
        ("", &[(profile, "default")], MACHINE),
        ("", &[(profile, "bare"), keys], MACHINE),
        ("", &[(profile, "named"), keys], MACHINE),
        ("", &[(fallback, "named")], NAMED),
        ("", &[(profile, "named"), (fallback, "role")], NAMED),
        (" --profile named", &[(profile, "role"), keys], NAMED),
        (" --profile role", &[], ASSUMED),
    ] {
        let report = machine.scan(flags, variables).with_status(0).json();
        let accounts = report["coverage"]["accounts"].as_object().unwrap();
        assert_eq!(
            Vec::from_iter(accounts.keys()),
            [account],
            "{flags} {variables:?}"
        );
    }
}

fn account_in(ran: Ran) -> String {
    let report = ran.with_status(0).json();
    let accounts = report["coverage"]["accounts"].as_object().unwrap();
    accounts.keys().cloned().collect()
}

#[test]
fn a_role_that_takes_an_mfa_code_asks_for_it_once() {
    let machine = Machine::new();
    let (role, device) = (
        format!("arn:aws:iam::{ASSUMED}:role/admin"),
        format!("arn:aws:iam::{NAMED}:mfa/phone"),
    );
    machine.desk.aws.allow_assume_role(&role, None);
    machine.desk.aws.demand_mfa(&role, &device, "123456");
    for profile in [" --profile guarded", " --profile beyond"] {
        let ran = machine.scan_typing(profile, &[], "123 456\r\n");
        assert_eq!(
            ran.stderr
                .matches(&format!("MFA code for {device}"))
                .count(),
            1
        );
        assert_eq!(account_in(ran), ASSUMED);
    }
    for (typed, why) in [("", "needs an MFA code"), ("654321\n", "check the code")] {
        let ran = machine.scan_typing(" --profile guarded", &[], typed);
        ran.with_status(2).logs(why);
    }
}

#[test]
fn a_session_of_aws_login_is_used() {
    let machine = Machine::new();
    let digest = Sha256::digest(format!("arn:aws:iam::{NAMED}:user/admin"));
    let name: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    let session = json!({
        "accessToken": {
            "accessKeyId": "named",
            "secretAccessKey": "dummy",
            "sessionToken": "dummy",
            "accountId": NAMED,
            "expiresAt": "2999-01-01T00:00:00Z",
        },
        "refreshToken": "dummy",
        "clientId": "dummy",
        "dpopKey": "dummy",
    });
    let cache = ".aws/login/cache";
    fs::create_dir_all(machine.desk.path(cache)).unwrap();
    machine
        .desk
        .write(&format!("{cache}/{name}.json"), &session.to_string());
    assert_eq!(account_in(machine.scan(" --profile browser", &[])), NAMED);
}

/// An API server stands in for a proxy: its certificate is its own, and it refuses what gets through.
#[test]
fn a_ca_bundle_is_trusted_and_a_wrong_one_is_named() {
    let machine = Machine::new();
    let server = machine.desk.runtime.block_on(ApiServer::start());
    let config = fs::read(server.kubeconfig(ADMIN)).unwrap();
    let config: serde_json::Value = serde_json::from_slice(&config).unwrap();
    let cluster = |key: &str| config["clusters"][0]["cluster"][key].as_str().unwrap();
    let (endpoint, bundle) = (
        ("AWS_ENDPOINT_URL", cluster("server")),
        cluster("certificate-authority"),
    );
    fs::copy(bundle, machine.desk.path("apiserver.crt")).unwrap();
    for (profile, variables, outcome) in [
        (" --profile named", &[endpoint][..], "UnknownIssuer"),
        (
            " --profile named",
            &[endpoint, ("AWS_CA_BUNDLE", bundle)],
            "HTTP status 40",
        ),
        (" --profile proxied", &[endpoint], "HTTP status 40"),
    ] {
        machine
            .scan(profile, variables)
            .with_status(1)
            .logs(outcome);
    }
    let garbled = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
    machine.desk.write("garbled.pem", garbled);
    for file in ["config", "garbled.pem", "missing.pem"] {
        let ran = machine.scan(" --profile named", &[("AWS_CA_BUNDLE", file)]);
        ran.with_status(2)
            .logs(&format!("cannot use {file}, from AWS_CA_BUNDLE"));
    }
}
