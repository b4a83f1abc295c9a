//! What every presentation of a verdict says, whatever its markup.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::excluded;
use super::published::{Directory, Finding, Rule, Span, Verdict, carried_note};
use crate::coverage::{Figures, Metric, directory_of};
use crate::gate::{Code, Severity, Status};
use crate::policy::Per;
use crate::wording::{abridged, counted, listed, number};

/// `2 of 4 rules failed, 1 warning`.
pub fn outcome(verdict: &Verdict) -> String {
    let (failed, skipped) =
        (verdict.rules_with(Status::Failed), verdict.rules_with(Status::Skipped));
    let overridden = overridden_rules(verdict);
    let is_met = |rule: &&Rule| rule.status == Status::Passed && !overridden.contains(&*rule.name);
    let met = verdict.rules.iter().filter(is_met).count();
    let all = counted(verdict.rules.len(), "rule");
    let mut parts = vec![match failed {
        0 if met == verdict.rules.len() => format!("{all} met"),
        0 => format!("{} of {all} met", number(met as u64)),
        _ => format!("{} of {all} failed", number(failed as u64)),
    }];
    if !overridden.is_empty() {
        parts.push(format!("{} overridden", number(overridden.len() as u64)));
    }
    let of_no_rule =
        verdict.with_severity(Severity::Error).filter(|finding| finding.rule.is_none()).count();
    if of_no_rule > 0 {
        parts.push(counted(of_no_rule, "error"));
    }
    let (warnings, waived) = (verdict.count(Severity::Warning), verdict.count(Severity::Waived));
    parts.extend((skipped > 0).then(|| format!("{} skipped", number(skipped as u64))));
    parts.extend((warnings > 0).then(|| counted(warnings, "warning")));
    parts.extend((waived > 0).then(|| format!("{} waived", counted(waived, "finding"))));
    parts.join(", ")
}

/// The names of the rules that would have failed, whose status doesn't say so.
pub fn overridden_rules(verdict: &Verdict) -> HashSet<&str> {
    let lifted = verdict.findings.iter().filter(|finding| finding.overridden);
    lifted.filter_map(|finding| finding.rule.as_deref()).collect()
}

pub fn after_weakening(verdict: &Verdict) -> String {
    format!("The base's policy forbids that: {}.", verdict.possible_overrides.after_weakening())
}

pub fn override_note(verdict: &Verdict) -> Option<String> {
    let given = verdict.overridden_by.as_ref()?;
    Some(match &given.commit {
        Some(commit) => {
            let commit: String = commit.chars().take(7).collect();
            format!("Overridden by the trailer `{}` in `{commit}`: {}", given.name, given.reason)
        }
        None => format!("Overridden by the label `{}`.", given.name),
    })
}

/// The way through for a failure, unless what is said of a weakened policy gives it.
pub fn possible_override_note(verdict: &Verdict) -> Option<String> {
    let possible = &verdict.possible_overrides;
    let mut ways = Vec::new();
    if let Some(label) = &possible.label {
        ways.push(format!("have a maintainer add the label `{label}`"));
    }
    if let Some(key) = &possible.trailer {
        ways.push(format!("give a commit the trailer `{key}: the reason`"));
    }
    let is_said =
        verdict.with_severity(Severity::Error).any(|own| own.code == Code::PolicyWeakened);
    (!ways.is_empty() && !is_said).then(|| format!("To merge anyway, {}.", ways.join(", or ")))
}

/// The usual metrics where they are measured, and any other that the policy checks.
pub fn shown_metrics(verdict: &Verdict) -> Vec<Metric> {
    let is_checked = |metric: Metric| {
        verdict.rules.iter().any(|rule| rule.minimums.contains_key(metric.key()))
            || verdict.findings.iter().any(|finding| finding.metric == Some(metric))
    };
    let is_usual = |metric| matches!(metric, Metric::Lines | Metric::Functions | Metric::Branches);
    verdict
        .totals
        .iter()
        .map(|(metric, _)| metric)
        .filter(|&metric| is_usual(metric) || is_checked(metric))
        .collect()
}

/// The metrics worth a column: `symbols` only where it differs from `functions`.
pub fn distinct_metrics(totals: &Figures) -> Vec<Metric> {
    let repeats =
        |metric| metric == Metric::Symbols && totals.get(metric) == totals.get(Metric::Functions);
    totals.iter().map(|(metric, _)| metric).filter(|&metric| !repeats(metric)).collect()
}

/// At most `most` directories in path order, each with the worst finding in it.
///
/// Where some must go, those with findings stay, and then those with the most uncovered lines.
pub fn shown_directories(verdict: &Verdict, most: usize) -> Vec<(&Directory, Option<Severity>)> {
    let mut worst = HashMap::<&str, Severity>::default();
    for finding in verdict.findings.iter().filter(|finding| finding.severity != Severity::Waived) {
        if let Some(path) = finding.path.as_deref() {
            worst
                .entry(if finding.directory { path } else { directory_of(path) })
                .or_insert(finding.severity);
        }
    }
    let mut shown: Vec<_> =
        verdict.directories.iter().map(|own| (own, worst.get(&*own.path).copied())).collect();
    if shown.len() > most {
        shown.sort_by_key(|(directory, worst)| {
            let uncovered = directory.metrics.iter().next().map(|(_, figure)| figure.uncovered());
            (worst.unwrap_or(Severity::Waived), Reverse(uncovered))
        });
        shown.truncate(most);
        shown.sort_by_key(|(directory, _)| &directory.path);
    }
    shown
}

