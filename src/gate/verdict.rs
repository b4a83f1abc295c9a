//! The gate's result. It is published as JSON and holds all that the comment is rendered from.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Finding, Severity};
use crate::coverage::{Coverage, Figure, Figures};
use crate::diagnostic::{Error, Warning};
use crate::policy::Rule;

/// Changes only if a field ever changes its meaning.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verdict {
    pub schema: u32,
    pub passed: bool,
    /// Why there is no result: the run ended with exit code 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The pull request's own commit. `commit` is then its merge with the base, or the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// Where the root is in the repository, if not at its top.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// The command that gives this result in a local checkout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(default)]
    pub totals: Figures,
    /// How many source files are in no report.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unmeasured: usize,
    #[serde(default)]
    pub directories: Vec<Directory>,
    #[serde(default)]
    pub rules: Vec<RuleResult>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(default)]
    pub warnings: Vec<Warning>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// The figures of the files directly in a directory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Directory {
    pub path: String,
    pub metrics: Figures,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleResult {
    pub name: String,
    #[serde(default)]
    pub paths: Vec<String>,
    pub status: Status,
    #[serde(default)]
    pub metrics: Figures,
    /// The rule's `min` for each metric that has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub minimums: BTreeMap<String, serde_json::Number>,
    /// How many of its `require` entries are met.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<Figure>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unmeasured: usize,
}

/// Ordered from worst to mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Failed,
    Warned,
    Passed,
    #[serde(other)]
    Skipped,
}

impl RuleResult {
    pub(super) fn of(rule: &Rule, metrics: Figures) -> Self {
        let minimums = rule
            .limits
            .iter()
            .filter_map(|limits| Some((limits.metric.key().to_owned(), limits.min?.to_json())));
        let mut paths = rule.paths.texts();
        if rule.paths.positive.is_empty() {
            paths.insert(0, "**".to_owned());
        }
        RuleResult {
            name: rule.name.clone(),
            paths,
            status: Status::Passed,
            metrics,
            minimums: minimums.collect(),
            required: None,
            unmeasured: 0,
        }
    }
}

impl Verdict {
    pub fn undecided(error: &Error) -> Self {
        Verdict { schema: SCHEMA, error: Some(error.to_string()), ..Verdict::default() }
    }

    pub(super) fn of(coverage: &Coverage) -> Self {
        let directory =
            |(path, metrics): (&str, Figures)| Directory { path: path.to_owned(), metrics };
        Verdict {
            schema: SCHEMA,
            totals: coverage.totals(),
            directories: coverage.directories().into_iter().map(directory).collect(),
            ..Verdict::default()
        }
    }

    /// Puts failures first, and derives each status from the findings.
    pub(super) fn conclude(&mut self) {
        self.findings.sort_by_key(|finding| finding.severity);
        let mut worst = HashMap::default();
        for finding in &self.findings {
            worst.entry(finding.rule.as_deref()).or_insert(finding.severity);
        }
        for rule in &mut self.rules {
            rule.status = match worst.get(&Some(rule.name.as_str())) {
                Some(Severity::Error) => Status::Failed,
                Some(Severity::Warning) => Status::Warned,
                _ => rule.status,
            };
        }
        self.passed = self.count(Severity::Error) == 0;
        self.warnings.sort();
        self.warnings.dedup();
    }

    /// A path of the verdict as the repository's host knows it.
    pub fn repository_path(&self, path: &str) -> String {
        match &self.root {
            Some(root) if !crate::repo::is_absolute(path) => format!("{root}/{path}"),
            _ => path.to_owned(),
        }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.with_severity(severity).count()
    }

    pub fn with_severity(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.severity == severity)
    }

    pub fn rules_with(&self, status: Status) -> usize {
        self.rules.iter().filter(|rule| rule.status == status).count()
    }
}
