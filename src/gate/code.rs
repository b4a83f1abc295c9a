//! The public names of findings and their classes: add to them, never rename them.

use serde::{Deserialize, Serialize};

use crate::policy::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
    BaselineMissing,
    PolicyWeakened,
    WaiverExpired,
    WaiverUnused,
    /// In a verdict that a later release wrote.
    #[serde(other)]
    Unknown,
}

impl Code {
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().expect("a code is a string").to_owned()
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
