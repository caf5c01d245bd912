//! Mistakes, help and the set-up commands.

use std::process::Command;

use super::{Desk, Ran};

#[test]
fn mistakes_exit_with_2_before_any_call() {
    let desk = Desk::new();
    desk.write("typo.yaml", "grase: 1h\n");
    desk.write("claim.yaml", "claim: shop\n");
    desk.write("other.json", "{}");
    for (line, cause) in [
        ("collect --yes", "--yes needs --account"),
        ("collect --account ACCOUNT", "no terminal"),
        (
            "collect --yes --account ACCOUNT --manifests dump.yaml",
            "needs a stack named",
        ),
        ("collect --yes --account 1234", "twelve digits"),
        ("collect --dry-run --claim=", "the name is empty"),
        (
            "collect --dry-run --plan other.json",
            "cannot use the plan other.json",
        ),
        ("scan --grace 30", "a number and a unit"),
        ("scan --region all --region us-east-1", "--exclude-region"),
        ("scan --no-kubernetes --context a", "cannot be used with"),
        ("scan --config typo.yaml", "did you mean `grace`"),
        ("scan --config claim.yaml", "vouches"),
        (
            "scan --config missing.yaml",
            "cannot read the config file missing.yaml",
        ),
        (
            "scan --since other.json",
            "not the output of `unmoor scan -o json`",
        ),
        ("scan --prices missing.yaml", "missing.yaml"),
        ("keep shop", "no id or ARN"),
    ] {
        assert_eq!(desk.run(line, 2).logs(cause).stdout, "");
    }
    assert!(desk.aws.calls().is_empty());
}

#[test]
fn a_bad_webhook_is_refused_without_being_repeated() {
    let ran = Desk::new()
        .run("scan --webhook hooks.example/SECRET", 2)
        .logs("--webhook");
    assert!(!ran.stderr.contains("SECRET"));
}

#[test]
fn every_command_s_help_has_examples_that_parse() {
    let root = unmoor::cli::command();
    let commands = super::generated::leaves("unmoor", &root).into_iter();
    for command in commands.map(|(_, command)| command).chain([&root]) {
        let help = command
            .get_after_help()
            .map(ToString::to_string)
            .unwrap_or_default();
        let examples: Vec<_> = help
            .lines()
            .filter_map(|line| line.strip_prefix("  unmoor "))
            .collect();
        assert!(
            !examples.is_empty(),
            "{} has no example",
            command.get_name()
        );
        for example in examples {
            let words = example
                .split(' ')
                .take_while(|word| !["", ">", "|"].contains(word));
            let parsed = root
                .clone()
                .try_get_matches_from(["unmoor"].into_iter().chain(words));
            assert!(parsed.is_ok(), "{example}: {parsed:?}");
        }
    }
}

#[test]
fn help_needs_no_valid_settings() {
    Desk::new()
        .run("scan --config missing.yaml --help", 0)
        .prints("--fail-on");
}

#[test]
fn bash_completes_a_flag() {
    let desk = Desk::new();
    desk.write("unmoor.bash", &desk.run("completions bash", 0).stdout);
    let script = r#". ./unmoor.bash; COMP_WORDS=(unmoor collect --dry); COMP_CWORD=2
        _unmoor unmoor --dry collect; echo "${COMPREPLY[@]}""#;
    let output = desk
        .aim(Command::new("bash"))
        .args(["-c", script])
        .output()
        .unwrap();
    Ran::from(output).with_status(0).prints("--dry-run");
}

#[test]
fn there_is_a_man_page_for_each_command() {
    let desk = Desk::new();
    desk.run("man", 0).prints(".TH unmoor 1");
    desk.run("man man1", 0);
    let page = std::fs::read_to_string(desk.path("man1/unmoor-collect.1")).unwrap();
    assert!(page.contains(r"\-\-save\-plan"));
}

#[test]
fn the_iam_policy_allows_only_what_was_asked_for() {
    let desk = Desk::new();
    assert!(
        !desk
            .run("iam-policy", 0)
            .prints("ec2:DescribeVpcs")
            .stdout
            .contains("Delete")
    );
    let ran = desk.run("iam-policy --collect --ledger s3://platform/unmoor.json", 0);
    assert!(
        !ran.prints("ec2:DeleteVpc")
            .prints(":::platform/")
            .stdout
            .contains("DeleteVolume")
    );
}
