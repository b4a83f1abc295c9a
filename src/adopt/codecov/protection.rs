//! What branch protection must require. A required status that nobody posts blocks for ever.

use super::statuses::Status;
use crate::policy::Policy;

const NO_STATUS: &str =
    "The policy posts no commit status. In branch protection, stop requiring any `codecov/` one.";
const FORKS: &str =
    "A fork's run can't post them: add the workflows for forks, or require the job itself.";

/// The policy has a rule for each status, in their order.
pub fn advice(statuses: &[Status<'_>], policy: &Policy) -> Vec<String> {
    if statuses.is_empty() {
        return vec![NO_STATUS.to_owned()];
    }
    let mut lines =
        vec!["In branch protection, replace each of these that you require:".to_owned()];
    for (status, rule) in statuses.iter().zip(&policy.rules) {
        let remark = if status.can_fail() { "" } else { " (only warns)" };
        lines.push(format!("  codecov/{} -> covkeeper/{}{remark}", status.name, rule.name));
    }
    lines.push(FORKS.to_owned());
    lines
}
