//! Which change, if any, the CI service says that this run is for.

use super::context::{Event, GitHub, variable};

pub enum Proposal {
    /// Not a CI run.
    Local,
    /// A CI run that is known to be for no pull request.
    None,
    /// A CI run that doesn't say.
    Unknown,
    /// Everything since this commit.
    Since(String),
    PullRequest {
        head: Option<String>,
        branch: Option<String>,
        base: Option<String>,
    },
}

pub fn proposal(github: Option<&GitHub>) -> Proposal {
    match github.map(|github| github.event.clone()) {
        Some(Event::PullRequest { head, branch, base, .. }) => {
            Proposal::PullRequest { head, branch, base }
        }
        Some(Event::MergeGroup { base }) => base.map_or(Proposal::Unknown, Proposal::Since),
        Some(Event::WorkflowRun(run)) if run.event.starts_with("pull_request") => Proposal::Unknown,
        Some(Event::WorkflowRun(_) | Event::Other(_)) => Proposal::None,
        Some(Event::Unknown) => Proposal::Unknown,
        None if variable("GITLAB_CI").is_some() || variable("CI_MERGE_REQUEST_IID").is_some() => {
            gitlab()
        }
        None if variable("CI")
            .is_some_and(|value| !matches!(&*value.to_lowercase(), "false" | "0")) =>
        {
            Proposal::Unknown
        }
        None => Proposal::Local,
    }
}

fn gitlab() -> Proposal {
    let merge_request = |name| variable(&format!("CI_MERGE_REQUEST_{name}"));
    match (merge_request("EVENT_TYPE").as_deref(), merge_request("DIFF_BASE_SHA")) {
        // These pipelines run on a merge with the target, whose first parent is the base.
        (Some("merged_result" | "merge_train"), _) => Proposal::PullRequest {
            head: merge_request("SOURCE_BRANCH_SHA"),
            branch: merge_request("TARGET_BRANCH_NAME"),
            base: merge_request("TARGET_BRANCH_SHA"),
        },
        (_, Some(base)) => Proposal::Since(base),
        _ if merge_request("IID").is_some() => Proposal::Unknown,
        _ => Proposal::None,
    }
}
