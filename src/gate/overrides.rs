//! Overrides: a label or a commit trailer that turns a pull request's errors into waived findings.

use super::code::{Code, Severity};
use super::verdict::Verdict;
use crate::diagnostic::{Warning, WarningCode};
use crate::policy::Overrides;

#[derive(Clone, Debug)]
pub enum Override {
    Label(String),
    Trailer { key: String, reason: String, commit: String },
}

#[derive(Default)]
pub struct OverrideSearch {
    /// What the base's policy allows, as far as it can count in this run.
    pub allowed: Overrides,
    pub found: Option<Override>,
    /// Why one may have been missed. It then doesn't count.
    pub obstacles: Vec<String>,
}

pub fn apply(search: &OverrideSearch, verdict: &mut Verdict) {
    let mut remaining = Vec::new();
    for finding in verdict.findings.iter_mut().filter(|own| own.severity == Severity::Error) {
        let is_lifted = match &search.found {
            Some(Override::Label(_)) => true,
            // Any author can write a trailer, but a label takes the right to triage.
            Some(Override::Trailer { .. }) => finding.code() != Code::PolicyWeakened,
            None => false,
        };
        if is_lifted {
            (finding.severity, finding.is_overridden) = (Severity::Waived, true);
            verdict.overridden_by.clone_from(&search.found);
        } else {
            remaining.push(finding.code());
        }
    }
    if remaining.is_empty() {
        return;
    }
    verdict.possible_overrides = search.allowed.clone();
    if remaining.contains(&Code::PolicyWeakened) {
        verdict.possible_overrides.trailer = None;
    }
    let warning = |text| Warning::new(WarningCode::OverrideUnavailable, text);
    verdict.warnings.extend(search.obstacles.iter().map(warning));
}
