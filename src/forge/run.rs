//! One description of a CI run, whichever service it is on.

use super::github::Workflow;

#[derive(Clone, Debug)]
pub struct CiRun {
    /// Its name, for messages.
    pub service: &'static str,
    pub event: Event,
    /// Where the runner is GitHub's or like it: for outputs, annotations and the comment.
    pub workflow: Option<Workflow>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    PullRequest(PullRequest),
    /// A push, a tag or a schedule.
    NoPullRequest,
    /// The service doesn't say whether there is a pull request, or which code is its.
    Untold,
    /// It did say, but that can't be read, for this reason.
    Unreadable(String),
}

/// Also a merge request, or an entry of a merge queue.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PullRequest {
    pub number: Option<u64>,
    /// Its own last commit, which may be abbreviated.
    pub head: Option<String>,
    pub base: Base,
    /// Whether the job gets the base's code unless it asks for other.
    pub runs_on_base: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Base {
    #[default]
    Untold,
    /// The change is everything since this commit.
    Commit(String),
    /// The change starts where the checkout left the branch. `commit` is the branch's at some time
    /// before the run. With neither, the checkout is a merge whose first parent is the base.
    Target { branch: Option<String>, commit: Option<String> },
}

impl CiRun {
    pub(super) fn on(service: &'static str, event: Event) -> Self {
        CiRun { service, event, workflow: None }
    }
}

impl Base {
    pub(super) fn target(branch: Option<String>, commit: Option<String>) -> Base {
        if branch.is_none() && commit.is_none() {
            return Base::Untold;
        }
        let branch =
            branch.map(|name| name.strip_prefix("refs/heads/").unwrap_or(&name).to_owned());
        Base::Target { branch, commit }
    }
}

impl Event {
    /// From the variables' text. Some services give `HEAD` for the head, which says nothing.
    pub(super) fn pull_request(number: Option<String>, head: Option<String>, base: Base) -> Event {
        Event::PullRequest(PullRequest {
            number: number.and_then(|text| text.trim().parse().ok()),
            head: head.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())),
            base,
            runs_on_base: false,
        })
    }
}
