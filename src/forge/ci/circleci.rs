//! CircleCI, which never names a pull request's base.

use crate::forge::run::{Base, CiRun, Event};
use crate::forge::variables::{Variables, is_on};

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    is_on(variables, "CIRCLECI").then(|| CiRun::on("CircleCI", event(variables)))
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
