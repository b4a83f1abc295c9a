//! Keeps today's coverage as the evidence of later runs.

use std::cell::RefCell;
use std::path::PathBuf;

use super::baseline::{load_stored, other_root};
use super::progress::{Stage, watched};
use super::repository::Repository;
use super::workspace::Workspace;
use crate::coverage::Model;
use crate::diagnostic::{Error, Result, Warning, WarningCode};
use crate::forge::CiRun;
use crate::repo::{Listed, Store, Stored};
use crate::report::{self, Loaded, Provenance, Purpose};
use crate::wording::{counted, listed};

pub struct SaveRequest<'a> {
    /// Empty for the policy's.
    pub reports: &'a [PathBuf],
    pub id: &'a str,
    pub push: bool,
    /// Whether to drop what an earlier save of the commit holds.
    pub replace: bool,
    pub keep: usize,
}

pub struct Saved {
    /// The ref's.
    pub name: String,
    pub files: usize,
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
    let history = repository.history()?;
    let commit = history.commit("HEAD")?;
    let commit = commit.ok_or_else(|| {
        Error::new("there is no commit to save a baseline for").help("commit first")
    })?;
    let Loaded { model, mut warnings, provenance, .. } =
        workspace.load(&workspace.sources(request.reports)?, Purpose::Judging)?;
    warnings.extend(uncommitted_edits(workspace, &model)?);

    let provenance = Provenance { commit: Some(commit.clone()), ..provenance };
    let store = Store::new(history, request.id);
    // A save that loses a race runs this again, with the winner's baseline.
    let outcome = RefCell::new((model.len(), None));
    let content = |earlier: Option<&Stored>| {
        let (merged, warning) = match earlier {
            Some(earlier) if !request.replace => {
                with_earlier_save(workspace, &store, earlier, &model)?
            }
            _ => (None, None),
        };
        let model = merged.as_ref().unwrap_or(&model);
        outcome.replace((model.len(), warning));
        let mut bytes = Vec::new();
        let written = watched(workspace.watcher, Stage::Named("Compressing"), || {
            report::write_snapshot(model, &provenance, &mut bytes)
        });
        written.map(|()| bytes).map_err(|cause| Error::new(cause.to_string()))
    };
    let name = store.save(
        &commit,
        &workspace.root_below_top().unwrap_or_default(),
        request.push,
        &content,
    )?;
    let (files, warning) = outcome.into_inner();
    warnings.extend(warning);
    let pruned = store.prune(request.keep, request.push).unwrap_or_else(|error| {
        warnings.push(Warning::new(
            WarningCode::BaselinesNotPruned,
            format!("old baselines were not deleted: {}", error.cause()),
        ));
        0
    });
    Ok(Saved { name, files, pruned, warnings })
}

fn uncommitted_edits(workspace: &Workspace, model: &Model) -> Result<Option<Warning>> {
    let mut edited = workspace.checkout.edited()?;
    edited.retain(|path| model.contains_key(path));
    if edited.is_empty() {
        return Ok(None);
    }
    let message = format!(
        "the baseline's lines may not match the commit: there are uncommitted edits in {}",
        listed(&edited, 2)
    );
    Ok(Some(Warning::new(WarningCode::UncommittedChanges, message)))
}

/// The same files again are a second run, which replaces the first. Other files are another job's
/// part, and both parts are kept. The model is `None` where the new one stands alone.
fn with_earlier_save(
    workspace: &Workspace,
    store: &Store<'_>,
    earlier: &Stored,
    model: &Model,
) -> Result<(Option<Model>, Option<Warning>)> {
    if let Some(root) = other_root(workspace, earlier) {
        let root =
            if root.is_empty() { "the top level".to_owned() } else { format!("the root `{root}`") };
        return Err(Error::new(format!(
            "{} holds the baseline of {root}",
            store.name_of(&earlier.commit)
        ))
        .help("give each root its own `--baseline-id`, or pass `--replace`"));
    }
    let replaced = |what: String| {
        Ok((
            None,
            Some(Warning::new(
                WarningCode::BaselineReplaced,
                format!("replaced an earlier save of this commit, {what}"),
            )),
        ))
    };
    let mut merged = match load_stored(workspace, store, earlier) {
        Ok(loaded) => loaded.model,
        Err(error) => return replaced(format!("which can't be read: {}", error.cause())),
    };
    if merged.keys().eq(model.keys()) {
        return Ok((None, None));
    }
    let others: Vec<&String> = merged.keys().filter(|path| !model.contains_key(*path)).collect();
    if others.len() == merged.len()
        && !others.iter().any(|path| workspace.checkout.root().join(path).exists())
    {
        return replaced(format!(
            "whose files, such as {}, are not in this checkout",
            listed(&others[..1], 1)
        ));
    }
    let message = format!(
        "merged with an earlier save of this commit, which holds {} and not the same ones; `--replace` drops it",
        counted(merged.len(), "file")
    );
    for (path, file) in model {
        merged.entry(path.clone()).or_default().merge(file);
    }
    Ok((Some(merged), Some(Warning::new(WarningCode::BaselineMerged, message))))
}
