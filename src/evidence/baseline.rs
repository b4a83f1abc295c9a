//! Finds the baseline to compare with: the reports that the user named, or a stored one.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::change::{self, ChangeSource};
use super::repository::{Baselines, Repository};
use super::stored::{self, LoadedParts};
use super::texts::Texts;
use super::{measured, sources, suites};
use crate::change::Change;
use crate::coverage::Coverage;
use crate::diagnostic::{Result, Warning, WarningCode};
use crate::gate::{
    Baseline, BaselineSearch, ChangeSince, MeasuredPart, MissingBaseline, Piece, Reason,
};
use crate::paths::ListedTree;
use crate::policy::Rule;
use crate::report::Purpose;
use crate::spelling::is_absolute;

pub const DEFAULT_BASELINE_ID: &str = "default";

pub struct Search<'a, 'b> {
    pub repository: &'a Repository<'a>,
    pub baselines: &'b Baselines<'a>,
    /// Today's.
    pub parts: &'b [MeasuredPart],
    pub coverage: &'b Coverage,
    pub source: ChangeSource<'b>,
    pub change: &'b Piece<ChangeSince>,
}

impl Search<'_, '_> {
    fn base(&self) -> Option<&str> {
        self.change.present()?.base.as_deref()
    }

    pub fn in_store(&self) -> Piece<BaselineSearch> {
        if let Piece::NotApplicable(reason @ (Reason::BaseNone | Reason::NoPullRequest)) =
            self.change
        {
            return Piece::NotApplicable(*reason);
        }
        // Looking costs a request, so a policy that doesn't compare gets no deltas.
        if !self.repository.workspace.policy.rules.iter().any(Rule::uses_baseline) {
            return Piece::NotApplicable(Reason::NotNeeded);
        }
        match self.base() {
            Some(base) => self.nearest(base).into(),
            None => Piece::Present(BaselineSearch::Missing(MissingBaseline::NoBase)),
        }
    }

    fn nearest(&self, base: &str) -> Result<BaselineSearch> {
        let workspace = self.repository.workspace;
        let (store, id) = (self.baselines.store()?, self.baselines.id);
        let Some(stored) = store.nearest(base)? else {
            let id = if id == DEFAULT_BASELINE_ID { None } else { Some(id.to_owned()) };
            return Ok(BaselineSearch::Missing(MissingBaseline::NoneStored {
                base: base.to_owned(),
                id,
            }));
        };
        if let Some(saved_for) = stored::other_root(workspace, &stored) {
            return Ok(BaselineSearch::Missing(MissingBaseline::OtherRoot { saved_for }));
        }
        let loaded = stored::load(workspace, store, &stored)?;
        let mut baseline =
            Baseline { distance: Some(stored.distance), ..Baseline::at(Some(stored.commit)) };
        self.place_in_history(&mut baseline)?;
        self.fill(&mut baseline, loaded)?;
        Ok(self.if_related(baseline, true))
    }

    pub fn in_reports(
        &self,
        reports: &[PathBuf],
        warnings: &mut Vec<Warning>,
    ) -> Result<Piece<BaselineSearch>> {
        let workspace = self.repository.workspace;
        let parts = suites::of_named(workspace, reports)?;
        let groups = Vec::from_iter(parts.iter().map(|part| &part.sources[..]));
        let loaded = match self.files_at_base()? {
            Some(files) => {
                let tree = ListedTree { files, contents: &workspace.checkout };
                workspace.load_apart(&tree, &groups, Purpose::Comparing)?
            }
            None => workspace.load_apart(&workspace.checkout, &groups, Purpose::Comparing)?,
        };
        let commit = loaded[0].provenance.commit.clone();
        let is_of_one_commit = loaded.iter().all(|part| part.provenance.commit == commit);
        let mut baseline = Baseline::at(commit.filter(|_| is_of_one_commit));
        let loaded = parts.into_iter().map(|part| part.suite).zip(loaded).collect();
        let placed = self.place_snapshot(&mut baseline, warnings);
        let filled = placed.and_then(|()| self.fill(&mut baseline, loaded));
        Ok(filled.map(|()| self.if_related(baseline, false)).into())
    }

    fn change_since<'c>(&'c self, baseline: &'c Baseline) -> Option<&'c Change> {
        baseline.change.as_ref().or(self.change.present().map(|since| &since.change))
    }

