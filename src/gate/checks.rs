//! Runs every kind of check for the rules of one view.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::base_floor::{BaseFigures, has_code_to_judge};
use super::code::{Code, Severity, Status};
use super::evidence::{Baseline, BaselineSearch, Evidence, Piece};
use super::patch::Patch;
use super::problem::Problem;
use super::regression::Comparison;
use super::scoped::ScopedRule;
use super::suites::View;
use super::unbuilt::Unbuilt;
use super::unmeasured::{self, Unmeasured};
use super::verdict::{
    ComparedBaseline, DirectoryResult, PatchDetails, RuleResult, Skipped, Verdict,
};
use super::waiver::{WaiverUse, Waivers};
use super::{markers, next, paths, require, size, threshold};
use crate::change::Change;
use crate::diagnostic::Result;
use crate::policy::{GlobIndex, Limits, Policy, Rule};

/// The verdict so far, with waivers applied. `uses` gathers what each of those shielded.
pub fn of_view(
    policy: &Policy,
    evidence: &Evidence<'_>,
    view: View<'_>,
    uses: &mut Vec<WaiverUse>,
) -> Result<Verdict> {
    let measured = GlobIndex::new(view.coverage.paths());
    let rules = size::scoped_rules(policy, view, &measured, evidence.owners.present())?;
    let directory = |(path, figures): (&str, _)| DirectoryResult {
        path: path.to_owned(),
        figures,
        baseline: None,
    };
    let verdict = Verdict {
        totals: view.coverage.totals(),
        excluded: view.coverage.excluded(),
        directories: view.coverage.directories().into_iter().map(directory).collect(),
        ..Verdict::default()
    };
    let waivers = Waivers::new(policy, view, evidence.today)?;
    let mut checks = Checks { policy, evidence, view, rules: &rules, waivers, verdict };
    checks.reports(&measured)?;
    checks.change()?;
    checks.regressions()?;
    checks.waivers.apply(&rules, &mut checks.verdict.findings, uses)?;
    Ok(checks.verdict)
}

struct Checks<'a> {
    policy: &'a Policy,
    evidence: &'a Evidence<'a>,
    view: View<'a>,
    rules: &'a [ScopedRule<'a>],
    waivers: Waivers<'a>,
    verdict: Verdict,
}

impl Checks<'_> {
    /// The checks that need neither a change nor a baseline.
    fn reports(&mut self, measured: &GlobIndex<'_>) -> Result<()> {
        let tracked = self.evidence.tracked().iter().map(String::as_str);
        let (policy, outlines) = (self.policy, self.evidence.outlines.present());
        // Going through every tracked file once for each suite is slow, and only for a note.
        let is_whole = self.view.suites.is_empty();
        let asks = is_whole
            || self.rules.iter().any(|scoped| {
                scoped.rule.unmeasured.is_some() || !scoped.rule.paths.negative.is_empty()
            });
        let unmeasured =
            Unmeasured::among(tracked.filter(|_| asks), policy, self.view.coverage, self.evidence);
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
        if is_whole {
            verdict.findings.extend(markers::invalid(self.view.coverage));
        }
        verdict.unmeasured = unmeasured.paths();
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
        let patch = Patch::new(self.policy, self.evidence, self.view.coverage, change);
        let verdict = &mut self.verdict;
        verdict.patch = Some(patch.totals(&verdict.totals));
        (verdict.moved, verdict.uncovered) = (change.moved_lines(), patch.uncovered_lines());
        (verdict.patch_files, verdict.partial) = (patch.by_file(), patch.partial_lines());
        verdict.refactored = change.refactored_lines();
        verdict.unmeasured_in_change = patch.unmeasured_files();
        let mut reported = HashSet::default();
        let baseline =
            self.view.baseline.filter(|_| self.rules.iter().any(|own| own.rule.has_base_floor()));
        let bases = baseline.map(|baseline| BaseFigures::new(self.evidence, baseline));
        for (scoped, result) in self.rules.iter().zip(&mut verdict.rules) {
            let Some(limits) = &scoped.rule.patch else { continue };
            let base = bases
                .as_ref()
                .filter(|_| scoped.rule.has_base_floor())
                .and_then(|own| own.of(scoped));
            let (figures, findings) =
                patch.check(scoped, limits, &result.figures, base, &self.waivers);
            for Limits { metric, .. } in limits.limits.iter().filter(|own| own.below_base.is_some())
            {
                if base.is_some_and(|base| base.get(*metric).is_none())
                    && figures.get(*metric).is_some_and(|new| new.total > 0)
                {
                    let problem = Problem::BaselineLacksMetric(*metric);
                    verdict
                        .findings
                        .push(scoped.finding_up_to(self.policy.baseline.missing, problem));
                }
            }
            let count = |code| findings.iter().filter(|own| own.code() == code).count();
            result.patch_details = PatchDetails {
                base,
                unmeasured_files: count(Code::FileNotMeasured),
                unmeasured_regions: count(Code::CodeNotMeasured),
            };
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
        match &self.evidence.baseline {
            Piece::Present(BaselineSearch::Found(baseline)) => self.compare(baseline)?,
            Piece::Present(BaselineSearch::Missing(why)) => {
                for (scoped, result) in self.rules.iter().zip(&self.verdict.rules) {
                    if !depends_on_baseline(scoped.rule, result) {
                        continue;
                    }
                    let problem = Problem::BaselineMissing(why.clone());
                    self.verdict
                        .findings
                        .push(scoped.finding_up_to(self.policy.baseline.missing, problem));
                }
            }
            Piece::NotApplicable(reason) if self.policy.rules.iter().any(Rule::needs_baseline) => {
                self.verdict.skipped.push(Skipped::Baseline(*reason))
            }
            _ => {}
        }
        Ok(())
    }

    fn compare(&mut self, baseline: &Baseline) -> Result<()> {
        let Some(then) = self.view.baseline else { return Ok(()) };
        let comparison = Comparison::new(self.policy, self.evidence, baseline, self.view, then);
        let verdict = &mut self.verdict;
        verdict.baseline = Some(ComparedBaseline {
            commit: baseline.commit.clone(),
            distance: baseline.distance,
            stale_suites: comparison.stale_suites(),
            totals: then.totals(),
        });
        (verdict.lost, verdict.flaky) = (comparison.lost_lines(), comparison.flaky_spans());
        let directories: HashMap<_, _> = then.directories().into_iter().collect();
        for directory in &mut verdict.directories {
            directory.baseline = directories.get(&*directory.path).copied();
        }
        let (paths, mut lacking) = (comparison.paths(), BTreeSet::new());
        for (scoped, result) in self.rules.iter().zip(&mut verdict.rules) {
            let compared = comparison.check(scoped, &paths, &self.waivers);
            result.baseline = Some(compared.figures);
            if depends_on_baseline(scoped.rule, result) {
                verdict.findings.extend(compared.findings);
                lacking.extend(compared.lacking);
            }
            if scoped.rule.needs_baseline() {
                mark_checked(scoped, result);
            }
            size::check_findings(verdict.findings.len(), scoped.rule)?;
        }
        verdict.warnings.extend(comparison.incomplete(&lacking));
        Ok(())
    }
}

fn depends_on_baseline(rule: &Rule, result: &RuleResult) -> bool {
    rule.needs_baseline() || has_code_to_judge(rule, result.patch)
}

/// An optional rule that covers no file stays skipped.
fn mark_checked(scoped: &ScopedRule<'_>, result: &mut RuleResult) {
    if !scoped.indexes.is_empty() {
        result.status = Status::Passed;
    }
}
