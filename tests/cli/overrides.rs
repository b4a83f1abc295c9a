//! `override`: a label or a trailer waives a pull request's errors, as the base's policy allows.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use crate::mock_github::*;
use crate::mock_gitlab::Pipeline;
use crate::support::*;

const RULES: &str = "reports: c.info\nweakening: error\nrules: [{name: all, lines: 90}]\n";
const ALLOWED: &str = "override: {label: reviewed, trailer: Coverage-Override}\n";
const URGENT: &str = "Fix it\n\nCoverage-Override: The shop is down, @team";
const JSON: &[&str] = &["check", "--format", "json"];
const LOCAL: &[&str] = &["check", "--format", "json", "--base", "main"];

/// On a branch that fails its policy.
fn project(base_policy: &str) -> Project {
    let project =
        Project::with(&[("c.info", &ratio("a.c", 1, 2)), (".covkeeper.yml", base_policy)]);
    project.commit();
    project.git(&["checkout", "-qb", "topic"]);
    project
}

fn allowing() -> Project {
    project(&format!("{RULES}{ALLOWED}"))
}

fn commit(project: &Project, message: &str) -> String {
    project.git(&["add", "-A"]);
    project.git(&["commit", "-q", "--allow-empty", "--cleanup=verbatim", "-m", message]);
    project.git(&["rev-parse", "HEAD"])
}

fn weaken(project: &Project) {
    project.write(".covkeeper.yml", project.read(".covkeeper.yml").replace("90", "80"));
}

/// Of what is checked out.
fn pull_request(project: Project, head_repository: Value) -> Workflow {
    let head = project.git(&["rev-parse", "topic"]);
    let mut workflow = Workflow::new(project);
    workflow.state().head = head.clone();
    let base = workflow.project.git(&["rev-parse", "main"]);
    workflow.event.1 = json!({"pull_request": {
        "number": 7,
        "labels": [{"name": "reviewed"}],
        "head": {"sha": head, "repo": head_repository},
        "base": {"sha": base, "ref": "main", "repo": {"id": 42}},
    }});
    workflow
}

#[test]
fn a_trailer_waives_the_errors_and_says_why() {
    let project = allowing();
    project.run(&["check", "--base", "main"]).exits(1).prints("`Coverage-Override: the reason`");
    let urgent = commit(&project, URGENT);
    commit(&project, "More");
    let verdict = project.run(LOCAL).exits(0).json();
    let reason = "The shop is down, @team";
    assert_eq!(
        verdict["override"],
        json!({"by": "trailer", "name": "Coverage-Override", "reason": reason, "commit": urgent})
    );
    assert_eq!(each(&verdict["findings"], "severity"), ["waived"]);
    assert_eq!(each(&verdict["findings"], "reason"), [reason]);
    project.run(&["check", "--base", "main"]).prints("Overridden by the trailer");
    let page = project.run(&["check", "--base", "main", "--format", "markdown"]).stdout;
    let open = page.split("<details").next().unwrap();
    for text in ["passed by override", "is down, `@team`", "below 90%"] {
        assert!(open.contains(text), "{page}");
    }
    assert!(
        page.contains("0 of 1 rule met, 1 overridden") && page.contains("| 🔓 `all` |"),
        "{page}"
    );
    project.run(&["check", "--base", "main", "gone.info"]).exits(2);
    project.run(&["check"]).exits(1);
}

#[test]
fn a_trailer_is_read_as_git_reads_it_and_a_near_miss_is_explained() {
    for (message, counts) in [
        ("Fix\r\n\r\ncoverage-override:  urgent\r\n", true),
        ("Fix\n\nSigned-off-by: test\nCoverage-Override: a\n long reason", true),
        ("Fix\n\nCoverage-Override:", false),
        ("Fix\n\nCoverage-Override: urgent\n\nMore words.", false),
        ("Coverage-Override: urgent", false),
    ] {
        let project = allowing();
        commit(&project, message);
        let verdict = project.run(LOCAL).exits(i32::from(!counts)).json();
        let expected: &[&str] = if counts { &[] } else { &["override-unavailable"] };
        assert_eq!(each(&verdict["warnings"], "code"), expected, "{message:?}");
    }
}

