//! `patch`: limits on the code that the change adds or edits.

use foldhash::HashSet;
use rayon::prelude::*;

use super::span::{Span, spans};
use super::threshold::judge;
use super::unmeasured::Unmeasured;
use super::{Code, Finding, Scope, Scoped, Severity};
use crate::change::{Change, FileChange};
use crate::coverage::{Coverage, Figure, Figures, MeasuredFile, Metric};
use crate::policy::PatchLimits;
use crate::wording::plural;

/// The change's measured files, in the coverage's order.
pub struct Patch<'a> {
    files: Vec<Touched<'a>>,
    /// Paths with new code, measured or not.
    paths: HashSet<&'a str>,
}

struct Touched<'a> {
    index: usize,
    file: &'a MeasuredFile,
    change: &'a FileChange,
    /// The functions whose body has new code.
    functions: Vec<usize>,
    /// Only the metrics whose items the reports place on lines.
    figures: Figures,
}

impl<'a> Touched<'a> {
    fn new(index: usize, file: &'a MeasuredFile, change: &'a FileChange) -> Self {
        let bodies = file.bodies();
        let is_touched = |at: &usize| {
            bodies[*at].is_some_and(|body| {
                // A guessed body runs up to the next function; what follows its code isn't its own.
                let lines = &file.data.lines
                    [..file.data.lines.partition_point(|line| line.number <= body.last)];
                let last_code = lines.last().map_or(body.first, |line| line.number.max(body.first));
                let last = if file.functions[*at].end > 0 {
                    body.last
                } else if body.uncertain {
                    body.first
                } else {
                    last_code
                };
                change.touches((body.first, last))
            })
        };
        let functions: Vec<usize> = (0..bodies.len()).filter(is_touched).collect();
        let places_functions = file.has_detail(Metric::Functions)
            && (bodies.is_empty() || bodies.iter().any(Option::is_some));
        let touched = || functions.iter().map(|&at| &file.functions[at]);
        let figure = |metric| match metric {
            Metric::Functions => places_functions
                .then(|| touched().map(|function| Figure::of_one(function.hits > 0)).sum()),
            Metric::Symbols => places_functions
                .then(|| touched().map(|function| function.symbol_figure(&file.data)).sum()),
            _ => change
                .new_code
                .iter()
                .map(|&(first, last)| file.figure_within(metric, first, last))
                .sum(),
        };
        let figures = Metric::ALL
            .into_iter()
            .filter(|_| !change.is_binary)
            .filter_map(|metric| Some((metric, figure(metric)?)))
            .collect();
        Touched { index, file, change, functions, figures }
    }

    fn uncovered(&self, metric: Metric) -> Vec<Span> {
        let (file, is_new) = (self.file, |line: u32| self.change.touches((line, line)));
        if self.figures.get(metric).is_none_or(|figure| figure.uncovered() == 0) {
            return Vec::new();
        }
        if matches!(metric, Metric::Functions | Metric::Symbols) {
            let functions = self.functions.iter().map(|&at| &file.functions[at]);
            let missed = functions.filter(|own| {
                own.hits == 0
                    || metric == Metric::Symbols && own.symbol_figure(&file.data).uncovered() > 0
            });
            return missed
                .map(|own| Span::new(&file.path, (own.line, own.line), Some(own.name(&file.data))))
                .collect();
        }
        let lines = file
            .figures_by_line(metric)
            .into_iter()
            .map(|(line, figure)| (line, figure.uncovered() == 0 || !is_new(line)));
        spans(file, &lines.collect::<Vec<_>>())
    }
}

impl<'a> Patch<'a> {
    pub fn new(coverage: &'a Coverage, change: &'a Change) -> Self {
        let changed = change.files.iter().filter(|file| !file.new_code.is_empty());
        let changed: Vec<(&str, &FileChange)> =
            changed.filter_map(|file| Some((file.path.as_deref()?, file))).collect();
        let touched = |&(path, change): &(&str, &'a FileChange)| {
            let index =
                coverage.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
            Some(Touched::new(index, &coverage.files[index], change))
        };
        let mut files: Vec<_> = changed.par_iter().with_min_len(16).filter_map(touched).collect();
        files.sort_by_key(|touched| touched.index);
        Patch { files, paths: changed.into_iter().map(|(path, _)| path).collect() }
    }

    /// Metrics that are measured, but not in any changed file, count 0 of 0.
    pub fn totals(&self, measured: &Figures) -> Figures {
        sum(self.files.iter(), measured)
    }

    pub fn uncovered_lines(&self) -> Vec<Span> {
        self.files
            .par_iter()
            .with_min_len(16)
            .flat_map_iter(|touched| touched.uncovered(Metric::Lines))
            .collect()
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.paths.iter().copied()
    }

    /// The figures of the changed code under a rule, and its findings.
    pub fn check(
        &self,
        scoped: &Scoped<'_>,
        patch: &PatchLimits,
        measured: &Figures,
        unmeasured: &Unmeasured<'_>,
    ) -> (Figures, Vec<Finding>) {
        let files = || {
            self.files.iter().filter(|touched| scoped.indexes.binary_search(&touched.index).is_ok())
        };
        let figures = sum(files(), measured);
        let mut findings = Vec::new();
        for limits in &patch.limits {
            let metric = limits.metric;
            let none_measures = files().all(|touched| touched.file.figures.get(metric).is_none());
            for Touched { file, change, .. } in
                files().filter(|own| own.figures.get(metric).is_none())
            {
                if none_measures || file.figures.get(metric).is_some() {
                    let message = match change.is_binary {
                        true => format!(
                            "`{}` changed, but the diff calls it binary; use `git diff --text`",
                            file.name()
                        ),
                        false => format!(
                            "`{}` changed, but the reports don't say which of its {} ran",
                            file.name(),
                            plural(metric.noun())
                        ),
                    };
                    findings.push(Finding {
                        metric: Some(metric),
                        ..scoped.finding(Code::NoData, message).in_file(file)
                    });
                }
            }
            for mut finding in figures
                .get(metric)
                .into_iter()
                .flat_map(|figure| judge(scoped, limits, None, Some(figure)))
            {
                finding.message.insert_str(0, "changed code: ");
                finding.spans = files().flat_map(|touched| touched.uncovered(metric)).collect();
                findings.push(finding);
            }
        }
        for (level, path) in patch.unmeasured.iter().cycle().zip(unmeasured.under(scoped.rule)) {
            let message = format!(
                "`{path}` changed, but is in no report; build it into the tests, or exclude it"
            );
            let severity = Severity::from(*level.min(&scoped.rule.severity));
            findings.push(Finding {
                severity,
                path: Some(path.to_owned()),
                ..scoped.finding(Code::FileNotMeasured, message)
            });
        }
        findings.iter_mut().for_each(|finding| finding.scope = Scope::Patch);
        (figures, findings)
    }
}

fn sum<'t, 'a: 't>(
    files: impl Iterator<Item = &'t Touched<'a>> + Clone,
    measured: &Figures,
) -> Figures {
    let mut figures: Figures = files.clone().map(|touched| &touched.figures).sum();
    for (metric, _) in measured.iter().filter(|(metric, _)| *metric != Metric::Regions) {
        if files.clone().all(|touched| touched.file.figures.get(metric).is_none()) {
            figures.add(metric, Figure::default());
        }
    }
    figures
}
