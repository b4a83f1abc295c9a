//! GitLab CI: merge requests, merge trains, and the pull requests of a mirrored repository.

use crate::forge::gitlab;
use crate::forge::run::{Base, CiRun, Event, Origin};
use crate::forge::variables::Variables;

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    variables("GITLAB_CI").or_else(|| variables("CI_MERGE_REQUEST_IID"))?;
    let run = CiRun::on("GitLab CI", event(variables));
    let external = |name| variables(&format!("CI_EXTERNAL_PULL_REQUEST_{name}"));
    // That number is of no merge request here.
    if external("IID").is_some() {
        let origin = Origin::between(external("SOURCE_REPOSITORY"), external("TARGET_REPOSITORY"));
        return Some(run.with_origin(origin));
    }
    let request = |name| variables(&format!("CI_MERGE_REQUEST_{name}"));
    let origin = match run.event {
        Event::PullRequest(_) => {
            Origin::between(request("SOURCE_PROJECT_ID"), request("PROJECT_ID"))
        }
        _ => Origin::Own,
    };
    let run = run.with_origin(origin);
    Some(CiRun { commit: variables("CI_COMMIT_SHA"), host: gitlab::host(variables), ..run })
}

fn event(variables: Variables<'_>) -> Event {
    let external = |name| variables(&format!("CI_EXTERNAL_PULL_REQUEST_{name}"));
    if let Some(number) = external("IID") {
        let base = Base::target(external("TARGET_BRANCH_NAME"), external("TARGET_BRANCH_SHA"));
        return Event::pull_request(Some(number), external("SOURCE_BRANCH_SHA"), base);
    }
    let request = |name| variables(&format!("CI_MERGE_REQUEST_{name}"));
    let (number, head) = (request("IID"), request("SOURCE_BRANCH_SHA"));
    let source = variables("CI_PIPELINE_SOURCE").unwrap_or_default();
    let base = match (
        request("EVENT_TYPE").as_deref(),
        request("TARGET_BRANCH_SHA"),
        request("DIFF_BASE_SHA"),
    ) {
        // A car that is squashed or rebased doesn't contain the head, but is built on this commit.
        (Some("merge_train"), Some(front), _) => Base::Commit(front),
        (Some("merged_result" | "merge_train"), commit, _) => {
            Base::Target { branch: request("TARGET_BRANCH_NAME"), commit }
        }
        (_, _, Some(base)) => Base::Commit(base),
        (_, commit, None) if number.is_some() || source.ends_with("_request_event") => {
            Base::target(request("TARGET_BRANCH_NAME"), commit)
        }
        // A branch's pipeline is the one that its open merge request shows.
        _ if variables("CI_OPEN_MERGE_REQUESTS").is_some() && !is_on_default_branch(variables) => {
            return Event::Untold;
        }
        _ => return Event::NoPullRequest,
    };
    Event::pull_request(number, head, base)
}

fn is_on_default_branch(variables: Variables<'_>) -> bool {
    variables("CI_COMMIT_BRANCH")
        .is_some_and(|branch| Some(branch) == variables("CI_DEFAULT_BRANCH"))
}
