//! `min: base`: new code must be as well tested as the baseline's.

use super::evidence::Evidence;
use super::scoped::ScopedRule;
use super::survivor::NewCode;
use crate::coverage::{Coverage, Figure, Figures, MeasuredFile, Metric, Percent};
use crate::policy::{GlobIndex, Rule};

/// The baseline's figure, less some percentage points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BaseFloor {
    pub base: Figure,
    pub slack: Percent,
}

impl BaseFloor {
    /// How many more items `figure` must cover to reach it.
    pub fn needed_by(self, figure: Figure) -> u64 {
        let [covered, total, now] =
            [self.base.covered, self.base.total, figure.total].map(u128::from);
        let floor = (covered * 10_000).saturating_sub(u128::from(self.slack.0) * total);
        let required = floor.saturating_mul(now).div_ceil((total * 10_000).max(1));
        u64::try_from(required).unwrap_or(u64::MAX).saturating_sub(figure.covered)
    }

    /// Rounded down, and so only for display.
    pub fn percent(self) -> Percent {
        Percent(self.base.percent().unwrap_or_default().0.saturating_sub(self.slack.0))
    }
}

/// Without new code of its metrics, a rule's `min: base` is met whatever the baseline holds.
pub fn has_code_to_judge(rule: &Rule, new_code: Option<Figures>) -> bool {
    let (Some(patch), Some(new_code)) = (&rule.patch, new_code) else { return false };
    let mut floors = patch.limits.iter().filter(|limits| limits.below_base.is_some());
    floors.any(|limits| new_code.get(limits.metric).is_some_and(|figure| figure.total > 0))
}

pub struct BaseFigures<'a> {
    baseline: &'a Coverage,
    paths: GlobIndex<'a>,
    new_code: NewCode<'a>,
}

impl<'a> BaseFigures<'a> {
    pub fn new(evidence: &'a Evidence<'_>, baseline: &'a Coverage) -> Self {
        let new_code = NewCode::new(evidence.change_since_baseline());
        BaseFigures { baseline, paths: GlobIndex::new(baseline.paths()), new_code }
    }

    /// `None` if the baseline lacks the rule's files, which `regression` reports.
    pub fn of(&self, scoped: &ScopedRule<'_>) -> Option<Figures> {
        let covered = self.paths.covered_by(&scoped.rule.paths);
        let mut files = Vec::from_iter(covered.into_iter().map(|at| &self.baseline.files[at]));
        if files.is_empty() {
            let before =
                |file: &MeasuredFile| self.baseline.file(self.new_code.old_path(&file.path)?);
            files.extend(scoped.files().filter_map(before));
        }
        if files.is_empty() && scoped.files().any(|file| self.new_code.had_code(file)) {
            return None;
        }
        let own: Figures = files.iter().map(|file| &file.figures).sum();
        // Where all the rule's code is new, it is held to the project's standard.
        let is_new =
            |metric: Metric| files.is_empty() || own.get(metric).is_some_and(|own| own.total == 0);
        let (mut figures, totals) = (own, self.baseline.totals());
        for metric in Metric::ALL.into_iter().filter(|&metric| is_new(metric)) {
            figures.set(metric, totals.get(metric));
        }
        Some(figures)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_floor_is_exact() {
        let needed = |after, points| {
            let floor = BaseFloor { base: Figure::new(2, 3), slack: Percent(points) };
            floor.needed_by(Figure::new(after, 3000))
        };
        assert_eq!(
            [needed(2000, 0), needed(1999, 0), needed(1985, 50), needed(1984, 50)],
            [0, 1, 0, 1]
        );
    }
}
