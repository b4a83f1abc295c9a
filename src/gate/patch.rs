//! `patch`: limits on the code that the change adds or edits.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::base_floor::BaseFloor;
use super::code::Scope;
use super::evidence::Evidence;
use super::finding::{Finding, FunctionPlace, Place};
use super::problem::{Lack, Problem};
use super::scoped::{ScopedRule, Unit};
use super::span::Span;
use super::threshold::{largest_gap_first, lists_functions, problems_with_base};
use super::touched::{NewItem, TouchedFile};
use super::unbuilt::Unbuilt;
use super::unmeasured::Unmeasured;
use super::waiver::Waivers;
use crate::change::{Change, FileChange};
use crate::coverage::{Coverage, Figure, Figures, Metric};
use crate::policy::{GlobIndex, Limits, PatchLimits, Per, Policy};

pub struct Patch<'a> {
    /// The change's measured files, in the coverage's order.
    files: Vec<TouchedFile<'a>>,
    unmeasured: Unmeasured<'a>,
    unbuilt: Unbuilt<'a>,
}

/// A unit's new items of one metric, by file.
type UnitItems<'t, 'a> = Vec<(&'t TouchedFile<'a>, Vec<NewItem>)>;

impl<'a> Patch<'a> {
    pub fn new(
        policy: &'a Policy,
        evidence: &'a Evidence<'_>,
        coverage: &'a Coverage,
        change: &'a Change,
    ) -> Self {
        let changed = change.files.iter().filter(|file| !file.new_code.is_empty());
        let changed: Vec<_> =
            changed.filter_map(|file| Some((file.path.as_deref()?, file))).collect();
        let touched = |&(path, change): &(&str, _)| {
            let index = coverage.index_of(path)?;
            Some(TouchedFile::new(index, &coverage.files[index], change))
        };
        let mut files: Vec<_> = changed.par_iter().with_min_len(16).filter_map(touched).collect();
        files.sort_by_key(|touched| touched.index);

        let outlines = evidence.outlines.present();
        let has_new_statement = |&(path, change): &(&str, &FileChange)| match outlines
            .and_then(|outlines| outlines.get(path))
        {
            Some(outline) if outline.is_parsed => {
                outline.statement_lines.iter().any(|&line| change.touches((line, line)))
            }
            _ => true,
        };
        let mut paths: BTreeSet<&str> =
            changed.into_iter().filter(has_new_statement).map(|(path, _)| path).collect();
        if !change.unshown.is_empty() {
            let tracked = GlobIndex::new(evidence.tracked().iter().map(String::as_str).collect());
            let hidden =
                change.unshown.iter().flat_map(|unshown| tracked.at_or_under(&unshown.path));
            paths.extend(hidden.map(|at| tracked.paths()[at]));
        }
        let unmeasured = Unmeasured::among(paths.into_iter(), policy, coverage, evidence);
        Patch { files, unmeasured, unbuilt: Unbuilt { policy, outlines } }
    }

    pub fn totals(&self, measured: &Figures) -> Figures {
        sum(&self.files.iter().collect::<Vec<_>>(), measured)
    }

