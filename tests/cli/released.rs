//! What users of the first release have keeps working: policies, flags, JSON, verdicts, baselines.
//!
//! That release's own binary wrote `recorded/`; see `record.sh` beside it. Recording again with a
//! later build would defeat these tests.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::mock_github::Workflow;
use crate::support::*;

const CODES: [&str; 14] = [
    "baseline-missing",
    "below-threshold",
    "coverage-dropped",
    "coverage-lost",
    "file-not-measured",
    "function-not-found",
    "function-not-run",
    "function-unknown",
    "no-data",
    "policy-weakened",
    "rule-matches-nothing",
    "too-many-uncovered",
    "waiver-expired",
    "waiver-unused",
];

fn fixtures() -> PathBuf {
    fixture("released-ca3a436").into()
}

fn recorded(name: &str) -> String {
    std::fs::read_to_string(fixtures().join("recorded").join(name)).unwrap()
}

fn recorded_json(name: &str) -> Value {
    serde_json::from_str(&recorded(name)).unwrap()
}

/// A fresh clone at the change, whose remote holds the baselines that the release saved.
fn clone() -> Project {
    let project = Project::new();
    project.copy(&fixtures().join("recorded"), "../recorded");
    project.git(&["clone", "-q", "--mirror", "../recorded/repository.bundle", "../origin.git"]);
    project.git(&["clone", "-q", "--branch", "change", "../origin.git", "."]);
    // As in a real run, the reports are newer than the sources.
    for report in ["coverage/lcov.info", "sub/till.info"] {
        project.write(report, project.read(report));
    }
    project
}

fn pull_request(project: Project) -> Workflow {
    let mut workflow = Workflow::new(project);
    workflow.event.1 = recorded_json("event.json");
    let head = workflow.event.1["pull_request"]["head"]["sha"].as_str().unwrap().to_owned();
    workflow.variables.push(("GITHUB_SHA", head.clone()));
    workflow.state().head = head;
    workflow
}

fn run(project: &Project, line: &str) -> Run {
    project.run(&line.split(' ').collect::<Vec<_>>())
}

/// Runs the cases whose names end so, checks each exit code, and gives each name and output.
fn replay(ending: &str) -> Vec<(String, Value)> {
    let cases = std::fs::read_to_string(fixtures().join("cases.txt")).unwrap();
    let (workflow, exit_codes) = (pull_request(clone()), recorded("exit-codes.txt"));
    let mut outputs = Vec::new();
    for (name, line) in cases.lines().filter_map(|case| case.split_once(' ')) {
        if !name.ends_with(ending) {
            continue;
        }
        let (run, output) = if name.starts_with("pull-request-") {
            let line = format!("{line} --output json=../verdict.json");
            let run = workflow.run(&line.split(' ').collect::<Vec<_>>());
            (run, workflow.project.read("../verdict.json"))
        } else {
            let run = run(&workflow.project, line);
            let output = run.stdout.clone();
            (run, output)
        };
        let outcome = format!("{name} {}", run.code);
        assert!(exit_codes.lines().any(|line| line == outcome), "{outcome}\n{}", run.stderr);
        outputs.push((name.to_owned(), serde_json::from_str(&output).unwrap()));
    }
    assert!(!outputs.is_empty(), "no case ends in {ending}");
    outputs
}

/// Where `now` lacks or alters what `released` has. It may have more fields, and more warnings.
fn differences(place: &str, released: &Value, now: &Value) -> Vec<String> {
    let mut found = Vec::new();
    match (released, now) {
        (Value::Object(fields), Value::Object(_)) => {
            for (name, value) in fields {
                let is_free_text = name == "message" && released["code"] == "policy-weakened";
                if !(is_free_text && now[name].is_string()) {
                    found.extend(differences(&format!("{place}.{name}"), value, &now[name]));
                }
            }
        }
        (Value::Array(warnings), Value::Array(current)) if place.ends_with(".warnings") => {
            for warning in warnings {
                if !current.iter().any(|other| differences(place, warning, other).is_empty()) {
                    found.push(format!("{place}: {warning} is gone"));
                }
            }
        }
        (Value::Array(items), Value::Array(current)) if items.len() == current.len() => {
            for (index, (item, other)) in items.iter().zip(current).enumerate() {
                found.extend(differences(&format!("{place}[{index}]"), item, other));
            }
        }
        _ if released == now => {}
        _ => found.push(format!("{place}: was {released}, is {now}")),
    }
    found
}

#[test]
fn policies_snapshots_and_stored_baselines_give_every_released_json_field_its_value() {
    let mut changed = Vec::new();
    for (name, output) in replay(".json") {
        changed.extend(differences(&name, &recorded_json(&name), &output));
    }
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}

#[test]
fn the_recorded_failure_has_every_released_finding_code() {
    let codes = each(&recorded_json("pull-request-failing.json")["findings"], "code");
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(codes)), CODES);
}

#[test]
fn fingerprints_are_unchanged() {
    for (ending, list, fields) in [
        (".sarif", "/runs/0/results", ["ruleId", "partialFingerprints"]),
        (".gitlab", "", ["check_name", "fingerprint"]),
    ] {
        for (name, output) in replay(ending) {
            let released = recorded_json(&name);
            for field in fields {
                let expected = each(released.pointer(list).unwrap(), field);
                assert!(!expected.is_empty() && !expected.contains(&"null".to_owned()));
                // A finding's further places follow, with fingerprints of their own.
                let found = each(output.pointer(list).unwrap(), field);
                let (first, further) = found.split_at(expected.len());
                assert_eq!(first, expected, "{name}");
                assert!(further.iter().all(|own| expected.contains(own) == (field == fields[0])));
            }
        }
    }
}

