//! Which findings a reader is asked to act on. Where one piece of work settles several, it is
//! asked for once, so that the page doesn't show rival targets for the same lines.

use std::cmp::Reverse;

use crate::gate::{Code, Scope};
use crate::render::published::{Finding, Verdict};

/// How many findings are compared with each other.
const MOST_COMPARED: usize = 50;

pub struct Task<'a> {
    pub finding: &'a Finding,
    pub also_met: Vec<&'a Finding>,
}

/// At most `most`: first what the change did, at the lines where it did it.
pub fn most_pressing<'a>(
    verdict: &Verdict,
    findings: &[&'a Finding],
    most: usize,
) -> Vec<Task<'a>> {
    let mut findings = of_every_rule(findings, MOST_COMPARED);
    findings.sort_by_key(|finding| (finding.spans.is_empty(), Reverse(finding.needed)));
    let mut tasks = Vec::<Task<'a>>::new();
    for finding in findings {
        match tasks.iter_mut().find(|task| settles(verdict, task.finding, finding)) {
            Some(task) => task.also_met.push(finding),
            None => tasks.push(Task { finding, also_met: Vec::new() }),
        }
    }
    let mut leading: Vec<_> = tasks.iter().map(|task| task.finding).collect();
    leading.sort_by_key(|finding| &finding.rule);
    let leading = of_every_rule(&leading, most);
    tasks.retain(|task| leading.iter().any(|&own| std::ptr::eq(own, task.finding)));
    tasks.sort_by_key(|task| (task.finding.spans.is_empty(), !task.finding.is_about_change()));
    tasks
}

/// Whether covering what `done` asks for is sure to meet `other` too.
fn settles(verdict: &Verdict, done: &Finding, other: &Finding) -> bool {
    let is_limit = |finding: &Finding| {
        matches!(
            finding.code,
            Code::BelowThreshold | Code::TooManyUncovered | Code::CoverageDropped
        )
    };
    if !(is_limit(done) || done.code == Code::CoverageLost)
        || !is_limit(other)
        || done.metric != other.metric
        || done.needed < other.needed
    {
        return false;
    }
    let is_same_figure = (&done.rule, done.scope, &done.path, &done.function, done.line)
        == (&other.rule, other.scope, &other.path, &other.function, other.line);
    let all_files = other.metric.and_then(|metric| verdict.totals.get(metric));
    let counts_all_files = all_files
        .is_some_and(|all| (Some(all.covered), Some(all.total)) == (other.covered, other.total));
    let holds_those_items = other.scope == Scope::Total
        && other.path.is_none()
        && (done.rule == other.rule || counts_all_files);
    is_same_figure || holds_those_items
}

/// At most `most`, in their order. One rule's thousand files don't crowd out the next rule.
pub fn of_every_rule<'a>(findings: &[&'a Finding], most: usize) -> Vec<&'a Finding> {
    let ranks = findings.chunk_by(|a, b| a.rule == b.rule).flat_map(|same| 0..same.len());
    let mut order: Vec<(usize, usize)> = ranks.zip(0..).collect();
    order.sort_unstable_by_key(|&(rank, index)| (rank, !findings[index].is_about_change(), index));
    order.truncate(most);
    order.sort_unstable_by_key(|(_, index)| *index);
    order.into_iter().map(|(_, index)| findings[index]).collect()
}
