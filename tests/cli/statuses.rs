//! `status: true`: a commit status for a rule, however the run ends.

use serde_json::json;
use wiremock::ResponseTemplate;

use crate::github::finished_run;
use crate::mock_github::*;
use crate::support::*;

const POLICY: &str = "reports: c.info
rules:
- {name: met, lines: 50, status: true}
- {name: missed, lines: 90, status: true}
- {name: soft, lines: 90, severity: warning, status: true}
- {name: unused, paths: gone, optional: true, lines: 90, status: true}
- {name: quiet, lines: 10}
";
const DECIDED: [&str; 4] = ["met success", "missed failure", "soft success", "unused success"];
const UNDECIDED: [&str; 4] = ["met error", "missed error", "soft error", "unused error"];

fn workflow(policy: &str) -> Workflow {
    Workflow::new(Project::with(&[("c.info", &ratio("a.c", 3, 4)), (".covkeeper.yml", policy)]))
}

/// Those since it was last asked, which must all be on `commit`.
#[track_caller]
fn posted(workflow: &Workflow, commit: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for status in std::mem::take(&mut workflow.state().statuses) {
        assert_eq!(status["commit"], commit);
        let name = status["context"].as_str().unwrap().strip_prefix("covkeeper/").unwrap();
        lines.push(format!("{name} {}", status["state"].as_str().unwrap()));
    }
    lines
}

#[test]
fn every_outcome_is_posted_on_the_head() {
    let mut workflow = workflow(POLICY);
    workflow.variables.push(("GITHUB_RUN_ID", "9".to_owned()));
    workflow.fail_once("POST", ResponseTemplate::new(502), false);
    workflow.run(&["check"]).exits(1);
    let statuses = json!(workflow.state().statuses);
    assert_eq!(
        each(&statuses, "description")[..2],
        ["Passed: lines at 75.0% (3/4)", "lines at 75.0% (3/4), below 90%; cover 1 more line"]
    );
    assert_eq!(statuses[0]["target_url"], "https://git.example/acme/shop/actions/runs/9");
    assert_eq!(posted(&workflow, HEAD), DECIDED);
    workflow.run(&["check", "--comment-id", "arm"]).exits(1);
    assert_eq!(posted(&workflow, HEAD)[0], "arm/met success");
    workflow.run(&["check", "--statuses=false"]).exits(1);
    assert_eq!(posted(&workflow, HEAD), NONE);
}

#[test]
fn a_run_that_cannot_decide_leaves_no_required_check_waiting() {
    let workflow = workflow(POLICY);
    workflow.project.commit();
    for mistake in ["gone.info", "--no-such-flag"] {
        workflow.run(&["check", mistake]).exits(2);
        assert_eq!(posted(&workflow, HEAD), UNDECIDED, "{mistake}");
    }
    workflow.project.commit();
    for policy in [POLICY.replace("lines: 10", "line: 10"), "rules: [".to_owned()] {
        workflow.project.write(".covkeeper.yml", policy);
        workflow.run(&["check"]).exits(2);
        assert_eq!(posted(&workflow, HEAD), UNDECIDED);
    }
}

#[test]
fn the_merge_queue_and_a_push_get_theirs_on_their_own_commit() {
    for event in [("merge_group", json!({"merge_group": {"base_sha": HEAD}})), ("push", json!({}))]
    {
        let mut workflow = workflow(POLICY);
        workflow.event = event;
        workflow.run(&["check"]).exits(1);
        assert_eq!(posted(&workflow, MERGE), DECIDED);
    }
}

#[test]
fn a_push_that_skips_a_rule_does_not_pass_it_for_its_pull_request() {
    let mut workflow =
        workflow("reports: c.info\nrules: [{name: new, patch: {lines: 90}, status: true}]");
    let repository = json!({"default_branch": "main"});
    workflow.event = ("push", json!({"repository": repository}));
    workflow.run(&["check"]).exits(0);
    assert_eq!(posted(&workflow, MERGE), ["new success"]);
    workflow.state().head = MERGE.to_owned();
    workflow.run(&["check"]).exits(0).says("left to the pull request's own run");
    assert_eq!(posted(&workflow, MERGE), NONE);
    for (branch, count) in [("main", 1), ("topic", 0)] {
        workflow.variables = vec![("GITHUB_REF", format!("refs/heads/{branch}"))];
        workflow.fail_once("GET", refusal(403, "no access"), false);
        workflow.run(&["check"]).exits(0);
        assert_eq!(posted(&workflow, MERGE).len(), count);
    }
}

