//! Finds the baseline to compare with: the reports that the user named, or a stored one.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::change::{self, ChangeSource};
use super::repository::Repository;
use super::sources;
use super::texts::Texts;
use super::workspace::Workspace;
use crate::change::Change;
use crate::coverage::Coverage;
use crate::diagnostic::{Error, Result, Warning, WarningCode};
use crate::gate::{Baseline, BaselineSearch, ChangeSince, MissingBaseline, Piece, Reason};
use crate::paths::ListedTree;
use crate::policy::Rule;
use crate::repo::{Store, Stored};
use crate::report::{self, Loaded, Purpose, Source};
use crate::spelling::is_absolute;

pub const DEFAULT_BASELINE_ID: &str = "default";

pub struct Search<'a> {
    pub repository: &'a Repository<'a>,
    pub coverage: &'a Coverage,
    pub source: ChangeSource<'a>,
    pub change: &'a Piece<ChangeSince>,
}

impl Search<'_> {
    fn base(&self) -> Option<&str> {
        self.change.present()?.base.as_deref()
    }

    pub fn in_store(&self, id: &str) -> Piece<BaselineSearch> {
        if let Piece::NotApplicable(reason @ (Reason::BaseNone | Reason::NoPullRequest)) =
            self.change
        {
            return Piece::NotApplicable(*reason);
        }
        // Looking costs a request, so a policy that doesn't compare gets no deltas.
        if !self.repository.workspace.policy.rules.iter().any(Rule::needs_baseline) {
            return Piece::NotApplicable(Reason::NotNeeded);
        }
        match self.base() {
            Some(base) => self.nearest(base, id).into(),
            None => Piece::Present(BaselineSearch::Missing(MissingBaseline::NoBase)),
        }
    }

    fn nearest(&self, base: &str, id: &str) -> Result<BaselineSearch> {
        let workspace = self.repository.workspace;
        let store = Store::new(self.repository.history()?, id);
        let Some(stored) = store.nearest(base)? else {
            let id = if id == DEFAULT_BASELINE_ID { None } else { Some(id.to_owned()) };
            return Ok(BaselineSearch::Missing(MissingBaseline::NoneStored {
                base: base.to_owned(),
                id,
            }));
        };
        if let Some(saved_for) = other_root(workspace, &stored) {
            return Ok(BaselineSearch::Missing(MissingBaseline::OtherRoot { saved_for }));
        }
        let loaded = load_stored(workspace, &store, &stored)?;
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
        let sources = report::find(reports)?;
        let loaded = match self.files_at_base()? {
            Some(files) => workspace.load_onto(
                &ListedTree { files, contents: &workspace.checkout },
                &sources,
                Purpose::Comparing,
            )?,
            None => workspace.load(&sources, Purpose::Comparing)?,
        };
        let mut baseline = Baseline::at(loaded.provenance.commit.clone());
        let placed = self.place_snapshot(&mut baseline, warnings);
        let filled = placed.and_then(|()| self.fill(&mut baseline, loaded));
        Ok(filled.map(|()| self.if_related(baseline, false)).into())
    }

    fn change_since<'b>(&'b self, baseline: &'b Baseline) -> Option<&'b Change> {
        baseline.change.as_ref().or(self.change.present().map(|since| &since.change))
    }

    /// Today's exclusions apply to the sources as they were, so that switching one on is no drop.
    fn fill(&self, baseline: &mut Baseline, loaded: Loaded) -> Result<()> {
        let workspace = self.repository.workspace;
        let texts = Texts::before(workspace, self.change_since(baseline));
        baseline.coverage = workspace.view_of(loaded, &texts)?.0;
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

/// The root that it was saved for, if that is known and is not this run's.
pub fn other_root(workspace: &Workspace, stored: &Stored) -> Option<String> {
    let own = workspace.root_below_top().unwrap_or_default();
    stored.root.clone().filter(|root| *root != own)
}

pub fn load_stored(workspace: &Workspace, store: &Store<'_>, stored: &Stored) -> Result<Loaded> {
    let name = store.name_of(&stored.commit);
    let advice = format!("save it again, or delete it with `git push origin :{name}`");
    if !report::is_snapshot(&stored.bytes) {
        return Err(Error::new(format!("{name}: the snapshot is corrupt")).help(advice));
    }
    let loaded =
        workspace.load(&[Source::Bytes(name, stored.bytes.as_slice().into())], Purpose::Comparing);
    loaded.map_err(|cause| cause.help(format!("upgrade covkeeper if it is newer; else {advice}")))
}
