//! `require`: the named functions exist, ran, and have their bodies covered.

use std::collections::BTreeMap;

use super::code::Scope;
use super::finding::{Alternatives, Finding, FunctionPlace, Place};
use super::problem::{Absence, Lack, Problem};
use super::scoped::ScopedRule;
use super::size;
use super::suggest::{nearest_functions, overloads};
use super::threshold::{function_figure, problems};
use crate::coverage::{Body, Figure, Function, MeasuredFile, Metric, Query, Selected, select};
use crate::diagnostic::Result;
use crate::policy::Requirement;
use crate::symbol::{Name, Pattern};

/// Explaining a miss reads every name, so a policy that misses everywhere explains only the first.
const MOST_EXPLAINED: usize = 25;

/// For each rule: how many of its requirements are met, and the findings.
pub fn check(rules: &[ScopedRule<'_>]) -> Result<Vec<(Option<Figure>, Vec<Finding>)>> {
    let queries = rules.iter().flat_map(|scoped| {
        scoped
            .rule
            .require
            .iter()
            .map(|required| Query { pattern: &required.pattern, files: &scoped.indexes })
    });
    let files = rules.first().map_or(&[][..], |scoped| &scoped.coverage.files);
    let mut selections = size::required_functions(files, &queries.collect::<Vec<_>>())?.into_iter();
    let mut explanations = 0..MOST_EXPLAINED;
    let mut all_found = 0;
    let mut check_rule = |scoped: &ScopedRule<'_>| {
        let (mut met, mut findings) = (Figure::default(), Vec::new());
        // A rule that covers no file has been reported, or is optional.
        for (required, selected) in scoped
            .rule
            .require
            .iter()
            .zip(selections.by_ref())
            .filter(|_| !scoped.indexes.is_empty())
        {
            let found = match &selected[..] {
                [] => {
                    let problem =
                        why_missing(scoped, &required.pattern, explanations.next().is_some());
                    vec![Finding { scope: Scope::Function, ..scoped.finding(problem) }]
                }
                selected => check_selected(scoped, required, selected),
            };
            met += Figure::of_one(found.is_empty());
            all_found += found.len();
            size::check_findings(all_found, scoped.rule)?;
            findings.extend(found);
        }
        Ok(((met.total > 0).then_some(met), without_repeats(findings)))
    };
    rules.iter().map(&mut check_rule).collect()
}

/// Several patterns may select one function.
fn without_repeats(findings: Vec<Finding>) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::new();
    let mut by_subject = foldhash::HashMap::<_, Vec<usize>>::default();
    for finding in findings {
        let subject = (
            finding.place.function().map(|function| function.id),
            finding.problem.unmatched_pattern().map(str::to_owned),
        );
        let alike = by_subject.entry(subject).or_default();
        if !alike.iter().any(|&at| kept[at] == finding) {
            alike.push(kept.len());
            kept.push(finding);
        }
    }
    kept
}

fn check_selected(
    scoped: &ScopedRule<'_>,
    required: &Requirement,
    selection: &[Selected],
) -> Vec<Finding> {
    let files = &scoped.coverage.files;
    let mut findings = Vec::new();
    for in_file in selection.chunk_by(|a, b| a.file == b.file) {
        let file = &files[in_file[0].file];
        let bodies = std::cell::LazyCell::new(|| file.bodies());
        for selected in in_file {
            let problems =
                function_problems(file, required, selected, || bodies[selected.function]);
            if required.any_function && problems.is_empty() {
                return Vec::new();
            }
            for (problem, symbols) in problems {
                let name = file.functions[selected.function]
                    .with_only(&file.data, |symbol| selected.symbols.contains(&symbol))
                    .name(&file.data);
                let place = FunctionPlace {
                    name,
                    symbols,
                    ..FunctionPlace::new(files, (selected.file, selected.function))
                };
                findings.push(scoped.finding(problem).at(Place::Function(place)));
            }
        }
    }
    if required.any_function && selection.len() > 1 {
        let alternatives =
            Alternatives { pattern: required.pattern.to_string(), count: selection.len() };
        findings.iter_mut().for_each(|finding| finding.alternatives = Some(alternatives.clone()));
    }
    findings
}

