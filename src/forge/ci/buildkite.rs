//! Buildkite.

use crate::forge::github;
use crate::forge::run::{Base, CiRun, Event, Origin};
use crate::forge::variables::{Variables, is_on};

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    if !is_on(variables, "BUILDKITE") {
        return None;
    }
    let repository = |name| github::repository_of(&variables(name)?);
    let origin =
        Origin::between(repository("BUILDKITE_PULL_REQUEST_REPO"), repository("BUILDKITE_REPO"));
    let queued = match variables("BUILDKITE_MERGE_QUEUE_BASE_COMMIT") {
        Some(_) => variables("BUILDKITE_BRANCH").and_then(|branch| github::queued_number(&branch)),
        None => None,
    };
    Some(CiRun {
        queued,
        commit: variables("BUILDKITE_COMMIT").filter(|commit| commit != "HEAD"),
        host: variables("BUILDKITE_REPO").and_then(|url| github::host_of_clone(&url, variables)),
        url: variables("BUILDKITE_BUILD_URL"),
        ..CiRun::on("Buildkite", event(variables)).with_origin(origin)
    })
}

fn event(variables: Variables<'_>) -> Event {
    if let Some(base) = variables("BUILDKITE_MERGE_QUEUE_BASE_COMMIT") {
        return Event::pull_request(None, None, Base::Commit(base));
    }
    match variables("BUILDKITE_PULL_REQUEST") {
        Some(number) if number == "false" => Event::NoPullRequest,
        Some(number) => {
            let base = Base::target(variables("BUILDKITE_PULL_REQUEST_BASE_BRANCH"), None);
            Event::pull_request(Some(number), variables("BUILDKITE_COMMIT"), base)
        }
        None => Event::Untold,
    }
}
