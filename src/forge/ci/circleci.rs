//! CircleCI, which never names a pull request's base.

use crate::forge::github;
use crate::forge::host::Host;
use crate::forge::run::{Base, CiRun, Event, Origin};
use crate::forge::variables::{Variables, is_on};

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    if !is_on(variables, "CIRCLECI") {
        return None;
    }
    let is_fork = variables("CIRCLE_PR_NUMBER").is_some()
        || variables("CIRCLE_BRANCH").is_some_and(|name| name.starts_with("pull/"));
    let origin = if is_fork { Origin::Fork } else { Origin::Own };
    Some(CiRun {
        commit: variables("CIRCLE_SHA1"),
        host: host(variables),
        url: variables("CIRCLE_BUILD_URL"),
        ..CiRun::on("CircleCI", event(variables)).with_origin(origin)
    })
}

fn host(variables: Variables<'_>) -> Option<Host> {
    if let Some(url) = variables("CIRCLE_PULL_REQUEST") {
        return github::host_of_pull_request(&url, variables);
    }
    if let Some(url) = variables("CIRCLE_REPOSITORY_URL") {
        return github::host_of_clone(&url, variables);
    }
    // Pipelines of its GitHub App give no address.
    let (owner, name) =
        (variables("CIRCLE_PROJECT_USERNAME")?, variables("CIRCLE_PROJECT_REPONAME")?);
    github::host_of_clone(&format!("https://github.com/{owner}/{name}"), variables)
}

fn event(variables: Variables<'_>) -> Event {
    let in_url = || Some(variables("CIRCLE_PULL_REQUEST")?.rsplit('/').next()?.to_owned());
    if let Some(number) = variables("CIRCLE_PR_NUMBER").or_else(in_url) {
        return Event::pull_request(Some(number), variables("CIRCLE_SHA1"), Base::Untold);
    }
    // A push starts the only run that a pull request opened afterwards will show.
    let is_trunk = matches!(variables("CIRCLE_BRANCH").as_deref(), Some("main" | "master"));
    if is_trunk || variables("CIRCLE_TAG").is_some() { Event::NoPullRequest } else { Event::Untold }
}
