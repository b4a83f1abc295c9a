//! A commit status for each rule that has `status: true`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::outline;
use super::published::{Rule, Verdict};
use super::terminal::printable;
use crate::gate::{Severity, Status};
use crate::wording::{abridged, plural};

/// GitHub's limits, less one for the ellipsis.
pub const LONGEST_DESCRIPTION: usize = 139;
const LONGEST_CONTEXT: usize = 254;

pub struct CommitStatus {
    pub context: String,
    pub state: State,
    pub description: String,
}

/// Ordered from best to worst.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Success,
    Failure,
    Error,
}

/// `label` tells this gate from the others on the same commit.
pub fn statuses(verdict: &Verdict, label: Option<&str>) -> Vec<CommitStatus> {
    let prefix = label.map_or("covkeeper".to_owned(), |label| format!("covkeeper/{label}"));
    let rules = BTreeMap::from_iter(verdict.rules.iter().map(|rule| (&*rule.name, rule)));
    let mut by_context = BTreeMap::<String, CommitStatus>::new();
    for name in &verdict.statuses {
        let (state, description) = match (&verdict.error, rules.get(&**name)) {
            (Some(error), _) => {
                (State::Error, format!("Could not decide: {}", error.lines().next().unwrap_or("")))
            }
            (None, Some(rule)) => outcome(verdict, rule),
            // It may only have been renamed, so nothing less than the whole gate stands in for it.
            (None, None) if verdict.passed => {
                (State::Success, "The change removes this rule, and the gate passed".to_owned())
            }
            (None, None) => {
                (State::Failure, "The change removes this rule, and the gate failed".to_owned())
            }
        };
        let context = line(&format!("{prefix}/{name}"), LONGEST_CONTEXT);
        // GitHub takes names that differ only in case for one, and keeps the last.
        let key = context.to_lowercase();
        if by_context.get(&key).is_none_or(|other| other.state < state) {
            let description = line(&description.replace('`', ""), LONGEST_DESCRIPTION);
            by_context.insert(key, CommitStatus { context, state, description });
        }
    }
    by_context.into_values().collect()
}

fn outcome(verdict: &Verdict, rule: &Rule) -> (State, String) {
    let own = || verdict.findings.iter().filter(|own| own.rule.as_ref() == Some(&rule.name));
    let first = |severity| own().find(|finding| finding.severity == severity);
    if rule.status == Status::Failed || first(Severity::Error).is_some() {
        let message = first(Severity::Error).map_or("Failed", |finding| &finding.message);
        return (State::Failure, message.to_owned());
    }
    // Such as a new exclusion, which may be all that lets this rule pass.
    let mut of_policy = verdict.findings.iter().filter(|finding| finding.rule.is_none());
    if let Some(finding) = of_policy.find(|finding| finding.severity == Severity::Error) {
        return (State::Failure, finding.message.clone());
    }
    let description = if let Some(finding) = own().find(|finding| finding.overridden) {
        format!("Overridden: {}", finding.cause())
    } else if let Some(finding) = first(Severity::Warning) {
        format!("Warning: {}", finding.message)
    } else if rule.status == Status::Skipped {
        "Skipped: it doesn't apply to this run".to_owned()
    } else {
        let new = if rule.patch_only { "new " } else { "" };
        match outline::rule_figures(rule).0.iter().find(|(_, figure)| figure.total > 0) {
            Some((metric, figure)) => format!("Passed: {new}{} at {figure}", plural(metric.noun())),
            None => "Passed".to_owned(),
        }
    };
    (State::Success, description)
}

/// GitHub refuses characters that take four bytes.
fn line(text: &str, longest: usize) -> String {
    abridged(&printable(text).replace(|c: char| c.len_utf8() == 4, "\u{fffd}"), longest)
}
