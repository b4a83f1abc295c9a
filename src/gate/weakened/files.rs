//! The files that the old and the new policy's globs are compared on, so that neither a new
//! spelling nor a renamed directory looks like a weakening.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::coverage::{Coverage, Figure, MeasuredFile, Metric};
use crate::gate::evidence::Evidence;
use crate::gate::suites::{MeasuredPart, inputs_among};
use crate::gate::survivor::NewCode;
use crate::policy::{Glob, GlobIndex, Globs, Policy, Suite};
use crate::source::extension;

/// Indexes into today's paths.
pub type FileSet = BTreeSet<usize>;

pub struct Files<'a> {
    coverage: &'a Coverage,
    baseline: Option<&'a Coverage>,
    parts: &'a [MeasuredPart],
    new_code: NewCode<'a>,
    /// Measured, tracked or changed.
    today: GlobIndex<'a>,
    /// Which of them a rule can bear on: not excluded, and of a kind that the reports measure.
    is_source: Vec<bool>,
    /// The paths that the change renames or deletes, with the index that each file now has.
    departed: GlobIndex<'a>,
    destinations: Vec<Option<usize>>,
}

impl<'a> Files<'a> {
    pub fn new(evidence: &'a Evidence<'_>, policy: &Policy) -> Self {
        let coverage = &evidence.coverage;
        let changed = || evidence.change().into_iter().flat_map(|change| &change.files);
        let mut paths: BTreeSet<&str> = coverage.paths().into_iter().collect();
        let extensions: HashSet<Option<&str>> = paths.iter().map(|path| extension(path)).collect();
        paths.extend(evidence.tracked().iter().map(String::as_str));
        paths.extend(changed().filter_map(|file| file.path.as_deref()));
        let today = GlobIndex::new(Vec::from_iter(paths));
        let mut is_source: Vec<bool> =
            today.paths().iter().map(|path| extensions.contains(&extension(path))).collect();
        for excluded in policy.exclude.files_among(&today) {
            is_source[excluded] = false;
        }
        let index_of: HashMap<&str, usize> = today.paths().iter().copied().zip(0..).collect();
        let mut departed: Vec<(&str, Option<usize>)> = Vec::new();
        for file in changed().filter(|file| file.old_path != file.path) {
            if let Some(old_path) = &file.old_path {
                departed.push((old_path, file.path.as_deref().map(|path| index_of[path])));
            }
        }
        departed.sort_unstable();
        let (departed, destinations) = departed.into_iter().unzip();
        Files {
            coverage,
            baseline: evidence.baseline().map(|baseline| &baseline.coverage),
            parts: &evidence.parts,
            new_code: NewCode::new(evidence.change()),
            today,
            is_source,
            departed: GlobIndex::new(departed),
            destinations,
        }
    }

    /// The source files under a rule's paths.
    pub fn under(&self, paths: &Globs) -> FileSet {
        self.today.covered_by(paths).into_iter().filter(|&at| self.is_source[at]).collect()
    }

    /// As `under`, with the files that were there before the change renamed them.
    pub fn formerly_under(&self, paths: &Globs) -> FileSet {
        let renamed =
            self.departed.covered_by(paths).into_iter().filter_map(|at| self.destinations[at]);
        let mut files = self.under(paths);
        files.extend(renamed.filter(|&at| self.is_source[at]));
        files
    }

    /// Those of `files` that the suites `old` measure, and the suites `new` don't.
    pub fn only_in(&self, files: &FileSet, old: &[String], new: &[String]) -> Vec<String> {
        let measure = |suites, path| {
            self.parts.iter().any(|part| part.is_among(suites) && part.measures(path))
        };
        let paths = files.iter().map(|&at| self.path(at));
        paths.filter(|path| measure(old, path) && !measure(new, path)).map(str::to_owned).collect()
    }

    pub fn no_longer_inputs(&self, old: &Suite, new: &Suite) -> Vec<String> {
        let kept = inputs_among(new, &self.today);
        let mut dropped = inputs_among(old, &self.today);
        dropped.retain(|at| kept.binary_search(at).is_err());
        dropped.into_iter().map(|at| self.path(at).to_owned()).collect()
    }

    /// Whether the change deletes all the files that the glob matched.
    pub fn was_all_deleted(&self, glob: &Glob) -> bool {
        let departed = self.departed.matching(glob);
        self.matching(glob).is_empty()
            && !departed.is_empty()
            && departed.iter().all(|&at| self.destinations[at].is_none())
    }

    /// Whether the change empties one of `old`'s inputs, and renames files from there into `new`'s.
    pub fn has_moved(&self, old: &Suite, new: &Suite) -> bool {
        let inputs = LazyCell::new(|| inputs_among(new, &self.today));
        let is_in_new =
            |&at: &usize| self.destinations[at].is_some_and(|to| inputs.binary_search(&to).is_ok());
        let has_moved = |glob: &Glob| {
            self.matching(glob).is_empty() && self.departed.matching(glob).iter().any(is_in_new)
        };
        old.inputs.positive.iter().any(has_moved)
    }

    pub fn any_deleted_under(&self, paths: &Globs) -> bool {
        self.departed.covered_by(paths).into_iter().any(|at| self.destinations[at].is_none())
    }

    pub fn newly_listed(&self, old: &Globs, new: &Globs) -> FileSet {
        let mut files: FileSet = self.today.listed_by(new).into_iter().collect();
        let renamed =
            self.departed.listed_by(old).into_iter().filter_map(|at| self.destinations[at]);
        for known in self.today.listed_by(old).into_iter().chain(renamed) {
            files.remove(&known);
        }
        files
    }

    pub fn matching(&self, glob: &Glob) -> Rc<[usize]> {
        self.today.matching(glob)
    }

    /// As `matching`, with the files that matched before the change renamed them.
    pub fn formerly_matching(&self, glob: &Glob) -> FileSet {
        let mut files: FileSet = self.matching(glob).iter().copied().collect();
        files.extend(self.departed.matching(glob).iter().filter_map(|&at| self.destinations[at]));
        files
    }

    pub fn path(&self, file: usize) -> &'a str {
        self.today.paths()[file]
    }

    /// Of all their code, or else of their new code.
    pub fn figure(&self, files: &FileSet, metric: Metric, in_patch: bool) -> Figure {
        let of_file = |file: &MeasuredFile| {
            let all = file.figures.get(metric).unwrap_or_default();
            if in_patch { all.without(self.new_code.old_code(file, metric)) } else { all }
        };
        files.iter().filter_map(|&at| self.coverage.file(self.path(at))).map(of_file).sum()
    }

    pub fn base_figure(&self, files: &FileSet, metric: Metric) -> Figure {
        let before = |&at: &usize| self.baseline?.file(self.new_code.old_path(self.path(at))?);
        files.iter().filter_map(before).filter_map(|file| file.figures.get(metric)).sum()
    }

    /// Whether `new` names only files that `old` did, and at least one.
    pub fn is_within(&self, new: &Glob, old: &Glob) -> bool {
        let [new, old] =
            [new, old].map(|glob| Globs { positive: vec![glob.clone()], negative: Vec::new() });
        !self.today.listed_by(&new).is_empty() && self.newly_listed(&old, &new).is_empty()
    }
}
