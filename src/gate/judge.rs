//! Runs every kind of check, and puts the verdict together.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::code::{Code, Severity, Status};
use super::evidence::{Baseline, BaselineSearch, Evidence, Piece, PullRequestCode};
use super::patch::Patch;
use super::problem::Problem;
use super::regression::Comparison;
use super::scoped::ScopedRule;
use super::unbuilt::Unbuilt;
use super::unmeasured::{self, Unmeasured};
use super::verdict::{ComparedBaseline, DirectoryResult, RuleResult, Skipped, Verdict};
use super::waiver::Waivers;
use super::{markers, missing, next, paths, require, size, threshold, weakened};
use crate::change::Change;
use crate::diagnostic::Result;
use crate::policy::{GlobIndex, Policy};

/// An error means that the policy needs evidence that could not be had.
pub fn judge(policy: &Policy, evidence: &Evidence<'_>) -> Result<Verdict> {
    let warnings = missing::costs(policy, evidence)?;
    let coverage = &evidence.coverage;
    let measured = GlobIndex::new(coverage.paths());
    let rules = size::scoped_rules(policy, coverage, &measured)?;
    let directory = |(path, figures): (&str, _)| DirectoryResult {
        path: path.to_owned(),
        figures,
        baseline: None,
    };
    let verdict = Verdict {
        commit: evidence.commit.present().cloned(),
        base: evidence.change.present().and_then(|since| since.base.clone()),
        root: evidence.root.clone(),
        totals: coverage.totals(),
        excluded: coverage.excluded(),
        directories: coverage.directories().into_iter().map(directory).collect(),
        warnings: [evidence.warnings.clone(), warnings].concat(),
        ..Verdict::default()
    };
    let mut judge =
        Judge { policy, evidence, rules: &rules, waivers: Waivers::new(policy, evidence), verdict };
    judge.reports(&measured)?;
    judge.change()?;
    judge.regressions()?;
    Ok(judge.finish())
}

struct Judge<'a> {
    policy: &'a Policy,
    evidence: &'a Evidence<'a>,
    rules: &'a [ScopedRule<'a>],
    waivers: Waivers<'a>,
    verdict: Verdict,
}

