//! Which pull request a run is about, and what its host says of it now.

use super::client::{Client, Failure};
use super::github::{self, Run, Trigger};
use super::gitlab;
use super::host::{Api, Host};
use super::run::{CiRun, Event, Origin, PullRequest};
use crate::diagnostic::Result;
use crate::repo::Checkout;

pub enum Target<'a> {
    /// The run is up to date while one of `heads` is its head. With none, it can't be told.
    Numbered {
        number: u64,
        heads: Vec<String>,
    },
    OfFinishedRun(&'a Run),
    /// A push, which may be the only run that its pull request gets.
    AtCommit(&'a str),
    /// For this reason.
    None(String),
}

impl<'a> Target<'a> {
    pub fn of(run: &'a CiRun) -> Result<Self, String> {
        let none = |reason: String| Ok(Target::None(reason));
        match run.workflow.as_ref().map(|workflow| &workflow.trigger) {
            Some(Trigger::PullRequest { number, head, .. }) => {
                return Ok(Target::Numbered {
                    number: *number,
                    heads: Vec::from_iter(head.clone()),
                });
            }
            Some(Trigger::Other(name)) => {
                return none(format!("a `{name}` event has no pull request"));
            }
            Some(Trigger::WorkflowRun(finished)) if finished.event != "pull_request" => {
                return none(format!("the finished run was for a `{}` event", finished.event));
            }
            Some(Trigger::WorkflowRun(finished)) => return Ok(Target::OfFinishedRun(finished)),
            Some(Trigger::AboutPullRequest(name)) => {
                return none(format!(
                    "a `{name}` event doesn't say which code is the pull request's"
                ));
            }
            Some(Trigger::MergeGroup { .. } | Trigger::Unreadable(_)) | None => {}
        }
        let is_on_github = run.host.as_ref().is_some_and(|host| host.dialect.api == Api::GitHub);
        match (&run.event, &run.commit) {
            (Event::PullRequest(PullRequest { number: Some(number), head, .. }), _) => {
                let heads = match head {
                    Some(head) => vec![head.clone()],
                    None => possible_heads(run).map_err(|error| error.cause())?,
                };
                Ok(Target::Numbered { number: *number, heads })
            }
            (Event::PullRequest(_), _) => none("the merge queue gets none".to_owned()),
            (Event::Unreadable(cause), _) => Err(cause.clone()),
            (Event::Untold, Some(commit)) if is_on_github => Ok(Target::AtCommit(commit)),
            _ => none(format!("this {} run is not for a pull request", run.service)),
        }
    }

    /// The pull request's number, or why the run has nothing to say on it.
    pub async fn if_current(
        &self,
        host: &Host,
        client: &Client,
    ) -> Result<Result<u64, String>, Failure> {
        let found = match self {
            Target::Numbered { number, heads } => {
                if !heads.is_empty()
                    && let Some(current) = current_head(host, client, *number).await?
                    && !heads.iter().any(|head| current.starts_with(&head.to_ascii_lowercase()))
                {
                    return Ok(Err("the pull request has a newer commit".to_owned()));
                }
                Some(*number)
            }
            Target::OfFinishedRun(run) => {
                github::api::pull_request_of_run(host, client, run).await?
            }
            Target::AtCommit(commit) => github::api::only_number(
                &github::api::pull_requests_at(host, client, commit).await?,
            ),
            Target::None(reason) => return Ok(Err(reason.clone())),
        };
        Ok(found.ok_or("no single open pull request has the run's commit as its head".to_owned()))
    }
}

/// Where the service names no head, the job may have merged it with the base itself.
fn possible_heads(run: &CiRun) -> Result<Vec<String>> {
    let checkout = Checkout::open(None)?;
    let mut heads = Vec::from_iter(run.commit.clone());
    if let Some(commit) = checkout.commit()? {
        heads.push(commit);
        let parents = checkout.history(None)?.parents()?;
        if parents.len() > 1 {
            heads.extend(parents);
        }
    }
    heads.dedup();
    Ok(heads)
}

pub async fn current_head(
    host: &Host,
    client: &Client,
    number: u64,
) -> Result<Option<String>, Failure> {
    match host.pull_request(client, number).await {
        // A token that may comment but not read the pull request still gets its comment.
        Err(Failure::Refused { status: 403 | 404, .. }) => Ok(None),
        pull => Ok(pull?.pointer(host.dialect.head).and_then(|id| id.as_str()).map(str::to_owned)),
    }
}

/// As they are now: a job that is run again gets its first run's payload and variables.
pub fn labels(run: &CiRun) -> Result<Vec<String>, String> {
    let target = match run.queued {
        Some(number) => Target::Numbered { number, heads: Vec::new() },
        None => Target::of(run)?,
    };
    if let Target::None(_) = target {
        return Ok(Vec::new());
    }
    let host = run.host()?;
    host.ask(&run.permission("pull-requests: read"), async |client| {
        let number = match &target {
            Target::Numbered { number, .. } => Ok(*number),
            _ => target.if_current(host, client).await?,
        };
        match (number, host.dialect.api) {
            (Ok(number), Api::GitHub) => github::api::labels(host, client, number).await,
            (Ok(number), Api::GitLab) => gitlab::labels(host, client, number).await,
            (Err(_), _) => Ok(Vec::new()),
        }
    })
}

/// The head and the origin of a pull request in GitHub's merge queue, whose event has neither.
pub fn queued_pull_request(run: &CiRun, number: u64) -> Result<(String, Origin), String> {
    let host = run.host()?;
    host.ask(&run.permission("pull-requests: read"), async |client| {
        let pull = host.pull_request(client, number).await?;
        let head = pull["head"]["sha"].as_str();
        let head = head.ok_or_else(|| Failure::uncertain("the pull request has no head"))?;
        Ok((head.to_owned(), github::api::origin(&pull["head"]["repo"], &pull["base"]["repo"])))
    })
}
