//! The comment beyond GitHub Actions: a note on GitLab, and GitHub's from other CI services.

use wiremock::ResponseTemplate;

use crate::mock_github::{HEAD, MERGE, Workflow, refusal};
use crate::mock_gitlab::{BOT, Pipeline};
use crate::support::*;

const PASS: &[&str] = &["check", "--comment"];
const FAIL: &[&str] = &["check", "--comment", "--policy", "strict.yml"];
const MARKER: &str = "<!-- covkeeper:default -->";
const PULL: &str = "https://git.example/acme/shop/pull/7";

#[track_caller]
fn only(bodies: Vec<String>) -> String {
    let [body] = bodies.try_into().expect("exactly one");
    body
}

#[test]
fn one_note_is_kept_and_links_as_gitlab_does() {
    let pipeline = Pipeline::new(Project::shop());
    let commit = pipeline.project.commit();
    pipeline.run(FAIL).exits(1).says("Commented on merge request !7");
    let link = format!("(https://git.example/fork/shop/-/blob/{commit}/src/core/cart.cpp#L55)");
    assert!(only(pipeline.bodies()).contains(&link));
    pipeline.run(PASS).exits(0).says("Updated the comment");
    assert!(only(pipeline.bodies()).contains("gate passed"));
    pipeline.run(&[PASS, &["/merge"]].concat()).exits(2);
    assert!(only(pipeline.bodies()).contains("could not decide"));
}

#[test]
fn the_note_is_found_on_any_page_by_marker_and_author() {
    let pipeline = Pipeline::new(Project::shop());
    let mut state = pipeline.state();
    state.add(1, MARKER);
    state.add(BOT, MARKER);
    state.notes[1]["system"] = true.into();
    (0..120).for_each(|_| state.add(1, "hello"));
    state.add(BOT, MARKER);
    state.add(BOT, MARKER);
    drop(state);
    pipeline.run(PASS).exits(0);
    let bodies = pipeline.bodies();
    assert_eq!(
        (bodies.len(), bodies.iter().position(|own| own.contains("passed"))),
        (123, Some(122))
    );
}

#[test]
fn a_retry_never_yields_two_notes() {
    for takes_effect in [true, false] {
        let pipeline = Pipeline::new(Project::shop());
        pipeline.fail_once("GET", refusal(429, "").insert_header("retry-after", "1"), false);
        pipeline.fail_once("POST", ResponseTemplate::new(502), takes_effect);
        pipeline.run(FAIL).exits(1);
        assert!(only(pipeline.bodies()).contains("gate failed"));
    }
}

#[test]
fn an_outdated_pipeline_leaves_the_note_alone() {
    let mut pipeline = Pipeline::new(Project::shop());
    pipeline.run(FAIL).exits(1);
    pipeline.state().head = MERGE.to_owned();
    pipeline.run(PASS).exits(0).says("newer commit");
    assert!(only(pipeline.bodies()).contains("gate failed"));
    // A merged result's own commit is never the head.
    pipeline.variables = vec![("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", MERGE.to_owned())];
    pipeline.run(PASS).exits(0);
    assert!(only(pipeline.bodies()).contains("gate passed"));
}

#[test]
fn a_note_that_cannot_be_posted_is_a_plain_warning_with_the_fix() {
    let mut pipeline = Pipeline::new(Project::shop());
    pipeline.fail_once("POST", refusal(403, "insufficient_scope"), false);
    assert!(!pipeline.run(PASS).exits(0).says("`api` scope").stderr.contains("::warning"));
    let moved = ResponseTemplate::new(307).insert_header("location", "/api/v4/user");
    pipeline.fail_once("GET", moved, false);
    pipeline.run(PASS).exits(0).says("GitLab answered 307");
    for (variable, value, advice) in [
        ("GITLAB_TOKEN", "", "`GITLAB_TOKEN` is not set"),
        ("GITLAB_TOKEN", "expired", "GitLab rejected the token"),
        ("CI_EXTERNAL_PULL_REQUEST_IID", "7", "names no repository"),
    ] {
        pipeline.variables = vec![(variable, value.to_owned())];
        pipeline.run(FAIL).exits(1).says(advice);
    }
    assert_eq!(pipeline.bodies(), NONE);
}

