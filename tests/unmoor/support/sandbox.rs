//! The surroundings of a program that talks to a stand-in for AWS.

use std::path::Path;
use std::process::{Command, Stdio};

/// Both halves of the credentials. The simulator knows a caller by it.
pub const DUMMY_KEY: &str = "testing";

/// Gives `command` this endpoint as its only AWS, dummy credentials, and `home` to work in.
/// Of the user's own settings it gets only `PATH`.
pub fn confine<'a>(
    command: &'a mut Command,
    endpoint: &str,
    region: &str,
    home: &Path,
) -> &'a mut Command {
    command
        .current_dir(home)
        .stdin(Stdio::null())
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("HOME", home)
        .env("AWS_ENDPOINT_URL", endpoint)
        .env("AWS_REGION", region)
        .env("AWS_ACCESS_KEY_ID", DUMMY_KEY)
        .env("AWS_SECRET_ACCESS_KEY", DUMMY_KEY)
        .env("AWS_EC2_METADATA_DISABLED", "true")
}
