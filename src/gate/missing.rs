//! What a missing piece of evidence costs: the verdict if the policy needs it, else a warning.

use super::evidence::{Cause, Evidence, Piece, PullRequestCode, Reason};
use super::misfit::StaleReport;
use super::misplaced;
use crate::change::Unshown;
use crate::coverage::Coverage;
use crate::diagnostic::{Error, Result, Warning, WarningCode};
use crate::policy::{GlobIndex, Policy, Rule};

pub fn costs(policy: &Policy, evidence: &Evidence<'_>) -> Result<Vec<Warning>> {
    // Listed in full, so that a new piece can't be added without a cost.
    let Evidence {
        coverage,
        by_suites: _,
        parts: _,
        suites: _,
        warnings: _,
        has_checkout_file: _,
        unplaced_namesakes: _,
        stale_reports,
        changed_marks: _,
        today: _,
        root: _,
        commit,
        tracked,
        outlines,
        change,
        base_policy,
        owners,
        baseline,
        past,
        pull_request,
        // One that can't be had doesn't count.
        overrides: _,
    } = evidence;
    let any_rule = |test: fn(&Rule) -> bool| policy.rules.iter().any(test);
    let compares = any_rule(Rule::uses_baseline);
    let mut costs = Costs::default();

    costs.about_checkout(pull_request, evidence)?;
    match change {
        Piece::Unavailable(Cause::Untold(error)) => {
            if any_rule(|rule| rule.patch.is_some())
                || policy.forbids_weakening
                || compares && !compares_without_change(evidence)
            {
                return Err(error.clone());
            }
            if compares {
                costs.warn(
                    WarningCode::ChangeUnavailable,
                    "taking the sources to be unchanged",
                    error,
                );
            }
        }
        _ => costs.about(
            change,
            any_rule(Rule::needs_change) || policy.forbids_weakening,
            WarningCode::ChangeUnavailable,
            "the change",
        )?,
    }
    costs.about(baseline, compares, WarningCode::BaselineUnavailable, "the baseline")?;
    // That can only fail a change, never pass one.
    if let Piece::Unavailable(cause) = past {
        let consequence = "no item counts as flaky, since the earlier baselines can't be had";
        costs.warn(WarningCode::FlakyUnavailable, consequence, cause.error());
    }
    let needs_files = any_rule(|rule| rule.unmeasured.is_some())
        || compares && evidence.baseline().is_some()
        || any_rule(Rule::needs_change)
            && evidence.change().is_some_and(|change| !change.unshown.is_empty());
    costs.about(
        tracked,
        needs_files,
        WarningCode::CheckoutUnavailable,
        "the list of the checkout's files",
    )?;
    // They are read only for a check that needs them.
    costs.about(outlines, true, WarningCode::CheckoutUnavailable, "the sources")?;
    costs.about(owners, true, WarningCode::CheckoutUnavailable, "CODEOWNERS")?;
    costs.about_stale(stale_reports, any_rule(Rule::needs_change))?;
    costs.about(commit, false, WarningCode::CheckoutUnavailable, "the commit's id")?;
    if let Piece::Unavailable(cause) = base_policy {
        let consequence = "the change may weaken the policy, whose earlier version can't be read";
        if policy.forbids_weakening {
            return Err(Error::new(format!("{consequence}: {}", cause.error().cause())).help(
                "`weakening: error` needs it; if this change repairs it, have a maintainer merge it over this check",
            ));
        }
        costs.warn(WarningCode::BasePolicyUnavailable, consequence, cause.error());
    }
    for change in [evidence.change(), evidence.change_since_baseline()].into_iter().flatten() {
        refuse_unshown(policy, coverage, change.unshown.iter())?;
        if let Some(baseline) = evidence.baseline() {
            // A submodule that is still there may have dropped out of the reports.
            let remaining =
                change.unshown.iter().filter(|unshown| evidence.is_tracked(&unshown.path));
            refuse_unshown(policy, &baseline.coverage, remaining)?;
        }
    }
    if let Some(change) = evidence.change() {
        misplaced::refuse(policy, evidence, change)?;
    }
    Ok(costs.warnings)
}

