//! Policy and evidence to a verdict. Nothing here reads a file, the clock or the network.

mod exclude;
mod explain;
mod finding;
mod follow;
mod next;
mod patch;
mod paths;
mod ratchet;
mod regression;
mod require;
mod span;
mod suggest;
mod threshold;
mod unmeasured;
mod verdict;
mod waiver;
mod weakened;

use jiff::civil::Date;

use self::patch::Patch;
use self::regression::Comparison;
use self::unmeasured::Unmeasured;
use crate::change::Change;
use crate::coverage::{Coverage, MeasuredFile};
use crate::policy::{GlobIndex, Policy, Rule};

pub use exclude::apply_exclusions;
pub use explain::{Bearing, bearing, exclusion_of};
pub use finding::{Code, Finding, Scope, Severity};
pub use next::Target;
pub use ratchet::{floor_under, tightened};
pub use span::Span;
pub use suggest::similar_functions;
pub use unmeasured::extension;
pub use verdict::{Directory, RuleResult, SCHEMA, Status, Verdict};

pub struct Evidence<'a> {
    /// With the policy's exclusions applied.
    pub coverage: &'a Coverage,
    /// The checkout's files, sorted.
    pub tracked: &'a [String],
    pub today: Date,
    pub change: Given<&'a Change>,
    pub baseline: Given<Baseline<'a>>,
    /// The policy before the change, if the change edits it.
    pub base_policy: Option<&'a Policy>,
}

/// Evidence that a run may lack, with the reason.
pub enum Given<T> {
    Present(T),
    /// It doesn't apply to this run.
    Skipped(String),
    Missing(String),
}

impl<T> Given<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Given<U> {
        match self {
            Given::Present(value) => Given::Present(convert(value)),
            Given::Skipped(reason) => Given::Skipped(reason),
            Given::Missing(reason) => Given::Missing(reason),
        }
    }

    pub fn as_ref(&self) -> Given<&T> {
        match self {
            Given::Present(value) => Given::Present(value),
            Given::Skipped(reason) => Given::Skipped(reason.clone()),
            Given::Missing(reason) => Given::Missing(reason.clone()),
        }
    }

    fn present(&self) -> Option<&T> {
        if let Given::Present(value) = self { Some(value) } else { None }
    }
}

pub struct Baseline<'a> {
    /// With the policy's exclusions applied.
    pub coverage: &'a Coverage,
    /// From the baseline's own commit to now.
    pub change: Option<&'a Change>,
    pub commit: Option<String>,
    /// How many commits before the base it is.
    pub distance: Option<u32>,
}

impl<'a> Evidence<'a> {
    pub fn new(coverage: &'a Coverage, tracked: &'a [String], today: Date) -> Self {
        Evidence {
            coverage,
            tracked,
            today,
            change: Given::Skipped(String::new()),
            baseline: Given::Skipped(String::new()),
            base_policy: None,
        }
    }
}

/// A rule with the measured files that it covers.
struct Scoped<'a> {
    rule: &'a Rule,
    coverage: &'a Coverage,
    /// Sorted indexes into the coverage's files.
    indexes: Vec<usize>,
}

impl<'a> Scoped<'a> {
    fn files(&self) -> impl Iterator<Item = &'a MeasuredFile> + Clone {
        self.indexes.iter().map(|&index| &self.coverage.files[index])
    }

    fn finding(&self, code: Code, message: String) -> Finding {
        let finding = Finding::new(code, self.rule.severity.into(), message);
        Finding { rule: Some(self.rule.name.clone()), ..finding }
    }
}

