//! After exit 2, no `--output` file still tells of an earlier pass.

use serde_json::Value;

use crate::support::*;

const OUTPUTS: &str =
    "--output json=first.json --output markdown=comment.md --output=json=last.json";

/// Runs `line`, in which `OUTPUTS` stands for three files that a passing run has just written.
fn fails_after_a_pass(line: &str) -> Project {
    let project = Project::with(&[
        ("a.c", ""),
        ("c.info", &ratio("a.c", 1, 1)),
        ("cut.info", "SF:a.c\nDA:1"),
        (".covkeeper.yml", "{reports: c.info, patch: {lines: 80}, rules: [{lines: 80}]}"),
        ("bad.yml", "rules: ["),
    ]);
    let run =
        |line: &str| project.run(&Vec::from_iter(line.replace("OUTPUTS", OUTPUTS).split(' ')));
    run("check OUTPUTS").exits(0);
    let passed = project.read("comment.md");
    assert_eq!(run(line).code, 2, "{line}");
    assert_ne!(project.read("comment.md"), passed, "{line}");
    for path in ["first.json", "last.json"] {
        let verdict: Value = serde_json::from_str(&project.read(path)).unwrap();
        assert!(verdict["passed"] == false && !verdict["error"].is_null(), "{line}: {verdict}");
    }
    project
}

#[test]
fn every_kind_of_error_replaces_the_outputs() {
    for line in [
        "check --min line=80 OUTPUTS",
        "check --no-such-flag OUTPUTS",
        "check OUTPUTS --base",
        "check --output jsno=other.json OUTPUTS",
        "check OUTPUTS --output other.json",
        "chekc OUTPUTS",
        "check absent.info OUTPUTS",
        "check cut.info OUTPUTS",
        "check --policy bad.yml OUTPUTS",
        "check --base main OUTPUTS",
        "check --root absent OUTPUTS",
        "check --output html=a.c/index.html OUTPUTS",
        "check OUTPUTS --output html=a.c/index.html",
    ] {
        fails_after_a_pass(line);
    }
}

#[test]
fn a_directory_with_a_commands_name_is_not_taken_for_the_command() {
    let project = fails_after_a_pass("--root history check OUTPUTS --mni");
    let verdict: Value = serde_json::from_str(&project.read("first.json")).unwrap();
    assert!(verdict["error"].to_string().contains("--mni"));
}

#[test]
fn an_output_that_names_a_report_or_the_policy_leaves_that_alone() {
    for line in [
        "check c.info --output json=c.info OUTPUTS",
        "check OUTPUTS --output json=./c.info",
        "check c.info --no-such-flag --output json=c.info OUTPUTS",
        "check --no-such-flag --output json=c.info OUTPUTS",
        "check --output json=.covkeeper.yml OUTPUTS",
        "check --no-such-flag --output json=.covkeeper.yml OUTPUTS",
    ] {
        let project = fails_after_a_pass(line);
        assert_eq!(project.read("c.info"), ratio("a.c", 1, 1), "{line}");
        assert!(project.read(".covkeeper.yml").starts_with("{reports"), "{line}");
    }
}
