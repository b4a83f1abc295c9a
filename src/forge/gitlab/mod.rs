//! GitLab's API: <https://docs.gitlab.com/api/notes/#merge-requests>.

use super::client::{Client, Failure};
use super::host::{Api, Dialect, Host};
use super::variables::Variables;
use crate::render::markdown::Site;

/// A job's own token may not write notes.
pub const PERMISSION: &str = "put an access token with the `api` scope in `GITLAB_TOKEN`";

static DIALECT: Dialect = Dialect {
    api: Api::GitLab,
    name: "GitLab",
    pull_request_prefix: "merge request !",
    token_variable: "GITLAB_TOKEN",
    pull_request_route: |number| format!("/merge_requests/{number}"),
    comments_route: |number| format!("/merge_requests/{number}/notes"),
    comment_route: |number, id| format!("/merge_requests/{number}/notes/{id}"),
    head: "/sha",
    author: "/author/id",
    site: Site::GitLab,
};

/// A fork's pipeline runs in the fork, but its merge request is in the project that it targets.
pub fn host(variables: Variables<'_>) -> Option<Host> {
    let project = variables("CI_MERGE_REQUEST_PROJECT_ID").or_else(|| variables("CI_PROJECT_ID"));
    let url = |name| Some(variables(name)?.trim().trim_end_matches('/').to_owned());
    Some(Host {
        dialect: &DIALECT,
        api_url: url("CI_API_V4_URL")?,
        route: format!("/projects/{}", project?.trim().parse::<u64>().ok()?),
        web_url: url("CI_PROJECT_URL"),
    })
}

pub async fn own_id(client: &Client) -> Result<serde_json::Value, Failure> {
    let user = client.get("/user").await?;
    match user.get("id") {
        Some(id) => Ok(id.clone()),
        None => Err(Failure::uncertain("GitLab doesn't say whose the token is")),
    }
}

pub async fn labels(host: &Host, client: &Client, number: u64) -> Result<Vec<String>, Failure> {
    let request = host.pull_request(client, number).await?;
    let labels = request["labels"].as_array().into_iter().flatten();
    Ok(labels.filter_map(|label| label.as_str()).map(str::to_owned).collect())
}
