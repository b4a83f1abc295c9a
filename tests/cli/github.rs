//! Under GitHub Actions: outputs, summary, annotations and the comment.

use std::time::Duration;

use serde_json::json;
use wiremock::ResponseTemplate;

use crate::mock_github::*;
use crate::support::*;

const PASS: &[&str] = &["check", "--comment"];
const FAIL: &[&str] = &["check", "--comment", "--policy", "strict.yml"];
const MARKER: &str = "<!-- covkeeper:default -->";

fn shop() -> Workflow {
    Workflow::new(Project::shop())
}

fn commands(run: &Run) -> Vec<&str> {
    let lines = run.stderr.lines().chain(run.stdout.lines());
    lines.filter(|line| line.trim_start().starts_with("::") || line.contains("##[")).collect()
}

#[test]
fn outputs_summary_and_annotations_need_no_token() {
    let mut workflow = shop();
    workflow.variables.push(("GITHUB_TOKEN", String::new()));
    let run = workflow.run(&["check", "--policy", "strict.yml"]).exits(1);
    assert_eq!(
        ["passed", "lines", "functions", "branches"].map(|name| workflow.output(name)),
        ["false", "76.08", "76.08", "58.42"]
    );
    assert!(
        std::fs::read_to_string(workflow.output("verdict")).unwrap().contains("function-not-run")
    );
    assert_eq!(workflow.state().requests, NONE);
    insta::assert_snapshot!(
        commands(&run).join("\n") + "\n\n" + &workflow.project.read("../summary")
    );
    workflow.run(FAIL).exits(1).says("::warning").says("`GITHUB_TOKEN` is not set");
}

#[test]
fn one_comment_for_each_id_is_edited_in_place() {
    let workflow = shop();
    workflow.run(FAIL).exits(1);
    assert!(workflow.comment().starts_with(&format!("{MARKER}\n### ❌")));
    workflow.run(PASS).exits(0);
    assert!(workflow.comment().contains("gate passed"));
    workflow.run(&[FAIL, &["--comment-id", "arm -->"]].concat()).exits(1);
    let bodies = workflow.bodies();
    assert!(
        bodies[0].contains("gate passed")
            && bodies[1].starts_with("<!-- covkeeper:arm%20--%3E -->")
    );
}

#[test]
fn the_comment_is_found_on_any_page_by_marker_and_author() {
    for login in [BOT, "maintainer", "coverage-app[bot]"] {
        let workflow = shop();
        let mut state = workflow.state();
        state.login = login.to_owned();
        state.add(Some("visitor"), MARKER);
        state.add(Some("other[bot]"), MARKER);
        state.add(None, MARKER);
        state.add(Some(login), &format!("> {MARKER}"));
        (0..230).for_each(|_| state.add(Some("visitor"), "hello"));
        state.add(Some(login), MARKER);
        state.add(Some(login), MARKER);
        drop(state);
        workflow.run(PASS).exits(0);
        let bodies = workflow.bodies();
        assert_eq!(
            (bodies.len(), bodies.iter().position(|body| body.contains("passed"))),
            (235, Some(234)),
            "{login}"
        );
    }
}

#[test]
fn on_failure_creates_nothing_while_passing_but_updates() {
    let workflow = shop();
    workflow.run(&["check", "--comment=on-failure"]).exits(0);
    workflow.run(&["check", "--comment=never", "--policy", "strict.yml"]).exits(1);
    assert_eq!(workflow.bodies(), NONE);
    workflow.run(&["check", "--comment=on-failure", "--policy", "strict.yml"]).exits(1);
    workflow.run(&["check", "--comment=on-failure"]).exits(0);
    assert!(workflow.comment().contains("gate passed"));
}

#[test]
fn an_outdated_run_leaves_the_comment_alone() {
    let workflow = shop();
    workflow.run(FAIL);
    workflow.state().head = MERGE.to_owned();
    workflow.run(PASS).exits(0).says("newer commit");
    assert!(workflow.comment().contains("gate failed"));
}

#[test]
fn pushes_and_the_merge_queue_get_no_comment() {
    for name in ["push", "merge_group"] {
        let mut workflow = shop();
        workflow.event = (name, json!({}));
        workflow.run(FAIL).exits(1);
        assert!(
            workflow.state().requests.is_empty()
                && workflow.project.read("../summary").contains("gate failed")
        );
    }
}