/// Each with the symbols that it is about.
fn function_problems(
    file: &MeasuredFile,
    required: &Requirement,
    selected: &Selected,
    body: impl Fn() -> Option<Body>,
) -> Vec<(Problem, Vec<u32>)> {
    let symbols = selected.symbols.iter().map(|&index| file.data.symbols.get(index as usize));
    let hits = symbols.fold(0_u64, |sum, symbol| sum.saturating_add(symbol.hits));
    let of_all = |problem| (problem, selected.symbols.clone());
    let mut found = Vec::new();
    if hits < required.min_hits {
        let source = file.functions[selected.function].in_source.as_ref();
        let unmeasured_exit = source.and_then(|source| source.unmeasured_exit);
        let required = required.min_hits;
        found.push(of_all(Problem::FunctionNotRun { hits, required, unmeasured_exit }));
    } else if required.all_instances {
        found.extend(instances_not_run(file, selected, required.min_hits));
    }
    for limits in &required.limits {
        match function_figure(file, selected.function, body(), limits.metric) {
            None => found
                .push(of_all(Problem::NoData { metric: limits.metric, lack: Lack::FigureOfBody })),
            // A function that never ran needs no second finding about its body.
            Some(_) if hits == 0 => {}
            figure => found.extend(problems(limits, figure).into_iter().map(of_all)),
        }
    }
    found
}

fn names(file: &MeasuredFile, selected: &Selected) -> impl Iterator<Item = (Name, u64)> {
    let symbols = selected.symbols.iter().map(|&index| file.data.symbols.get(index as usize));
    symbols.map(|symbol| (Name::parse(symbol.name), symbol.hits))
}

fn instances_not_run(
    file: &MeasuredFile,
    selected: &Selected,
    required: u64,
) -> Option<(Problem, Vec<u32>)> {
    // Constructor variants and clones of one instance count together.
    let mut by_name = BTreeMap::<String, (Vec<u32>, u64)>::new();
    for ((name, hits), &symbol) in names(file, selected).zip(&selected.symbols) {
        let (symbols, sum) = by_name.entry(name.to_string()).or_default();
        symbols.push(symbol);
        *sum = sum.saturating_add(hits);
    }
    let instances = by_name.len() as u64;
    by_name.retain(|_, (_, hits)| *hits < required);
    let fewest_hits = by_name.values().map(|(_, hits)| *hits).min()?;
    let symbols = by_name.values().flat_map(|(symbols, _)| symbols.clone()).collect();
    Some((
        Problem::InstancesNotRun {
            short: by_name.into_keys().collect(),
            instances,
            fewest_hits,
            required,
        },
        symbols,
    ))
}

fn why_missing(scoped: &ScopedRule<'_>, pattern: &Pattern, explain: bool) -> Problem {
    let not_found = |absence, suggestions| Problem::FunctionNotFound {
        pattern: pattern.to_string(),
        absence,
        suggestions,
    };
    let searched = || scoped.files().filter(move |_| explain);
    for file in searched() {
        if let Some(&(_, line)) =
            file.without_lines.iter().find(|(own, _)| own.is_named_by(pattern))
        {
            return not_found(
                Absence::NoLineOfItsOwn { path: file.name().to_owned(), line },
                Vec::new(),
            );
        }
    }
    if scoped
        .files()
        .all(|file| file.data.symbols.is_empty() && !file.has_detail(Metric::Functions))
    {
        return Problem::NoData {
            metric: Metric::Functions,
            lack: Lack::FunctionNames { pattern: pattern.to_string() },
        };
    }
    for file in searched() {
        let fits = |function: &&Function| function.is_named_by(pattern, &file.data);
        if let Some(function) = file.excluded.iter().find(fits) {
            return not_found(Absence::Excluded(file.exclusion_of(function)), Vec::new());
        }
    }
    let overloads = overloads(pattern, searched());
    let has_overloads = !overloads.is_empty();
    let suggestions =
        if has_overloads { overloads } else { nearest_functions(pattern, searched()) };
    if let Some(file) = scoped.files().find(|file| file.unlisted.total > 0) {
        let unlisted = scoped.files().map(|file| file.unlisted).sum::<Figure>().total;
        return Problem::FunctionUnknown {
            pattern: pattern.to_string(),
            unlisted,
            example: file.name().to_owned(),
            suggestions,
        };
    }
    if has_overloads {
        return not_found(Absence::NoOverloadFits, suggestions);
    }
    let files = &scoped.coverage.files;
    let others: Vec<usize> = (0..files.len()).filter(|&at| explain && !scoped.covers(at)).collect();
    match select(files, &[Query { pattern, files: &others }]).concat().first() {
        Some(found) => not_found(
            Absence::OutsideRule { path: files[found.file].name().to_owned() },
            suggestions,
        ),
        None => not_found(Absence::InNoReport, suggestions),
    }
}
