//! Finds the pull request of a finished run. GitHub doesn't say which it is if it came from a fork.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::client::{Client, Failure};
use super::workflow::Run;

/// The one open pull request whose head is the run's commit in the run's repository.
pub async fn pull_request_of(
    client: &Client,
    repository: &str,
    run: &Run,
) -> Result<Option<u64>, Failure> {
    let head = format!("{}:{}", run.owner, run.branch);
    let query = format!("&state=open&head={}", utf8_percent_encode(&head, NON_ALPHANUMERIC));
    let is_the_runs = |pull: &Value| {
        pull["head"]["sha"] == *run.head && pull["head"]["repo"]["id"] == run.repository_id
    };
    let pulls = client.list(&format!("/repos/{repository}/pulls"), &query, is_the_runs).await?;
    Ok(if let [only] = &pulls[..] { only["number"].as_u64() } else { None })
}