#[test]
fn a_saved_verdict_posts_all_that_the_release_said_of_it() {
    for (outcome, passed) in [("passing", "true"), ("failing", "false"), ("undecided", "false")] {
        let workflow = pull_request(Project::new());
        workflow.project.write("saved.json", recorded(&format!("pull-request-{outcome}.json")));
        workflow.run(&["comment", "--verdict", "saved.json"]).exits(0);
        let (comment, released) =
            (workflow.comment(), recorded(&format!("pull-request-{outcome}.md")));
        assert!(comment.starts_with("<!-- covkeeper:default -->\n"), "{comment}");
        // Its layout is no promise; the outcome and each name, link and figure are.
        let facts =
            r"gate (passed|failed|could not decide)|`[^`\n]*`|\(https:[^)]*\)|\d+/\d+|[\d.]+%";
        for fact in regex::Regex::new(facts).unwrap().find_iter(&released) {
            let fact = regex::escape(fact.as_str().trim_matches('`'));
            let whole = regex::Regex::new(&format!(r"(^|\W){fact}($|\W)")).unwrap();
            assert!(whole.is_match(&comment), "no {fact:?} in:\n{comment}");
        }
        assert_eq!(workflow.output("passed"), passed);
    }
}

#[test]
fn stored_baselines_are_listed_and_pruned_like_new_ones() {
    let project = clone();
    let [base, head] = ["origin/main", "HEAD"].map(|name| project.git(&["rev-parse", name]));
    let listed = format!("{base}  remote  2026-01-01");
    run(&project, "baseline list").exits(0).prints(&listed);
    run(&project, "baseline list --root sub --baseline-id sub").exits(0).prints(&listed);

    let stored = || project.git(&["ls-remote", "origin", "refs/covkeeper/sub/*"]);
    let save = "baseline save sub/till.info --root sub --baseline-id sub --push --keep 1";
    run(&project, &format!("{save} --if-default-branch")).exits(0);
    assert!(stored().contains(&base) && !stored().contains(&head));
    run(&project, save).exits(0);
    assert!(stored().contains(&head) && !stored().contains(&base));
}

/// Those that `cases.txt` and the other tests here don't use.
#[test]
fn the_other_commands_and_flags_still_do_their_work() {
    let project = clone();
    for (line, expected) in [
        ("summary --format text", "cart.c"),
        ("functions --format text --uncovered", "refund"),
        ("explain export_legacy coverage --today 2026-01-01", "Needs a fixture"),
        ("explain src/cart.c", "/build/shop/src/cart.c"),
        ("merge -o - --format lcov", "SF:src/cart.c"),
        ("ratchet --policy passing.yml --dry-run", "50 -> 54"),
        ("schema", "max_uncovered"),
        ("man", ".TH"),
        ("--version", "covkeeper "),
    ] {
        run(&project, line).exits(0).prints(expected);
    }
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        run(&project, &format!("completions {shell}")).exits(0).prints("baseline-id");
    }
    run(&project, "validate --policy every-key.yml").exits(0);
    assert_eq!(project.git(&["status", "--porcelain"]), "");

    for (format, expected) in [
        ("text", "PASSED"),
        ("json", "\"passed\": true"),
        ("markdown", "gate passed"),
        ("html", "<html"),
        ("badge", "<svg"),
        ("sarif", "2.1.0"),
        ("junit", "<testsuite"),
        ("gitlab", "[]"),
    ] {
        let check = "check --policy passing.yml --base origin/main";
        let line = format!("{check} --format {format} --output {format}=../out");
        run(&project, &line).exits(0).prints(expected);
        assert!(project.read("../out").contains(expected), "{format}");
    }

    run(&project, "merge --output ../merged --format snapshot").exits(0);
    assert_eq!(project.summary(&["../merged"])["totals"], recorded_json("summary.json")["totals"]);
    for (line, policy) in [
        ("ratchet --policy passing.yml", "passing.yml"),
        ("init --force coverage", ".covkeeper.yml"),
    ] {
        let before = project.read(policy);
        run(&project, line).exits(0);
        assert_ne!(project.read(policy), before, "{line}");
    }
}

#[test]
fn the_comment_flags_take_their_released_values() {
    let workflow = pull_request(clone());
    let check = ["check", "--policy", "passing.yml"];
    let saved = ["comment", "--verdict", "../recorded/pull-request-passing.json"];
    for (command, id) in [(check, "check"), (saved, "saved")] {
        for (flag, posts) in [
            ("--comment", true),
            ("--comment=always", true),
            ("--comment=true", true),
            ("--comment=on-failure", false),
            ("--comment=never", false),
            ("--comment=false", false),
        ] {
            workflow.state().comments.clear();
            workflow.run(&[&command[..], &[flag, "--comment-id", id]].concat()).exits(0);
            let marker = format!("<!-- covkeeper:{id} -->");
            let posted = workflow.bodies().iter().any(|body| body.starts_with(&marker));
            assert_eq!(posted, posts, "{id} {flag}");
        }
    }
}
