//! The gate's result. `render/published/` has the form in which it is shown and stored.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::code::{Code, Severity, Status};
use super::evidence::Reason;
use super::finding::{Finding, Place};
use super::overrides::Override;
use super::span::Span;
use crate::change::Change;
use crate::coverage::{Excluded, ExclusionKind, Figure, Figures, Metric, Percent};
use crate::diagnostic::Warning;
use crate::policy::{Overrides, Rule};

#[derive(Debug, Default)]
pub struct Verdict {
    pub passed: bool,
    pub commit: Option<String>,
    /// The pull request's own commit, if the verdict is about its code.
    pub head: Option<String>,
    pub base: Option<String>,
    pub baseline: Option<ComparedBaseline>,
    /// Where the root is in the repository, if not at its top.
    pub root: Option<String>,
    /// Absent unless it lifted an error.
    pub overridden_by: Option<Override>,
    /// What would lift the errors that remain.
    pub possible_overrides: Overrides,
    /// The rules that get a commit status.
    pub statuses: Vec<String>,
    pub totals: Figures,
    pub excluded: BTreeMap<ExclusionKind, Excluded>,
    /// The figures of the changed code; absent if no change was read.
    pub patch: Option<Figures>,
    /// The same for each file that has measured new code.
    pub patch_files: Vec<(String, Figures)>,
    /// How many lines were only moved.
    pub moved: u64,
    /// How many changed lines were not new, those among them.
    pub refactored: u64,
    /// Changed lines that didn't run.
    pub uncovered: Vec<Span>,
    /// Changed lines that ran, but with a branch that wasn't taken.
    pub partial: Vec<Span>,
    /// Lines outside the change that ran in the baseline and no longer do.
    pub lost: Vec<Span>,
    /// Those that did, and that earlier baselines show to come and go.
    pub flaky: Vec<Span>,
    pub suites: Vec<SuiteResult>,
    pub skipped: Vec<Skipped>,
    /// The source files that are in no report, sorted.
    pub unmeasured: Vec<String>,
    /// Those of them that have new code, sorted.
    pub unmeasured_in_change: Vec<String>,
    pub directories: Vec<DirectoryResult>,
    pub rules: Vec<RuleResult>,
    /// Failures first.
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub struct SuiteResult {
    pub name: String,
    pub is_carried: bool,
    /// The one that was really measured; unknown outside git.
    pub commit: Option<String>,
}

/// Checks of the policy that didn't apply to this run.
#[derive(Clone, Copy, Debug)]
pub enum Skipped {
    Patch(Reason),
    Baseline(Reason),
}

/// Its figures, here and in rules and directories, are those that its run had.
#[derive(Debug)]
pub struct ComparedBaseline {
    pub commit: Option<String>,
    pub distance: Option<u32>,
    /// Those whose inputs differ between it and the base.
    pub stale_suites: Vec<String>,
    pub totals: Figures,
}

/// The figures of the files directly in a directory.
#[derive(Debug)]
pub struct DirectoryResult {
    pub path: String,
    pub figures: Figures,
    pub baseline: Option<Figures>,
}

#[derive(Debug)]
pub struct RuleResult {
    pub name: String,
    pub paths: Vec<String>,
    pub suites: Vec<String>,
    pub status: Status,
    pub figures: Figures,
    pub patch: Option<Figures>,
    pub patch_details: PatchDetails,
    pub baseline: Option<Figures>,
    /// Whether it checks only changed code.
    pub is_patch_only: bool,
    pub minimums: Vec<(Metric, Percent)>,
    /// How many of its `require` entries are met.
    pub required: Option<Figure>,
    pub unmeasured: usize,
}

/// What a rule's `patch` came to, besides its figures.
#[derive(Clone, Copy, Debug, Default)]
pub struct PatchDetails {
    /// The figures that `min: base` stood for.
    pub base: Option<Figures>,
    /// These two count even what another rule has already reported.
    pub unmeasured_files: usize,
    pub unmeasured_regions: usize,
}

impl RuleResult {
    /// Skipped until one of its checks is made.
    pub(super) fn of(rule: &Rule, figures: Figures) -> Self {
        let mut paths = rule.paths.texts();
        if rule.paths.positive.is_empty() {
            paths.insert(0, "**".to_owned());
        }
        RuleResult {
            name: rule.name.clone(),
            paths,
            suites: rule.suites.clone(),
            status: Status::Skipped,
            figures,
            patch: None,
            patch_details: PatchDetails::default(),
            baseline: None,
            is_patch_only: !rule.stands_alone() && !rule.needs_baseline(),
            minimums: rule
                .limits
                .iter()
                .filter_map(|limits| Some((limits.metric, limits.min?)))
                .collect(),
            required: None,
            unmeasured: 0,
        }
    }
}

impl Verdict {
    /// Puts failures first, and derives each status from the findings.
    pub(super) fn conclude(&mut self) {
        let order: HashMap<_, _> =
            self.rules.iter().enumerate().map(|(at, rule)| (rule.name.as_str(), at)).collect();
        self.findings.sort_by_cached_key(|finding| {
            let rule = finding.rule.as_deref().and_then(|name| order.get(name)).copied();
            (finding.severity, finding.code() != Code::PolicyWeakened, rule.unwrap_or(usize::MAX))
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
        self.passed = self.findings.iter().all(|finding| finding.severity != Severity::Error);
        self.warnings.sort();
        self.warnings.dedup();
    }

    /// Coverage numbers lines as the merge commit does, and GitHub's annotations as the head does.
    pub(super) fn number_as_in_head(&mut self, since_head: &Change) {
        let edited: HashMap<_, _> = since_head
            .files
            .iter()
            .filter_map(|file| Some((file.path.as_deref()?, file)))
            .collect();
        let in_head = |path: &str, line: u32| match edited.get(path) {
            Some(file) if file.old_path == file.path => file.old_line(line),
            Some(_) => None,
            None => Some(line),
        };
        let renumber = |span: &mut Span| {
            span.head = in_head(&span.path, span.line).zip(in_head(&span.path, span.end))
        };
        let all = [&mut self.uncovered, &mut self.partial, &mut self.lost, &mut self.flaky];
        all.into_iter().flatten().for_each(renumber);
        for finding in &mut self.findings {
            finding.spans.iter_mut().for_each(renumber);
            if let Place::Function(function) = &mut finding.place {
                function.head_line = function.line.and_then(|line| in_head(&function.path, line));
            }
        }
    }
}
