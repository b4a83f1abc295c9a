//! A pull request on each CI service, from its variables to the verdict.

use serde_json::{Value, json};

use crate::mock_github::Workflow;
use crate::patch::source;
use crate::support::*;

const CHECK: [&str; 4] = ["check", "c.info", "--format", "json"];

/// `feature` adds three lines, of which one runs; `main` has since added two, and `merge` has both.
struct Origin {
    project: Project,
    fork: String,
    head: String,
    base: String,
}

impl Origin {
    fn new() -> Origin {
        let project =
            Project::with(&[("a.c", &source(1..=4)), (".covkeeper.yml", "patch: {lines: 80}")]);
        let fork = project.commit();
        let [head, base] =
            [("feature", "f.c", 11..=13), ("main", "m.c", 21..=22)].map(|(branch, path, lines)| {
                project.git(&["switch", "-qC", branch, &fork]);
                project.write(path, source(lines));
                project.commit()
            });
        project.git(&["switch", "-qc", "merge"]);
        project.git(&["merge", "-q", "--no-edit", "feature"]);
        Origin { project, fork, head, base }
    }

    fn checkout(&self, branch: &str) -> Project {
        let clone = Project::new();
        let url = format!("file://{}", self.project.root.display());
        clone.git(&["clone", "-q", "--depth=1", "--branch", branch, &url, "."]);
        let files = [("a.c", 4, 4), ("f.c", 1, 3), ("m.c", 2, 2)].into_iter();
        let present = files.filter(|(path, ..)| clone.root.join(path).exists());
        let report: String =
            present.map(|(path, covered, total)| ratio(path, covered, total)).collect();
        clone.write("c.info", report);
        clone.write("../event.json", self.event().to_string());
        clone
    }

    fn event(&self) -> Value {
        json!({"pull_request": {
            "number": 7, "head": {"sha": self.head}, "base": {"ref": "main", "sha": self.base}
        }})
    }

    /// `variables` is `NAME=VALUE` pairs, with this repository's commits in angle brackets.
    fn check(&self, checkout: &Project, variables: &str, arguments: &[&str]) -> Run {
        let variables = variables
            .replace("<head>", &self.head)
            .replace("<base>", &self.base)
            .replace("<short base>", &self.base[..12])
            .replace("<fork>", &self.fork);
        let pairs = variables.split_whitespace().map(|pair| pair.split_once('=').unwrap());
        Run::of(checkout.command(&CHECK).args(arguments).envs(pairs))
    }

    fn workflow(&self, branch: &str, name: &'static str, event: Value) -> Workflow {
        let mut workflow = Workflow::new(self.checkout(branch));
        workflow.event = (name, event);
        workflow.state().head = self.head.clone();
        workflow
    }
}

#[track_caller]
fn assert_judged(run: Run, context: &str) {
    assert_eq!(run.code, 1, "{context}\n{}{}", run.stdout, run.stderr);
    assert_eq!(figures(&run.json()["patch"]), "lines 1/3", "{context}");
}

