//! Gitea's and Forgejo's Actions, which copy GitHub's events, and check out the head and not a merge.

use crate::forge::github::Workflow;
use crate::forge::run::CiRun;
use crate::forge::variables::{Variables, is_on};

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    let (service, prefix) = if is_on(variables, "FORGEJO_ACTIONS") {
        ("Forgejo Actions", "FORGEJO")
    } else if is_on(variables, "GITEA_ACTIONS") {
        ("Gitea Actions", "GITEA")
    } else {
        return None;
    };
    let either = |name: &str| {
        variables(&format!("GITHUB_{name}")).or_else(|| variables(&format!("{prefix}_{name}")))
    };
    Some(super::github::describe(service, Workflow::read(&either)))
}
