//! Commit statuses, which branch protection can require by name.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::api;
use super::workflow::{Trigger, Workflow};
use crate::forge::client::{Client, Failure};
use crate::forge::host::{Api, Host};
use crate::forge::pull_request::{Target, current_head};
use crate::forge::run::{CiRun, Event};
use crate::render::statuses::{CommitStatus, LONGEST_DESCRIPTION, State};
use crate::wording::abridged;

const ON_PUSH: &str = "On push: ";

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
        // A push knows neither the change nor its override, so it never replaces what a pull
        // request's own run says. It still fills in, for a workflow that runs only on pushes.
        let fills_in = run.event == Event::NoPullRequest
            && may_have_pull_request(run, host, client, &commit).await?;
        let (mut taken, mut prefix) = (BTreeSet::new(), "");
        if fills_in {
            (taken, prefix) = (of_pull_request(host, client, &commit).await?, ON_PUSH);
        }

        let route = format!("{}/statuses/{commit}", host.route);
        let (mut posted, mut refusal) = (0, None);
        for CommitStatus { context, state, description } in statuses.all {
            let is_unproven = fills_in && statuses.is_partial && *state == State::Success;
            if is_unproven || taken.contains(&context.to_lowercase()) {
                continue;
            }
            let description = abridged(&format!("{prefix}{description}"), LONGEST_DESCRIPTION);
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

async fn may_have_pull_request(
    run: &CiRun,
    host: &Host,
    client: &Client,
    commit: &str,
) -> Result<bool, Failure> {
    match api::pull_requests_at(host, client, commit).await {
        Err(Failure::Refused { .. }) => {
            let is_trunk = |own: &Workflow| own.is_on_default_branch(|| Ok(None)).unwrap_or(false);
            Ok(!run.workflow.as_ref().is_some_and(is_trunk))
        }
        pulls => Ok(!pulls?.is_empty()),
    }
}

/// The contexts, in lower case, that a run other than a push's has posted on the commit.
async fn of_pull_request(
    host: &Host,
    client: &Client,
    commit: &str,
) -> Result<BTreeSet<String>, Failure> {
    let route = format!("{}/commits/{commit}/statuses", host.route);
    let is_of_pull_request =
        |status: &Value| !status["description"].as_str().unwrap_or("").starts_with(ON_PUSH);
    let statuses = match client.list(&route, "", is_of_pull_request).await {
        // A token that can't read them can't post one either, and that refusal names the fix.
        Err(Failure::Refused { status: 403 | 404, .. }) => Vec::new(),
        statuses => statuses?,
    };
    Ok(statuses.iter().filter_map(|own| own["context"].as_str()).map(str::to_lowercase).collect())
}
