//! Findings as the issue trackers of code hosts want them: each at one place, with a stable identity.

use super::published::{Finding, Verdict};
use crate::policy::DEFAULT_PATHS;

pub struct Issue<'a> {
    pub finding: &'a Finding,
    pub message: String,
    pub path: String,
    pub line: u32,
    /// The same from run to run while the problem is, whatever its figures and line numbers do.
    pub fingerprint: String,
}

/// A finding that is about no one file is placed in the policy.
pub fn issues<'a>(
    verdict: &'a Verdict,
    policy: Option<&'a str>,
) -> impl Iterator<Item = Issue<'a>> {
    let mut seen = foldhash::HashMap::<String, u32>::default();
    let issue = move |finding: &'a Finding| {
        let code = finding.code.name();
        let scope = format!("{:?}", finding.scope);
        let parts = [
            Some(code),
            Some(&*scope),
            finding.rule.as_deref(),
            finding.path.as_deref(),
            finding.function.as_deref(),
            finding.metric.map(|metric| metric.key()),
            finding.subject.as_deref(),
        ];
        let identity = parts.map(Option::unwrap_or_default).join("\0");
        let repeat = *seen.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        let span = finding.spans.first();
        let path =
            finding.file().or(span.map(|span| &*span.path)).or(policy).unwrap_or(DEFAULT_PATHS[0]);
        let rule =
            finding.rule.as_ref().map(|name| format!(" (rule `{name}`)")).unwrap_or_default();
        let waived = finding
            .reason
            .as_ref()
            .map(|reason| format!("; {}: {reason}", super::outline::waiver_label(finding)))
            .unwrap_or_default();
        Issue {
            finding,
            message: format!("{}{rule}{waived}", finding.message),
            path: verdict.repository_path(path),
            line: finding.line.or(span.map(|span| span.line)).unwrap_or(1).max(1),
            fingerprint: format!(
                "{:016x}",
                crate::text::stable_hash(format!("{identity}\0{repeat}").as_bytes())
            ),
        }
    };
    verdict.findings.iter().map(issue)
}
