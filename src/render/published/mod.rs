//! The verdict as it is published: schema 1 of the JSON, with every sentence made.
//!
//! Add fields, never rename them. Every format is rendered from these types, because
//! `covkeeper comment` has only a saved file to go by.

mod finding;
mod overrides;
mod sentence;
mod suite;
mod weakening;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::excluded::{self, ByKey};
use crate::coverage::{Figure, Figures};
use crate::diagnostic::{Error, Warning};
use crate::gate::{self, Code, Severity, Status};

pub use finding::{Finding, Span, Target};
use overrides::{Override, PossibleOverrides};
pub use sentence::base_less;
pub use suite::{Suite, carried_note};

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
    pub baseline: Option<Baseline>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// The command that gives this result in a local checkout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(rename = "override", skip_serializing_if = "Option::is_none")]
    pub overridden_by: Option<Override>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub possible_overrides: PossibleOverrides,
    /// The rules that get a commit status, which are owed after exit code 2 as well.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub statuses: Vec<String>,
    #[serde(default)]
    pub totals: Figures,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub excluded: ByKey,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<Figures>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patch_files: Vec<PatchFile>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub refactored: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uncovered: Vec<Span>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub partial: Vec<Span>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<Span>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flaky: Vec<Span>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suites: Vec<Suite>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unmeasured: usize,
    /// These two are only for the page, which is never made from a saved verdict.
    #[serde(skip)]
    pub unmeasured_files: Vec<String>,
    #[serde(skip)]
    pub unmeasured_in_change: Vec<String>,
    #[serde(default)]
    pub directories: Vec<Directory>,
    #[serde(default)]
    pub rules: Vec<Rule>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(default)]
    pub warnings: Vec<Warning>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Baseline {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stale_suites: Vec<String>,
    #[serde(default)]
    pub totals: Figures,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PatchFile {
    pub path: String,
    pub metrics: Figures,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Directory {
    pub path: String,
    pub metrics: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Figures>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub name: String,
    #[serde(default)]
    pub paths: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suites: Vec<String>,
    pub status: Status,
    #[serde(default)]
    pub metrics: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<Figures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Figures>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub patch_only: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub minimums: BTreeMap<String, serde_json::Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<Figure>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unmeasured: usize,
    /// Only for the page.
    #[serde(skip)]
    pub patch_details: gate::PatchDetails,
}

impl From<gate::RuleResult> for Rule {
    fn from(rule: gate::RuleResult) -> Self {
        let minimums =
            rule.minimums.iter().map(|(metric, min)| (metric.key().to_owned(), min.to_json()));
        Rule {
            minimums: minimums.collect(),
            name: rule.name,
            paths: rule.paths,
            suites: rule.suites,
            status: rule.status,
            metrics: rule.figures,
            patch: rule.patch,
            baseline: rule.baseline,
            patch_only: rule.is_patch_only,
            required: rule.required,
            unmeasured: rule.unmeasured,
            patch_details: rule.patch_details,
        }
    }
}

impl Verdict {
    pub fn new(verdict: gate::Verdict, command: String) -> Self {
        let directories = verdict.directories.into_iter();
        let patch_files = verdict.patch_files.into_iter();
        let mut published = Verdict {
            schema: SCHEMA,
            passed: verdict.passed,
            error: None,
            commit: verdict.commit,
            head: verdict.head,
            base: verdict.base,
            baseline: verdict.baseline.map(|own| Baseline {
                commit: own.commit,
                distance: own.distance,
                stale_suites: own.stale_suites,
                totals: own.totals,
            }),
            root: verdict.root,
            command: Some(command),
            overridden_by: verdict.overridden_by.map(Override::from),
            possible_overrides: verdict.possible_overrides.into(),
            statuses: verdict.statuses,
            totals: verdict.totals,
            excluded: excluded::by_key(verdict.excluded),
            patch: verdict.patch,
            patch_files: patch_files.map(|(path, metrics)| PatchFile { path, metrics }).collect(),
            moved: verdict.moved,
            refactored: verdict.refactored,
            uncovered: verdict.uncovered.iter().map(Span::from).collect(),
            partial: verdict.partial.iter().map(Span::from).collect(),
            lost: verdict.lost.iter().map(Span::from).collect(),
            flaky: verdict.flaky.iter().map(Span::from).collect(),
            suites: verdict.suites.into_iter().map(Suite::from).collect(),
            skipped: verdict.skipped.into_iter().map(sentence::skipped).collect(),
            unmeasured: verdict.unmeasured.len(),
            unmeasured_files: verdict.unmeasured,
            unmeasured_in_change: verdict.unmeasured_in_change,
            directories: directories
                .map(|own| Directory {
                    path: own.path,
                    metrics: own.figures,
                    baseline: own.baseline,
                })
                .collect(),
            rules: verdict.rules.into_iter().map(Rule::from).collect(),
            findings: verdict.findings.iter().map(Finding::from).collect(),
            warnings: verdict.warnings,
        };
        published.tell_findings_of_overrides();
        published
    }

    /// Some formats show a finding alone, so it says what lifted it, or which label would.
    fn tell_findings_of_overrides(&mut self) {
        for finding in &mut self.findings {
            if finding.overridden {
                finding.reason = self.overridden_by.as_ref().map(|given| given.reason.clone());
            } else if finding.code == Code::PolicyWeakened
                && finding.severity == Severity::Error
                && self.possible_overrides.label.is_some()
            {
                let remedy = self.possible_overrides.after_weakening();
                finding.cause = Some(finding.message.clone());
                finding.message += &format!("; {remedy}");
                finding.remedy = Some(remedy);
            }
        }
    }

    /// What stands in for a verdict after exit code 2.
    pub fn undecided(error: &Error, commit: Option<&str>, head: Option<&str>) -> Self {
        Verdict {
            schema: SCHEMA,
            error: Some(error.to_string()),
            commit: commit.map(str::to_owned),
            head: head.map(str::to_owned),
            ..Verdict::default()
        }
    }

    /// A path of the verdict as the repository's host knows it.
    pub fn repository_path(&self, path: &str) -> String {
        match &self.root {
            Some(root) if !crate::spelling::is_absolute(path) => format!("{root}/{path}"),
            _ => path.to_owned(),
        }
    }

    /// Whether it failed, or the change has done anything to measured code, a figure or the policy.
    pub fn has_news(&self) -> bool {
        let has_moved = |now: &Figures, before: &Figures| {
            now.iter().any(|(metric, figure)| before.get(metric).is_some_and(|own| own != figure))
        };
        let has_directory_moved =
            |own: &Directory| own.baseline.is_some_and(|before| has_moved(&own.metrics, &before));
        !self.passed
            || self.overridden_by.is_some()
            || self.patch.is_some_and(|patch| patch.iter().any(|(_, figure)| figure.total > 0))
            || self.baseline.as_ref().is_some_and(|own| has_moved(&self.totals, &own.totals))
            || self.directories.iter().any(has_directory_moved)
            || !self.lost.is_empty()
            || self.findings.iter().any(Finding::is_about_change)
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
