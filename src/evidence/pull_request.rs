//! Whether the checkout is the code of the pull request that a verdict would be shown on.

use super::repository::Repository;
use crate::change::Change;
use crate::diagnostic::{Error, Result};
use crate::forge::{Base, CiRun, Event, PullRequest};
use crate::gate::{Piece, PullRequestCode, Reason};
use crate::repo::{History, Tip};

pub fn find(repository: &Repository<'_>) -> Piece<PullRequestCode> {
    // Only an Actions runner lets a job start on other code, or has annotations to renumber.
    let Some(CiRun { event: Event::PullRequest(pull_request), workflow: Some(workflow), .. }) =
        repository.ci
    else {
        return Piece::NotApplicable(Reason::NoPullRequest);
    };
    let Some(head) = pull_request.head.clone() else {
        if pull_request.runs_on_base {
            let error = Error::new(
                "the event doesn't name the pull request's head, so the checkout may be other code",
            );
            return Err(error.help("run under a `pull_request` event")).into();
        }
        return Piece::NotApplicable(Reason::NoneExists);
    };
    let checked_out =
        |since_head| Piece::Present(PullRequestCode::CheckedOut { head: head.clone(), since_head });
    if !repository.exists() {
        return checked_out(Piece::NotApplicable(Reason::NoneExists));
    }
    let is_other_code = repository.history().and_then(|history| {
        if pull_request.runs_on_base {
            return Ok(!history.contains(&head)?);
        }
        is_on_base(history, pull_request, &head, workflow.commit.as_deref())
    });
    match is_other_code {
        Ok(true) => Piece::Present(PullRequestCode::NotCheckedOut { head }),
        Ok(false) => checked_out(Piece::searched(since_head(repository, &head))),
        Err(error) if pull_request.runs_on_base => Err(error).into(),
        // The runner checks out the pull request unless it is told otherwise.
        Err(error) => checked_out(Err(error).into()),
    }
}

/// A job may rebase or squash the pull request itself, so only the base is surely not its code.
fn is_on_base(
    history: &History,
    pull_request: &PullRequest,
    head: &str,
    run_commit: Option<&str>,
) -> Result<bool> {
    let Base::Target { branch, commit } = &pull_request.base else { return Ok(false) };
    let current = history.commit("HEAD")?;
    if current.is_none() || current.as_deref() == run_commit || history.contains(head)? {
        return Ok(false);
    }
    match branch {
        Some(branch) if current != *commit => {
            Ok(history.commit(&format!("refs/remotes/origin/{branch}"))? == current)
        }
        _ => Ok(current == *commit),
    }
}

/// `None` if the checkout is neither the head nor its merge.
fn since_head(repository: &Repository<'_>, head: &str) -> Result<Option<Change>> {
    let history = repository.history()?;
    match history.commit("HEAD")? {
        None => return Ok(None),
        Some(current) if current == head => return Ok(Some(Change::default())),
        Some(_) => {}
    }
    if !history.parents()?.iter().skip(1).any(|parent| parent == head) {
        return Ok(None);
    }
    let change = history.diff(&history.ensure(head)?, Tip::Commit("HEAD"))?;
    Ok(Some(change.relative_to(&repository.root_prefix())))
}
