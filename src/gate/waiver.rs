//! Waivers: findings that stay visible but no longer fail, and waivers that no longer earn a place.

use super::{Code, Evidence, Finding, Severity};
use crate::coverage::{Coverage, Query, Selected, select};
use crate::policy::{GlobIndex, Policy, Waiver};
use crate::symbol::Candidate;
use crate::wording::nearest;

/// These mean that nothing was checked, so a waiver written for a low figure must not hide them.
const ONLY_BY_CODE: [Code; 3] = [Code::NoData, Code::RuleMatchesNothing, Code::FunctionNotFound];

/// Unless `all_checked`, a waiver that shields nothing may be meant for a check that was skipped.
pub fn apply(
    policy: &Policy,
    evidence: &Evidence<'_>,
    all_checked: bool,
    findings: &mut Vec<Finding>,
) {
    if policy.waivers.is_empty() {
        return;
    }
    // A directory is matched as `src/io/`, so that `src/io/**` covers it too.
    let place = |finding: &Finding| {
        Some(format!("{}{}", finding.path.as_ref()?, if finding.directory { "/" } else { "" }))
    };
    let places: Vec<Option<String>> = findings.iter().map(place).collect();
    let mut sorted: Vec<&str> = places.iter().flatten().map(String::as_str).collect();
    sorted.sort_unstable();
    sorted.dedup();
    let index = GlobIndex::new(sorted);
    let mut files: Vec<usize> =
        findings.iter().filter_map(|finding| Some(finding.subject?.0)).collect();
    files.sort_unstable();
    files.dedup();

    let mut notices = Vec::new();
    for waiver in &policy.waivers {
        if let Some(until) = waiver.until.filter(|until| *until < evidence.today) {
            let message = format!(
                "the waiver for {} expired on {until}; its reason was `{}`",
                waiver.subject(),
                waiver.reason
            );
            notices.push(notice(Code::WaiverExpired, waiver, message));
            continue;
        }
        let queries: Vec<_> =
            waiver.function.iter().map(|pattern| Query { pattern, files: &files }).collect();
        let functions = select(&evidence.coverage.files, &queries).concat();
        let paths: Option<Vec<&str>> = waiver
            .path
            .as_ref()
            .map(|glob| index.matching(glob).iter().map(|&at| index.paths()[at]).collect());
        let (mut used, mut advice) = (false, "remove it".to_owned());
        for (finding, place) in findings.iter_mut().zip(&places) {
            let in_paths = |paths: &Vec<&str>| {
                place.as_deref().is_some_and(|place| paths.binary_search(&place).is_ok())
            };
            if paths.as_ref().is_none_or(in_paths)
                && fits(waiver, finding, evidence.coverage, &functions)
            {
                if waiver.code.is_none() && ONLY_BY_CODE.contains(&finding.code) {
                    advice = format!("to shield a `{0}`, add `code: {0}`", finding.code.name());
                    continue;
                }
                used = true;
                if finding.severity != Severity::Waived {
                    finding.severity = Severity::Waived;
                    finding.reason = Some(waiver.reason.clone());
                    finding.until = waiver.until.map(|day| day.to_string());
                }
            }
        }
        let may_be_for_skipped = !all_checked && waiver.function.is_none();
        if !used && !may_be_for_skipped {
            let message = format!("the waiver for {} shields nothing; {advice}", waiver.subject());
            let names = || policy.rules.iter().map(|rule| &*rule.name);
            let unknown_rule =
                waiver.rule.as_deref().filter(|name| !names().any(|known| known == *name));
            let suggestions = unknown_rule
                .and_then(|name| nearest(name, names()))
                .map(str::to_owned)
                .into_iter()
                .collect();
            notices.push(Finding { suggestions, ..notice(Code::WaiverUnused, waiver, message) });
        }
    }
    findings.append(&mut notices);
}

fn notice(code: Code, waiver: &Waiver, message: String) -> Finding {
    Finding {
        function: waiver.function.as_ref().map(ToString::to_string),
        ..Finding::new(code, Severity::Warning, message)
    }
}

/// Everything but the path. `functions` are those that the waiver's pattern selects, sorted.
fn fits(waiver: &Waiver, finding: &Finding, coverage: &Coverage, functions: &[Selected]) -> bool {
    let names_function =
        |pattern: &crate::symbol::Pattern| match (finding.subject, &finding.function) {
            // A waiver for one instance of a template doesn't shield the others.
            (Some((file, function)), _) => functions
                .binary_search_by_key(&(file, function), |one| (one.file, one.function))
                .is_ok_and(|at| {
                    let concerned = if finding.symbols.is_empty() {
                        &coverage.files[file].functions[function].symbols
                    } else {
                        &finding.symbols
                    };
                    concerned.iter().all(|symbol| functions[at].symbols.contains(symbol))
                }),
            (None, Some(name)) => {
                pattern.as_str() == name || pattern.fit(&Candidate::new(name)).is_some()
            }
            (None, None) => false,
        };
    (waiver.rule.is_none() || waiver.rule == finding.rule)
        && (waiver.metric.is_none() || waiver.metric == finding.metric)
        && waiver.function.as_ref().is_none_or(names_function)
        && waiver.code.as_ref().is_none_or(|code| *code == finding.code.name())
}