    /// Today's exclusions apply to the sources as they were, so that switching one on is no drop.
    fn fill(&self, baseline: &mut Baseline, loaded: LoadedParts) -> Result<()> {
        let workspace = self.repository.workspace;
        let texts = Texts::before(workspace, self.change_since(baseline));
        let by_suites = measured::by_suites(workspace, &loaded, self.parts, &texts)?;
        let suites = loaded.iter().map(|(suite, _)| suite.clone()).collect();
        baseline.coverage = workspace.view_of(stored::merged(loaded), &texts)?.0;
        (baseline.suites, baseline.by_suites) = (suites, by_suites);
        Ok(())
    }

    /// A report of the base names files as they were; `None` if the change takes none away.
    fn files_at_base(&self) -> Result<Option<Vec<String>>> {
        let changed = || self.change.present().into_iter().flat_map(|since| &since.change.files);
        if changed().all(|file| file.old_path.is_none() || file.old_path == file.path) {
            return Ok(None);
        }
        let mut files: BTreeSet<&str> =
            self.repository.workspace.checkout.tracked()?.iter().map(String::as_str).collect();
        files.extend(self.coverage.paths().into_iter().filter(|path| !is_absolute(path)));
        for path in changed().filter_map(|file| file.path.as_deref()) {
            files.remove(path);
        }
        files.extend(changed().filter_map(|file| file.old_path.as_deref()));
        Ok(Some(files.into_iter().map(str::to_owned).collect()))
    }

    /// A snapshot names its commit, but may be from a clone that this one knows nothing of.
    fn place_snapshot(&self, baseline: &mut Baseline, warnings: &mut Vec<Warning>) -> Result<()> {
        let Some(commit) = baseline.commit.clone() else { return Ok(()) };
        if !self.repository.exists() {
            return Ok(());
        }
        let history = self.repository.history()?;
        if history.commit(&commit)?.is_none()
            && let Err(error) = history.ensure(&commit)
        {
            // Only a remote that answers can say that it lacks the commit.
            history.default_branch()?;
            let message = format!(
                "taking the baseline to be the base's, since its own commit can't be had: {}",
                error.cause()
            );
            warnings.push(Warning::new(WarningCode::BaselineCommitUnknown, message));
            return Ok(());
        }
        if let Some(base) = self.base() {
            baseline.distance =
                Some(if commit == base { 0 } else { history.distance(&commit, base)? });
        }
        self.place_in_history(baseline)
    }

    /// Adds what happened since its commit, if that is not the base.
    fn place_in_history(&self, baseline: &mut Baseline) -> Result<()> {
        let Some(commit) = baseline.commit.as_deref().filter(|commit| Some(*commit) != self.base())
        else {
            return Ok(());
        };
        let (history, prefix) = (self.repository.history()?, self.repository.root_prefix());
        let commit = history.ensure(commit)?;
        let mut change = change::diff(self.repository, self.coverage, &commit, self.source)?
            .relative_to(&prefix);
        sources::refine(self.repository.workspace, self.coverage, &mut change)?;
        baseline.change = Some(change);
        if let Some(base) = self.base()
            && baseline.distance != Some(0)
        {
            let paths = history.changed_paths(&commit, base)?;
            baseline.changed_before_base = paths
                .iter()
                .filter_map(|path| path.strip_prefix(&prefix))
                .map(str::to_owned)
                .collect();
        }
        Ok(())
    }

    fn if_related(&self, baseline: Baseline, is_stored: bool) -> BaselineSearch {
        let change = self.change_since(&baseline);
        let is_known = |path: &&str| {
            self.coverage.file(path).is_some()
                || change.is_some_and(|change| change.of_old_path(path).is_some())
        };
        // A stored one whose files are all still here has lost them; that is for the gate to say.
        let is_here = |path: &&str| is_stored && self.repository.workspace.checkout.has_file(path);
        let paths = baseline.coverage.paths();
        if paths.iter().any(is_known) || is_stored && paths.iter().all(is_here) {
            BaselineSearch::Found(Box::new(baseline))
        } else {
            BaselineSearch::Missing(MissingBaseline::NoFileInCommon { is_stored })
        }
    }
}
