//! Mistakes in a policy.

use crate::support::*;

fn validate(policy: &str) -> Run {
    Project::with(&[(".covkeeper.yml", policy)]).run(&["validate"])
}

#[test]
fn every_mistake_is_shown_at_its_place_with_advice() {
    let policy = "\
rules:
  - name: core
    path: src
    lines: 0.8
  - name: core
    paths:
      - !src/gen/**
    lines:
    per: directories
    require: [add(int, int)]
";
    insta::assert_snapshot!(validate(policy).exits(2).stderr);
}

#[test]
fn yaml_cannot_weaken_a_policy_silently() {
    for (policy, expected) in [
        ("", "the policy is empty"),
        ("lines: 80", "belongs in a rule"),
        ("version: 2", "only `version: 1`"),
        (
            "rules:\n- lines: 80\n  lines: 10",
            "`lines` is given twice, and one would hide the other --> .covkeeper.yml:3:3",
        ),
        ("rules: [{paths: src}]", "checks nothing"),
        ("rules: [{paths: '', lines: 1}]", "empty string"),
        ("rules: [{paths: [], lines: 1}]", "empty list"),
        ("rules: [{require: []}]", "empty list"),
        ("rules: [{lines: {}}]", "sets no limit"),
        ("rules: [{lines: 80.125}]", "more than two decimals"),
        ("rules: [{lines: 101}]", "above 100%"),
        ("rules: [{lines: -1}]", "not a percentage"),
        ("rules: [{lines: [80]}]", "takes a percentage, not a list"),
        ("rules: [{lines: 80, depth: 2}]", "add `per: directory`"),
        ("rules: [{lines: 80, optional: yes}]", "`true` or `false`"),
        ("rules: [{require: [{function: f, min_hits: 0}]}]", "from 1 up"),
        ("rules: [{require: [{match: any}]}]", "names no function"),
        ("rules: [{paths: 'src/{a', lines: 1}]", "not a valid glob"),
        ("rules:\n- paths: **/x\n  lines: 1", "in quotes"),
        ("rules:\n\t- lines: 1", "indent with spaces"),
        ("rules: [{lines: 1}]\n---\nrules: []", "more than one document"),
    ] {
        validate(policy).exits(2).says(expected);
    }
}

#[test]
fn anchors_and_merge_keys_share_settings() {
    let policy = "rules:\n- &floor {paths: src, lines: 80%}\n- <<: *floor\n  paths: lib\n";
    validate(policy).exits(0).prints(".covkeeper.yml is valid: 2 rules");
}
