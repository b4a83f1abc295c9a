//! One file for each CI service, which describes the run from the service's variables.

mod azure;
mod bitbucket;
mod buildkite;
mod circleci;
mod gitea;
mod github;
mod gitlab;
mod jenkins;

use super::run::{CiRun, Event};
use super::variables::{Variables, is_on, variable};

/// Gitea comes before GitHub, whose variables it sets too.
const SERVICES: [fn(Variables<'_>) -> Option<CiRun>; 8] = [
    gitea::detect,
    github::detect,
    gitlab::detect,
    azure::detect,
    bitbucket::detect,
    circleci::detect,
    buildkite::detect,
    jenkins::detect,
];

/// Most services set `CI`; TeamCity, Bamboo, GoCD, CodeBuild and Cloud Build don't.
const SIGNS_OF_CI: [&str; 6] = [
    "CI",
    "TEAMCITY_VERSION",
    "bamboo_buildKey",
    "GO_PIPELINE_LABEL",
    "CODEBUILD_BUILD_ID",
    "BUILDER_OUTPUT",
];

/// `None` on a local run.
pub fn detect() -> Option<CiRun> {
    describe(&variable)
}

fn describe(variables: Variables<'_>) -> Option<CiRun> {
    if let Some(run) = SERVICES.iter().find_map(|detect| detect(variables)) {
        return Some(run);
    }
    SIGNS_OF_CI.iter().any(|name| is_on(variables, name)).then(|| CiRun::on("CI", Event::Untold))
}

#[cfg(test)]
mod tests;
