//! GitHub's routes, and the questions that only its API is asked.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::workflow::Run;
use crate::forge::client::{Client, Failure};
use crate::forge::host::{Api, Dialect, Host};
use crate::forge::run::Origin;
use crate::render::markdown::Site;

/// Whom the workflow's own token posts as. It may not ask `/user`.
const ACTIONS_BOT: &str = "github-actions[bot]";

static DIALECT: Dialect = Dialect {
    api: Api::GitHub,
    name: "GitHub",
    pull_request_prefix: "pull request #",
    token_variable: "GITHUB_TOKEN",
    pull_request_route: |number| format!("/pulls/{number}"),
    comments_route: |number| format!("/issues/{number}/comments"),
    comment_route: |_, id| format!("/issues/comments/{id}"),
    head: "/head/sha",
    author: "/user/login",
    site: Site::GitHub,
};

/// `repository` is `owner/name`.
pub fn host(api_url: &str, server_url: &str, repository: &str) -> Host {
    Host {
        dialect: &DIALECT,
        api_url: api_url.trim_end_matches('/').to_owned(),
        route: format!("/repos/{repository}"),
        web_url: Some(format!("{}/{repository}", server_url.trim_end_matches('/'))),
    }
}

/// The one open pull request whose head is the run's commit in the run's repository. GitHub
/// doesn't say which it is if it came from a fork.
pub async fn pull_request_of_run(
    host: &Host,
    client: &Client,
    run: &Run,
) -> Result<Option<u64>, Failure> {
    let head = format!("{}:{}", run.owner, run.branch);
    let query = format!("&state=open&head={}", utf8_percent_encode(&head, NON_ALPHANUMERIC));
    let is_the_runs = |pull: &Value| {
        pull["head"]["sha"] == *run.head && pull["head"]["repo"]["id"] == run.repository_id
    };
    Ok(only_number(&client.list(&format!("{}/pulls", host.route), &query, is_the_runs).await?))
}

/// The open pull requests whose head is that commit.
pub async fn pull_requests_at(
    host: &Host,
    client: &Client,
    commit: &str,
) -> Result<Vec<Value>, Failure> {
    let route = format!("{}/commits/{commit}/pulls", host.route);
    client.list(&route, "", |pull| pull["head"]["sha"] == commit && pull["state"] != "closed").await
}

pub fn only_number(pulls: &[Value]) -> Option<u64> {
    if let [only] = pulls { only["number"].as_u64() } else { None }
}

pub async fn labels(host: &Host, client: &Client, number: u64) -> Result<Vec<String>, Failure> {
    let labels =
        client.list(&format!("{}/issues/{number}/labels", host.route), "", |_| true).await?;
    Ok(labels.iter().filter_map(|label| label["name"].as_str()).map(str::to_owned).collect())
}

/// From two repository objects. That of a fork which was deleted is null.
pub fn origin(head: &Value, base: &Value) -> Origin {
    match ["id", "full_name"].iter().find_map(|key| head.get(key).zip(base.get(key))) {
        Some((head, base)) if head == base => Origin::Own,
        Some(_) => Origin::Fork,
        None => Origin::Untold,
    }
}

/// Whom the token posts as. `authors` are those that it may be.
pub async fn own_login(client: &Client, authors: &[&Value]) -> Result<Value, Failure> {
    match client.get("/user").await {
        Ok(user) => return Ok(user["login"].as_str().unwrap_or(ACTIONS_BOT).into()),
        Err(Failure::Refused { .. }) => {}
        Err(failure) => return Err(failure),
    }
    let mut authors = authors.iter().filter_map(|author| author.as_str());
    if !authors.any(|author| author.ends_with("[bot]") && author != ACTIONS_BOT) {
        return Ok(ACTIONS_BOT.into());
    }
    // Only GraphQL names a GitHub App. On Enterprise Server it is at `/api/graphql`.
    let query = json!({"query": "{ viewer { login } }"});
    let reply = match client.above("/v3")?.post("/graphql", &query).await {
        Err(Failure::Refused { .. }) => Value::Null,
        reply => reply?,
    };
    let login = reply["data"]["viewer"]["login"].as_str().unwrap_or(ACTIONS_BOT);
    Ok(format!("{}[bot]", login.trim_end_matches("[bot]")).into())
}
