//! `min` and `max_uncovered`, judged on each unit of a rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::base_floor::BaseFloor;
use super::finding::{Finding, FunctionPlace, Place};
use super::problem::{Lack, Problem, Shortfall};
use super::scoped::{ScopedRule, Unit};
use super::size::MOST_FINDINGS;
use crate::coverage::{Body, Figure, Figures, MeasuredFile, Metric};
use crate::policy::{Limits, Per};

pub fn check(scoped: &ScopedRule<'_>, total: &Figures) -> Vec<Finding> {
    if scoped.indexes.is_empty() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for limits in &scoped.rule.limits {
        let start = findings.len();
        let mut judge = |figures: &Figures, place: &dyn Fn() -> Place| {
            for problem in problems(limits, figures.get(limits.metric)) {
                findings.push(scoped.finding(problem).at(place()));
            }
        };
        match scoped.rule.per {
            Per::Total => judge(total, &|| Place::Everywhere),
            Per::Directory { .. } | Per::Owner => {
                for (unit, figures) in units(scoped) {
                    judge(&figures, &|| unit.place());
                }
            }
            Per::File => {
                let (directories, files): (Vec<_>, Vec<_>) =
                    scoped.files().partition(|file| file.path.ends_with('/'));
                for file in files {
                    judge(&file.figures, &|| Place::of_file(file));
                }
                for directory in directories {
                    let problem =
                        Problem::NoData { metric: limits.metric, lack: Lack::FilesOfDirectory };
                    findings.push(scoped.finding(problem).at(Place::of_file(directory)));
                }
            }
            Per::Function => {
                for &index in &scoped.indexes {
                    findings.extend(each_function(scoped, limits, index));
                    // The caller refuses so many.
                    if findings.len() > MOST_FINDINGS {
                        return findings;
                    }
                }
            }
        }
        largest_gap_first(&mut findings[start..]);
    }
    findings
}

pub fn largest_gap_first(findings: &mut [Finding]) {
    findings.sort_by_key(|finding| Reverse(finding.problem.shortfall().map(|gap| gap.needed)));
}

fn units<'a>(scoped: &ScopedRule<'a>) -> BTreeMap<Unit<'a>, Figures> {
    let mut units = BTreeMap::<_, Figures>::new();
    for file in scoped.files() {
        for unit in scoped.units_of(&file.path) {
            *units.entry(unit).or_default() += &file.figures;
        }
    }
    units
}

/// A function's own figure; `None` where the reports don't place the metric's items in it.
pub fn function_figure(
    file: &MeasuredFile,
    function: usize,
    body: Option<Body>,
    metric: Metric,
) -> Option<Figure> {
    let function = &file.functions[function];
    match metric {
        Metric::Functions => Some(Figure::of_one(function.hits > 0)),
        Metric::Symbols => Some(function.symbol_figure(&file.data)),
        _ => body.and_then(|body| file.figure_within(metric, body.first, body.last)),
    }
}

/// Whether `per: function` can be judged on the file at all.
pub fn lists_functions(file: &MeasuredFile) -> bool {
    file.has_detail(Metric::Functions) || !file.functions.is_empty() && file.unlisted.total == 0
}

fn each_function(scoped: &ScopedRule<'_>, limits: &Limits, index: usize) -> Vec<Finding> {
    let files = &scoped.coverage.files;
    let file = &files[index];
    let mut findings = Vec::new();
    let mut lacks_detail = !lists_functions(file);
    let places_some = file.functions.iter().any(|function| function.line > 0);
    for (at, body) in file.bodies().into_iter().enumerate() {
        let Some(figure) = function_figure(file, at, body.map(Body::certain), limits.metric) else {
            // Compilers put static initialisers on line 0; they have no body to judge.
            lacks_detail |= body.is_some() || !places_some;
            continue;
        };
        for problem in problems(limits, Some(figure)) {
            findings.push(
                scoped.finding(problem).at(Place::Function(FunctionPlace::new(files, (index, at)))),
            );
        }
    }
    if lacks_detail {
        let problem = Problem::NoData { metric: limits.metric, lack: Lack::FiguresOfFunctions };
        findings.push(scoped.finding(problem).at(Place::of_file(file)));
    }
    findings
}

/// The limits that the figure misses.
pub fn problems(limits: &Limits, figure: Option<Figure>) -> Vec<Problem> {
    problems_with_base(limits, None, figure)
}

/// `base` is what its `min: base` comes to.
pub fn problems_with_base(
    limits: &Limits,
    base: Option<BaseFloor>,
    figure: Option<Figure>,
) -> Vec<Problem> {
    let metric = limits.metric;
    let Some(figure) = figure else { return vec![Problem::NoData { metric, lack: Lack::Metric }] };
    let shortfall = |needed| Shortfall { metric, figure, needed, waived: 0, next: Vec::new() };
    let mut problems = Vec::new();
    if let Some(minimum) = base.map(BaseFloor::percent).or(limits.min) {
        let needed = base.map_or_else(|| figure.needed_for(minimum), |base| base.needed_by(figure));
        let needed = needed.min(figure.uncovered().saturating_sub(limits.grace));
        if needed > 0 {
            problems.push(Problem::BelowThreshold { shortfall: shortfall(needed), minimum, base });
        }
    }
    if let Some(most) = limits.max_uncovered
        && figure.uncovered() > most
    {
        problems.push(Problem::TooManyUncovered {
            shortfall: shortfall(figure.uncovered() - most),
            most,
        });
    }
    problems
}
