//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::code_help::meaning_and_remedy;
use super::issues::{Issue, at_every_place};
use super::json::{Streamed, document};
use super::markdown::url_path;
use super::published::Verdict;
use crate::gate::{Code, Severity};
use crate::wording::{abridged, counted};

/// GitHub keeps no more of a run. It refuses over 25,000, or over 10 MB, which these stay well under.
const MOST_RESULTS: usize = 5000;
const LONGEST_MESSAGE: usize = 1000;

#[derive(Serialize)]
struct Log<R> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    runs: [Run<R>; 1],
    version: &'static str,
}

#[derive(Serialize)]
struct Run<R> {
    invocations: Value,
    results: R,
    tool: Value,
}

pub fn verdict(verdict: &Verdict, policy: Option<&str>) -> String {
    let codes: BTreeSet<Code> = verdict.findings.iter().map(|finding| finding.code).collect();
    let rules: Vec<Value> = codes.into_iter().map(rule).collect();
    let mut kept = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Waived] {
        let all = at_every_place(verdict, policy).enumerate();
        let own = all.filter(|(_, issue)| issue.finding.severity == severity);
        kept.extend(own.take(MOST_RESULTS - kept.len()));
    }
    kept.sort_by_key(|(at, _)| *at);
    let mut notes = Vec::from_iter(super::outline::disclosures(verdict).map(|note| ("note", note)));
    if kept.len() == MOST_RESULTS
        && let rest @ 1.. = at_every_place(verdict, policy).count() - MOST_RESULTS
    {
        notes.push((
            "warning",
            format!("{} left out; the JSON verdict has all", counted(rest, "more result")),
        ));
    }
    let notifications = verdict.error.iter().map(|error| ("error", error.clone())).chain(notes);
    let notification =
        |(level, note): (&str, String)| json!({"level": level, "message": {"text": text(&note)}});
    let notifications: Vec<Value> = notifications.map(notification).collect();
    let run = Run {
        invocations: json!([{"executionSuccessful": verdict.error.is_none(), "toolExecutionNotifications": notifications}]),
        results: Streamed(|| kept.iter().map(|(_, issue)| result(issue))),
        tool: json!({"driver": {"name": "covkeeper", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}),
    };
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    document(&Log { schema, runs: [run], version: "2.1.0" })
}

fn rule(code: Code) -> Value {
    let (meaning, remedy) = meaning_and_remedy(code);
    json!({
        "id": code.name(),
        "shortDescription": {"text": format!("Coverage: {}", code.name().replace('-', " "))},
        "fullDescription": {"text": meaning},
        "help": {"text": format!("{meaning} {remedy}")},
    })
}

/// In a message, `[a](b)` would be a link.
fn text(message: &str) -> String {
    message.replace("](", "\\](")
}

fn result(issue: &Issue<'_>) -> Value {
    let level = match issue.finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        // Code scanning ignores `suppressions`, and by default fails a check only on an error.
        Severity::Waived => "note",
    };
    let mut result = json!({
        "ruleId": issue.finding.code.name(),
        "level": level,
        "message": {"text": text(&abridged(&issue.message, LONGEST_MESSAGE))},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": url_path(&issue.path)}, "region": {"startLine": issue.line, "endLine": issue.end}}}],
        "partialFingerprints": {"covkeeper/v1": issue.fingerprint},
    });
    if let Some(reason) = &issue.finding.reason {
        result["suppressions"] = json!([{"kind": "external", "justification": reason}]);
    }
    result
}
