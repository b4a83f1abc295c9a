//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::issues::{Issue, issues};
use super::markdown::url_path;
use super::published::Verdict;
use crate::gate::Severity;

pub fn verdict(verdict: &Verdict, policy: Option<&str>) -> String {
    let codes: BTreeSet<String> =
        verdict.findings.iter().map(|finding| finding.code.name()).collect();
    let rules: Vec<Value> = codes.iter().map(|code| json!({"id": code, "shortDescription": {"text": format!("Coverage: {}", code.replace('-', " "))}})).collect();
    let notifications: Vec<Value> = verdict
        .error
        .iter()
        .map(|error| json!({"level": "error", "message": {"text": text(error)}}))
        .collect();
    super::json::document(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "covkeeper", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": verdict.error.is_none(), "toolExecutionNotifications": notifications}],
            "results": issues(verdict, policy).iter().map(result).collect::<Vec<_>>(),
        }],
    }))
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
