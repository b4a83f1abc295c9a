//! One comment for each id, found by its marker and its author, and edited in place.

use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::client::{Client, Failure};
use super::fork::pull_request_of;
use super::workflow::{Trigger, Workflow};
use crate::forge::variables::variable;
use crate::wording::abridged;

/// Whom the workflow's own token posts as. It may not ask `/user`.
const ACTIONS_BOT: &str = "github-actions[bot]";
/// Pauses, in milliseconds, for a create whose outcome is unknown to show up.
const SETTLING: [u64; 3] = [300, 1200, 3000];
const ESCAPED_IN_MARKER: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub struct Comment<'a> {
    pub id: &'a str,
    pub markdown: &'a str,
    /// If false, only an existing comment is updated.
    pub may_create: bool,
}

pub enum Posted {
    Created(u64),
    Updated(u64),
    /// Nothing was due, for this reason.
    Skipped(String),
}

/// The error is a sentence that names the fix. It never holds the token.
pub fn post(workflow: &Workflow, comment: &Comment<'_>) -> Result<Posted, String> {
    match &workflow.trigger {
        Trigger::Other(name) => {
            return Ok(Posted::Skipped(format!("a `{name}` event has no pull request")));
        }
        Trigger::WorkflowRun(run) if run.event != "pull_request" => {
            return Ok(Posted::Skipped(format!(
                "the finished run was for a `{}` event",
                run.event
            )));
        }
        Trigger::MergeGroup { .. } => {
            return Ok(Posted::Skipped("the merge queue gets none".to_owned()));
        }
        Trigger::AboutPullRequest(name) => {
            return Ok(Posted::Skipped(format!(
                "a `{name}` event doesn't say which code is the pull request's"
            )));
        }
        Trigger::Unreadable(cause) => return Err(cause.clone()),
        _ => {}
    }
    let token = variable("GITHUB_TOKEN").ok_or(
        "`GITHUB_TOKEN` is not set; give the step `env: {GITHUB_TOKEN: \"${{ github.token }}\"}`",
    )?;
    let token =
        Some(token.trim()).filter(|token| token.bytes().all(|byte| byte.is_ascii_graphic()));
    let token = token.ok_or("`GITHUB_TOKEN` holds characters that no token has")?;
    let repository = workflow.repository.as_deref().ok_or("`GITHUB_REPOSITORY` is not set")?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|cause| cause.to_string())?;
    let posted = runtime.block_on(async {
        let client = Client::new(&workflow.api_url, token)?;
        let number = match target(&client, workflow, repository).await? {
            Ok(number) => number,
            Err(reason) => return Ok(Posted::Skipped(reason)),
        };
        let marker =
            format!("<!-- covkeeper:{} -->", utf8_percent_encode(comment.id, ESCAPED_IN_MARKER));
        Thread { client, workflow, token, repository, number, marker }.publish(comment).await
    });
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    posted.map_err(|failure| advice(failure, token))
}

/// The pull request to comment on, or why there is none.
async fn target(
    client: &Client,
    workflow: &Workflow,
    repository: &str,
) -> Result<Result<u64, String>, Failure> {
    match &workflow.trigger {
        Trigger::PullRequest { number, head: Some(head), .. } => {
            let pull = match client.get(&format!("/repos/{repository}/pulls/{number}")).await {
                // A token that may comment but not read the pull request still gets its comment.
                Err(Failure::Refused { status: 403 | 404, .. }) => Value::Null,
                pull => pull?,
            };
            let is_outdated = pull["head"]["sha"].as_str().is_some_and(|current| current != head);
            Ok(if is_outdated {
                Err("the pull request has a newer commit".to_owned())
            } else {
                Ok(*number)
            })
        }
        Trigger::PullRequest { number, head: None, .. } => Ok(Ok(*number)),
        Trigger::WorkflowRun(run) => {
            let number = pull_request_of(client, repository, run).await?;
            Ok(number.ok_or_else(|| {
                "no single open pull request has the run's commit as its head".to_owned()
            }))
        }
        _ => Ok(Err("the event has no pull request".to_owned())),
    }
}

fn advice(failure: Failure, token: &str) -> String {
    let quoted = |text: &str| abridged(&text.replace(token, "***"), 200);
    match failure {
        Failure::Refused { status: 401, .. } => {
            "GitHub rejected the token (401); check that it hasn't expired".to_owned()
        }
        Failure::Refused { status: status @ (403 | 404), message }
            if !message.contains("locked") =>
        {
            format!(
                "the token may not write here ({status} {}); give the job `permissions: pull-requests: write`, \
             or for a fork post from a `workflow_run` workflow with `covkeeper comment`",
                quoted(&message)
            )
        }
        Failure::Refused { status, message } => {
            format!("GitHub answered {status} {}", quoted(&message))
        }
        Failure::RateLimited(pause) => format!(
            "GitHub's rate limit holds for another {} seconds; run the job again later",
            pause.as_secs()
        ),
        Failure::Uncertain { cause, .. } if cause.contains("certificate") => {
            format!("{}; for a private CA, set `SSL_CERT_FILE`", quoted(&cause))
        }
        Failure::Uncertain { cause, .. } => format!("{}; run the job again", quoted(&cause)),
    }
}

