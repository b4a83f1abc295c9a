//! Jenkins: multibranch pipelines, and the GitHub Pull Request Builder.

use crate::forge::run::{Base, CiRun, Event};
use crate::forge::variables::Variables;

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    // The address is set only once an administrator has entered it.
    variables("JENKINS_URL").or_else(|| variables("JENKINS_HOME"))?;
    Some(CiRun::on("Jenkins", event(variables)))
}

/// `GIT_COMMIT` may be a merge that Jenkins made itself, so it is not the head.
fn event(variables: Variables<'_>) -> Event {
    if let Some(number) = variables("CHANGE_ID") {
        Event::pull_request(Some(number), None, Base::target(variables("CHANGE_TARGET"), None))
    } else if let Some(number) = variables("ghprbPullId") {
        Event::pull_request(
            Some(number),
            variables("ghprbActualCommit"),
            Base::target(variables("ghprbTargetBranch"), None),
        )
    } else if is_branch_build(variables) {
        Event::NoPullRequest
    } else {
        Event::Untold
    }
}

/// Plugins for Gerrit and GitLab build a review under its target's name.
fn is_branch_build(variables: Variables<'_>) -> bool {
    if variables("GERRIT_CHANGE_NUMBER").or_else(|| variables("gitlabMergeRequestIid")).is_some() {
        return false;
    }
    match variables("BRANCH_NAME") {
        Some(name) => !name.starts_with("PR-") && !name.starts_with("MR-"),
        None => variables("GIT_BRANCH")
            .is_some_and(|name| matches!(name.trim_start_matches("origin/"), "main" | "master")),
    }
}