#[test]
fn a_push_replaces_its_own_statuses_and_never_the_pull_requests() {
    let mut workflow = workflow(POLICY);
    workflow.event = ("push", json!({}));
    workflow.state().head = MERGE.to_owned();
    let lifted = json!({"context": "covkeeper/Missed", "state": "success", "commit": MERGE});
    workflow.state().statuses.push(lifted);
    workflow.run(&["check", "gone.info"]).exits(2);
    workflow.run(&["check"]).exits(1);
    let mut expected = vec!["Missed success"];
    expected.extend(UNDECIDED.iter().chain(&DECIDED).filter(|own| !own.starts_with("missed")));
    assert_eq!(posted(&workflow, MERGE), expected);
}

#[test]
fn a_change_to_the_policy_cannot_turn_a_required_status_green_or_leave_it_waiting() {
    let policy = "reports: c.info\nweakening: error\nrules: [{name: a, lines: 80, status: true}]\n";
    let workflow = workflow(policy);
    workflow.project.write("c.info", ratio("a.c", 3, 4) + &ratio("b.c", 1, 1));
    workflow.project.commit();
    let renamed = policy.replace("name: a", "name: b");
    for (changed, code, expected) in [
        (format!("{policy}exclude: [a.c]"), 1, &["a failure"][..]),
        (
            policy.replace("name: a, lines: 80, status: true", "name: b, lines: 1"),
            1,
            &["a failure"],
        ),
        (renamed.replace("80", "90"), 1, &["a failure", "b failure"]),
        (renamed.clone(), 0, &["a success", "b success"]),
    ] {
        workflow.project.write(".covkeeper.yml", &changed);
        let diff = workflow.project.git(&["diff"]) + "\n";
        workflow.project.write("change.diff", diff);
        workflow.run(&["check", "--diff", "change.diff"]).exits(code);
        assert_eq!(posted(&workflow, HEAD), expected, "{changed}");
    }
}

#[test]
fn a_forks_statuses_come_from_its_saved_verdict_or_else_from_the_policy() {
    let mut workflow = workflow(POLICY);
    workflow.run(&["check", "--statuses=off", "--output", "json=v.json"]).exits(1);
    workflow.run(&["check", "gone.info", "--statuses=off", "--output", "json=u.json"]).exits(2);
    workflow.event = finished_run(HEAD);
    workflow.run(&["comment", "--verdict", "none.json"]).exits(2);
    assert_eq!(posted(&workflow, HEAD), UNDECIDED);
    std::fs::remove_file(workflow.project.root.join(".covkeeper.yml")).unwrap();
    for (file, states) in [("v.json", DECIDED), ("u.json", UNDECIDED)] {
        workflow.run(&["comment", "--verdict", file, "--comment=never"]).exits(0);
        assert_eq!(posted(&workflow, HEAD), states);
    }
    for (event, count) in [("merge_group", 4), ("push", 0)] {
        workflow.event.1["workflow_run"]["event"] = json!(event);
        workflow.run(&["comment", "--verdict", "v.json"]).exits(0);
        assert_eq!(posted(&workflow, HEAD).len(), count);
    }
    let flood = json!({"schema": 1, "passed": true, "statuses": vec!["a"; 201]});
    workflow.project.write("v.json", flood.to_string());
    workflow.run(&["comment", "--verdict", "v.json"]).exits(2).says("more than 200");
}

#[test]
fn names_that_github_takes_for_one_get_the_worse_state_and_a_description_that_fits() {
    let rules =
        "[{name: Web, per: file, lines: 90, status: true}, {name: web, lines: 1, status: true}]";
    let workflow = workflow(&format!("reports: c.info\nrules: {rules}"));
    workflow.project.write("c.info", ratio(&format!("😀{}.c", "a".repeat(200)), 1, 2));
    workflow.run(&["check"]).exits(1);
    let description = workflow.state().statuses[0]["description"].as_str().unwrap().to_owned();
    assert!(description.chars().count() == 140 && !description.contains('😀'));
    assert_eq!(posted(&workflow, HEAD), ["Web failure"]);
}

#[test]
fn a_refusal_warns_once_and_keeps_the_exit_code() {
    let workflow = workflow(&POLICY.replace("90", "9"));
    workflow.fail_once("POST", refusal(403, "Resource not accessible"), false);
    workflow.run(&["check"]).exits(0).says("statuses: write");
    assert_eq!(workflow.state().requests.len(), 1);
    workflow.fail_once("POST", refusal(422, "Validation Failed"), false);
    workflow.run(&["check"]).exits(0).says("422");
    assert_eq!(posted(&workflow, HEAD).len(), 3);
}
