//! The host that keeps the repository and its pull requests, and how its API is spoken to.

use serde_json::Value;

use super::client::{Client, Failure};
use super::variables::variable;
use crate::render::markdown::Site;
use crate::wording::abridged;

#[derive(Clone, Debug)]
pub struct Host {
    pub dialect: &'static Dialect,
    pub api_url: String,
    /// What the repository's routes start with, such as `/repos/acme/shop`.
    pub route: String,
    pub web_url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    GitHub,
    GitLab,
}

/// What differs between the hosts. Routes are under the repository's.
#[derive(Debug)]
pub struct Dialect {
    pub api: Api,
    pub name: &'static str,
    /// What stands before a pull request's number in a message.
    pub pull_request_prefix: &'static str,
    pub token_variable: &'static str,
    pub pull_request_route: fn(u64) -> String,
    pub comments_route: fn(u64) -> String,
    /// From the pull request's number and the comment's id.
    pub comment_route: fn(u64, u64) -> String,
    /// JSON pointers: into a pull request, and into a comment.
    pub head: &'static str,
    pub author: &'static str,
    pub site: fn(String) -> Site,
}

impl Host {
    pub fn site(&self) -> Option<Site> {
        self.web_url.clone().map(self.dialect.site)
    }

    /// Runs `work` on a new client. The error is a sentence that names the fix, which is
    /// `permission` if the token is refused. It never holds the token.
    pub(super) fn ask<T>(
        &self,
        permission: &str,
        work: impl AsyncFnOnce(&Client) -> Result<T, Failure>,
    ) -> Result<T, String> {
        let name = self.dialect.token_variable;
        let token = variable(name).ok_or_else(|| format!("`{name}` is not set; {permission}"))?;
        let token = token.trim();
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("`{name}` holds characters that no token has"));
        }
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|cause| cause.to_string())?;
        let outcome = runtime
            .block_on(async { work(&Client::new(self.dialect, &self.api_url, token)?).await });
        // A name lookup that hangs must not hold up the exit.
        runtime.shutdown_background();
        outcome.map_err(|failure| self.advice(failure, token, permission))
    }

    pub(super) async fn pull_request(
        &self,
        client: &Client,
        number: u64,
    ) -> Result<Value, Failure> {
        client.get(&format!("{}{}", self.route, (self.dialect.pull_request_route)(number))).await
    }

    fn advice(&self, failure: Failure, token: &str, permission: &str) -> String {
        let host = self.dialect.name;
        let quoted = |text: &str| abridged(&text.replace(token, "***"), 200);
        match failure {
            Failure::Refused { status: 401, .. } => {
                format!("{host} rejected the token (401); check that it hasn't expired")
            }
            Failure::Refused { status: status @ (403 | 404), message }
                if !message.contains("locked") =>
            {
                format!("the token may not do that ({status} {}); {permission}", quoted(&message))
            }
            Failure::Refused { status, message } => {
                format!("{host} answered {status} {}", quoted(&message))
            }
            Failure::RateLimited(pause) => format!(
                "{host}'s rate limit holds for another {} seconds; run the job again later",
                pause.as_secs()
            ),
            Failure::Uncertain { cause, .. } if cause.contains("certificate") => {
                format!("{}; for a private CA, set `SSL_CERT_FILE`", quoted(&cause))
            }
            Failure::Uncertain { cause, .. } => format!("{}; run the job again", quoted(&cause)),
        }
    }
}
