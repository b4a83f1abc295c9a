//! Azure Pipelines, which sets `TF_BUILD` and not `CI`.

use crate::forge::run::{Base, CiRun, Event, Origin};
use crate::forge::variables::{Variables, is_on};

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    let origin = match variables("SYSTEM_PULLREQUEST_ISFORK") {
        Some(_) if is_on(variables, "SYSTEM_PULLREQUEST_ISFORK") => Origin::Fork,
        Some(_) => Origin::Own,
        None => Origin::Untold,
    };
    is_on(variables, "TF_BUILD")
        .then(|| CiRun::on("Azure Pipelines", event(variables)).with_origin(origin))
}

fn event(variables: Variables<'_>) -> Event {
    let request = |name| variables(&format!("SYSTEM_PULLREQUEST_{name}"));
    // For a repository on GitHub, the id is not the number.
    let number = request("PULLREQUESTNUMBER").or_else(|| request("PULLREQUESTID"));
    let reason = variables("BUILD_REASON");
    let is_on_merge =
        variables("BUILD_SOURCEBRANCH").is_some_and(|name| name.starts_with("refs/pull/"));
    if number.is_some() || is_on_merge || reason.as_deref() == Some("PullRequest") {
        Event::pull_request(
            number,
            request("SOURCECOMMITID"),
            Base::target(request("TARGETBRANCH"), None),
        )
    } else if reason.is_some() {
        Event::NoPullRequest
    } else {
        Event::Untold
    }
}
