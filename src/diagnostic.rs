//! Errors, which stop a run with exit code 2, and warnings about its input, which don't.

use std::fmt;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::spelling::without_verbatim;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why covkeeper could not decide: one problem, or all those of a policy.
#[derive(Clone, Debug)]
pub struct Error {
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub message: String,
    pub help: Option<String>,
    pub excerpt: Option<Excerpt>,
}

/// The place in a file to underline.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub path: String,
    pub source: Arc<str>,
    pub span: Range<usize>,
}

impl Excerpt {
    pub fn line(&self) -> usize {
        self.source[..self.span.start].matches('\n').count() + 1
    }
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Error { problems: vec![Problem { message: message.into(), help: None, excerpt: None }] }
    }

    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let cause = cause.to_string();
        let cause = cause.split(" (os error").next().unwrap_or(&cause);
        Error::new(format!("cannot {action} `{}`: {cause}", without_verbatim(path).display()))
    }

    /// Its first problem, without the advice, to quote in another sentence.
    pub fn cause(&self) -> String {
        let Some(problem) = self.problems.first() else { return String::new() };
        match &problem.excerpt {
            Some(excerpt) => format!("{}:{}: {}", excerpt.path, excerpt.line(), problem.message),
            None => problem.message.clone(),
        }
    }

    /// Says what to do next.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        if let Some(problem) = self.problems.last_mut() {
            problem.help = Some(help.into());
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.problems.iter().enumerate() {
            if index > 0 {
                writeln!(out)?;
            }
            if let Some(excerpt) = &problem.excerpt {
                write!(out, "{}:{}: ", excerpt.path, excerpt.line())?;
            }
            out.write_str(&problem.message)?;
            if let Some(help) = &problem.help {
                write!(out, "\nhelp: {help}")?;
            }
        }
        Ok(())
    }
}

/// Stored in snapshots as JSON.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Warning {
    pub code: WarningCode,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// Public names: add to them, never rename them. Warnings are shown in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WarningCode {
    BasePolicyUnavailable,
    BaselineCommitUnknown,
    BaselineIncomplete,
    BaselineMerged,
    BaselineReplaced,
    BaselineUnavailable,
    BaselinesNotPruned,
    ChangeUnavailable,
    CheckoutUnavailable,
    CodeownersInvalid,
    DiffMismatch,
    EmptyDiff,
    ExclusionMatchesNothing,
    FlakyUnavailable,
    FunctionNotFound,
    FunctionsUnlisted,
    HeadUnavailable,
    HistoryNotSaved,
    InvalidCount,
    LowerBound,
    MarkerInvalid,
    NoRules,
    NotThePullRequest,
    NotWritten,
    OverrideUnavailable,
    PageMissing,
    PathsLeftOut,
    ReportNotNamed,
    ReportOutdated,
    ReportStale,
    ReportUnmatched,
    SourceAbsent,
    SourceMismatch,
    SourceNotParsed,
    SuiteInputsIncomplete,
    UncommittedChanges,
    UnknownRecord,
    /// In a snapshot or a verdict that a later release wrote.
    #[serde(untagged)]
    Later(String),
}

impl Warning {
    pub fn new(code: WarningCode, message: impl Into<String>) -> Self {
        Warning { code, message: message.into(), path: None }
    }

    pub fn at(self, path: impl Into<String>) -> Self {
        Warning { path: Some(path.into()), ..self }
    }
}