pub fn judge(policy: &Policy, evidence: &Evidence<'_>) -> Verdict {
    let coverage = evidence.coverage;
    let measured = GlobIndex::new(coverage.paths());
    let unmeasured =
        Unmeasured::among(evidence.tracked.iter().map(String::as_str), policy, coverage);
    let scope = |rule| Scoped { rule, coverage, indexes: measured.covered_by(&rule.paths) };
    let rules: Vec<Scoped<'_>> = policy.rules.iter().map(scope).collect();

    let mut verdict = Verdict::of(coverage);
    let (mut suggestions_left, mut advice_left) = (paths::MOST_SUGGESTED, next::MOST_ADVISED);
    for (scoped, (ran, required)) in rules.iter().zip(require::check(&rules)) {
        let mut result =
            RuleResult::of(scoped.rule, scoped.files().map(|file| &file.figures).sum());
        result.required = ran;
        let findings = &mut verdict.findings;
        findings.extend(paths::check(scoped, &measured, &mut suggestions_left));
        let mut missed = threshold::check(scoped, &result.metrics);
        next::advise(scoped, &mut missed, &mut advice_left);
        findings.extend(missed);
        findings.extend(required);
        let missing = unmeasured.under(scoped.rule);
        result.unmeasured = missing.len();
        findings.extend(unmeasured::check(scoped, &missing));
        verdict.warnings.extend(paths::idle_negations(scoped.rule, &measured, &unmeasured));
        if scoped.indexes.is_empty() || !scoped.rule.stands_alone() {
            result.status = Status::Skipped;
        }
        verdict.rules.push(result);
    }
    verdict.unmeasured = unmeasured.count();
    judge_change(policy, evidence, &rules, &mut verdict);
    judge_regressions(policy, evidence, &rules, &mut verdict);
    waiver::apply(policy, evidence, verdict.skipped.is_empty(), &mut verdict.findings);
    // After the waivers, because a change must not be able to waive its own disclosure.
    verdict.findings.splice(
        ..0,
        evidence.base_policy.iter().flat_map(|old| weakened::check(old, policy, &measured)),
    );
    verdict.conclude();
    verdict
}

fn judge_change(
    policy: &Policy,
    evidence: &Evidence<'_>,
    rules: &[Scoped<'_>],
    verdict: &mut Verdict,
) {
    let change = match &evidence.change {
        Given::Present(change) => *change,
        Given::Skipped(reason) | Given::Missing(reason) => {
            let is_checked = policy.rules.iter().any(|rule| rule.patch.is_some());
            return verdict
                .skipped
                .extend(is_checked.then(|| format!("Patch checks were skipped: {reason}.")));
        }
    };
    let patch = Patch::new(evidence.coverage, change);
    let unmeasured = Unmeasured::among(patch.paths(), policy, evidence.coverage);
    verdict.patch = Some(patch.totals(&verdict.totals));
    (verdict.moved, verdict.uncovered) = (change.moved_lines(), patch.uncovered_lines());
    let mut reported = foldhash::HashSet::default();
    for (scoped, result) in rules.iter().zip(&mut verdict.rules) {
        let Some(limits) = &scoped.rule.patch else { continue };
        let (figures, mut findings) = patch.check(scoped, limits, &result.metrics, &unmeasured);
        // Several rules' patches may cover one unmeasured file; a warning about it is said once.
        findings.retain(|own| {
            own.code != Code::FileNotMeasured
                || reported.insert(own.path.clone())
                || own.severity == Severity::Error
        });
        (result.patch, result.status) =
            (Some(figures), if scoped.indexes.is_empty() { result.status } else { Status::Passed });
        verdict.findings.extend(findings);
    }
}

fn judge_regressions(
    policy: &Policy,
    evidence: &Evidence<'_>,
    rules: &[Scoped<'_>],
    verdict: &mut Verdict,
) {
    let mut comparing = rules.iter().filter(|scoped| scoped.rule.needs_baseline());
    let Some(baseline) = evidence.baseline.present() else {
        return match &evidence.baseline {
            Given::Missing(reason) => verdict.findings.extend(comparing.map(|scoped| {
                regression::missing(
                    scoped,
                    policy.baseline.missing,
                    format!("there is no baseline to compare with: {reason}"),
                )
            })),
            Given::Skipped(reason) => verdict.skipped.extend(
                comparing.next().map(|_| format!("Baseline checks were skipped: {reason}.")),
            ),
            Given::Present(_) => {}
        };
    };
    let comparison = Comparison::new(policy, evidence, baseline);
    verdict.baseline = Some(verdict::Compared {
        commit: baseline.commit.clone(),
        distance: baseline.distance,
        totals: comparison.totals(),
    });
    verdict.lost = comparison.lost_lines();
    let (index, directories) = (comparison.index(), comparison.directories());
    verdict
        .directories
        .iter_mut()
        .for_each(|directory| directory.baseline = directories.get(&*directory.path).copied());
    for (scoped, result) in rules.iter().zip(&mut verdict.rules) {
        let (figures, findings) = comparison.check(scoped, &index);
        result.baseline = Some(figures);
        if scoped.rule.needs_baseline() && !scoped.indexes.is_empty() {
            result.status = Status::Passed;
        }
        verdict.findings.extend(findings);
    }
}
