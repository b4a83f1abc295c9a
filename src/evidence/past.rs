//! The earlier baselines from which flaky items are learned.

use foldhash::HashSet;

use super::change::{self, ChangeSource};
use super::repository::Baselines;
use super::{sources, stored};
use crate::coverage::Coverage;
use crate::diagnostic::Result;
use crate::gate::{self, Evidence, PastRun, SuiteCoverage};
use crate::repo::Ancestor;

/// Newest first. It costs a fetch and a diff each, so there are none unless something was lost.
pub fn runs(
    baselines: &Baselines<'_>,
    evidence: &Evidence<'_>,
    source: ChangeSource<'_>,
) -> Result<Vec<PastRun>> {
    let policy = &baselines.repository.workspace.policy;
    let base = evidence.change.present().and_then(|since| since.base.as_deref());
    let Some(base) = base.filter(|_| policy.baseline.flaky > 0) else { return Ok(Vec::new()) };
    let lost = gate::files_with_losses(evidence);
    if lost.is_empty() {
        return Ok(Vec::new());
    }
    let store = baselines.store()?;
    let ancestors = store.ancestors(base, policy.baseline.flaky)?;
    store.fetch(&ancestors)?;
    let runs = ancestors.iter().map(|ancestor| run(baselines, evidence, source, ancestor, &lost));
    runs.filter_map(Result::transpose).collect()
}

/// `None` if it is of another root.
fn run(
    baselines: &Baselines<'_>,
    evidence: &Evidence<'_>,
    source: ChangeSource<'_>,
    ancestor: &Ancestor,
    lost: &[String],
) -> Result<Option<PastRun>> {
    let (repository, store) = (baselines.repository, baselines.store()?);
    let (workspace, stored) = (repository.workspace, store.stored(ancestor)?);
    if stored::other_root(workspace, &stored).is_some() {
        return Ok(None);
    }
    let commit = repository.history()?.ensure(&ancestor.commit)?;
    let mut change = change::diff(repository, &evidence.coverage, &commit, source)?
        .relative_to(&repository.root_prefix());
    let changed = sources::refine(workspace, &evidence.coverage, &mut change)?.sources;
    let mut wanted: HashSet<&str> = lost.iter().map(String::as_str).collect();
    let renamed = change
        .files
        .iter()
        .filter(|file| file.path.as_ref().is_some_and(|path| lost.binary_search(path).is_ok()));
    wanted.extend(renamed.filter_map(|file| file.old_path.as_deref()));

    let parts = stored::load(workspace, store, &stored)?;
    let view = |suites: Vec<String>| {
        let model =
            stored::of_suites(&parts, &suites, &evidence.parts, &|path| wanted.contains(path));
        let mut coverage = Coverage::new(model);
        if workspace.policy.exclude.exception_branches {
            coverage.files.iter_mut().for_each(|file| file.remove_exception_branches());
        }
        SuiteCoverage { suites, coverage }
    };
    let sets = std::iter::once(Vec::new()).chain(gate::suite_sets(&workspace.policy));
    let coverages = sets.map(view).collect();
    let outlines = changed.into_iter().map(|source| (source.path, source.new)).collect();
    Ok(Some(PastRun { coverages, change, outlines }))
}
