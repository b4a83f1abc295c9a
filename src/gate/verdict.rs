//! The gate's result. It is published as JSON and holds all that the comment is rendered from.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Finding, Severity, Span};
use crate::change::Change;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Compared>,
    /// Where the root is in the repository, if not at its top.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// The command that gives this result in a local checkout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(default)]
    pub totals: Figures,
    /// The figures of the changed code; absent if no change was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<Figures>,
    /// How many lines were only moved.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub moved: u64,
    /// Changed lines that didn't run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uncovered: Vec<Span>,
    /// Lines outside the change that ran in the baseline and no longer do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<Span>,
    /// Sentences on which checks didn't apply to this run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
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

fn is_zero<T: Default + PartialEq>(count: &T) -> bool {
    *count == T::default()
}

/// The baseline. Its figures, here and in rules and directories, leave out what the change deleted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compared {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<u32>,
    #[serde(default)]
    pub totals: Figures,
}

/// The figures of the files directly in a directory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Directory {
    pub path: String,
    pub metrics: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Figures>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleResult {
    pub name: String,
    #[serde(default)]
    pub paths: Vec<String>,
    pub status: Status,
    #[serde(default)]
    pub metrics: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<Figures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Figures>,
    /// Whether it checks only changed code.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub patch_only: bool,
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
            patch: None,
            baseline: None,
            patch_only: !rule.stands_alone() && !rule.needs_baseline(),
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
        let directory = |(path, metrics): (&str, Figures)| Directory {
            path: path.to_owned(),
            metrics,
            baseline: None,
        };
        Verdict {
            schema: SCHEMA,
            totals: coverage.totals(),
            directories: coverage.directories().into_iter().map(directory).collect(),
            ..Verdict::default()
        }
    }

    /// Puts failures first, and derives each status from the findings.
    pub(super) fn conclude(&mut self) {
        let order: HashMap<_, _> =
            self.rules.iter().enumerate().map(|(at, rule)| (rule.name.clone(), at)).collect();
        self.findings.sort_by_cached_key(|finding| {
            let rule = finding.rule.as_ref().and_then(|name| order.get(name)).copied();
            (
                finding.severity,
                finding.code != super::Code::PolicyWeakened,
                rule.unwrap_or(usize::MAX),
            )
        });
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

    /// Whether it points at any line.
    pub fn has_lines(&self) -> bool {
        !self.uncovered.is_empty()
            || !self.lost.is_empty()
            || self.findings.iter().any(|own| own.line.is_some() || !own.spans.is_empty())
    }

    /// Coverage numbers lines as the merge commit does, and GitHub's annotations as the head does.
    pub fn number_as_in_head(&mut self, since_head: &Change) {
        let edited: HashMap<_, _> = since_head
            .files
            .iter()
            .filter_map(|file| Some((file.path.as_deref()?, file)))
            .collect();
        let in_head = |path: &str, line: u32| match edited.get(path) {
            Some(file) => file.old_line(line).filter(|_| file.old_path == file.path),
            None => Some(line),
        };
        let renumber = |span: &mut Span| {
            span.head = in_head(&span.path, span.line).zip(in_head(&span.path, span.end))
        };
        self.uncovered.iter_mut().chain(&mut self.lost).for_each(renumber);
        for finding in &mut self.findings {
            finding.spans.iter_mut().for_each(renumber);
            finding.head_line = finding
                .path
                .as_ref()
                .zip(finding.line)
                .and_then(|(path, line)| in_head(path, line));
        }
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