#[derive(Default)]
struct Costs {
    warnings: Vec<Warning>,
}

impl Costs {
    fn about<T>(
        &mut self,
        piece: &Piece<T>,
        is_needed: bool,
        code: WarningCode,
        name: &str,
    ) -> Result<()> {
        let Piece::Unavailable(cause) = piece else { return Ok(()) };
        if is_needed {
            return Err(cause.error().clone());
        }
        self.warn(
            code,
            &format!("going on without {name}, which the policy doesn't need"),
            cause.error(),
        );
        Ok(())
    }

    fn warn(&mut self, code: WarningCode, consequence: &str, error: &Error) {
        self.warnings.push(Warning::new(code, format!("{consequence}: {}", error.cause())));
    }

    /// Lines that a stale report lacks look like comments, and would pass any limit on the change.
    fn about_stale(&mut self, reports: &[StaleReport], needs_change: bool) -> Result<()> {
        for stale in reports {
            if needs_change && !stale.is_generator_input {
                return Err(Error::new(format!("{} (report-stale)", stale.message()))
                    .help("delete the old coverage data and run the tests again; if the file is rewritten before it is measured, put it under `exclude`"));
            }
            self.warnings.push(stale.warning());
        }
        Ok(())
    }

    /// The job's status shows on the pull request, so other code must not turn it green by mistake.
    fn about_checkout(
        &mut self,
        code: &Piece<PullRequestCode>,
        evidence: &Evidence<'_>,
    ) -> Result<()> {
        let error = match code {
            Piece::NotApplicable(_) => return Ok(()),
            Piece::Present(PullRequestCode::CheckedOut { since_head, .. }) => {
                if let Piece::Unavailable(cause) = since_head {
                    let consequence = "the checkout can't be compared with the pull request's head, so lines are numbered as they are here";
                    self.warn(WarningCode::HeadUnavailable, consequence, cause.error());
                }
                return Ok(());
            }
            Piece::Present(PullRequestCode::NotCheckedOut { head }) => Error::new(format!(
                "the checkout is not the pull request's code, which is at {head}"
            ))
            .help(
                "run under a `pull_request` event, and let actions/checkout choose the commit; \
                     or pass `--base none` to judge this checkout, and post nothing",
            ),
            Piece::Unavailable(cause) => cause.error().clone(),
        };
        let is_deliberate = match &evidence.change {
            Piece::NotApplicable(Reason::BaseNone) => true,
            Piece::Present(since) => since.base.is_none(),
            _ => false,
        };
        if !is_deliberate {
            return Err(error);
        }
        self.warn(WarningCode::NotThePullRequest, "this verdict is not the pull request's", &error);
        Ok(())
    }
}

/// A baseline that the user named can be compared file by file, unless a file is gone: only the
/// change can say whether that was deleted, or renamed and no longer runs.
fn compares_without_change(evidence: &Evidence<'_>) -> bool {
    let Some(baseline) = evidence.baseline() else { return false };
    let is_here = |path: &&str| evidence.coverage.file(path).is_some() || evidence.is_tracked(path);
    baseline.change.is_some() || baseline.coverage.paths().iter().all(is_here)
}

fn refuse_unshown<'a>(
    policy: &Policy,
    coverage: &Coverage,
    all: impl Iterator<Item = &'a Unshown>,
) -> Result<()> {
    let measured = std::cell::LazyCell::new(|| GlobIndex::new(coverage.paths()));
    for unshown in all {
        let hidden = measured.at_or_under(&unshown.path);
        let hidden = GlobIndex::new(hidden.into_iter().map(|at| measured.paths()[at]).collect());
        if hidden.paths().is_empty() {
            continue;
        }
        for rule in policy.rules.iter().filter(|rule| rule.needs_change()) {
            if let Some(&at) = hidden.covered_by(&rule.paths).first() {
                let path = hidden.paths()[at];
                return Err(Error::new(format!(
                    "the change to `{path}` can't be read: {}",
                    unshown.cause
                ))
                .help("give the whole change, or put the file under `exclude` in the policy"));
            }
        }
    }
    Ok(())
}