/// What a finding is listed under.
pub fn heading(finding: &Finding) -> &str {
    finding.rule.as_deref().unwrap_or(match finding.code {
        Code::PolicyWeakened => "this change weakens the policy",
        Code::MarkerInvalid => "markers",
        _ => "waivers",
    })
}

/// What a rule's limits are judged on.
pub fn unit(per: Per) -> &'static str {
    match per {
        Per::Total => "in total",
        Per::Directory { .. } => "for each directory",
        Per::Owner => "for each owner",
        Per::File => "for each file",
        Per::Function => "for each function",
    }
}

/// `src/cart.cpp:12`, where the message doesn't already say where.
pub fn location(finding: &Finding) -> Option<String> {
    let path = finding.path.as_ref().filter(|_| finding.function.is_some())?;
    Some(finding.line.map_or(path.clone(), |line| format!("{path}:{line}")))
}

/// The finding's suggestions as a sentence, with each in backticks.
pub fn advice(finding: &Finding) -> Option<String> {
    let names: Vec<_> = finding.suggestions.iter().map(|name| format!("`{name}`")).collect();
    if names.is_empty() {
        None
    } else if finding.overloads {
        Some(format!("its overloads: {}", names.join(", ")))
    } else {
        Some(format!("did you mean {}?", names.join(" or ")))
    }
}

/// `waived until 2027-03-01`.
pub fn waiver_label(finding: &Finding) -> String {
    if finding.overridden {
        return "overridden".to_owned();
    }
    finding.until.as_ref().map_or("waived".to_owned(), |day| format!("waived until {day}"))
}

/// Sentences on the code that is in no figure.
pub fn uncounted_notes(verdict: &Verdict) -> impl Iterator<Item = String> {
    unmeasured_note(verdict).into_iter().chain(excluded::note(&verdict.excluded))
}

fn unmeasured_note(verdict: &Verdict) -> Option<String> {
    let files = counted(verdict.unmeasured, "source file");
    let verb = if verdict.unmeasured == 1 { "is" } else { "are" };
    (verdict.unmeasured > 0).then(|| format!("{files} {verb} in no report, and so in no figure."))
}

pub fn refactored_note(verdict: &Verdict) -> Option<String> {
    let (count, how) = if verdict.refactored > verdict.moved {
        (verdict.refactored, "reformatted, moved or renamed")
    } else {
        (verdict.moved, "moved unchanged")
    };
    (count > 0).then(|| format!("{} {how}, and not counted as new.", counted(count, "line")))
}

/// What a format that lists only findings must say besides.
pub fn disclosures(verdict: &Verdict) -> impl Iterator<Item = String> {
    carried_note(&verdict.suites).into_iter().chain(flaky_note(verdict))
}

fn flaky_note(verdict: &Verdict) -> Option<String> {
    let place = |span: &Span| format!("{}:{}", span.path, range((span.line, span.end)));
    let places = listed(&Vec::from_iter(verdict.flaky.iter().map(place)), 10);
    (!verdict.flaky.is_empty()).then(|| format!("Flaky, and so not counted as lost: {places}."))
}

/// Sentences on the change and the baseline.
pub fn change_notes(verdict: &Verdict) -> Vec<String> {
    let mut notes = verdict.skipped.clone();
    notes.extend(carried_note(&verdict.suites));
    notes.extend(flaky_note(verdict));
    notes.extend(refactored_note(verdict));
    if let Some(baseline) = &verdict.baseline {
        let commit = baseline
            .commit
            .as_ref()
            .map(|commit| format!(" of `{}`", abridged(commit, 7).trim_end_matches('…')));
        let age = match baseline.distance {
            Some(0) => ", the base".to_owned(),
            Some(distance) => format!(", {} before the base", counted(distance, "commit")),
            None => String::new(),
        };
        notes.push(format!("Compared with the baseline{}{age}.", commit.unwrap_or_default()));
        if !baseline.stale_suites.is_empty() {
            let suites = listed(&baseline.stale_suites, 5);
            notes.push(format!(
                "It is stale for {suites}, where a regression may be another change's."
            ));
        }
    }
    notes
}

/// The change in percentage points, such as `+1.2`; `None` if there is none. It rounds away from
/// zero, so that a small drop never reads as nothing.
pub fn delta(now: &Figures, before: Option<&Figures>, metric: Metric) -> Option<String> {
    let (now, before) = (now.get(metric)?, before?.get(metric)?);
    let [gained, given] =
        [(now, before), (before, now)].map(|(a, b)| u128::from(a.covered) * u128::from(b.total));
    let scale = Some(u128::from(now.total) * u128::from(before.total))
        .filter(|scale| *scale > 0 && gained != given)?;
    let tenths = gained.abs_diff(given).saturating_mul(1000).div_ceil(scale);
    Some(format!("{}{}.{}", if gained > given { '+' } else { '-' }, tenths / 10, tenths % 10))
}

/// A rule's figures for its row: those of the changed code, if that is all that it is about.
pub fn rule_figures(rule: &Rule) -> (Figures, Option<Figures>) {
    if rule.patch_only {
        (rule.patch.unwrap_or_default(), None)
    } else {
        (rule.metrics, rule.baseline)
    }
}

/// Spans of one file and function together.
pub fn grouped(spans: &[Span]) -> Vec<&[Span]> {
    spans.chunk_by(|a, b| a.path == b.path && a.function == b.function).collect()
}

/// `12-15`, or `12`.
pub fn range((first, last): (u32, u32)) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

/// Whether a finding already lists these spans of lines.
pub fn is_listed(verdict: &Verdict, spans: &[Span]) -> bool {
    spans.is_empty() || verdict.findings.iter().any(|finding| finding.spans == spans)
}
