//! Puts the verdict together from the checks of each view, and from what concerns the whole policy.

use foldhash::{HashMap, HashSet};

use super::evidence::{Evidence, PullRequestCode};
use super::finding::Place;
use super::verdict::Verdict;
use super::{checks, markers, missing, overrides, size, waiver, weakened};
use crate::coverage::Coverage;
use crate::diagnostic::Result;
use crate::policy::Policy;

/// An error means that the policy needs evidence that could not be had.
pub fn judge(policy: &Policy, evidence: &Evidence<'_>) -> Result<Verdict> {
    let warnings = missing::costs(policy, evidence)?;
    let (mut uses, mut verdict) = (Vec::new(), Verdict::default());
    for view in evidence.views() {
        let own = checks::of_view(policy, evidence, view, &mut uses)?;
        if view.suites.is_empty() {
            verdict = own;
        } else {
            add_view(&mut verdict, own, &evidence.coverage);
        }
        if let Some(rule) = policy.rules.iter().rfind(|rule| rule.suites == view.suites) {
            size::check_findings(verdict.findings.len(), rule)?;
        }
    }
    let order: HashMap<&str, usize> =
        policy.rules.iter().map(|rule| &*rule.name).zip(0..).collect();
    verdict.rules.sort_by_key(|rule| order.get(&*rule.name).copied());
    verdict.warnings.extend(evidence.warnings.iter().cloned().chain(warnings));
    verdict.commit = evidence.commit.present().cloned();
    verdict.base = evidence.change.present().and_then(|since| since.base.clone());
    verdict.root.clone_from(&evidence.root);
    verdict.statuses = policy.rules_with_status();
    verdict.suites.clone_from(&evidence.suites);
    verdict.findings.extend(waiver::notices(
        policy,
        evidence.today,
        &uses,
        verdict.skipped.is_empty(),
    ));
    // After the waivers, because a change must not be able to waive its own disclosure.
    let mut weakenings = markers::weakenings(policy, evidence);
    if let Some(base_policy) = evidence.base_policy.present() {
        weakenings.extend(weakened::check(base_policy, policy, evidence));
        // Branch protection still requires those that the change takes away.
        let kept: HashSet<String> = verdict.statuses.iter().cloned().collect();
        let before = base_policy.rules_with_status();
        verdict.statuses.extend(before.into_iter().filter(|name| !kept.contains(name)));
    }
    let findings = weakenings.into_iter().map(|own| weakened::finding(own, policy, evidence));
    verdict.findings.extend(findings);
    overrides::apply(&evidence.overrides, &mut verdict);
    if let Some(PullRequestCode::CheckedOut { head, since_head }) = evidence.pull_request.present()
    {
        verdict.head = Some(head.clone());
        if let Some(change) = since_head.present() {
            verdict.number_as_in_head(change);
        }
    }
    verdict.conclude();
    Ok(verdict)
}

/// The verdict's own figures stay those of `all`, the coverage of all reports together.
fn add_view(verdict: &mut Verdict, mut own: Verdict, all: &Coverage) {
    for finding in &mut own.findings {
        if let Place::Function(function) = &mut finding.place {
            function.find_in(all);
        }
    }
    verdict.rules.append(&mut own.rules);
    verdict.findings.append(&mut own.findings);
    verdict.warnings.append(&mut own.warnings);
    let listed: HashSet<_> = verdict.flaky.iter().map(|span| (&span.path, span.line)).collect();
    own.flaky.retain(|span| !listed.contains(&(&span.path, span.line)));
    verdict.flaky.append(&mut own.flaky);
}
