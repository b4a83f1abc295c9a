//! What an Actions runner says about the run, from its variables and its event payload.

use serde_json::Value;

use super::api;
use crate::diagnostic::Result;
use crate::forge::host::Host;
use crate::forge::run::Origin;
use crate::forge::variables::{Variables, variable};
use crate::repo::Credentials;

#[derive(Clone, Debug)]
pub struct Workflow {
    api_url: String,
    server_url: String,
    /// `owner/name`.
    repository: Option<String>,
    pub commit: Option<String>,
    pub trigger: Trigger,
    /// Of the pull request, if there is one.
    pub origin: Origin,
    run_id: Option<String>,
    reference: Option<String>,
    default_branch: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    PullRequest {
        number: u64,
        head: Option<String>,
        /// The base branch, and its commit as of some time before the run.
        branch: Option<String>,
        base: Option<String>,
        /// `pull_request_target`.
        is_target: bool,
    },
    MergeGroup {
        base: String,
        /// Of the pull request that the entry is for.
        number: Option<u64>,
    },
    /// A finished run, which may have been a fork's.
    WorkflowRun(Run),
    /// Runs on the default branch, though it concerns a pull request: a comment on one, for instance.
    AboutPullRequest(String),
    /// Has no pull request: a push or a schedule, for instance.
    Other(String),
    /// It may be anything; this is why it can't be told.
    Unreadable(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub event: String,
    pub head: String,
    pub branch: String,
    pub owner: String,
    pub repository_id: u64,
}

impl Workflow {
    /// `variables` takes names without their `GITHUB_`.
    pub fn read(variables: Variables<'_>) -> Workflow {
        let url = |name, default: &str| {
            variables(name).unwrap_or(default.to_owned()).trim_end_matches('/').to_owned()
        };
        let (payload, reference) = (payload(variables("EVENT_PATH")), variables("REF"));
        let trigger = match variables("EVENT_NAME") {
            Some(name) => {
                trigger(name, &payload, reference.as_deref()).unwrap_or_else(Trigger::Unreadable)
            }
            None => Trigger::Unreadable("`GITHUB_EVENT_NAME` is not set".to_owned()),
        };
        Workflow {
            api_url: url("API_URL", "https://api.github.com"),
            server_url: url("SERVER_URL", "https://github.com"),
            repository: variables("REPOSITORY"),
            commit: variables("SHA"),
            default_branch: payload
                .iter()
                .find_map(|payload| text(payload, "/repository/default_branch")),
            origin: payload.as_ref().map_or(Origin::Untold, origin),
            run_id: variables("RUN_ID"),
            trigger,
            reference,
        }
    }

    pub(in crate::forge) fn host(&self) -> Option<Host> {
        Some(api::host(&self.api_url, &self.server_url, self.repository.as_ref()?))
    }

    pub(in crate::forge) fn run_url(&self) -> Option<String> {
        Some(format!("{}/actions/runs/{}", self.host()?.web_url?, self.run_id.as_ref()?))
    }

    pub fn credentials(&self) -> Option<Credentials> {
        Some(Credentials {
            server_url: self.server_url.clone(),
            token: variable("GITHUB_TOKEN")?.trim().to_owned(),
        })
    }

    /// `ask_remote` names the default branch where the payload doesn't.
    pub fn is_on_default_branch(
        &self,
        ask_remote: impl FnOnce() -> Result<Option<String>>,
    ) -> Result<bool> {
        let Trigger::Other(name) = &self.trigger else { return Ok(false) };
        // GitHub runs schedules nowhere else, and sends no repository with them.
        if name == "schedule" {
            return Ok(true);
        }
        let branch = match &self.default_branch {
            Some(branch) => Some(branch.clone()),
            None => ask_remote()?,
        };
        Ok(branch.is_some_and(|branch| self.reference == Some(format!("refs/heads/{branch}"))))
    }

    /// The default branch's commit, on which a comment on a pull request starts its run.
    pub fn trunk_commit(&self) -> Option<&str> {
        match &self.trigger {
            Trigger::AboutPullRequest(name) if name == "issue_comment" => self.commit.as_deref(),
            _ => None,
        }
    }

