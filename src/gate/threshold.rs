//! `min` and `max_uncovered`, judged on each unit of a rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Code, Finding, Scoped};
use crate::coverage::{Body, Figure, Figures, MeasuredFile, Metric, directory_of};
use crate::policy::{Limits, Per};
use crate::wording::{counted, number, plural};

pub fn check(scoped: &Scoped<'_>, total: &Figures) -> Vec<Finding> {
    if scoped.indexes.is_empty() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for limits in &scoped.rule.limits {
        let (metric, start) = (limits.metric, findings.len());
        let judge = |subject: Option<&str>, figure| judge(scoped, limits, subject, figure);
        match scoped.rule.per {
            Per::Total => findings.extend(judge(None, total.get(metric))),
            Per::Directory { depth } => {
                for (path, figures) in directories(scoped, depth) {
                    let placed = |finding| Finding {
                        path: Some(path.to_owned()),
                        directory: true,
                        ..finding
                    };
                    findings.extend(judge(Some(path), figures.get(metric)).into_iter().map(placed));
                }
            }
            Per::File => {
                for file in scoped.files() {
                    if file.path.ends_with('/') {
                        let message = format!(
                            "`{}`: a genhtml index has only this directory's total; name the whole site",
                            file.name()
                        );
                        findings.push(Finding {
                            metric: Some(metric),
                            ..scoped.finding(Code::NoData, message).in_file(file)
                        });
                        continue;
                    }
                    let figure = file.figures.get(metric);
                    findings.extend(
                        judge(Some(file.name()), figure)
                            .into_iter()
                            .map(|finding| finding.in_file(file)),
                    );
                }
            }
            Per::Function => scoped
                .indexes
                .iter()
                .for_each(|&index| findings.extend(each_function(scoped, limits, index))),
        }
        findings[start..].sort_by_key(|finding| Reverse(finding.needed));
    }
    findings
}

/// The directory that a file is judged with.
pub fn unit_of(path: &str, depth: Option<usize>) -> &str {
    let directory = directory_of(path);
    let mut cuts = directory.match_indices('/').map(|(at, _)| at).filter(|&at| at > 0);
    depth.and_then(|depth| cuts.nth(depth - 1)).map_or(directory, |at| &directory[..at])
}

fn directories<'a>(scoped: &Scoped<'a>, depth: Option<usize>) -> BTreeMap<&'a str, Figures> {
    let mut directories = BTreeMap::<_, Figures>::new();
    scoped.files().for_each(|file| {
        *directories.entry(unit_of(&file.path, depth)).or_default() += &file.figures
    });
    directories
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

fn each_function(scoped: &Scoped<'_>, limits: &Limits, index: usize) -> Vec<Finding> {
    let files = &scoped.coverage.files;
    let file = &files[index];
    let mut findings = Vec::new();
    let mut lacks_detail = !file.has_detail(Metric::Functions)
        && (file.functions.is_empty() || file.unlisted.total > 0);
    let places_some = file.functions.iter().any(|function| function.line > 0);
    for (at, body) in file.bodies().into_iter().enumerate() {
        // A lambda with no end line would be blamed for the rest of the function around it.
        let body =
            body.map(|body| if body.uncertain { Body { last: body.first, ..body } } else { body });
        match function_figure(file, at, body, limits.metric) {
            Some(figure) if !is_met(limits, figure) => {
                let name = file.functions[at].name(&file.data);
                let found = judge(scoped, limits, Some(&name), Some(figure));
                findings.extend(
                    found.into_iter().map(|finding| finding.in_function(files, (index, at), &name)),
                );
            }
            Some(_) => {}
            // Compilers put static initialisers on line 0; they have no body to judge.
            None => lacks_detail |= body.is_some() || !places_some,
        }
    }
    if lacks_detail {
        let message = format!(
            "`{}`: the reports don't give {} for each function",
            file.name(),
            plural(limits.metric.noun())
        );
        findings.push(Finding {
            metric: Some(limits.metric),
            ..scoped.finding(Code::NoData, message).in_file(file)
        });
    }
    findings
}

pub fn is_met(limits: &Limits, figure: Figure) -> bool {
    limits.min.is_none_or(|min| figure.needed_for(min) == 0 || figure.uncovered() <= limits.grace)
        && limits.max_uncovered.is_none_or(|most| figure.uncovered() <= most)
}

/// `3 more lines`.
pub fn more(count: u64, metric: Metric) -> String {
    counted(count, &format!("more {}", metric.noun()))
}

/// `subject` names the unit in the messages; the rule's total has none.
pub fn judge(
    scoped: &Scoped<'_>,
    limits: &Limits,
    subject: Option<&str>,
    figure: Option<Figure>,
) -> Vec<Finding> {
    if figure.is_some_and(|figure| is_met(limits, figure)) {
        return Vec::new();
    }
    let metric = limits.metric;
    let (subject, items) =
        (subject.map(|name| format!("`{name}`: ")).unwrap_or_default(), plural(metric.noun()));
    let Some(figure) = figure else {
        let message = format!("{subject}no report measures {items}; {}", how_to_measure(metric));
        return vec![Finding { metric: Some(metric), ..scoped.finding(Code::NoData, message) }];
    };
    let finding = |code, needed: u64, limit, text: String| {
        let message = format!("{subject}{text}; cover {}", more(needed, metric));
        (needed > 0).then(|| Finding {
            metric: Some(metric),
            covered: Some(figure.covered),
            total: Some(figure.total),
            limit: Some(limit),
            needed: Some(needed),
            ..scoped.finding(code, message)
        })
    };
    let below = limits.min.and_then(|min| {
        finding(
            Code::BelowThreshold,
            figure.needed_for(min).min(figure.uncovered().saturating_sub(limits.grace)),
            min.to_json(),
            format!("{items} at {figure}, below {min}"),
        )
    });
    let too_many = limits.max_uncovered.and_then(|most| {
        let uncovered = counted(figure.uncovered(), metric.noun());
        let text = format!(
            "{uncovered} of {} uncovered, above the limit of {}",
            number(figure.total),
            number(most)
        );
        finding(Code::TooManyUncovered, figure.uncovered().saturating_sub(most), most.into(), text)
    });
    below.into_iter().chain(too_many).collect()
}

fn how_to_measure(metric: Metric) -> &'static str {
    match metric {
        Metric::Branches => "switch on branch coverage (lcov: `--branch-coverage`)",
        Metric::Mcdc => "build with `-fcondition-coverage` or `-fcoverage-mcdc`",
        Metric::Regions => "only llvm-cov's JSON export has them",
        _ => "use a report format that has them, or drop this limit",
    }
}
