//! Keeps today's coverage as the evidence of later runs.

use std::cell::RefCell;

use super::repository::{Baselines, Repository};
use super::save::{Outcome, Save};
use super::stored::{self, LoadedParts};
use super::suites::{self, ReportRequest};
use super::workspace::Workspace;
use super::{history, measured};
use crate::diagnostic::{Error, Result, Warning, WarningCode};
use crate::forge::CiRun;
use crate::gate::SuiteResult;
use crate::repo::{Listed, Store, Stored};
use crate::report::Purpose;
use crate::wording::listed;

pub struct SaveRequest<'a> {
    pub reports: ReportRequest<'a>,
    pub push: bool,
    /// Whether to drop what an earlier save of the commit holds.
    pub replace: bool,
    pub keep: usize,
}

pub struct Saved {
    /// The ref's.
    pub name: String,
    pub files: usize,
    pub suites: Vec<SuiteResult>,
    /// How many old baselines were deleted.
    pub pruned: usize,
    pub warnings: Vec<Warning>,
}

pub fn list_baselines(workspace: &Workspace, ci: Option<&CiRun>, id: &str) -> Result<Vec<Listed>> {
    Store::new(Repository::new(workspace, ci).history()?, id).list()
}

pub fn is_on_default_branch(workspace: &Workspace, ci: Option<&CiRun>) -> Result<bool> {
    let Some(workflow) = ci.and_then(|run| run.workflow.as_ref()) else { return Ok(false) };
    workflow.is_on_default_branch(|| Repository::new(workspace, ci).history()?.default_branch())
}

pub fn save_baseline(
    workspace: &Workspace,
    ci: Option<&CiRun>,
    request: &SaveRequest<'_>,
) -> Result<Saved> {
    let repository = Repository::new(workspace, ci);
    let commit = repository.history()?.commit("HEAD")?.ok_or_else(|| {
        Error::new("there is no commit to save a baseline for").help("commit first")
    })?;
    let baselines = Baselines::new(&repository, request.reports.baseline_id);
    let parts = suites::whole_run(&baselines, &request.reports)?;
    let mut loaded = measured::load(workspace, &parts, Purpose::Judging)?;
    let mut warnings =
        Vec::from_iter(loaded.iter_mut().flat_map(|(_, own)| own.warnings.drain(..)));
    warnings.extend(uncommitted_edits(workspace, &loaded)?);
    let records =
        suites::records(&repository, &request.reports, (&parts, &loaded), &commit, &mut warnings)?;

    let store = baselines.store()?;
    let save = Save { workspace, store, commit: &commit, parts: &parts, loaded: &loaded, records };
    // A save that loses a race makes its contents again, with the winner's baseline.
    let outcome = RefCell::new(Outcome::default());
    let contents = |earlier: Option<&Stored>| {
        outcome.replace(save.contents(earlier.filter(|_| !request.replace))?);
        Ok(outcome.borrow().contents.clone())
    };
    let root = workspace.root_below_top().unwrap_or_default();
    let saved = store.save(&commit, &root, request.push, &contents)?;
    let Outcome { contents, holds_earlier, warnings: more } = outcome.into_inner();
    warnings.extend(more);
    if holds_earlier {
        let stored = Stored { commit: commit.clone(), distance: 0, root: None, contents };
        loaded = stored::load(workspace, store, &stored)?;
    }
    let all = stored::merged(loaded);
    let files = all.model.len();

    let mut go_on_after = |error: Error, code, what: &str| {
        warnings.push(Warning::new(code, format!("{what}: {}", error.cause())));
    };
    let recorded = workspace.view(all).and_then(|(coverage, _)| {
        history::record(&baselines, &commit, &saved, request.push, &coverage)
    });
    if let Err(error) = recorded {
        go_on_after(
            error,
            WarningCode::HistoryNotSaved,
            "the figures were not added to the history",
        );
    }
    let pruned = store.prune(request.keep, request.push).unwrap_or_else(|error| {
        go_on_after(error, WarningCode::BaselinesNotPruned, "old baselines were not deleted");
        0
    });
    Ok(Saved {
        name: saved.name,
        files,
        suites: suites::results(&parts, Some(&commit)),
        pruned,
        warnings,
    })
}

fn uncommitted_edits(workspace: &Workspace, loaded: &LoadedParts) -> Result<Option<Warning>> {
    let mut edited = workspace.checkout.edited()?;
    edited.retain(|path| loaded.iter().any(|(_, part)| part.model.contains_key(path)));
    if edited.is_empty() {
        return Ok(None);
    }
    let message = format!(
        "the baseline's lines may not match the commit: there are uncommitted edits in {}",
        listed(&edited, 2)
    );
    Ok(Some(Warning::new(WarningCode::UncommittedChanges, message)))
}