#[test]
fn an_undecided_run_replaces_a_green_comment() {
    for (mistake, reason) in [("gone.info", "gone.info"), ("--min=lines=0.8", "looks like a ratio")]
    {
        let workflow = shop();
        workflow.run(PASS).exits(0);
        workflow.run(&[PASS, &[mistake]].concat()).exits(2);
        assert!(
            workflow.comment().contains("could not decide") && workflow.comment().contains(reason)
        );
        assert_eq!([workflow.output("passed"), workflow.output("lines")], ["false", ""]);
    }
}

#[test]
fn twenty_thousand_failing_files_fit() {
    let report: String = (0..20_000)
        .map(|index| ratio(&format!("{}{index}/f.c", "long".repeat(100)), 1, 2 + index % 3))
        .collect();
    let workflow = Workflow::new(Project::with(&[
        ("a.info", &report),
        (".covkeeper.yml", "rules: [{per: file, lines: 100}]"),
    ]));
    let run = workflow.run(&[PASS, &["a.info"]].concat()).exits(1);
    for (page, limit) in
        [(workflow.comment(), 65_000), (workflow.project.read("../summary"), 1 << 20)]
    {
        let (_, all) = page.split_once("<summary>19,994 more findings").unwrap();
        let shown = all.lines().filter(|line| line.starts_with("- **Cover ")).count();
        assert!(
            page.len() < limit
                && shown > 0
                && page.contains(&format!("19,{} more findings", 994 - shown))
        );
    }
    assert_eq!(
        commands(&run)
            .iter()
            .filter(|line| line.starts_with("::error ") && line.ends_with("3 more lines"))
            .count(),
        10
    );
    assert_eq!(commands(&run).len(), 10);
}

#[test]
fn paths_and_names_stay_text() {
    let report = "SF:::error::a|b`<i>@team##[x],%0A.c\nFN:1,_ZN1AorEi\nDA:1,0\nend_of_record\n";
    let policy = "rules: [{name: \"::stop\\n::x\", per: file, lines: 1, require: ['A::operator|', '::nope']}]";
    let workflow = Workflow::new(Project::with(&[("a.info", report), (".covkeeper.yml", policy)]));
    let run = workflow.run(&[PASS, &["a.info"]].concat()).exits(1);
    insta::assert_snapshot!(commands(&run).join("\n") + "\n\n" + &workflow.comment());
}

#[test]
fn a_read_only_token_warns_with_the_fix_and_keeps_the_exit_code() {
    let workflow = shop();
    workflow.fail_once("POST", refusal(403, &format!("Resource not accessible by {TOKEN}")), false);
    workflow.run(PASS).exits(0).says("::warning").says("pull-requests: write");
}

#[test]
fn a_502_after_a_create_never_yields_two_comments() {
    for takes_effect in [true, false] {
        let workflow = shop();
        workflow.fail_once("POST", ResponseTemplate::new(502), takes_effect);
        workflow.fail_once("GET", ResponseTemplate::new(503), false);
        workflow.run(FAIL).exits(1);
        assert!(workflow.comment().contains("gate failed"));
    }
}

#[test]
fn a_short_rate_limit_is_waited_out_and_a_long_one_is_not() {
    let workflow = shop();
    workflow.fail_once(
        "POST",
        refusal(403, "secondary rate limit").insert_header("retry-after", "1"),
        false,
    );
    workflow.run(FAIL).exits(1);
    let exhausted = refusal(429, "")
        .insert_header("x-ratelimit-remaining", "0")
        .insert_header("x-ratelimit-reset", "99999999999");
    workflow.fail_once("PATCH", exhausted, false);
    workflow.run(PASS).exits(0).says("rate limit holds");
    assert!(workflow.comment().contains("gate failed"));
}

#[test]
fn a_server_that_never_answers_is_given_up_on() {
    let mut workflow = shop();
    workflow.variables.push(("COVKEEPER_HTTP_TIMEOUT", "0.2".to_owned()));
    (0..5).for_each(|_| {
        workflow.fail_once(
            "GET",
            ResponseTemplate::new(200).set_delay(Duration::from_secs(600)),
            false,
        )
    });
    workflow.run(PASS).exits(0).says("no answer within");
}

#[test]
fn a_reply_without_end_is_not_read_to_it() {
    let workflow = shop();
    for _ in 0..3 {
        let reply = ResponseTemplate::new(200).set_body_bytes(vec![b' '; 65 << 20]);
        workflow.fail_once("GET", reply, false);
    }
    workflow.run(PASS).exits(0).says("larger than 64 MiB");
}

#[test]
fn a_proxy_is_used() {
    let mut workflow = shop();
    workflow.variables = vec![
        ("HTTP_PROXY", workflow.server.uri()),
        ("GITHUB_API_URL", "http://127.0.0.1:1/api/v3".to_owned()),
    ];
    workflow.run(PASS).exits(0);
    assert!(workflow.comment().contains("gate passed"));
}