    pub fn uncovered_lines(&self) -> Vec<Span> {
        let uncovered = |touched: &TouchedFile<'_>| {
            touched.uncovered(Metric::Lines, &touched.items(Metric::Lines))
        };
        self.files.par_iter().with_min_len(16).flat_map_iter(uncovered).collect()
    }

    pub fn partial_lines(&self) -> Vec<Span> {
        self.files.par_iter().with_min_len(16).flat_map_iter(TouchedFile::partial_lines).collect()
    }

    pub fn unmeasured_files(&self) -> Vec<String> {
        self.unmeasured.paths()
    }

    pub fn by_file(&self) -> Vec<(String, Figures)> {
        let has_items = |figures: &Figures| figures.iter().any(|(_, figure)| figure.total > 0);
        let files = self.files.iter().filter(|touched| has_items(&touched.figures));
        files.map(|touched| (touched.file.path.clone(), touched.figures)).collect()
    }

    /// The figures of the changed code under a rule, and its findings.
    pub fn check(
        &self,
        scoped: &ScopedRule<'_>,
        patch: &PatchLimits,
        measured: &Figures,
        base: Option<Figures>,
        waivers: &Waivers<'_>,
    ) -> (Figures, Vec<Finding>) {
        let touched = |index| self.files.binary_search_by_key(index, |own| own.index).ok();
        let files: Vec<_> =
            scoped.indexes.iter().filter_map(touched).map(|at| &self.files[at]).collect();
        let mut findings = Vec::new();
        for limits in &patch.limits {
            findings.extend(lacking_data(scoped, &files, limits.metric));
            let start = findings.len();
            let figure = base.and_then(|base| base.get(limits.metric));
            let base = figure.zip(limits.below_base).map(|(base, slack)| BaseFloor { base, slack });
            let judge = UnitJudge { scoped, limits, base, waivers };
            match scoped.rule.per {
                Per::Function => {
                    files.iter().for_each(|touched| findings.extend(judge.each_function(touched)))
                }
                _ => findings.extend(judge.each_unit(&files)),
            }
            largest_gap_first(&mut findings[start..]);
        }
        if let Some(level) = patch.unmeasured {
            for path in self.unmeasured.under(scoped.rule) {
                findings.push(
                    scoped
                        .finding_up_to(level, Problem::FileNotMeasured)
                        .at(Place::File(path.to_owned())),
                );
            }
        }
        if let Some(level) = patch.unmeasured_code {
            for touched in &files {
                findings.extend(self.unbuilt.in_file(
                    scoped,
                    level,
                    touched.file,
                    Some(touched.change),
                ));
            }
        }
        findings.iter_mut().for_each(|finding| finding.scope = Scope::Patch);
        (sum(&files, measured), findings)
    }
}

