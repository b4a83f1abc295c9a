//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::issues::{Issue, issues};
use super::json::{Streamed, document};
use super::markdown::url_path;
use super::published::Verdict;
use crate::gate::Severity;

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
    let codes: BTreeSet<&str> =
        verdict.findings.iter().map(|finding| finding.code.name()).collect();
    let rules: Vec<Value> = codes.iter().map(|code| json!({"id": code, "shortDescription": {"text": format!("Coverage: {}", code.replace('-', " "))}})).collect();
    let notes = super::outline::disclosures(verdict).map(|note| ("note", note));
    let notifications = verdict.error.iter().map(|error| ("error", error.clone())).chain(notes);
    let notification =
        |(level, note): (&str, String)| json!({"level": level, "message": {"text": text(&note)}});
    let notifications: Vec<Value> = notifications.map(notification).collect();
    let run = Run {
        invocations: json!([{"executionSuccessful": verdict.error.is_none(), "toolExecutionNotifications": notifications}]),
        results: Streamed(|| issues(verdict, policy).map(|issue| result(&issue))),
        tool: json!({"driver": {"name": "covkeeper", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}),
    };
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    document(&Log { schema, runs: [run], version: "2.1.0" })
}

/// In a message, `[a](b)` would be a link.
fn text(message: &str) -> String {
    message.replace("](", "\\](")
}

fn result(issue: &Issue<'_>) -> Value {
    let level = match issue.finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Waived => "note",
    };
    let mut result = json!({
        "ruleId": issue.finding.code.name(),
        "level": level,
        "message": {"text": text(&issue.message)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": url_path(&issue.path)}, "region": {"startLine": issue.line}}}],
        "partialFingerprints": {"covkeeper/v1": issue.fingerprint},
    });
    if let Some(reason) = &issue.finding.reason {
        result["suppressions"] = json!([{"kind": "external", "justification": reason}]);
    }
    result
}
