//! Buildkite.

use crate::forge::run::{Base, CiRun, Event};
use crate::forge::variables::{Variables, is_on};

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    is_on(variables, "BUILDKITE").then(|| CiRun::on("Buildkite", event(variables)))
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
