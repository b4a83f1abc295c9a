//! Policy and evidence to a verdict. Nothing here reads a file, the clock or the network.

mod exclude;
mod explain;
mod finding;
mod paths;
mod require;
mod suggest;
mod threshold;
mod unmeasured;
mod verdict;
mod waiver;

use jiff::civil::Date;

use self::unmeasured::Unmeasured;
use crate::coverage::{Coverage, MeasuredFile};
use crate::policy::{GlobIndex, Policy, Rule};

pub use exclude::apply_exclusions;
pub use explain::{Bearing, bearing, exclusion_of};
pub use finding::{Code, Finding, Scope, Severity};
pub use suggest::similar_functions;
pub use verdict::{Directory, RuleResult, SCHEMA, Status, Verdict};

pub struct Evidence<'a> {
    /// With the policy's exclusions applied.
    pub coverage: &'a Coverage,
    /// The checkout's files, sorted.
    pub tracked: &'a [String],
    pub today: Date,
}

impl<'a> Evidence<'a> {
    pub fn new(coverage: &'a Coverage, tracked: &'a [String], today: Date) -> Self {
        Evidence { coverage, tracked, today }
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
    let unmeasured = Unmeasured::find(policy, evidence);
    let scope = |rule| Scoped { rule, coverage, indexes: measured.covered_by(&rule.paths) };
    let rules: Vec<Scoped<'_>> = policy.rules.iter().map(scope).collect();

    let mut verdict = Verdict::of(coverage);
    let mut suggestions_left = paths::MOST_SUGGESTED;
    for (scoped, (ran, required)) in rules.iter().zip(require::check(&rules)) {
        let mut result =
            RuleResult::of(scoped.rule, scoped.files().map(|file| &file.figures).sum());
        result.required = ran;
        let findings = &mut verdict.findings;
        findings.extend(paths::check(scoped, &measured, &mut suggestions_left));
        findings.extend(threshold::check(scoped, &result.metrics));
        findings.extend(required);
        let missing = unmeasured.under(scoped.rule);
        result.unmeasured = missing.len();
        findings.extend(unmeasured::check(scoped, &missing));
        verdict.warnings.extend(paths::idle_negations(scoped.rule, &measured, &unmeasured));
        if scoped.indexes.is_empty() {
            result.status = Status::Skipped;
        }
        verdict.rules.push(result);
    }
    verdict.unmeasured = unmeasured.count();
    waiver::apply(policy, evidence, &mut verdict.findings);
    verdict.conclude();
    verdict
}
