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
    } else if variables("BRANCH_NAME")
        .is_some_and(|name| !name.starts_with("PR-") && !name.starts_with("MR-"))
    {
        Event::NoPullRequest
    } else {
        Event::Untold
    }
}
