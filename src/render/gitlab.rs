//! GitLab's Code Quality report.

use serde_json::json;

use super::issues::at_every_place;
use super::json::{Streamed, document};
use super::published::Verdict;
use crate::gate::Severity;
use crate::policy::DEFAULT_PATHS;

pub fn verdict(verdict: &Verdict, policy: Option<&str>) -> String {
    let item = |check: &str,
                description: &str,
                severity,
                fingerprint: &str,
                path: &str,
                line: u32| {
        json!({"check_name": check, "description": description, "severity": severity, "fingerprint": fingerprint, "location": {"path": path, "lines": {"begin": line}}})
    };
    let of_issue = |issue: super::issues::Issue<'_>| {
        let severity = match issue.finding.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Waived => "info",
        };
        item(
            issue.finding.code.name(),
            &issue.message,
            severity,
            &issue.fingerprint,
            &issue.path,
            issue.line,
        )
    };
    // An empty report would read as a clean one.
    let undecided = verdict.error.iter().map(|error| {
        item(
            "could-not-decide",
            error,
            "blocker",
            "could-not-decide",
            policy.unwrap_or(DEFAULT_PATHS[0]),
            1,
        )
    });
    document(&Streamed(|| at_every_place(verdict, policy).map(of_issue).chain(undecided.clone())))
}
