//! Bitbucket Pipelines, which merges the destination into the source and abbreviates its commit.

use crate::forge::run::{Base, CiRun, Event, Origin};
use crate::forge::variables::Variables;

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    let bitbucket = |name| variables(&format!("BITBUCKET_{name}"));
    let event = if let Some(number) = bitbucket("PR_ID") {
        let base =
            Base::target(bitbucket("PR_DESTINATION_BRANCH"), bitbucket("PR_DESTINATION_COMMIT"));
        Event::pull_request(Some(number), bitbucket("COMMIT"), base)
    } else {
        bitbucket("BUILD_NUMBER")?;
        Event::NoPullRequest
    };
    // It runs no pipeline for a fork's pull request.
    Some(CiRun::on("Bitbucket Pipelines", event).with_origin(Origin::Own))
}
