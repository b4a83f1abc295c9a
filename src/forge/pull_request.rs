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

pub enum Standing {
    /// The run is of the head of the pull request with this number.
    Current(u64),
    /// It has nothing to say on any, for this reason.
    Silent(String),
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
                    "the event `{name}` doesn't say which code is the pull request's"
                ));
            }
            Some(Trigger::MergeGroup { .. } | Trigger::Unreadable(_)) | None => {}
        }
        if run.workflow.is_none() && is_on_other_code(run).map_err(|error| error.cause())? {
            return none("the checkout is not the code that the job was started on".to_owned());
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

    pub async fn standing(&self, host: &Host, client: &Client) -> Result<Standing, Failure> {
        let found = match self {
            Target::Numbered { number, heads } => {
                if !heads.is_empty()
                    && let Some(current) = current_head(host, client, *number).await?
                    && !heads.iter().any(|head| current.starts_with(&head.to_ascii_lowercase()))
                {
                    return Ok(Standing::Silent("the pull request has a newer commit".to_owned()));
                }
                Some(*number)
            }
            Target::OfFinishedRun(run) => {
                github::api::pull_request_of_run(host, client, run).await?
            }
            Target::AtCommit(commit) => github::api::only_number(
                &github::api::pull_requests_at(host, client, commit).await?,
            ),
            Target::None(reason) => return Ok(Standing::Silent(reason.clone())),
        };
        let reason = "no single open pull request has the run's commit as its head";
        Ok(found.map_or(Standing::Silent(reason.to_owned()), Standing::Current))
    }
}

/// A job may rebase or squash its commit, so only one that was pushed is surely other code.
fn is_on_other_code(run: &CiRun) -> Result<bool> {
    let checkout = Checkout::open(None)?;
    let (Some(started_on), Some(_)) = (&run.commit, checkout.commit()?) else { return Ok(false) };
    let history = checkout.history(None)?;
    Ok(history.commit(started_on)?.is_some()
        && !history.contains(started_on)?
        && history.is_on_remote_branch()?)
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
            Target::Numbered { number, .. } => *number,
            _ => match target.standing(host, client).await? {
                Standing::Current(number) => number,
                Standing::Silent(_) => return Ok(Vec::new()),
            },
        };
        match host.dialect.api {
            Api::GitHub => github::api::labels(host, client, number).await,
            Api::GitLab => gitlab::labels(host, client, number).await,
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