    /// The commit of the pull request that the run is about.
    pub fn head(&self) -> Option<&str> {
        match &self.trigger {
            Trigger::PullRequest { head, .. } => head.as_deref(),
            Trigger::WorkflowRun(run) => Some(&run.head),
            _ => None,
        }
    }
}

fn payload(path: Option<String>) -> Result<Value, String> {
    let path = path.ok_or("`GITHUB_EVENT_PATH` is not set")?;
    let bytes =
        std::fs::read(&path).map_err(|cause| format!("cannot read the event `{path}`: {cause}"))?;
    serde_json::from_slice(&bytes)
        .map_err(|cause| format!("the event `{path}` is not JSON: {cause}"))
}

fn text(payload: &Value, pointer: &str) -> Option<String> {
    payload.pointer(pointer)?.as_str().map(str::to_owned)
}

fn trigger(
    name: String,
    payload: &Result<Value, String>,
    reference: Option<&str>,
) -> Result<Trigger, String> {
    let payload = || payload.as_ref().map_err(String::clone);
    let lacks = |what: &str| format!("the event at `GITHUB_EVENT_PATH` names no {what}");
    let is_about_pull_request = match name.as_str() {
        event if event.starts_with("pull_request") => {
            return pull_request(payload()?, event == "pull_request_target")
                .ok_or_else(|| lacks("pull request"));
        }
        "merge_group" => {
            let base = text(payload()?, "/merge_group/base_sha").ok_or_else(|| lacks("base"))?;
            let branch = text(payload()?, "/merge_group/head_ref");
            let number = branch.as_deref().or(reference).and_then(queued_number);
            return Ok(Trigger::MergeGroup { base, number });
        }
        "workflow_run" => {
            return finished_run(payload()?).map(Trigger::WorkflowRun).ok_or_else(|| lacks("run"));
        }
        "issue_comment" => {
            let issue = payload()?.get("issue").ok_or_else(|| lacks("issue"))?;
            !issue["pull_request"].is_null()
        }
        "check_run" | "check_suite" => !payload()?[&name]["pull_requests"][0].is_null(),
        _ => reference.is_some_and(|reference| reference.starts_with("refs/pull/")),
    };
    Ok(if is_about_pull_request { Trigger::AboutPullRequest(name) } else { Trigger::Other(name) })
}

/// From the merge queue's branch, `gh-readonly-queue/BASE/pr-7-COMMIT`.
pub fn queued_number(branch: &str) -> Option<u64> {
    let (_, entry) = branch.split_once("gh-readonly-queue/")?.1.rsplit_once('/')?;
    entry.strip_prefix("pr-")?.split('-').next()?.parse().ok()
}

fn origin(payload: &Value) -> Origin {
    let head = payload.pointer("/pull_request/head/repo");
    let base = payload.pointer("/pull_request/base/repo");
    let head = head.unwrap_or(&payload["workflow_run"]["head_repository"]);
    api::origin(head, base.unwrap_or(&payload["repository"]))
}

fn pull_request(payload: &Value, is_target: bool) -> Option<Trigger> {
    Some(Trigger::PullRequest {
        number: payload["pull_request"]["number"].as_u64().or(payload["number"].as_u64())?,
        head: text(payload, "/pull_request/head/sha"),
        branch: text(payload, "/pull_request/base/ref"),
        base: text(payload, "/pull_request/base/sha"),
        is_target,
    })
}

fn finished_run(payload: &Value) -> Option<Run> {
    let run = &payload["workflow_run"];
    let owner = match text(run, "/head_repository/owner/login") {
        Some(login) => login,
        None => text(run, "/head_repository/full_name")?.split_once('/')?.0.to_owned(),
    };
    Some(Run {
        event: text(run, "/event")?,
        head: text(run, "/head_sha")?,
        branch: text(run, "/head_branch")?,
        owner,
        repository_id: run["head_repository"]["id"].as_u64()?,
    })
}
