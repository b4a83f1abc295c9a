//! Findings as the issue trackers of code hosts want them: each at one place, with a stable identity.

use super::published::{Finding, Span, Verdict};
use crate::policy::DEFAULT_PATHS;

pub struct Issue<'a> {
    pub finding: &'a Finding,
    pub message: String,
    pub path: String,
    pub line: u32,
    pub end: u32,
    /// The same from run to run while the problem is, whatever its figures and line numbers do.
    pub fingerprint: String,
}

/// Tells apart the issues that agree in all else by their order.
#[derive(Default)]
struct Fingerprints(foldhash::HashMap<String, u32>);

impl Fingerprints {
    fn next(&mut self, identity: String) -> String {
        let repeat = *self.0.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        format!("{:016x}", crate::text::stable_hash(format!("{identity}\0{repeat}").as_bytes()))
    }
}

/// Each finding at its first place. One that is about no one file is placed in the policy.
pub fn issues<'a>(
    verdict: &'a Verdict,
    policy: Option<&'a str>,
) -> impl Iterator<Item = Issue<'a>> {
    let mut fingerprints = Fingerprints::default();
    let issue = move |finding: &'a Finding| {
        let span = finding.spans.first();
        let path =
            finding.file().or(span.map(|span| &*span.path)).or(policy).unwrap_or(DEFAULT_PATHS[0]);
        let line = finding.line.or(span.map(|span| span.line)).unwrap_or(1).max(1);
        Issue {
            finding,
            message: message(finding),
            path: verdict.repository_path(path),
            line,
            end: span.filter(|span| span.line == line).map_or(line, |span| span.end),
            fingerprint: fingerprints.next(identity(finding)),
        }
    };
    verdict.findings.iter().map(issue)
}

/// Then each at all its other places, since hosts mark only one for an issue.
pub fn at_every_place<'a>(
    verdict: &'a Verdict,
    policy: Option<&'a str>,
) -> impl Iterator<Item = Issue<'a>> {
    let mut fingerprints = Fingerprints::default();
    let places = verdict.findings.iter().flat_map(|finding| {
        // A function's finding is first placed on the function itself.
        let is_placed = |span: &Span| finding.line.is_none_or(|line| line == span.line);
        let placed = usize::from(finding.spans.first().is_some_and(is_placed));
        finding.spans[placed..].iter().map(move |span| (finding, span))
    });
    let issue = move |(finding, span): (&'a Finding, &'a Span)| {
        let function = span.function.as_deref().unwrap_or("");
        Issue {
            finding,
            message: message(finding),
            path: verdict.repository_path(&span.path),
            line: span.line.max(1),
            end: span.end.max(1),
            fingerprint: fingerprints.next(format!(
                "{}\0{}\0{function}",
                identity(finding),
                span.path
            )),
        }
    };
    issues(verdict, policy).chain(places.map(issue))
}

/// Code hosts store what is made from this, so it must never change.
fn identity(finding: &Finding) -> String {
    let scope = format!("{:?}", finding.scope);
    let parts = [
        Some(finding.code.name()),
        Some(&*scope),
        finding.rule.as_deref(),
        finding.path.as_deref(),
        finding.function.as_deref(),
        finding.metric.map(|metric| metric.key()),
        finding.subject.as_deref(),
    ];
    parts.map(Option::unwrap_or_default).join("\0")
}

fn message(finding: &Finding) -> String {
    let mut message = finding.message.clone();
    if let Some(name) = &finding.rule {
        message += &format!(" (rule `{name}`)");
    }
    if let Some(reason) = &finding.reason {
        message += &format!("; {}: {reason}", super::outline::waiver_label(finding));
    }
    message
}