impl Judge<'_> {
    /// The checks that need neither a change nor a baseline.
    fn reports(&mut self, measured: &GlobIndex<'_>) -> Result<()> {
        let tracked = self.evidence.tracked().iter().map(String::as_str);
        let (policy, outlines) = (self.policy, self.evidence.outlines.present());
        let unmeasured = Unmeasured::among(tracked, policy, &self.evidence.coverage, outlines);
        let (mut suggestions_left, mut advice_left) = (paths::MOST_SUGGESTED, next::MOST_ADVISED);
        let verdict = &mut self.verdict;
        for (scoped, (met, unmet)) in self.rules.iter().zip(require::check(self.rules)?) {
            let mut result =
                RuleResult::of(scoped.rule, scoped.files().map(|file| &file.figures).sum());
            let mut missed = threshold::check(scoped, &result.figures);
            size::check_findings(verdict.findings.len() + missed.len() + unmet.len(), scoped.rule)?;
            next::advise(scoped, &mut missed, &mut advice_left);
            let unreported = unmeasured.under(scoped.rule);
            verdict.findings.extend(paths::check(scoped, measured, &mut suggestions_left));
            verdict.findings.extend(missed);
            verdict.findings.extend(unmet);
            verdict.findings.extend(unmeasured::check(scoped, &unreported));
            verdict.findings.extend(Unbuilt { policy, outlines }.under_rule(scoped));
            verdict.warnings.extend(paths::idle_negations(
                scoped.rule,
                measured,
                &unmeasured,
                &mut suggestions_left,
            ));
            (result.required, result.unmeasured) = (met, unreported.len());
            if scoped.rule.stands_alone() {
                mark_checked(scoped, &mut result);
            }
            verdict.rules.push(result);
            size::check_findings(verdict.findings.len(), scoped.rule)?;
        }
        verdict.findings.extend(markers::invalid(&self.evidence.coverage));
        verdict.unmeasured = unmeasured.count();
        Ok(())
    }

    fn change(&mut self) -> Result<()> {
        match &self.evidence.change {
            Piece::Present(since) => self.patch(&since.change)?,
            Piece::NotApplicable(reason)
                if self.policy.rules.iter().any(|rule| rule.patch.is_some()) =>
            {
                self.verdict.skipped.push(Skipped::Patch(*reason));
            }
            _ => {}
        }
        Ok(())
    }

    fn patch(&mut self, change: &Change) -> Result<()> {
        let patch = Patch::new(self.policy, self.evidence, change);
        let verdict = &mut self.verdict;
        verdict.patch = Some(patch.totals(&verdict.totals));
        (verdict.moved, verdict.uncovered) = (change.moved_lines(), patch.uncovered_lines());
        (verdict.patch_files, verdict.partial) = (patch.by_file(), patch.partial_lines());
        verdict.refactored = change.refactored_lines();
        let mut reported = HashSet::default();
        for (scoped, result) in self.rules.iter().zip(&mut verdict.rules) {
            let Some(limits) = &scoped.rule.patch else { continue };
            let (figures, findings) = patch.check(scoped, limits, &result.figures, &self.waivers);
            for finding in findings {
                // Several rules' patches may cover the same unmeasured code; a warning about it is said once.
                let place = || {
                    (
                        finding.place.path().map(str::to_owned),
                        finding.spans.first().map(|span| span.line),
                    )
                };
                let is_repeat =
                    matches!(finding.code(), Code::FileNotMeasured | Code::CodeNotMeasured)
                        && !reported.insert(place());
                if !is_repeat || finding.severity == Severity::Error {
                    verdict.findings.push(finding);
                }
            }
            result.patch = Some(figures);
            mark_checked(scoped, result);
            size::check_findings(verdict.findings.len(), scoped.rule)?;
        }
        Ok(())
    }

    fn regressions(&mut self) -> Result<()> {
        let mut comparing = self.rules.iter().filter(|scoped| scoped.rule.needs_baseline());
        match &self.evidence.baseline {
            Piece::Present(BaselineSearch::Found(baseline)) => self.compare(baseline)?,
            Piece::Present(BaselineSearch::Missing(why)) => {
                for scoped in comparing {
                    let problem = Problem::BaselineMissing(why.clone());
                    self.verdict
                        .findings
                        .push(scoped.finding_up_to(self.policy.baseline.missing, problem));
                }
            }
            Piece::NotApplicable(reason) if comparing.next().is_some() => {
                self.verdict.skipped.push(Skipped::Baseline(*reason))
            }
            _ => {}
        }
        Ok(())
    }

    fn compare(&mut self, baseline: &Baseline) -> Result<()> {
        let comparison = Comparison::new(self.policy, self.evidence, baseline);
        let verdict = &mut self.verdict;
        verdict.baseline = Some(ComparedBaseline {
            commit: baseline.commit.clone(),
            distance: baseline.distance,
            totals: baseline.coverage.totals(),
        });
        verdict.lost = comparison.lost_lines();
        let directories: HashMap<_, _> = baseline.coverage.directories().into_iter().collect();
        for directory in &mut verdict.directories {
            directory.baseline = directories.get(&*directory.path).copied();
        }
        let (paths, mut lacking) = (comparison.paths(), BTreeSet::new());
        for (scoped, result) in self.rules.iter().zip(&mut verdict.rules) {
            let compared = comparison.check(scoped, &paths, &self.waivers);
            result.baseline = Some(compared.figures);
            verdict.findings.extend(compared.findings);
            lacking.extend(compared.lacking);
            if scoped.rule.needs_baseline() {
                mark_checked(scoped, result);
            }
            size::check_findings(verdict.findings.len(), scoped.rule)?;
        }
        verdict.warnings.extend(comparison.incomplete(&lacking));
        Ok(())
    }

    fn finish(self) -> Verdict {
        let Judge { policy, evidence, rules, waivers, mut verdict } = self;
        let notices = waivers.apply(rules, &mut verdict.findings, verdict.skipped.is_empty());
        verdict.findings.extend(notices);
        // After the waivers, because a change must not be able to waive its own disclosure.
        let mut weakenings = markers::weakenings(policy, evidence);
        if let Some(base_policy) = evidence.base_policy.present() {
            weakenings.extend(weakened::check(base_policy, policy, evidence));
        }
        let findings = weakenings.into_iter().map(|own| weakened::finding(own, policy, evidence));
        verdict.findings.extend(findings);
        if let Some(PullRequestCode::CheckedOut { head, since_head }) =
            evidence.pull_request.present()
        {
            verdict.head = Some(head.clone());
            if let Some(change) = since_head.present() {
                verdict.number_as_in_head(change);
            }
        }
        verdict.conclude();
        verdict
    }
}

/// An optional rule that covers no file stays skipped.
fn mark_checked(scoped: &ScopedRule<'_>, result: &mut RuleResult) {
    if !scoped.indexes.is_empty() {
        result.status = Status::Passed;
    }
}
