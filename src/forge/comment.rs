//! One comment for each id, found by its marker and its author, and edited in place.

use std::collections::BTreeSet;
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::client::{Client, Failure};
use super::host::{Api, Host};
use super::pull_request::{Standing, Target};
use super::run::CiRun;
use super::{github, gitlab};

/// Pauses, in milliseconds, for a create whose outcome is unknown to show up.
const SETTLING: [u64; 3] = [300, 1200, 3000];
const ESCAPED_IN_MARKER: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub struct Comment<'a> {
    pub id: &'a str,
    pub markdown: &'a str,
    /// If false, only an existing comment is updated.
    pub may_create: bool,
}

/// The first two hold such as `pull request #7`.
pub enum Posted {
    Created(String),
    Updated(String),
    /// Nothing was due, for this reason.
    Skipped(String),
}

/// The error is a sentence that names the fix. It never holds the token.
pub fn post_comment(run: &CiRun, comment: &Comment<'_>) -> Result<Posted, String> {
    let target = Target::of(run)?;
    if let Target::None(reason) = target {
        return Ok(Posted::Skipped(reason));
    }
    let host = run.host()?;
    host.ask(&run.permission("pull-requests: write"), async |client| {
        let number = match target.standing(host, client).await? {
            Standing::Current(number) => number,
            Standing::Silent(reason) => return Ok(Posted::Skipped(reason)),
        };
        let marker =
            format!("<!-- covkeeper:{} -->", utf8_percent_encode(comment.id, ESCAPED_IN_MARKER));
        Thread { client, host, target: &target, number, marker }.publish(comment).await
    })
}

/// One pull request's comments.
struct Thread<'a> {
    client: &'a Client,
    host: &'a Host,
    target: &'a Target<'a>,
    number: u64,
    marker: String,
}

impl Thread<'_> {
    fn name(&self) -> String {
        format!("{}{}", self.host.dialect.pull_request_prefix, self.number)
    }

    fn route(&self) -> String {
        format!("{}{}", self.host.route, (self.host.dialect.comments_route)(self.number))
    }

    async fn publish(&self, comment: &Comment<'_>) -> Result<Posted, Failure> {
        let body = json!({"body": format!("{}\n{}", self.marker, comment.markdown)});
        let mut is_first = true;
        loop {
            let own = self.own_comments().await?;
            if let Some(reason) = self.reason_to_stop().await? {
                return Ok(Posted::Skipped(reason));
            }
            if self.edit(own, &body).await? {
                return Ok(Posted::Updated(self.name()));
            }
            if !comment.may_create {
                return Ok(Posted::Skipped("there is none to update".to_owned()));
            }
            let created = self.client.post(&self.route(), &body).await;
            let is_uncertain = matches!(created, Err(Failure::Uncertain { .. }));
            if is_uncertain && self.update_when_listed(&body).await? {
                return Ok(Posted::Created(self.name()));
            }
            if !(is_uncertain && is_first) {
                if !is_first {
                    // The earlier one may have landed later still.
                    self.update(&body).await.ok();
                }
                return created.map(|_| Posted::Created(self.name()));
            }
            is_first = false;
        }
    }

    /// Asks again if the run has waited since it last did.
    async fn reason_to_stop(&self) -> Result<Option<String>, Failure> {
        if !self.client.take_has_waited() {
            return Ok(None);
        }
        Ok(match self.target.standing(self.host, self.client).await? {
            Standing::Current(_) => None,
            Standing::Silent(reason) => Some(reason),
        })
    }

    /// A comment whose creation got no answer may exist all the same, or be about to.
    async fn update_when_listed(&self, body: &Value) -> Result<bool, Failure> {
        for pause in SETTLING {
            if self.client.wait(Duration::from_millis(pause)).await && self.update(body).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn update(&self, body: &Value) -> Result<bool, Failure> {
        self.edit(self.own_comments().await?, body).await
    }

    /// Edits our oldest comment and deletes any twins that parallel runs made; false if none exists.
    async fn edit(&self, own: Vec<u64>, body: &Value) -> Result<bool, Failure> {
        let mut updated = false;
        for id in own {
            let route = (self.host.dialect.comment_route)(self.number, id);
            let route = format!("{}{route}", self.host.route);
            if updated {
                self.client.delete(&route).await.ok();
                continue;
            }
            match self.client.edit(&route, body).await {
                // Someone deleted it since it was listed.
                Err(Failure::Refused { status: 404, .. }) => {}
                outcome => updated = outcome.map(|()| true)?,
            }
        }
        Ok(updated)
    }

    /// Oldest first. Anyone can paste the marker, so only the token's own count.
    async fn own_comments(&self) -> Result<Vec<u64>, Failure> {
        let is_marked = |comment: &Value| {
            comment["body"].as_str().is_some_and(|body| body.starts_with(&self.marker))
                && comment["system"] != true
        };
        // Newest first, a note that is added meanwhile would shift the pages.
        let query = if self.host.dialect.api == Api::GitLab { "&sort=asc" } else { "" };
        let marked = self.client.list(&self.route(), query, is_marked).await?;
        let author = self.host.dialect.author;
        let authors: Vec<_> = marked.iter().filter_map(|own| own.pointer(author)).collect();
        if authors.is_empty() {
            return Ok(Vec::new());
        }
        let poster = match self.host.dialect.api {
            Api::GitHub => github::api::own_login(self.client, &authors).await?,
            Api::GitLab => gitlab::own_id(self.client).await?,
        };
        let own = marked.iter().filter(|comment| comment.pointer(author) == Some(&poster));
        // Were one listed twice, it would be deleted as its own twin.
        let ids: BTreeSet<u64> = own.filter_map(|comment| comment["id"].as_u64()).collect();
        Ok(ids.into_iter().collect())
    }
}