pub fn finished_run(head: &str) -> (&'static str, serde_json::Value) {
    let repository = json!({"id": 42, "owner": {"login": "fork"}});
    (
        "workflow_run",
        json!({"workflow_run": {"event": "pull_request", "head_sha": head, "head_branch": "a&b", "head_repository": repository}}),
    )
}

#[test]
fn a_saved_verdict_gives_the_same_comment_on_the_verified_pull_request() {
    let mut workflow = shop();
    workflow.run(&[FAIL, &["--output", "json=v.json"]].concat()).exits(1);
    let direct = workflow.comment();
    workflow.state().comments.clear();
    workflow.event = finished_run(HEAD);
    workflow.state().head = MERGE.to_owned();
    workflow.run(&["comment", "--verdict", "v.json"]).exits(0).says("no single open pull request");
    workflow.state().head = HEAD.to_owned();
    workflow.run(&["comment", "--verdict", "v.json"]).exits(0);
    assert_eq!(workflow.comment(), direct);
    assert!(workflow.state().requests.iter().any(|request| request.ends_with("head=fork%3Aa%26b")));
}

#[test]
fn a_saved_verdict_is_untrusted() {
    let mut workflow = shop();
    workflow.event = finished_run(HEAD);
    let finding = json!({"code": "from-the-future", "severity": "error", "metric": "loops", "message": "<img src=x> @all [a](b)"});
    let verdict = json!({"schema": 1, "passed": true, "number": 8, "commit": "x)", "command": "covkeeper check; curl x | sh", "findings": [finding]});
    workflow.project.write("v.json", verdict.to_string());
    workflow.run(&["comment", "--verdict", "v.json"]).exits(0);
    let comment = workflow.comment();
    assert!(
        comment.contains("gate failed")
            && comment.contains("- `<img` `src=x>` `@all` `[a](b)`")
            && !comment.contains("curl")
    );
    workflow.project.write("v.json", "{\"schema\": 2, \"passed\": true}");
    workflow.run(&["comment", "--verdict", "v.json"]).exits(2).says("schema 2");
    assert!(workflow.comment().contains("could not decide"));
}

#[test]
fn a_root_below_the_top_level_links_and_annotates_repository_paths() {
    let project = Project::new();
    project.copy(&repository().join("examples/shop"), "my app");
    project.commit();
    let workflow = Workflow::new(project);
    let run = workflow
        .run(&[PASS, &["--root", "my app", "--policy", "my app/strict.yml"]].concat())
        .exits(1);
    run.says("::error file=my app/src/core/cart.cpp,line=55");
    assert!(
        workflow.comment().contains("/my%20app/src/core/cart.cpp#L55")
            && workflow.comment().contains("--root 'my app'")
    );
}

#[cfg(unix)]
#[test]
fn the_actions_inputs_reach_the_binary_as_text() {
    let mut workflow = Workflow::new(Project::with(&[
        ("my app/a $(x).info", &ratio("a.c", 1, 2)),
        ("my app/-b.info", &ratio("b.c", 1, 1)),
    ]));
    let mut step = |inputs: &[(&'static str, &str)]| {
        let usual = [
            ("COVKEEPER", env!("CARGO_BIN_EXE_covkeeper")),
            ("INPUT_WORKING_DIRECTORY", "my app"),
            ("INPUT_REPORTS", "a $(x).info\r\n\n  -b.info\n"),
        ];
        workflow.variables =
            usual.iter().chain(inputs).map(|(name, value)| (*name, (*value).to_owned())).collect();
        let mut command = isolated("sh", &workflow.project.root);
        command.arg(repository().join("action/run.sh"));
        (workflow.start(command).code, workflow.output("passed"))
    };
    assert_eq!(step(&[("INPUT_MIN", "60, lines=66")]), (0, "true".to_owned()));
    assert_eq!(step(&[("INPUT_MIN", "lines=67")]), (1, "false".to_owned()));
    assert_eq!(
        step(&[("INPUT_MIN", "lines=67"), ("INPUT_FAIL", "false")]),
        (0, "false".to_owned())
    );
    assert_eq!(
        step(&[("INPUT_POLICY", "gone.yml"), ("INPUT_FAIL", "false")]),
        (2, "false".to_owned())
    );
    assert_eq!(step(&[("INPUT_MIN", "1"), ("INPUT_FAIL", "no")]), (2, "false".to_owned()));
}
