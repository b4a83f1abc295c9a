//! What to test next: the few functions that would close a missed limit's gap.

use std::cmp::Reverse;

use super::code::Scope;
use super::finding::Finding;
use super::problem::Target;
use super::scoped::{ScopedRule, Unit};
use super::span::Enclosing;
use crate::coverage::{MeasuredFile, Metric};

const MOST_TARGETS: usize = 3;
/// No output shows more findings than this in full.
pub const MOST_ADVISED: usize = 25;

pub fn advise(scoped: &ScopedRule<'_>, findings: &mut [Finding], advice_left: &mut usize) {
    for Finding { scope, place, problem, .. } in findings {
        let Some(shortfall) = problem.shortfall_mut() else { continue };
        if *scope == Scope::Total && *advice_left > 0 {
            *advice_left -= 1;
            let files = scoped
                .files()
                .filter(|file| Unit::holds(place, &file.path, scoped.rule.per, scoped.owners));
            shortfall.next = targets(files, shortfall.metric, shortfall.needed);
        }
    }
}

fn targets<'a>(
    files: impl Iterator<Item = &'a MeasuredFile>,
    metric: Metric,
    mut needed: u64,
) -> Vec<Target> {
    let mut files: Vec<_> = files
        .map(|file| (file.figures.get(metric).unwrap_or_default().uncovered(), file))
        .collect();
    files.sort_by_key(|(uncovered, _)| Reverse(*uncovered));
    let mut best: Vec<(u64, &MeasuredFile, usize)> = Vec::new();
    for (uncovered, file) in files {
        // No function lacks more than its whole file does.
        if uncovered == 0 || best.get(MOST_TARGETS - 1).is_some_and(|least| least.0 >= uncovered) {
            break;
        }
        let gaps = gaps(file, metric).into_iter().enumerate().filter(|(_, gap)| *gap > 0);
        best.extend(gaps.map(|(at, gap)| (gap, file, at)));
        best.sort_by_key(|(gap, ..)| Reverse(*gap));
        best.truncate(MOST_TARGETS);
    }
    let mut targets = Vec::new();
    for (uncovered, file, at) in best {
        if needed == 0 {
            break;
        }
        let function = &file.functions[at];
        targets.push(Target {
            function: function.name(&file.data),
            path: file.path.clone(),
            line: function.line,
            uncovered,
        });
        needed = needed.saturating_sub(uncovered);
    }
    targets
}

/// For each function, its uncovered items; a lambda's are not also its parent's.
fn gaps(file: &MeasuredFile, metric: Metric) -> Vec<u64> {
    match metric {
        Metric::Functions => {
            file.functions.iter().map(|function| u64::from(function.hits == 0)).collect()
        }
        Metric::Symbols => file
            .functions
            .iter()
            .map(|function| function.symbol_figure(&file.data).uncovered())
            .collect(),
        _ => {
            let (bodies, mut gaps) = (file.bodies(), vec![0; file.functions.len()]);
            let mut enclosing = Enclosing::new(&bodies);
            for (line, figure) in file.figures_by_line(metric) {
                enclosing
                    .function_at(line)
                    .into_iter()
                    .for_each(|at| gaps[at] += figure.uncovered());
            }
            gaps
        }
    }
}
