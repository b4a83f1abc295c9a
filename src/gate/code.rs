//! The public names of findings and their classes: add to them, never rename them.

use serde::{Deserialize, Serialize};

use crate::policy::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(clippy::enum_variant_names, reason = "each is spelt as its public name")]
pub enum Code {
    BelowThreshold,
    TooManyUncovered,
    NoData,
    RuleMatchesNothing,
    FunctionNotRun,
    FunctionNotFound,
    FunctionUnknown,
    CoverageDropped,
    CoverageLost,
    FileNotMeasured,
    CodeNotMeasured,
    MarkerInvalid,
    BaselineMissing,
    PolicyWeakened,
    WaiverExpired,
    WaiverUnused,
    /// In a verdict that a later release wrote.
    #[serde(other)]
    Unknown,
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Code::BelowThreshold => "below-threshold",
            Code::TooManyUncovered => "too-many-uncovered",
            Code::NoData => "no-data",
            Code::RuleMatchesNothing => "rule-matches-nothing",
            Code::FunctionNotRun => "function-not-run",
            Code::FunctionNotFound => "function-not-found",
            Code::FunctionUnknown => "function-unknown",
            Code::CoverageDropped => "coverage-dropped",
            Code::CoverageLost => "coverage-lost",
            Code::FileNotMeasured => "file-not-measured",
            Code::CodeNotMeasured => "code-not-measured",
            Code::MarkerInvalid => "marker-invalid",
            Code::BaselineMissing => "baseline-missing",
            Code::PolicyWeakened => "policy-weakened",
            Code::WaiverExpired => "waiver-expired",
            Code::WaiverUnused => "waiver-unused",
            Code::Unknown => "unknown",
        }
    }
}

/// Ordered from worst to mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Waived,
}

impl From<Level> for Severity {
    fn from(level: Level) -> Self {
        match level {
            Level::Error => Severity::Error,
            Level::Warning => Severity::Warning,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Patch,
    Function,
    #[default]
    #[serde(other)]
    Total,
}

/// A rule's outcome, ordered from worst to mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Failed,
    Warned,
    Passed,
    #[serde(other)]
    Skipped,
}
