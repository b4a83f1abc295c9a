//! What to test next: the few functions that would close a missed limit's gap.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::span::Enclosing;
use super::threshold::unit_of;
use super::{Code, Finding, Scope, Scoped};
use crate::coverage::{MeasuredFile, Metric};
use crate::policy::Per;

const MOST_TARGETS: usize = 3;
/// No output shows more findings than this in full.
pub const MOST_ADVISED: usize = 25;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub function: String,
    pub path: String,
    pub line: u32,
    /// How many of the finding's items it leaves uncovered.
    pub uncovered: u64,
}

pub fn advise(scoped: &Scoped<'_>, findings: &mut [Finding], advice_left: &mut usize) {
    let is_gap = |finding: &&mut Finding| {
        matches!(finding.code, Code::BelowThreshold | Code::TooManyUncovered)
            && finding.scope == Scope::Total
    };
    for finding in findings.iter_mut().filter(is_gap).take(*advice_left) {
        *advice_left -= 1;
        let (Some(metric), Some(mut needed)) = (finding.metric, finding.needed) else { continue };
        let is_in_unit = |file: &&MeasuredFile| match (finding.path.as_deref(), scoped.rule.per) {
            (Some(unit), Per::Directory { depth }) => unit_of(&file.path, depth) == unit,
            (unit, _) => unit.is_none_or(|path| path == file.path),
        };
        let mut files: Vec<_> = scoped
            .files()
            .filter(is_in_unit)
            .map(|file| (file.figures.get(metric).unwrap_or_default().uncovered(), file))
            .collect();
        files.sort_by_key(|(uncovered, _)| Reverse(*uncovered));
        let mut best: Vec<(u64, &MeasuredFile, usize)> = Vec::new();
        for (uncovered, file) in files {
            // No function lacks more than its whole file does.
            if best.get(MOST_TARGETS - 1).is_some_and(|least| least.0 >= uncovered) {
                break;
            }
            best.extend(
                gaps(file, metric)
                    .into_iter()
                    .enumerate()
                    .filter(|(_, gap)| *gap > 0)
                    .map(|(at, gap)| (gap, file, at)),
            );
            best.sort_by_key(|(gap, ..)| Reverse(*gap));
            best.truncate(MOST_TARGETS);
        }
        for (uncovered, file, at) in best {
            if needed > 0 {
                let function = &file.functions[at];
                finding.next.push(Target {
                    function: function.name(&file.data),
                    path: file.path.clone(),
                    line: function.line,
                    uncovered,
                });
            }
            needed = needed.saturating_sub(uncovered);
        }
    }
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