/// Metrics that are measured, but not in any changed file, count 0 of 0.
fn sum(files: &[&TouchedFile<'_>], measured: &Figures) -> Figures {
    let mut figures: Figures = files.iter().map(|touched| &touched.figures).sum();
    for (metric, _) in measured.iter().filter(|(metric, _)| *metric != Metric::Regions) {
        if files.iter().all(|touched| touched.file.figures.get(metric).is_none()) {
            figures.add(metric, Figure::default());
        }
    }
    figures
}

/// A file whose reports lack the metric altogether is let be, if another in its unit has it.
fn lacking_data(
    scoped: &ScopedRule<'_>,
    files: &[&TouchedFile<'_>],
    metric: Metric,
) -> Vec<Finding> {
    let measuring = files.iter().filter(|touched| touched.file.figures.get(metric).is_some());
    let measuring: BTreeSet<_> =
        measuring.flat_map(|touched| scoped.units_of(&touched.file.path)).collect();
    let mut findings = Vec::new();
    for touched in files.iter().filter(|touched| touched.figures.get(metric).is_none()) {
        let file = touched.file;
        if file.figures.get(metric).is_some()
            || !scoped.units_of(&file.path).iter().all(|unit| measuring.contains(unit))
        {
            let lack =
                if touched.change.is_binary { Lack::TextOfDiff } else { Lack::ItemsOfChangedFile };
            findings
                .push(scoped.finding(Problem::NoData { metric, lack }).at(Place::of_file(file)));
        }
    }
    findings
}

/// Judges one metric's limits of one rule.
struct UnitJudge<'a> {
    scoped: &'a ScopedRule<'a>,
    limits: &'a Limits,
    base: Option<BaseFloor>,
    waivers: &'a Waivers<'a>,
}

impl UnitJudge<'_> {
    fn problems(&self, figure: Figure) -> Vec<Problem> {
        problems_with_base(self.limits, self.base, Some(figure))
    }

    fn each_unit(&self, files: &[&TouchedFile<'_>]) -> Vec<Finding> {
        let metric = self.limits.metric;
        let mut units = BTreeMap::<Unit<'_>, Vec<&TouchedFile<'_>>>::new();
        for touched in files {
            for unit in self.scoped.units_of(&touched.file.path) {
                units.entry(unit).or_default().push(touched);
            }
        }
        let mut findings = Vec::new();
        for (unit, files) in units {
            let figure: Figure =
                files.iter().filter_map(|touched| touched.figures.get(metric)).sum();
            if !self.problems(figure).is_empty() {
                let items =
                    files.into_iter().map(|touched| (touched, touched.items(metric))).collect();
                findings.extend(self.judge(&items, &|| unit.place()));
            }
        }
        findings
    }

    /// New code outside every function is judged together, so that none of it escapes.
    fn each_function(&self, touched: &TouchedFile<'_>) -> Vec<Finding> {
        let (metric, file) = (self.limits.metric, touched.file);
        if touched.figures.get(metric).is_some_and(|figure| figure.total > 0)
            && !lists_functions(file)
        {
            let problem = Problem::NoData { metric, lack: Lack::FiguresOfFunctions };
            return vec![self.scoped.finding(problem).at(Place::of_file(file))];
        }
        let items = touched.items(metric);
        let mut is_in_function = vec![false; items.len()];
        let mut findings = Vec::new();
        for &(at, body) in &touched.functions {
            let first = items.partition_point(|item| item.place.line < body.first);
            let end = items.partition_point(|item| item.place.line <= body.last);
            is_in_function[first..end].fill(true);
            let own = items[first..end]
                .iter()
                .filter(|item| item.place.function.is_none_or(|function| function == at));
            let place = || {
                Place::Function(FunctionPlace::new(
                    &self.scoped.coverage.files,
                    (touched.index, at),
                ))
            };
            findings.extend(self.judge(&vec![(touched, own.copied().collect())], &place));
        }
        let outside = items
            .iter()
            .zip(is_in_function)
            .filter(|(_, is_inside)| !is_inside)
            .map(|(item, _)| *item);
        findings.extend(self.judge(&vec![(touched, outside.collect())], &|| Place::of_file(file)));
        findings
    }

    fn judge(&self, items: &UnitItems<'_, '_>, place: &dyn Fn() -> Place) -> Vec<Finding> {
        let missed = self.problems(figure_of(items)).into_iter();
        missed
            .map(|problem| {
                self.without_waived_items(self.scoped.finding(problem).at(place()), items)
            })
            .collect()
    }

    /// The finding on the items that no waiver names; or, if those meet the limit, waived whole.
    fn without_waived_items(&self, mut finding: Finding, items: &UnitItems<'_, '_>) -> Finding {
        let (mut rest, mut used) = (items.clone(), BTreeSet::new());
        for (_, items) in &mut rest {
            items.retain(|item| {
                let Some(waiver) = self.waivers.over_item(&finding, item.place) else {
                    return true;
                };
                if item.figure.uncovered() > 0 {
                    used.insert(waiver);
                }
                false
            });
        }
        let mut shown = items;
        if !used.is_empty() {
            let waived = self.waivers.credit(&used);
            let still_missed = self.problems(figure_of(&rest));
            match still_missed.into_iter().find(|problem| problem.code() == finding.code()) {
                Some(problem) => (finding.problem, shown) = (problem, &rest),
                None => finding.waive(waived),
            }
        }
        if let Some(shortfall) = finding.problem.shortfall_mut() {
            shortfall.waived = figure_of(items).total - shortfall.figure.total;
        }
        finding.spans = shown
            .iter()
            .flat_map(|(touched, items)| touched.uncovered(self.limits.metric, items))
            .collect();
        finding
    }
}

fn figure_of(items: &UnitItems<'_, '_>) -> Figure {
    items.iter().flat_map(|(_, items)| items).map(|item| item.figure).sum()
}
