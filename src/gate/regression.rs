//! `max_drop` and `max_lost`: nothing that was tested may quietly stop being so.

use std::collections::BTreeMap;

use super::follow::{Survivor, follow};
use super::span::Span;
use super::threshold::{more, unit_of};
use super::{Baseline, Code, Evidence, Finding, Scoped, Severity};
use crate::coverage::{Coverage, Figure, Figures, Metric, Percent, directory_of};
use crate::policy::{GlobIndex, Level, Limits, Per, Policy};
use crate::wording::{counted, number, plural};

/// The baseline as it applies to today's files.
pub struct Comparison<'a> {
    survivors: BTreeMap<String, Survivor>,
    now: &'a Coverage,
    measured: Figures,
    /// The worst that a regression may be: a stale baseline also holds others' changes.
    ceiling: Level,
    missing: Level,
}

impl<'a> Comparison<'a> {
    pub fn new(policy: &Policy, evidence: &Evidence<'a>, baseline: &Baseline<'_>) -> Self {
        let exists = |path: &str| {
            evidence.tracked.binary_search_by(|tracked| tracked.as_str().cmp(path)).is_ok()
        };
        let mut survivors = follow(baseline.coverage, evidence.coverage, baseline.change, &exists);
        let index = GlobIndex::new(survivors.keys().map(String::as_str).collect());
        let excluded: Vec<String> = index
            .listed_by(&policy.exclude.paths)
            .into_iter()
            .map(|at| index.paths()[at].to_owned())
            .collect();
        excluded.iter().for_each(|path| drop(survivors.remove(path)));
        let ceiling = if baseline.distance.is_some_and(|distance| distance > 0) {
            policy.baseline.stale
        } else {
            Level::Error
        };
        Comparison {
            survivors,
            now: evidence.coverage,
            measured: baseline.coverage.totals(),
            ceiling,
            missing: policy.baseline.missing,
        }
    }

