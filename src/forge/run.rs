//! One description of a CI run, whichever service it is on.

use super::github::Workflow;
use super::gitlab;
use super::host::{Api, Host};
use crate::render::markdown::Site;

#[derive(Clone, Debug)]
pub struct CiRun {
    /// Its name, for messages.
    pub service: &'static str,
    pub event: Event,
    /// Where the runner is GitHub's or like it: for outputs and annotations.
    pub workflow: Option<Workflow>,
    pub origin: Origin,
    /// The pull request that an entry of GitHub's merge queue is for.
    pub queued: Option<u64>,
    /// The one that the service started the job on.
    pub(super) commit: Option<String>,
    pub(super) host: Option<Host>,
    /// The run's own page.
    pub(super) url: Option<String>,
}

/// Whose branch the code is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Own,
    Fork,
    Untold,
}

impl Origin {
    /// From the same name or id of the source's repository and of the target's.
    pub(super) fn between(source: Option<String>, target: Option<String>) -> Origin {
        match source.zip(target) {
            Some((source, target)) if source.eq_ignore_ascii_case(&target) => Origin::Own,
            Some(_) => Origin::Fork,
            None => Origin::Untold,
        }
    }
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
        let origin = if event == Event::NoPullRequest { Origin::Own } else { Origin::Untold };
        let (workflow, queued, commit, host, url) = Default::default();
        CiRun { service, event, workflow, origin, queued, commit, host, url }
    }

    /// `origin` holds unless the run is known to have no pull request.
    pub(super) fn with_origin(self, origin: Origin) -> Self {
        if self.event == Event::NoPullRequest { self } else { CiRun { origin, ..self } }
    }

    /// Where its sources can be linked to.
    pub fn site(&self) -> Option<Site> {
        self.host.as_ref()?.site()
    }

    pub(super) fn host(&self) -> Result<&Host, String> {
        self.host.as_ref().ok_or_else(|| match self.workflow {
            Some(_) => "`GITHUB_REPOSITORY` is not set".to_owned(),
            None => format!(
                "this {} run names no repository on GitHub or GitLab. Comments can be posted on GitLab's own merge requests, and on GitHub from CircleCI, Buildkite and Jenkins, where Enterprise Server may need `GITHUB_API_URL`",
                self.service
            ),
        })
    }

    /// How to get a token that may do what GitHub calls `scope`.
    pub(super) fn permission(&self, scope: &str) -> String {
        if self.host.as_ref().is_some_and(|host| host.dialect.api == Api::GitLab) {
            return gitlab::PERMISSION.to_owned();
        }
        if self.workflow.is_none() {
            return format!("put a token that has `{scope}` in `GITHUB_TOKEN`");
        }
        let mut advice = format!(
            "give the job `permissions: {scope}`, and the step `env: {{GITHUB_TOKEN: \"${{{{ github.token }}}}\"}}`"
        );
        if self.origin != Origin::Own && scope.ends_with("write") {
            advice += "; for a fork, post from a `workflow_run` workflow with `covkeeper comment`";
        }
        advice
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
