//! One thing that a check found. These types are published as JSON: add fields, never rename them.

use serde::{Deserialize, Deserializer, Serialize};

use crate::coverage::{Figure, MeasuredFile, Metric};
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
        serde_json::to_string(&self).unwrap_or_default().replace('"', "")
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    #[serde(default)]
    pub scope: Scope,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// A whole sentence, with the user's text in backticks.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(default, deserialize_with = "known_metric", skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covered: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<serde_json::Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needed: Option<u64>,
    /// `line` as the pull request's head numbers it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head_line: Option<u32>,
    /// The uncovered or lost code that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<super::Span>,
    /// The functions to test next.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<super::next::Target>,
    /// How often a required function ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hits: Option<u64>,
    #[serde(default)]
    pub suggestions: Vec<String>,
    /// The reason of the waiver that shields it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// Whether `path` is a directory, which can't be annotated like a file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub directory: bool,
    /// The indexes of the file and function in the coverage that was judged.
    #[serde(skip)]
    pub subject: Option<(usize, usize)>,
    /// The symbols of that function that it is about; empty for all of them.
    #[serde(skip)]
    pub symbols: Vec<u32>,
}

fn known_metric<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Metric>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.and_then(|key| Metric::from_key(&key)))
}

impl Finding {
    pub fn new(code: Code, severity: Severity, message: String) -> Self {
        Finding {
            code,
            severity,
            scope: Scope::Total,
            rule: None,
            message,
            path: None,
            line: None,
            function: None,
            metric: None,
            covered: None,
            total: None,
            limit: None,
            needed: None,
            head_line: None,
            spans: Vec::new(),
            next: Vec::new(),
            hits: None,
            suggestions: Vec::new(),
            reason: None,
            until: None,
            directory: false,
            subject: None,
            symbols: Vec::new(),
        }
    }

    pub fn figure(&self) -> Option<Figure> {
        Some(Figure::new(self.covered?, self.total?))
    }

    /// The file that it is about, if it is about one.
    pub fn file(&self) -> Option<&str> {
        self.path.as_deref().filter(|_| !self.directory)
    }

    pub(super) fn in_file(self, file: &MeasuredFile) -> Self {
        Finding { path: Some(file.name().to_owned()), directory: file.path.ends_with('/'), ..self }
    }

    pub(super) fn in_function(
        self,
        files: &[MeasuredFile],
        subject: (usize, usize),
        name: &str,
    ) -> Self {
        let file = &files[subject.0];
        Finding {
            scope: Scope::Function,
            line: Some(file.functions[subject.1].line).filter(|line| *line > 0),
            function: Some(name.to_owned()),
            subject: Some(subject),
            ..self.in_file(file)
        }
    }
}
