//! The model as the gate sees it: folded, reconciled and counted.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::fold::{Function, fold};
use super::items::{self, count};
use super::omission::{Excluded, ExclusionKind, LeftOut};
use super::{Figure, Figures, FileCoverage, InSource, Metric, MetricSet, Model};
use crate::diagnostic::{Warning, WarningCode};
use crate::wording::listed;

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// Sorted by path.
    pub files: Vec<MeasuredFile>,
    /// The files that are excluded as tests by what declares them, and not by their paths. Sorted.
    pub test_modules: Vec<String>,
    pub(super) removed_files: BTreeMap<ExclusionKind, Excluded>,
}

#[derive(Clone, Debug, Default)]
pub struct MeasuredFile {
    pub path: String,
    pub data: FileCoverage,
    /// Sorted by start line.
    pub functions: Vec<Function>,
    /// The reports list none, and these are the source's.
    pub has_source_functions: bool,
    /// The source's that have no measured line of their own, each with its first line.
    pub without_lines: Vec<(InSource, u32)>,
    /// Those that the policy excludes.
    pub excluded: Vec<Function>,
    pub left_out: LeftOut,
    pub figures: Figures,
    /// Functions that a report counts without naming them.
    pub unlisted: Figure,
    /// Metrics whose reports could not be merged exactly.
    pub lower_bounds: MetricSet,
}

impl Coverage {
    pub fn new(model: Model) -> Self {
        let mut files = Vec::from_iter(model.into_iter().map(MeasuredFile::uncounted));
        files.par_iter_mut().with_min_len(64).for_each(|file| {
            file.reconcile();
            file.functions = fold(&file.data);
            file.count();
        });
        Coverage { files, ..Coverage::default() }
    }

    pub fn totals(&self) -> Figures {
        self.files.iter().map(|file| &file.figures).sum()
    }

    pub fn file(&self, path: &str) -> Option<&MeasuredFile> {
        self.index_of(path).map(|at| &self.files[at])
    }

    pub fn is_test_module(&self, path: &str) -> bool {
        self.test_modules.binary_search_by(|own| own.as_str().cmp(path)).is_ok()
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub fn paths(&self) -> Vec<&str> {
        self.files.iter().map(|file| &*file.path).collect()
    }

    /// Each directory with the figures of the files directly in it.
    pub fn directories(&self) -> Vec<(&str, Figures)> {
        let mut directories = BTreeMap::<_, Figures>::new();
        for file in &self.files {
            *directories.entry(directory_of(&file.path)).or_default() += &file.figures;
        }
        directories.into_iter().collect()
    }

    /// Where the figures are less than exact.
    pub fn warnings(&self) -> Vec<Warning> {
        let about = |code,
                     test: &dyn Fn(&MeasuredFile) -> bool,
                     text: &dyn Fn(String) -> String| {
            let paths: Vec<_> = self.files.iter().filter(|f| test(f)).map(|f| f.name()).collect();
            Some(Warning::new(code, text(listed(&paths, 2))).at(*paths.first()?))
        };
        let lower_bounds = Metric::ALL.into_iter().filter_map(|metric| {
            about(WarningCode::LowerBound, &|file| file.lower_bounds.contains(metric), &|files| {
                format!(
                    "the {metric} figure is a lower bound for {files}: \
                     the reports lack the detail to be merged exactly"
                )
            })
        });
        let mismatched =
            about(WarningCode::SourceMismatch, &|file| file.data.mismatched, &|files| {
                format!(
                    "the reports measured different revisions of {files}, \
                 so their lines may not correspond: remove the stale report"
                )
            });
        lower_bounds.chain(mismatched).collect()
    }
}

/// The directory that a path is directly in; `.` for the root.
pub fn directory_of(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some(("", _)) => "/",
        Some((directory, _)) => directory,
        None => ".",
    }
}

impl MeasuredFile {
    fn uncounted((path, data): (String, FileCoverage)) -> Self {
        MeasuredFile { path, data, ..MeasuredFile::default() }
    }

    fn reconcile(&mut self) {
        let points = [
            (Metric::Branches, &mut self.data.branches),
            (Metric::Mcdc, &mut self.data.mcdc),
            (Metric::Statements, &mut self.data.statements),
        ];
        for (metric, points) in points {
            if items::reconcile(points) {
                self.lower_bounds.insert(metric);
            }
        }
    }

    /// The path as it is shown: a directory's totals lose their closing `/`.
    pub fn name(&self) -> &str {
        self.path.strip_suffix('/').unwrap_or(&self.path)
    }

    /// Whether every item of the metric is known by line, not only as a total.
    pub fn has_detail(&self, metric: Metric) -> bool {
        self.data.detailed.contains(metric)
            || self.data.measured.contains(metric) && self.data.stated_for(metric).is_none()
    }

    pub(super) fn listed(&self, metric: Metric) -> Figure {
        let (data, functions) = (&self.data, self.functions.iter());
        match metric {
            Metric::Lines => count(&data.lines),
            Metric::Functions => functions.map(|function| Figure::of_one(function.hits > 0)).sum(),
            Metric::Symbols => functions.map(|function| function.symbol_figure(data)).sum(),
            Metric::Branches => count(&data.branches),
            Metric::Mcdc => count(&data.mcdc),
            Metric::Statements => count(&data.statements),
            Metric::Regions => Figure::default(),
        }
    }

    fn count(&mut self) {
        let data = &self.data;
        if let (false, Some(stated)) =
            (self.has_detail(Metric::Symbols), data.stated_for(Metric::Symbols))
        {
            self.unlisted = stated.without(self.listed(Metric::Symbols));
        }
        for metric in data.measured.iter() {
            let (mut figure, stated) = (self.listed(metric), data.stated_for(metric));
            let mut uncertain = stated.is_some_and(|stated| stated.covered > figure.covered);
            if let (false, Some(stated)) = (self.has_detail(metric), stated) {
                if metric == Metric::Functions && data.stated.get(metric).is_none() {
                    figure += self.unlisted;
                } else {
                    figure = stated;
                }
                uncertain = data.restated.contains(metric);
            } else if metric == Metric::Functions && data.stated.get(metric).is_none() {
                // A count of symbols says nothing about how many definitions ran.
                uncertain = false;
            }
            uncertain |= metric == Metric::Branches
                && data.restated.contains(metric)
                && data.branches.iter().any(|own| !own.numbering.has_identity());
            if uncertain && figure.uncovered() > 0 {
                self.lower_bounds.insert(metric);
            }
            self.figures.set(metric, figure);
        }
    }
}
