//! Jenkins: multibranch pipelines, and the GitHub Pull Request Builder.

use crate::forge::github;
use crate::forge::host::Host;
use crate::forge::run::{Base, CiRun, Event, Origin};
use crate::forge::variables::Variables;

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    // The address is set only once an administrator has entered it.
    variables("JENKINS_URL").or_else(|| variables("JENKINS_HOME"))?;
    Some(CiRun {
        commit: variables("GIT_COMMIT"),
        host: host(variables),
        url: variables("BUILD_URL"),
        ..CiRun::on("Jenkins", event(variables)).with_origin(origin(variables))
    })
}

fn host(variables: Variables<'_>) -> Option<Host> {
    if let Some(url) = variables("CHANGE_URL").or_else(|| variables("ghprbPullLink")) {
        return github::host_of_pull_request(&url, variables);
    }
    let named = || Some(format!("https://github.com/{}", variables("ghprbGhRepository")?));
    github::host_of_clone(&variables("GIT_URL").or_else(named)?, variables)
}

fn origin(variables: Variables<'_>) -> Origin {
    if variables("CHANGE_ID").is_some() {
        return if variables("CHANGE_FORK").is_some() { Origin::Fork } else { Origin::Own };
    }
    let source = variables("ghprbAuthorRepoGitUrl").and_then(|url| github::repository_of(&url));
    Origin::between(source, variables("ghprbGhRepository"))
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