#[test]
fn only_the_bases_policy_allows_one() {
    let project = project(&RULES.replace("error", "warning"));
    project.write(".covkeeper.yml", format!("{RULES}{ALLOWED}"));
    commit(&project, URGENT);
    project.run(LOCAL).exits(1).says("the base's policy decides");

    let project = allowing();
    project.write(".covkeeper.yml", RULES);
    commit(&project, URGENT);
    project.run(LOCAL).exits(0);

    let project = Project::with(&[("c.info", &ratio("a.c", 1, 2))]);
    project.commit();
    project.git(&["checkout", "-qb", "topic"]);
    project.write(".covkeeper.yml", ALLOWED);
    commit(&project, URGENT);
    project.run(&[LOCAL, &["c.info", "--min", "lines=90"]].concat()).exits(1);
}

#[test]
fn a_label_lifts_a_weakened_policy_and_a_trailer_does_not() {
    let project = allowing();
    weaken(&project);
    commit(&project, URGENT);
    let workflow = pull_request(project, json!({"id": 42}));
    let verdict = workflow.run(&[JSON, &["--comment"]].concat()).exits(1).json();
    assert_eq!(findings(&verdict), ["policy-weakened", "below-threshold"]);
    assert_eq!(each(&verdict["findings"], "severity"), ["error", "waived"]);
    assert!(each(&verdict["findings"], "message")[0].ends_with("add the label `reviewed`"));
    assert_eq!(workflow.comment().matches("the label `reviewed`").count(), 1);

    workflow.state().labels = (0..150).map(|n| n.to_string()).chain(["Reviewed".into()]).collect();
    let verdict = workflow.run(&[JSON, &["--comment"]].concat()).exits(0).json();
    assert_eq!(verdict["override"]["by"], "label");
    let comment = workflow.comment();
    let open = comment.split("<details").next().unwrap();
    assert!(open.contains("Overridden by the label") && open.contains("from 90% to 80%"));
}

#[test]
fn no_label_counts_unless_the_api_says_so_now() {
    let project = allowing();
    commit(&project, "Fix");
    let mut workflow = pull_request(project, json!({"id": 1}));
    workflow.run(JSON).exits(1);
    workflow.state().labels.push("reviewed".to_owned());
    workflow.run(JSON).exits(0);
    workflow.fail_once("GET", refusal(403, "no access"), false);
    workflow.run(JSON).exits(1).says("pull-requests: read");
    let summary = workflow.project.read("../summary");
    let page = summary.rsplit("### ").next().unwrap();
    assert!(page.split("<details").next().unwrap().contains("doesn't count"), "{page}");
    workflow.fail_once("GET", ResponseTemplate::new(503), false);
    workflow.run(JSON).exits(0);
    workflow.variables.push(("GITHUB_TOKEN", String::new()));
    workflow.run(JSON).exits(1).says("the labels can't be read");
}

#[test]
fn a_pass_says_nothing_of_overrides() {
    let project = allowing();
    project.write("c.info", ratio("a.c", 2, 2));
    commit(&project, URGENT);
    let mut workflow = pull_request(project, json!({"id": 42}));
    workflow.variables.push(("GITHUB_TOKEN", String::new()));
    let verdict = workflow.run(JSON).exits(0).json();
    assert_eq!((verdict.get("override"), &verdict["warnings"]), (None, &json!([])));
}

#[test]
fn a_trailer_never_counts_from_what_may_be_a_fork() {
    for (repository, code) in [(json!({"id": 42}), 0), (json!({"id": 1}), 1), (json!(null), 1)] {
        let project = allowing();
        commit(&project, URGENT);
        pull_request(project, repository).run(JSON).exits(code);
    }
    let project = allowing();
    commit(&project, URGENT);
    let own = "https://git.example/Acme/shop";
    for (variables, code) in [
        ("CI=true", 1),
        ("CIRCLECI=true CIRCLE_BRANCH=topic", 0),
        ("CIRCLECI=true CIRCLE_PR_NUMBER=7", 1),
        ("JENKINS_HOME=/j CHANGE_ID=7", 0),
        ("JENKINS_HOME=/j CHANGE_ID=7 CHANGE_FORK=other", 1),
        ("JENKINS_HOME=/j ghprbPullId=7 ghprbGhRepository=other/shop ghprbAuthorRepoGitUrl=OWN", 1),
        (
            "BUILDKITE=1 BUILDKITE_PULL_REQUEST=7 BUILDKITE_REPO=OWN.git BUILDKITE_PULL_REQUEST_REPO=OWN",
            0,
        ),
        (
            "BUILDKITE=1 BUILDKITE_PULL_REQUEST=7 BUILDKITE_REPO=OWN BUILDKITE_PULL_REQUEST_REPO=OWN2",
            1,
        ),
        ("TF_BUILD=True BUILD_REASON=PullRequest SYSTEM_PULLREQUEST_ISFORK=False", 0),
        ("TF_BUILD=True BUILD_REASON=PullRequest SYSTEM_PULLREQUEST_ISFORK=True", 1),
    ] {
        let variables = variables.replace("OWN", own);
        let pairs = variables.split(' ').map(|pair| pair.split_once('=').unwrap());
        assert_eq!(Run::of(project.command(LOCAL).envs(pairs)).code, code, "{variables}");
    }
}

