//! What GitHub Actions says about the run, from its variables and its event payload.

use serde_json::Value;

use crate::repo::Credentials;

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

#[derive(Clone, Debug)]
pub struct GitHub {
    pub api_url: String,
    server_url: String,
    /// `owner/name`.
    pub repository: Option<String>,
    pub commit: Option<String>,
    pub event: Event,
    default_branch: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    PullRequest {
        number: u64,
        head: Option<String>,
        /// The base branch, and its commit as of some time before the run.
        branch: Option<String>,
        base: Option<String>,
    },
    MergeGroup {
        base: Option<String>,
    },
    /// A finished run, which may have been a fork's.
    WorkflowRun(Run),
    /// Has no pull request: a push or a schedule, for instance.
    Other(String),
    /// The payload could not be read, so it may be anything.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub event: String,
    pub head: String,
    pub branch: String,
    pub owner: String,
    pub repository_id: u64,
}

impl GitHub {
    pub fn detect() -> Option<GitHub> {
        variable("GITHUB_ACTIONS").filter(|value| value == "true")?;
        let url = |name, default: &str| {
            variable(name).unwrap_or(default.to_owned()).trim_end_matches('/').to_owned()
        };
        let payload = variable("GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok());
        let payload: Value =
            payload.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Some(GitHub {
            api_url: url("GITHUB_API_URL", "https://api.github.com"),
            server_url: url("GITHUB_SERVER_URL", "https://github.com"),
            repository: variable("GITHUB_REPOSITORY"),
            commit: variable("GITHUB_SHA"),
            default_branch: payload["repository"]["default_branch"].as_str().map(str::to_owned),
            event: variable("GITHUB_EVENT_NAME")
                .and_then(|name| event(name, &payload))
                .unwrap_or(Event::Unknown),
        })
    }

    pub fn repository_url(&self) -> Option<String> {
        Some(format!("{}/{}", self.server_url, self.repository.as_ref()?))
    }

    pub fn credentials(&self) -> Option<Credentials> {
        Some(Credentials {
            server_url: self.server_url.clone(),
            token: variable("GITHUB_TOKEN")?.trim().to_owned(),
        })
    }

    /// `ask_remote` names the default branch where the payload doesn't.
    pub fn is_on_default_branch(&self, ask_remote: impl FnOnce() -> Option<String>) -> bool {
        match &self.event {
            // GitHub runs schedules nowhere else, and sends no repository with them.
            Event::Other(name) if name == "schedule" => true,
            Event::Other(_) => {
                self.default_branch.clone().or_else(ask_remote).is_some_and(|branch| {
                    variable("GITHUB_REF") == Some(format!("refs/heads/{branch}"))
                })
            }
            _ => false,
        }
    }

    /// The commit of the pull request that the run is about.
    pub fn head(&self) -> Option<&str> {
        match &self.event {
            Event::PullRequest { head, .. } => head.as_deref(),
            Event::WorkflowRun(run) => Some(&run.head),
            _ => None,
        }
    }
}

fn event(name: String, payload: &Value) -> Option<Event> {
    let text = |pointer| payload.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
    let number = |pointer| payload.pointer(pointer).and_then(Value::as_u64);
    Some(match name.as_str() {
        name if name.starts_with("pull_request") => Event::PullRequest {
            number: number("/pull_request/number").or_else(|| number("/number"))?,
            head: text("/pull_request/head/sha"),
            branch: text("/pull_request/base/ref"),
            base: text("/pull_request/base/sha"),
        },
        "merge_group" => Event::MergeGroup { base: text("/merge_group/base_sha") },
        "workflow_run" => Event::WorkflowRun(Run {
            event: text("/workflow_run/event")?,
            head: text("/workflow_run/head_sha")?,
            branch: text("/workflow_run/head_branch")?,
            owner: text("/workflow_run/head_repository/owner/login").or_else(|| {
                Some(text("/workflow_run/head_repository/full_name")?.split_once('/')?.0.to_owned())
            })?,
            repository_id: number("/workflow_run/head_repository/id")?,
        }),
        _ => Event::Other(name),
    })
}