/// One pull request's comments.
struct Thread<'a> {
    client: Client,
    workflow: &'a Workflow,
    token: &'a str,
    repository: &'a str,
    number: u64,
    marker: String,
}

impl Thread<'_> {
    fn route(&self) -> String {
        format!("/repos/{}/issues/{}/comments", self.repository, self.number)
    }

    async fn publish(&self, comment: &Comment<'_>) -> Result<Posted, Failure> {
        let body = json!({"body": format!("{}\n{}", self.marker, comment.markdown)});
        let mut is_first = true;
        loop {
            let own = self.own_comments().await?;
            if let Some(reason) = self.is_outdated().await? {
                return Ok(Posted::Skipped(reason));
            }
            if self.edit(own, &body).await? {
                return Ok(Posted::Updated(self.number));
            }
            if !comment.may_create {
                return Ok(Posted::Skipped("there is none to update".to_owned()));
            }
            let created = self.client.post(&self.route(), &body).await;
            let is_uncertain = matches!(created, Err(Failure::Uncertain { .. }));
            // The comment may exist all the same, or be about to, so the list is watched for a while.
            for pause in SETTLING.iter().filter(|_| is_uncertain) {
                if self.client.wait(Duration::from_millis(*pause)).await
                    && self.update(&body).await?
                {
                    return Ok(Posted::Created(self.number));
                }
            }
            if !(is_uncertain && is_first) {
                if !is_first {
                    // The earlier one may have landed later still.
                    self.update(&body).await.ok();
                }
                return created.map(|_| Posted::Created(self.number));
            }
            is_first = false;
        }
    }

    /// Asks again if the run has waited since it last did.
    async fn is_outdated(&self) -> Result<Option<String>, Failure> {
        if !self.client.take_has_waited() {
            return Ok(None);
        }
        Ok(target(&self.client, self.workflow, self.repository).await?.err())
    }

    async fn update(&self, body: &Value) -> Result<bool, Failure> {
        self.edit(self.own_comments().await?, body).await
    }

    /// Edits our oldest comment and deletes any twins that parallel runs made; false if none exists.
    async fn edit(&self, own: Vec<u64>, body: &Value) -> Result<bool, Failure> {
        let mut updated = false;
        for id in own {
            let route = format!("/repos/{}/issues/comments/{id}", self.repository);
            if updated {
                self.client.delete(&route).await.ok();
                continue;
            }
            match self.client.patch(&route, body).await {
                // Someone deleted it since it was listed.
                Err(Failure::Refused { status: 404, .. }) => {}
                outcome => updated = outcome.map(|()| true)?,
            }
        }
        Ok(updated)
    }

    async fn own_comments(&self) -> Result<Vec<u64>, Failure> {
        let is_marked = |comment: &Value| {
            comment["body"].as_str().is_some_and(|body| body.starts_with(&self.marker))
        };
        let marked = self.client.list(&self.route(), "", is_marked).await?;
        let authors: Vec<&str> =
            marked.iter().filter_map(|comment| comment["user"]["login"].as_str()).collect();
        if authors.is_empty() {
            return Ok(Vec::new());
        }
        let login = self.login(&authors).await?;
        let own = marked.iter().filter(|comment| comment["user"]["login"] == *login);
        Ok(own.filter_map(|comment| comment["id"].as_u64()).collect())
    }

    /// Anyone can paste the marker, so only comments by this login count as ours.
    async fn login(&self, authors: &[&str]) -> Result<String, Failure> {
        match self.client.get("/user").await {
            Ok(user) => return Ok(user["login"].as_str().unwrap_or(ACTIONS_BOT).to_owned()),
            Err(Failure::Refused { .. }) => {}
            Err(failure) => return Err(failure),
        }
        if !authors.iter().any(|author| author.ends_with("[bot]") && *author != ACTIONS_BOT) {
            return Ok(ACTIONS_BOT.to_owned());
        }
        // Only GraphQL names a GitHub App. On Enterprise Server it is at `/api/graphql`.
        let graphql = Client::new(self.workflow.api_url.trim_end_matches("/v3"), self.token)?;
        let reply = match graphql.post("/graphql", &json!({"query": "{ viewer { login } }"})).await
        {
            Err(Failure::Refused { .. }) => Value::Null,
            reply => reply?,
        };
        let login = reply["data"]["viewer"]["login"].as_str().unwrap_or(ACTIONS_BOT);
        Ok(format!("{}[bot]", login.trim_end_matches("[bot]")))
    }
}