    pub fn index(&self) -> GlobIndex<'_> {
        GlobIndex::new(self.survivors.keys().map(String::as_str).collect())
    }

    pub fn totals(&self) -> Figures {
        self.survivors.values().map(|survivor| &survivor.figures).sum()
    }

    pub fn directories(&self) -> BTreeMap<&str, Figures> {
        let mut directories = BTreeMap::<_, Figures>::new();
        self.survivors.iter().for_each(|(path, own)| {
            *directories.entry(directory_of(path)).or_default() += &own.figures
        });
        directories
    }

    pub fn lost_lines(&self) -> Vec<Span> {
        self.survivors
            .iter()
            .flat_map(|(path, own)| own.spans(path, self.now.file(path), Metric::Lines))
            .collect()
    }

    /// The baseline's figures under a rule, and the rule's findings. `index` is `self.index()`.
    pub fn check(&self, scoped: &Scoped<'_>, index: &GlobIndex<'_>) -> (Figures, Vec<Finding>) {
        let covered = index
            .covered_by(&scoped.rule.paths)
            .into_iter()
            .filter_map(|at| self.survivors.get_key_value(index.paths()[at]));
        let covered: Vec<(&str, &Survivor)> =
            covered.map(|(path, survivor)| (path.as_str(), survivor)).collect();
        let total = covered.iter().map(|(_, survivor)| &survivor.figures).sum();
        if !scoped.rule.needs_baseline() {
            return (total, Vec::new());
        }
        let unit = |path| match scoped.rule.per {
            Per::Directory { depth } => Some(unit_of(path, depth)),
            Per::File | Per::Function => Some(path),
            Per::Total => None,
        };
        let mut units = BTreeMap::<Option<&str>, (Vec<(&str, &Survivor)>, Figures)>::new();
        covered.into_iter().for_each(|entry| units.entry(unit(entry.0)).or_default().0.push(entry));
        scoped
            .files()
            .for_each(|file| units.entry(unit(&file.path)).or_default().1 += &file.figures);

        let mut findings = Vec::new();
        for limits in scoped.rule.limits.iter().filter(|limits| limits.needs_baseline()) {
            if self.measured.get(limits.metric).is_none() {
                let message = format!(
                    "the baseline doesn't measure {}, so they are compared with nothing",
                    plural(limits.metric.noun())
                );
                findings.push(Finding {
                    metric: Some(limits.metric),
                    ..missing(scoped, self.missing, message)
                });
                continue;
            }
            for (unit, (survivors, now)) in &units {
                let found = self
                    .dropped(scoped, limits, survivors, now)
                    .into_iter()
                    .chain(self.lost(scoped, limits, survivors));
                findings.extend(found.map(|finding| Finding {
                    message: unit.map(|name| format!("`{name}`: ")).unwrap_or_default()
                        + &finding.message,
                    severity: Severity::from(scoped.rule.severity.min(self.ceiling)),
                    path: unit.map(str::to_owned),
                    directory: matches!(scoped.rule.per, Per::Directory { .. }),
                    metric: Some(limits.metric),
                    ..finding
                }));
            }
        }
        (total, findings)
    }

    fn dropped(
        &self,
        scoped: &Scoped<'_>,
        limits: &Limits,
        survivors: &[(&str, &Survivor)],
        now: &Figures,
    ) -> Option<Finding> {
        let (metric, allowed) = (limits.metric, limits.max_drop?);
        let before: Figure =
            survivors.iter().filter_map(|(_, survivor)| survivor.figures.get(metric)).sum();
        let after = now.get(metric)?;
        let needed = Some(needed_within(before, after, allowed)).filter(|needed| *needed > 0)?;
        let allowance = if allowed.0 == 0 {
            String::new()
        } else {
            format!(", more than the {} points allowed", allowed.to_json())
        };
        let message = format!(
            "{} fell from {before} to {after}{allowance}; cover {}",
            plural(metric.noun()),
            more(needed, metric)
        );
        let finding = scoped.finding(Code::CoverageDropped, message);
        Some(Finding {
            covered: Some(after.covered),
            total: Some(after.total),
            limit: Some(allowed.to_json()),
            needed: Some(needed),
            ..finding
        })
    }

    fn lost(
        &self,
        scoped: &Scoped<'_>,
        limits: &Limits,
        survivors: &[(&str, &Survivor)],
    ) -> Option<Finding> {
        let (metric, allowed) = (limits.metric, limits.max_lost?);
        let lost: u64 = survivors.iter().map(|(_, survivor)| survivor.lost(metric)).sum();
        if lost <= allowed {
            let (path, _) =
                survivors.iter().find(|(_, survivor)| survivor.untraceable.contains(metric))?;
            let message = format!(
                "the {} of `{path}` can't be followed from the baseline; that needs detailed reports and `--base`",
                plural(metric.noun())
            );
            return Some(scoped.finding(Code::NoData, message));
        }
        let allowance = if allowed == 0 {
            String::new()
        } else {
            format!(", above the limit of {}", number(allowed))
        };
        let message = format!(
            "{} that the change left alone stopped running{allowance}; cover {} again",
            counted(lost, metric.noun()),
            counted(lost - allowed, metric.noun())
        );
        let spans = survivors
            .iter()
            .flat_map(|(path, survivor)| survivor.spans(path, self.now.file(path), metric))
            .collect();
        Some(Finding {
            limit: Some(allowed.into()),
            needed: Some(lost - allowed),
            spans,
            ..scoped.finding(Code::CoverageLost, message)
        })
    }
}

pub fn missing(scoped: &Scoped<'_>, level: Level, message: String) -> Finding {
    Finding {
        severity: level.min(scoped.rule.severity).into(),
        ..scoped.finding(Code::BaselineMissing, message)
    }
}

/// How many more items `after` must cover to be within `allowed` points of `before`.
fn needed_within(before: Figure, after: Figure, allowed: Percent) -> u64 {
    let [covered, total, now] = [before.covered, before.total, after.total].map(u128::from);
    let floor = (covered * 10_000).saturating_sub(u128::from(allowed.0) * total);
    let required = floor.saturating_mul(now).div_ceil((total * 10_000).max(1));
    u64::try_from(required).unwrap_or(u64::MAX).saturating_sub(after.covered)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::coverage::tests::any_file;
    use crate::testing::seeded;

    #[test]
    fn a_drop_is_measured_exactly() {
        let needed = |after, points| {
            needed_within(Figure::new(2, 3), Figure::new(after, 3000), Percent(points))
        };
        assert_eq!(
            [needed(2000, 0), needed(1999, 0), needed(1985, 50), needed(1984, 50)],
            [0, 1, 0, 1]
        );
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_report_compared_with_itself_never_regresses(file in any_file(), with_diff: bool) {
            let coverage = Coverage::new([("a.c".to_owned(), file)].into());
            let change = crate::change::Change::default();
            for survivor in follow(&coverage, &coverage, with_diff.then_some(&change), &|_| true).values() {
                prop_assert!(survivor.losses.is_empty());
                for (metric, before) in survivor.figures.iter() {
                    prop_assert_eq!(needed_within(before, coverage.totals().get(metric).unwrap(), Percent(0)), 0, "{}", metric);
                }
            }
        }
    }
}