#[test]
fn a_shallow_clone_finds_the_changes_trailers_and_none_of_the_bases() {
    for (on_base, on_topic, code) in [(URGENT, "Fix", 1), ("Fix", URGENT, 0)] {
        let origin = allowing();
        origin.git(&["checkout", "-q", "main"]);
        commit(&origin, on_base);
        origin.git(&["checkout", "-qB", "topic"]);
        commit(&origin, on_topic);
        origin.write("topic", "");
        let head = commit(&origin, "More");
        origin.git(&["checkout", "-q", "main"]);
        // So many that the first fetch ends before the branch point.
        (0..if code == 1 { 101 } else { 1 }).for_each(|_| {
            origin.git(&["commit", "-q", "--allow-empty", "-m", "Other"]);
        });
        origin.git(&["checkout", "-qb", "merged"]);
        origin.git(&["merge", "-q", "--no-ff", "-m", URGENT, "topic"]);
        origin.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);

        let mut workflow = pull_request(origin, json!({"id": 42}));
        let (url, clone) = (format!("file://{}", workflow.project.root.display()), Project::new());
        clone.git(&["clone", "-q", "--depth=1", "-b", "merged", &url, "."]);
        let _origin = std::mem::replace(&mut workflow.project, clone);
        let verdict = workflow.run(JSON).exits(code).json();
        assert_eq!((&verdict["head"], &verdict["warnings"]), (&json!(head), &json!([])));
        assert_eq!(workflow.project.git(&["rev-list", "--count", "HEAD"]), "1");
    }
}

#[test]
fn the_merge_queue_uses_its_own_pull_requests_override() {
    let project = allowing();
    let head = commit(&project, URGENT);
    project.git(&["checkout", "-q", "--detach", "main"]);
    let base = commit(&project, "The entry before\n\nCoverage-Override: not this one's");
    commit(&project, "Squashed");
    let mut workflow = Workflow::new(project);
    let branch = "refs/heads/gh-readonly-queue/release/pr-1-x/pr-7-0a1b2c";
    workflow.event =
        ("merge_group", json!({"merge_group": {"base_sha": base, "head_ref": branch}}));
    workflow.state().head = head.clone();
    assert_eq!(workflow.run(JSON).exits(0).json()["override"]["commit"], head);
    workflow.state().is_fork = true;
    workflow.run(JSON).exits(1).says("from a fork");
    workflow.state().labels.push("reviewed".to_owned());
    assert_eq!(workflow.run(JSON).exits(0).json()["override"]["by"], "label");
}

#[test]
fn gitlab_is_asked_for_labels_and_tells_a_fork_by_its_project() {
    let project = allowing();
    commit(&project, URGENT);
    let mut pipeline = Pipeline::new(project);
    pipeline.variables = vec![("CI_MERGE_REQUEST_LABELS", "reviewed".to_owned())];
    pipeline.run(LOCAL).exits(1).says("from a fork");
    pipeline.variables = vec![("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", "5".to_owned())];
    assert_eq!(pipeline.run(LOCAL).exits(0).json()["override"]["by"], "trailer");
    pipeline.state().labels.push("reviewed");
    assert_eq!(pipeline.run(LOCAL).exits(0).json()["override"]["by"], "label");
}

#[test]
fn a_mistaken_override_is_refused_with_advice() {
    for (value, advice) in [
        ("{}", "allows nothing"),
        ("{trailer: Skip it}", "only letters"),
        ("{lable: a}", "`label`"),
    ] {
        project(&format!("{RULES}override: {value}")).run(&["validate"]).exits(2).says(advice);
    }
}