/// On another service, but with the mock's address and token.
fn elsewhere(project: Project, variables: &[(&'static str, &str)]) -> Workflow {
    let mut workflow = Workflow::new(project);
    let unset = ["GITHUB_ACTIONS", "GITHUB_REPOSITORY", "GITHUB_SERVER_URL"].map(|name| (name, ""));
    workflow.variables =
        unset.iter().chain(variables).map(|(name, value)| (*name, (*value).to_owned())).collect();
    workflow
}

#[test]
fn each_service_keeps_one_comment_on_github_unless_it_is_outdated() {
    let clone = "git@git.example:acme/shop.git";
    for variables in [
        &[("CIRCLECI", "true"), ("CIRCLE_PULL_REQUEST", PULL), ("CIRCLE_SHA1", HEAD)][..],
        &[
            ("CIRCLECI", "true"),
            ("CIRCLE_PROJECT_USERNAME", "acme"),
            ("CIRCLE_PROJECT_REPONAME", "shop"),
            ("CIRCLE_SHA1", HEAD),
        ],
        &[
            ("BUILDKITE", "true"),
            ("BUILDKITE_PULL_REQUEST", "7"),
            ("BUILDKITE_REPO", clone),
            ("BUILDKITE_COMMIT", HEAD),
        ],
        &[("JENKINS_HOME", "/j"), ("CHANGE_ID", "7"), ("CHANGE_URL", PULL), ("GIT_COMMIT", HEAD)],
        &[
            ("JENKINS_HOME", "/j"),
            ("ghprbPullId", "7"),
            ("ghprbGhRepository", "acme/shop"),
            ("ghprbActualCommit", HEAD),
        ],
    ] {
        let workflow = elsewhere(Project::shop(), variables);
        workflow.run(PASS).exits(0).says("Commented on pull request #7");
        workflow.run(FAIL).exits(1).says("Updated the comment");
        workflow.state().head = MERGE.to_owned();
        workflow.run(PASS).exits(0).says("No comment was posted");
        assert!(workflow.comment().contains("gate failed"), "{variables:?}");
    }
}

#[test]
fn a_merge_that_jenkins_made_stands_for_the_head_that_it_merged() {
    let project = Project::shop();
    project.write(
        ".covkeeper.yml",
        "reports: coverage.info\nrules: [{name: a, lines: 1, status: true}]",
    );
    project.commit();
    project.git(&["checkout", "-qb", "topic"]);
    project.write("topic", "");
    let head = project.commit();
    project.git(&["checkout", "-q", "main"]);
    project.commit();
    project.git(&["checkout", "-q", "--detach", "topic"]);
    project.git(&["merge", "-q", "--no-ff", "-m", "merge", "main"]);
    let merge = project.git(&["rev-parse", "HEAD"]);
    let variables =
        [("JENKINS_HOME", "/j"), ("CHANGE_ID", "7"), ("CHANGE_URL", PULL), ("GIT_COMMIT", &merge)];
    let workflow = elsewhere(project, &variables);
    workflow.run(PASS).exits(0).says("newer commit");
    assert!(workflow.state().statuses.is_empty());
    workflow.state().head = head.clone();
    workflow.run(PASS).exits(0).says("Commented");
    assert_eq!(workflow.state().statuses[0]["commit"], head);
}

#[test]
fn a_job_that_checked_out_another_branch_posts_nothing_on_the_pull_request() {
    let project = Project::shop();
    project.commit();
    publish(&project);
    project.git(&["checkout", "-qb", "topic"]);
    let head = project.commit();
    let variables = [("CIRCLECI", "true"), ("CIRCLE_PULL_REQUEST", PULL), ("CIRCLE_SHA1", &head)];
    let workflow = elsewhere(project, &variables);
    workflow.state().head = head.clone();
    workflow.project.git(&["checkout", "-q", "main"]);
    workflow.run(PASS).exits(0).says("not the code that the job was started on");
    assert_eq!(workflow.state().requests, NONE);
    // As a job that squashes the pull request does.
    workflow.project.write("squashed", "");
    workflow.project.commit();
    workflow.run(PASS).exits(0).says("Commented");
}

#[test]
fn a_branch_build_asks_nothing() {
    let variables = [
        ("BUILDKITE", "true"),
        ("BUILDKITE_PULL_REQUEST", "false"),
        ("BUILDKITE_REPO", "https://git.example/acme/shop"),
    ];
    let workflow = elsewhere(Project::shop(), &variables);
    workflow.run(PASS).exits(0).says("not for a pull request");
    assert_eq!(workflow.state().requests, NONE);
}
