//! Which findings a reader is asked to act on. Where one piece of work settles several, it is
//! asked for once, so that the page doesn't show rival targets for the same lines.

use std::cmp::Reverse;

use crate::coverage::{Figure, Figures};
use crate::gate::{Code, Scope};
use crate::render::published::{Finding, Span, Verdict};

/// How many findings are compared with each other, unless more are to be shown.
const MOST_COMPARED: usize = 50;

pub struct Task<'a> {
    pub finding: &'a Finding,
    pub also_met: Vec<&'a Finding>,
}

impl<'a> Task<'a> {
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        std::iter::once(self.finding).chain(self.also_met.iter().copied())
    }
}

/// At most `most`: first what the change did, at the lines where it did it.
pub fn most_pressing<'a>(
    verdict: &Verdict,
    findings: &[&'a Finding],
    most: usize,
) -> Vec<Task<'a>> {
    let mut findings = of_every_rule(findings, MOST_COMPARED.max(most));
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
    if done.code == Code::BaselineMissing {
        return done.cause() == other.cause();
    }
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
    let rule_of = |finding: &Finding| {
        verdict.rules.iter().find(|rule| Some(&rule.name) == finding.rule.as_ref())
    };
    let suites_of = |finding| rule_of(finding).map(|rule| &rule.suites);
    if counts_code_of(other, done) && suites_of(done) == suites_of(other) {
        return true;
    }
    let figure = other.covered.zip(other.total).map(|(covered, total)| Figure::new(covered, total));
    let counts = |figures: &Figures| other.metric.and_then(|own| figures.get(own)) == figure;
    let is_of_all_its_files = other.scope == Scope::Total && other.path.is_none();
    if done.rule != other.rule {
        // With suites, a line that one of them starts to cover may be in the total already.
        let adds_to_total = verdict.suites.is_empty();
        return is_of_all_its_files && counts(&verdict.totals) && adds_to_total;
    }
    // Two findings of one limit are about different units.
    if (done.code, done.scope) == (other.code, other.scope) {
        return false;
    }
    let is_same_figure =
        (done.scope, &done.path, &done.function, done.line, done.covered, done.total)
            == (other.scope, &other.path, &other.function, other.line, other.covered, other.total)
            && done.owner == other.owner;
    is_same_figure
        || (is_of_all_its_files && rule_of(other).is_some_and(|rule| counts(&rule.metrics)))
}

/// Whether all the code that `inner` asks to cover is in the figure of `outer`.
fn counts_code_of(outer: &Finding, inner: &Finding) -> bool {
    if outer.scope == Scope::Total
        && let Some(file) = outer.file()
    {
        return match inner.file() {
            Some(own) => own == file,
            None => !inner.spans.is_empty() && inner.spans.iter().all(|span| span.path == file),
        };
    }
    fn place(span: &Span) -> (&str, u32, u32) {
        (&span.path, span.line, span.end)
    }
    let is_in_outer = |span| outer.spans.binary_search_by_key(&place(span), place).is_ok();
    !inner.spans.is_empty() && inner.spans.iter().all(is_in_outer)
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
