//! `require`: the named functions exist, ran, and have their bodies covered.

use std::collections::BTreeMap;

use super::suggest::{nearest_functions, overloads};
use super::threshold::{function_figure, judge};
use super::{Code, Finding, Scope, Scoped};
use crate::coverage::{Figure, MeasuredFile, Metric, Query, Selected, select};
use crate::policy::Requirement;
use crate::symbol::{Candidate, Name, common_spelling};
use crate::wording::{counted, plural};

/// Explaining a miss reads every name, so a policy that misses everywhere explains only the first.
const MOST_EXPLAINED: usize = 25;

/// For each rule: how many of its requirements are met, and the findings.
pub fn check(rules: &[Scoped<'_>]) -> Vec<(Option<Figure>, Vec<Finding>)> {
    let queries = rules.iter().flat_map(|scoped| {
        scoped
            .rule
            .require
            .iter()
            .map(|required| Query { pattern: &required.pattern, files: &scoped.indexes })
    });
    let files = rules.first().map_or(&[][..], |scoped| &scoped.coverage.files);
    let mut selections = select(files, &queries.collect::<Vec<_>>()).into_iter();
    let mut explanations = 0..MOST_EXPLAINED;
    let mut check_rule = |scoped: &Scoped<'_>| {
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
                [] => vec![missing(scoped, required, explanations.next().is_some())],
                selected => check_selected(scoped, required, selected),
            };
            met += Figure::of_one(found.is_empty());
            findings.extend(found);
        }
        let mut seen = foldhash::HashSet::default();
        findings.retain(|finding| seen.insert((finding.subject, finding.message.clone())));
        (Some(met).filter(|met| met.total > 0), findings)
    };
    rules.iter().map(&mut check_rule).collect()
}

fn check_selected(
    scoped: &Scoped<'_>,
    required: &Requirement,
    selected: &[Selected],
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut bodies = (usize::MAX, Vec::new());
    for one in selected {
        let (files, before) = (&scoped.coverage.files, findings.len());
        let file = &files[one.file];
        let name = std::cell::LazyCell::new(|| {
            common_spelling(&names(file, one).map(|(name, _)| name).collect::<Vec<_>>())
        });
        let place = |finding: Finding| {
            let symbols = if finding.symbols.is_empty() {
                one.symbols.clone()
            } else {
                finding.symbols.clone()
            };
            Finding { symbols, ..finding.in_function(files, (one.file, one.function), &name) }
        };
        let not_run = not_run(scoped, required, one, &name);
        // A function that never ran needs no second finding about its body.
        let ran = not_run
            .as_ref()
            .is_none_or(|finding| finding.hits != Some(0) || finding.total.is_some());
        findings.extend(not_run.map(place));
        for limits in &required.limits {
            if bodies.0 != one.file {
                bodies = (one.file, file.bodies());
            }
            match function_figure(file, one.function, bodies.1[one.function], limits.metric) {
                Some(figure) if ran => findings.extend(
                    judge(scoped, limits, Some(&name), Some(figure)).into_iter().map(place),
                ),
                Some(_) => {}
                None => {
                    let message = format!(
                        "`{}`: the reports don't give the {} of its body",
                        *name,
                        plural(limits.metric.noun())
                    );
                    findings.push(place(Finding {
                        metric: Some(limits.metric),
                        ..scoped.finding(Code::NoData, message)
                    }));
                }
            }
        }
        if required.any_function && findings.len() == before {
            return Vec::new();
        }
    }
    if required.any_function && selected.len() > 1 {
        let note = format!(
            "; one of the {} that `{}` matches is enough",
            selected.len(),
            required.pattern
        );
        findings.iter_mut().for_each(|finding| finding.message.push_str(&note));
    }
    findings
}

fn names(file: &MeasuredFile, selected: &Selected) -> impl Iterator<Item = (Name, u64)> {
    let symbols = selected.symbols.iter().map(|&index| file.data.symbols.get(index as usize));
    symbols.map(|symbol| (Name::parse(symbol.name), symbol.hits))
}

