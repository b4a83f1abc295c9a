//! Commit statuses, which branch protection can require by name.

use serde_json::json;

use super::api;
use super::workflow::{Trigger, Workflow};
use crate::forge::client::{Client, Failure};
use crate::forge::host::{Api, Host};
use crate::forge::pull_request::{Target, current_head};
use crate::forge::run::{CiRun, Event};
use crate::render::statuses::{CommitStatus, State};

pub struct Statuses<'a> {
    pub all: &'a [CommitStatus],
    /// The commit that was judged, if that is known and can be trusted.
    pub judged: Option<&'a str>,
    /// Whether checks were left out that a pull request's run would make.
    pub is_partial: bool,
}

/// Returns how many were posted.
pub fn post_statuses(run: &CiRun, statuses: &Statuses<'_>) -> Result<usize, String> {
    let Some(host) = run.host.as_ref().filter(|host| host.dialect.api == Api::GitHub) else {
        return Err(format!(
            "they are only for GitHub, where this {} run names no repository",
            run.service
        ));
    };
    let target = Target::of(run)?;
    host.ask(&run.permission("statuses: write"), async |client| {
        let commit = commit(run, host, client, &target, statuses.judged).await?;
        let is_commit = |id: &String| id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let Some(commit) = commit.filter(is_commit) else { return Ok(0) };
        // A push's pass must not replace the failure that its pull request's run posts there.
        let may_pass = !(statuses.is_partial
            && run.event == Event::NoPullRequest
            && has_pull_request(run, host, client, &commit).await?);

        let route = format!("{}/statuses/{commit}", host.route);
        let (mut posted, mut refusal) = (0, None);
        for CommitStatus { context, state, description } in statuses.all {
            if *state == State::Success && !may_pass {
                continue;
            }
            let mut body = json!({"context": context, "state": state, "description": description});
            if let Some(url) = &run.url {
                body["target_url"] = json!(url);
            }
            match client.post_repeatably(&route, &body).await {
                Ok(()) => posted += 1,
                // One that is invalid says nothing about the next.
                Err(failure @ Failure::Refused { status: 422, .. }) => refusal = Some(failure),
                Err(failure) => return Err(failure),
            }
        }
        refusal.map_or(Ok(posted), Err)
    })
}

/// On a pull request that is its head, and not the merge that was measured.
async fn commit(
    run: &CiRun,
    host: &Host,
    client: &Client,
    target: &Target<'_>,
    judged: Option<&str>,
) -> Result<Option<String>, Failure> {
    Ok(match (run.workflow.as_ref().map(|workflow| &workflow.trigger), target) {
        (Some(Trigger::AboutPullRequest(_)), _) => None,
        (Some(Trigger::WorkflowRun(finished)), _) => {
            let is_reviewed = matches!(&*finished.event, "pull_request" | "merge_group");
            let is_its_code = judged.is_none_or(|commit| commit == finished.head);
            (is_reviewed && is_its_code).then(|| finished.head.clone())
        }
        (_, Target::Numbered { heads, .. }) if heads.len() == 1 => Some(heads[0].clone()),
        (_, Target::Numbered { number, heads }) => {
            current_head(host, client, *number).await?.filter(|head| heads.contains(head))
        }
        _ => judged.or(run.commit.as_deref()).map(str::to_owned),
    })
}

async fn has_pull_request(
    run: &CiRun,
    host: &Host,
    client: &Client,
    commit: &str,
) -> Result<bool, Failure> {
    match api::pull_requests_at(host, client, commit).await {
        Err(Failure::Refused { .. }) => {
            Ok(run.workflow.as_ref().is_some_and(Workflow::is_on_side_branch))
        }
        pulls => Ok(!pulls?.is_empty()),
    }
}
