//! GitHub Actions.

use crate::forge::github::{Trigger, Workflow};
use crate::forge::run::{Base, CiRun, Event, PullRequest};
use crate::forge::variables::{Variables, is_on};

pub fn detect(variables: Variables<'_>) -> Option<CiRun> {
    if !is_on(variables, "GITHUB_ACTIONS") {
        return None;
    }
    Some(describe("GitHub Actions", Workflow::read(&|name| variables(&format!("GITHUB_{name}")))))
}

pub fn describe(service: &'static str, workflow: Workflow) -> CiRun {
    let event = match workflow.trigger.clone() {
        Trigger::PullRequest { number, head, branch, base, is_target } => {
            Event::PullRequest(PullRequest {
                number: Some(number),
                head,
                base: Base::Target { branch, commit: base },
                runs_on_base: is_target,
            })
        }
        Trigger::MergeGroup { base, .. } => Event::pull_request(None, None, Base::Commit(base)),
        Trigger::WorkflowRun(run) if run.event.starts_with("pull_request") => {
            Event::PullRequest(PullRequest {
                head: Some(run.head),
                runs_on_base: true,
                ..PullRequest::default()
            })
        }
        Trigger::WorkflowRun(run) if run.event == "merge_group" => Event::Untold,
        Trigger::AboutPullRequest(_) => Event::PullRequest(PullRequest::default()),
        Trigger::WorkflowRun(_) | Trigger::Other(_) => Event::NoPullRequest,
        Trigger::Unreadable(cause) => Event::Unreadable(cause),
    };
    let run = CiRun::on(service, event).with_origin(workflow.origin);
    CiRun {
        queued: match workflow.trigger {
            Trigger::MergeGroup { number, .. } => number,
            _ => None,
        },
        commit: workflow.commit.clone(),
        host: workflow.host(),
        url: workflow.run_url(),
        workflow: Some(workflow),
        ..run
    }
}