#[test]
fn a_pull_request_is_judged_on_its_own_lines_on_every_service() {
    let origin = Origin::new();
    for (branches, variables) in [
        ("feature", "GITEA_ACTIONS=true GITHUB_EVENT_NAME=pull_request GITHUB_EVENT_PATH=../event.json"),
        ("feature", "FORGEJO_ACTIONS=true FORGEJO_EVENT_NAME=pull_request FORGEJO_EVENT_PATH=../event.json"),
        ("feature", "GITLAB_CI=true CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_DIFF_BASE_SHA=<fork>"),
        (
            "merge",
            "GITLAB_CI=true CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_EVENT_TYPE=merged_result
             CI_MERGE_REQUEST_DIFF_BASE_SHA=<fork> CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=<head>
             CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_MERGE_REQUEST_TARGET_BRANCH_SHA=<base>",
        ),
        (
            "merge",
            "TF_BUILD=True BUILD_REASON=PullRequest SYSTEM_PULLREQUEST_PULLREQUESTID=7
             SYSTEM_PULLREQUEST_SOURCECOMMITID=<head> SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/main",
        ),
        (
            "feature merge",
            "CI=true BITBUCKET_BUILD_NUMBER=1 BITBUCKET_PR_ID=7 BITBUCKET_COMMIT=<head>
             BITBUCKET_PR_DESTINATION_BRANCH=main BITBUCKET_PR_DESTINATION_COMMIT=<short base>",
        ),
        (
            "feature",
            "BUILDKITE=true BUILDKITE_PULL_REQUEST=7 BUILDKITE_COMMIT=HEAD
             BUILDKITE_PULL_REQUEST_BASE_BRANCH=main",
        ),
        ("merge", "BUILDKITE=true BUILDKITE_MERGE_QUEUE_BASE_COMMIT=<base>"),
        ("feature merge", "JENKINS_HOME=jenkins CHANGE_ID=7 CHANGE_TARGET=main"),
        ("merge", "JENKINS_HOME=jenkins ghprbPullId=7 ghprbTargetBranch=main ghprbActualCommit=<head>"),
    ] {
        for branch in branches.split(' ') {
            let run = origin.check(&origin.checkout(branch), variables, &[]);
            assert_judged(run, &format!("{branch}: {variables}"));
        }
    }
    assert_judged(origin.workflow("merge", "pull_request", origin.event()).run(&CHECK), "GitHub");
}

#[test]
fn a_run_that_may_be_a_pull_requests_and_names_no_base_needs_one() {
    let origin = Origin::new();
    let checkout = origin.checkout("feature");
    for variables in [
        "CIRCLECI=true CIRCLE_PR_NUMBER=7 CIRCLE_SHA1=<head>",
        "CIRCLECI=true CIRCLE_BRANCH=feature",
        "GITLAB_CI=true CI_MERGE_REQUEST_IID=7",
        "TF_BUILD=True BUILD_REASON=PullRequest",
        "BITBUCKET_BUILD_NUMBER=1 BITBUCKET_PR_ID=7",
        "BUILDKITE=true BUILDKITE_PULL_REQUEST=7",
        "JENKINS_HOME=jenkins BRANCH_NAME=PR-7",
    ] {
        origin.check(&checkout, variables, &[]).exits(2).says("--base REV");
    }
    checkout.git(&["fetch", "-q", "--unshallow", "origin", "feature", "main:main"]);
    let run = origin.check(&checkout, "CIRCLECI=true CIRCLE_PR_NUMBER=7", &["--base", "main"]);
    assert_judged(run, "CircleCI");
}

#[test]
fn under_pull_request_target_the_base_is_never_reported_as_the_pull_request() {
    let origin = Origin::new();
    let on = |branch| origin.workflow(branch, "pull_request_target", origin.event());
    for branch in ["feature", "merge"] {
        assert_judged(on(branch).run(&CHECK), branch);
    }
    let workflow = on("main");
    workflow.run(&CHECK).exits(2).says("not the pull request's code");
    workflow.project.write(".covkeeper.yml", "rules: [{lines: 1}]");
    workflow.run(&CHECK).exits(2).says("not the pull request's code");

    let verdict =
        workflow.run(&[&CHECK[..], &["--base", "none", "--comment"]].concat()).exits(0).json();
    assert!(each(&verdict["warnings"], "code").contains(&"not-the-pull-request".to_owned()));
    assert_eq!((verdict.get("head"), workflow.bodies().len()), (None, 0));
}

#[test]
fn a_comment_on_a_pull_request_names_no_change_and_one_on_an_issue_has_none() {
    let origin = Origin::new();
    let on = |issue| origin.workflow("main", "issue_comment", json!({"issue": issue}));
    let verdict = on(json!({"number": 7})).run(&CHECK).exits(0).json();
    assert_eq!(each(&verdict["rules"], "status"), ["skipped"]);

    let workflow = on(json!({"number": 7, "pull_request": {}}));
    workflow.run(&CHECK).exits(2).says("--base REV");
    workflow.project.write(".covkeeper.yml", "rules: [{lines: 1}]");
    workflow.run(&[&CHECK[..], &["--comment"]].concat()).exits(0);
    assert_eq!(workflow.bodies(), NONE);
}
