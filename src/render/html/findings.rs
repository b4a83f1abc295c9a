//! The findings that the page lists, with the advice that the terminal gives.

use serde_json::{Value, json};

use crate::coverage::Metric;
use crate::render::function_name::quoted;
use crate::render::outline;
use crate::render::published::{Finding, Span, Target, Verdict};
use crate::wording::counted;

/// Shared evenly among the kinds of finding in each rule, so that no flood hides another failure.
const MOST_FINDINGS: usize = 5000;

/// The findings of one rule that have one severity.
pub struct Group<'a> {
    /// One of each kind, then a second of each, and so on. Never empty.
    pub listed: Vec<&'a Finding>,
    count: usize,
}

/// The gravest first.
pub fn select(verdict: &Verdict) -> Vec<Group<'_>> {
    let is_alike = |a: &Finding, b: &Finding| {
        (a.severity, outline::heading(a)) == (b.severity, outline::heading(b))
    };
    let ranked = Vec::from_iter(verdict.findings.chunk_by(is_alike).map(with_ranks));
    let mut ranks = Vec::from_iter(ranked.iter().flatten().map(|(rank, _)| *rank));
    ranks.sort_unstable();
    let first_cut = ranks.get(MOST_FINDINGS).map_or(usize::MAX, |&rank| rank.max(1));
    let mut groups = Vec::new();
    for mut findings in ranked {
        let count = findings.len();
        findings.retain(|(rank, _)| *rank < first_cut);
        findings.sort_by_key(|(rank, _)| *rank);
        groups.push(Group { listed: findings.into_iter().map(|(_, own)| own).collect(), count });
    }
    groups
}

/// Each with how many of its kind come before it.
fn with_ranks(findings: &[Finding]) -> Vec<(usize, &Finding)> {
    let mut seen = foldhash::HashMap::default();
    let mut ranked = Vec::new();
    for finding in findings {
        let kind = (finding.code.name(), finding.metric, finding.is_about_change());
        let count = seen.entry(kind).or_insert(0);
        ranked.push((*count, finding));
        *count += 1;
    }
    ranked
}

/// The rule, and the directory or owner, of a finding that is about several files' figure.
pub fn unit_of(finding: &Finding) -> Option<(&str, Option<&str>)> {
    let is_about_figure = finding.needed.is_some() && finding.spans.is_empty();
    if finding.directory || finding.path.is_none() && is_about_figure {
        return Some((
            finding.rule.as_deref()?,
            finding.path.as_deref().or(finding.owner.as_deref()),
        ));
    }
    None
}

impl Group<'_> {
    pub fn to_json(&self) -> Value {
        let first = self.listed[0];
        json!({
            "heading": outline::heading(first),
            "rule": first.rule,
            "severity": first.severity,
            "count": self.count,
            "findings": self.listed.iter().map(|own| entry(own)).collect::<Vec<_>>(),
        })
    }
}

fn entry(finding: &Finding) -> Value {
    let mut details = Vec::from_iter(outline::advice(finding));
    let mut next = Vec::new();
    match &finding.reason {
        Some(reason) => details.push(format!("{}: {reason}", outline::waiver_label(finding))),
        None => next.extend(finding.next.iter().map(|own| target(own, finding.metric))),
    }
    json!({
        "cause": finding.cause(),
        "remedy": finding.remedy,
        "details": details,
        "file": finding.file(),
        "unit": unit_of(finding),
        "metric": finding.metric,
        "isAboutChange": finding.is_about_change(),
        "line": finding.line,
        "next": next,
        "places": outline::grouped(&finding.spans).into_iter().map(place).collect::<Vec<_>>(),
    })
}

fn target(target: &Target, metric: Option<Metric>) -> Value {
    let mut text = format!("Test {}", quoted(&target.function));
    if let Some(metric) = metric.filter(|metric| *metric != Metric::Functions) {
        text += &format!(" for {}", counted(target.uncovered, metric.noun()));
    }
    json!({"text": text, "path": target.path, "line": target.line})
}

fn place(spans: &[Span]) -> Value {
    json!({
        "path": spans[0].path,
        "function": spans[0].function.as_deref().map(quoted),
        "ranges": spans.iter().map(|span| (span.line, span.end)).collect::<Vec<_>>(),
    })
}