fn not_run(
    scoped: &Scoped<'_>,
    required: &Requirement,
    selected: &Selected,
    name: &impl std::ops::Deref<Target = String>,
) -> Option<Finding> {
    let (file, least) = (&scoped.coverage.files[selected.file], required.min_hits);
    let symbols = selected.symbols.iter().map(|&index| file.data.symbols.get(index as usize));
    let hits = symbols.fold(0_u64, |sum, symbol| sum.saturating_add(symbol.hits));
    let finding = |hits: u64, message| Finding {
        hits: Some(hits),
        limit: Some(least.into()),
        ..scoped.finding(Code::FunctionNotRun, message)
    };
    let ran = |hits: u64| match hits {
        0 => "never ran".to_owned(),
        _ => format!("ran {}, fewer than the {least} required", counted(hits, "time")),
    };
    if hits < least {
        return Some(finding(hits, format!("`{}` {}", **name, ran(hits))));
    }
    // Constructor variants and clones of one instance count together.
    let mut instances = BTreeMap::<String, (Vec<u32>, u64)>::new();
    for ((name, hits), &symbol) in required
        .all_instances
        .then(|| names(file, selected))
        .into_iter()
        .flatten()
        .zip(&selected.symbols)
    {
        let (symbols, sum) = instances.entry(name.to_string()).or_default();
        symbols.push(symbol);
        *sum = sum.saturating_add(hits);
    }
    let short: Vec<_> = instances.iter().filter(|(_, (_, hits))| *hits < least).collect();
    let fewest = short.iter().map(|(_, (_, hits))| *hits).min()?;
    let outcome =
        if least == 1 { "never ran".to_owned() } else { format!("ran fewer than {least} times") };
    let listed = crate::wording::listed(&short.iter().map(|(name, _)| name).collect::<Vec<_>>(), 3);
    let message = format!(
        "`{}`: {} of its {} instances {outcome}: {listed}",
        **name,
        short.len(),
        instances.len()
    );
    let (covered, total) = ((instances.len() - short.len()) as u64, instances.len() as u64);
    Some(Finding {
        covered: Some(covered),
        total: Some(total),
        needed: Some(total - covered),
        symbols: short.iter().flat_map(|(_, (symbols, _))| symbols.clone()).collect(),
        ..finding(fewest, message)
    })
}

fn missing(scoped: &Scoped<'_>, required: &Requirement, explain: bool) -> Finding {
    let pattern = &required.pattern;
    let finding = |code, message, suggestions| Finding {
        scope: Scope::Function,
        function: Some(pattern.to_string()),
        suggestions,
        ..scoped.finding(code, message)
    };
    if scoped
        .files()
        .all(|file| file.data.symbols.is_empty() && !file.has_detail(Metric::Functions))
    {
        let message =
            format!("`{pattern}` cannot be checked: the reports name no functions in these files");
        return Finding {
            metric: Some(Metric::Functions),
            ..finding(Code::NoData, message, Vec::new())
        };
    }
    let searched = || scoped.files().filter(move |_| explain);
    let mut excluded = searched()
        .flat_map(|file| file.excluded.iter().flat_map(|function| function.symbols(&file.data)));
    if excluded.any(|symbol| pattern.fit(&Candidate::new(symbol.name)).is_some()) {
        let message = format!("`{pattern}` is required, but `exclude.functions` leaves it out");
        return finding(Code::FunctionNotFound, message, Vec::new());
    }
    let overloads = overloads(pattern, searched());
    let has_overloads = !overloads.is_empty();
    let suggestions =
        if has_overloads { overloads } else { nearest_functions(pattern, searched()) };
    let unlisted: Figure = scoped.files().map(|file| file.unlisted).sum();
    if let Some(file) = scoped.files().find(|file| file.unlisted.total > 0) {
        let message = format!(
            "`{pattern}` is not listed, but the report counts {} that it doesn't name, as in `{}`; use the full report",
            counted(unlisted.total, "function"),
            file.name()
        );
        return finding(Code::FunctionUnknown, message, suggestions);
    }
    let everywhere: Vec<usize> = (0..scoped.coverage.files.len())
        .filter(|at| explain && scoped.indexes.binary_search(at).is_err())
        .collect();
    let elsewhere =
        select(&scoped.coverage.files, &[Query { pattern, files: &everywhere }]).concat();
    let message = match elsewhere.first() {
        _ if has_overloads => format!(
            "`{pattern}` names a function, but no overload fits; symbols don't record typedefs"
        ),
        Some(found) => format!(
            "`{pattern}` is not in this rule's paths, but in `{}`",
            scoped.coverage.files[found.file].name()
        ),
        None => format!("`{pattern}` is in no report: misspelt, renamed, inlined or not compiled"),
    };
    finding(Code::FunctionNotFound, message, suggestions)
}
