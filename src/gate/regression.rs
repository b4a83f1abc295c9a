//! `max_drop` and `max_lost`: nothing that was tested may quietly stop being so.

use std::collections::{BTreeMap, BTreeSet};

use super::base_floor::BaseFloor;
use super::evidence::{Baseline, Evidence};
use super::finding::Finding;
use super::flaky::FilePast;
use super::follow::follow;
use super::problem::{Lack, Problem};
use super::scoped::{ScopedRule, Unit};
use super::shield::ItemPlace;
use super::span::Span;
use super::staleness::Staleness;
use super::suites::View;
use super::survivor::{Loss, NewCode, Survivor, lost_spans};
use super::waiver::Waivers;
use crate::coverage::{Coverage, Figure, Figures, MeasuredFile, Metric, Percent};
use crate::diagnostic::{Warning, WarningCode};
use crate::policy::{GlobIndex, Level, Policy};
use crate::wording::{counted, listed};

/// The baseline as it applies to today's files.
pub struct Comparison<'a> {
    baseline: &'a Coverage,
    now: &'a Coverage,
    new_code: NewCode<'a>,
    survivors: BTreeMap<String, Survivor>,
    staleness: Staleness<'a>,
    /// The worst that a regression may be where the baseline is stale.
    stale_level: Level,
    missing_level: Level,
}

/// The paths of a `Comparison`, for rules' globs.
pub struct ComparedPaths<'a> {
    then: GlobIndex<'a>,
    followed: GlobIndex<'a>,
}

/// One rule against the baseline.
pub struct RuleComparison<'a> {
    /// As they were.
    pub figures: Figures,
    pub findings: Vec<Finding>,
    /// Its files that the baseline lacks, although it has others.
    pub lacking: Vec<&'a str>,
}

/// One unit's files in the baseline, followed from it, and today.
#[derive(Default)]
struct UnitFiles<'a> {
    then: Vec<usize>,
    followed: Vec<(&'a str, &'a Survivor)>,
    today: Vec<&'a MeasuredFile>,
}

/// Today's paths of the files in which something stopped running, in any view; sorted.
pub fn files_with_losses(evidence: &Evidence<'_>) -> Vec<String> {
    let new_code = NewCode::new(evidence.change_since_baseline());
    let mut paths = BTreeSet::new();
    for view in evidence.views() {
        let Some(baseline) = view.baseline else { continue };
        let survivors =
            follow(baseline, view.coverage, &new_code, &|path| evidence.is_tracked(path));
        paths.extend(
            survivors.into_iter().filter(|(_, own)| !own.losses.is_empty()).map(|(path, _)| path),
        );
    }
    paths.into_iter().collect()
}

fn set_flaky_aside(survivor: &mut Survivor, past: &FilePast<'_>) {
    for loss in &mut survivor.losses {
        let count = past.flaky_among(loss);
        if count > 0 {
            survivor.flaky.push(Loss { count, ..loss.clone() });
            loss.count -= count;
        }
    }
    survivor.losses.retain(|loss| loss.count > 0);
}

impl<'a> Comparison<'a> {
    /// `then` is the baseline's side of `view`.
    pub fn new(
        policy: &'a Policy,
        evidence: &'a Evidence<'_>,
        baseline: &Baseline,
        view: View<'a>,
        then: &'a Coverage,
    ) -> Self {
        let new_code = NewCode::new(evidence.change_since_baseline());
        let mut survivors =
            follow(then, view.coverage, &new_code, &|path| evidence.is_tracked(path));
        let index = GlobIndex::new(survivors.keys().map(String::as_str).collect());
        let excluded = policy.exclude.files_among(&index).into_iter();
        for path in excluded.map(|at| index.paths()[at].to_owned()).collect::<Vec<_>>() {
            survivors.remove(&path);
        }
        let runs = evidence.past.present().map_or(&[][..], Vec::as_slice);
        for (path, survivor) in &mut survivors {
            if let Some(file) = view.coverage.file(path)
                && !runs.is_empty()
                && !survivor.losses.is_empty()
            {
                set_flaky_aside(survivor, &FilePast::of(file, view.suites, runs));
            }
        }
        Comparison {
            baseline: then,
            now: view.coverage,
            new_code,
            survivors,
            staleness: Staleness::of(policy, &evidence.parts, view, baseline),
            stale_level: policy.baseline.stale,
            missing_level: policy.baseline.missing,
        }
    }

    pub fn paths(&self) -> ComparedPaths<'_> {
        ComparedPaths {
            then: GlobIndex::new(self.baseline.paths()),
            followed: GlobIndex::new(self.survivors.keys().map(String::as_str).collect()),
        }
    }

    pub fn lost_lines(&self) -> Vec<Span> {
        let mut spans = Vec::new();
        for (path, survivor) in &self.survivors {
            let losses: Vec<_> =
                survivor.losses.iter().filter(|loss| loss.metric == Metric::Lines).collect();
            spans.extend(lost_spans(path, self.now.file(path), &losses));
        }
        spans
    }

    pub fn flaky_spans(&self) -> Vec<Span> {
        let mut spans = Vec::new();
        for (path, survivor) in self.survivors.iter().filter(|(_, own)| !own.flaky.is_empty()) {
            for metric in Metric::ALL {
                let losses =
                    Vec::from_iter(survivor.flaky.iter().filter(|loss| loss.metric == metric));
                spans.extend(lost_spans(path, self.now.file(path), &losses));
            }
        }
        spans
    }

    pub fn check(
        &self,
        scoped: &ScopedRule<'a>,
        paths: &ComparedPaths<'_>,
        waivers: &Waivers<'_>,
    ) -> RuleComparison<'a> {
        let rule = scoped.rule;
        let followed = paths.followed.covered_by(&rule.paths).into_iter();
        let followed =
            followed.filter_map(|at| self.survivors.get_key_value(paths.followed.paths()[at]));
        let mut all = UnitFiles {
            then: paths.then.covered_by(&rule.paths),
            followed: followed.map(|(path, survivor)| (path.as_str(), survivor)).collect(),
            today: Vec::new(),
        };
        let mut compared = RuleComparison {
            figures: self.as_it_was(&all),
            findings: Vec::new(),
            lacking: Vec::new(),
        };
        if !rule.uses_baseline() {
            return compared;
        }
        let mut has_some = !all.followed.is_empty();
        for file in scoped.files() {
            let old_path = self.new_code.old_path(&file.path);
            let is_in_baseline = old_path.is_some_and(|path| self.baseline.file(path).is_some());
            let is_lacking = !is_in_baseline && self.new_code.had_code(file);
            has_some |= is_in_baseline;
            if is_lacking {
                compared.lacking.push(&file.path);
            }
            // Without a change it may as well be new, and must not escape.
            if !is_lacking || self.new_code.change.is_none() {
                all.today.push(file);
            }
        }
        if !has_some && !compared.lacking.is_empty() {
            let problem = Problem::BaselineLacksFiles(
                compared.lacking.drain(..).map(str::to_owned).collect(),
            );
            compared.findings.push(scoped.finding_up_to(self.missing_level, problem));
        } else {
            compared.findings = self.regressions(scoped, all, waivers);
        }
        compared
    }

    pub fn incomplete(&self, lacking: &BTreeSet<&str>) -> Option<Warning> {
        let paths = Vec::from_iter(lacking);
        let (count, named) = (counted(paths.len(), "file"), listed(&paths, 5));
        let message = match self.new_code.change {
            Some(_) => format!(
                "the baseline lacks {count} from before the change, so only the rest is compared: {named}"
            ),
            None => format!(
                "the baseline lacks {count}, taken to be new since no change was given: {named}"
            ),
        };
        Some(Warning::new(WarningCode::BaselineIncomplete, message).at(**paths.first()?))
    }

    /// The figures that the baseline's run had for the unit; for a new one, where its code was then.
    fn as_it_was(&self, unit: &UnitFiles<'_>) -> Figures {
        let figures = |&at: &usize| &self.baseline.files[at].figures;
        if !unit.then.is_empty() {
            return unit.then.iter().map(figures).sum();
        }
        let origins: BTreeSet<&usize> =
            unit.followed.iter().flat_map(|(_, survivor)| &survivor.origins).collect();
        origins.into_iter().map(figures).sum()
    }

    fn regressions(
        &self,
        scoped: &ScopedRule<'_>,
        all: UnitFiles<'_>,
        waivers: &Waivers<'_>,
    ) -> Vec<Finding> {
        let measured = self.as_it_was(&all);
        let has_baseline_files = !all.then.is_empty() || !all.followed.is_empty();
        let mut units = BTreeMap::<Unit<'_>, UnitFiles<'_>>::new();
        for at in all.then {
            for unit in scoped.units_of(&self.baseline.files[at].path) {
                units.entry(unit).or_default().then.push(at);
            }
        }
        for (path, survivor) in all.followed {
            for unit in scoped.units_of(path) {
                units.entry(unit).or_default().followed.push((path, survivor));
            }
        }
        for file in all.today {
            for unit in scoped.units_of(&file.path) {
                units.entry(unit).or_default().today.push(file);
            }
        }
        let mut findings = Vec::new();
        for limits in scoped.rule.limits.iter().filter(|limits| limits.needs_baseline()) {
            let metric = limits.metric;
            if has_baseline_files && measured.get(metric).is_none() {
                findings.push(
                    scoped.finding_up_to(self.missing_level, Problem::BaselineLacksMetric(metric)),
                );
                continue;
            }
            for (unit, files) in &units {
                let finding = |is_stale, problem| {
                    let level = if is_stale { self.stale_level } else { Level::Error };
                    scoped.finding_up_to(level, problem).at(unit.place())
                };
                if let Some(allowed) = limits.max_drop
                    && let Some(problem) = self.dropped(files, metric, allowed, Figure::default())
                {
                    findings.push(finding(
                        !self.drops_where_not_stale(files, metric, allowed),
                        problem,
                    ));
                }
                if let Some(allowed) = limits.max_lost {
                    findings.extend(self.lost(files, metric, allowed, finding, waivers));
                }
            }
        }
        findings
    }

    /// Only a fall against both the baseline as it was and the baseline restated is the change's.
    ///
    /// `held` are other files' items, which count alike on both sides.
    fn dropped(
        &self,
        unit: &UnitFiles<'_>,
        metric: Metric,
        allowed: Percent,
        held: Figure,
    ) -> Option<Problem> {
        let with_held = |figure: Figure| [figure, held].into_iter().sum::<Figure>();
        let before = with_held(self.as_it_was(unit).get(metric)?);
        let after =
            with_held(unit.today.iter().map(|file| &file.figures).sum::<Figures>().get(metric)?);
        let flaky = unit.followed.iter().flat_map(|(_, survivor)| &survivor.flaky);
        let flaky: u64 = flaky.filter(|loss| loss.metric == metric).map(|loss| loss.count).sum();
        let steady = Figure::new(after.total.min(after.covered + flaky), after.total);
        let mut needed = BaseFloor { base: before, slack: allowed }.needed_by(steady);
        if needed > 0 {
            let restated = self.restated(unit, metric);
            // If none of the old code is left, nothing excuses the fall.
            if restated.total > 0 {
                let floor = BaseFloor { base: with_held(restated), slack: allowed };
                needed = needed.min(floor.needed_by(steady));
            }
        }
        (needed > 0).then_some(Problem::CoverageDropped { metric, before, after, allowed, needed })
    }

    /// Whether it would have dropped even if the stale suites' files had always been as they are today.
    fn drops_where_not_stale(
        &self,
        unit: &UnitFiles<'_>,
        metric: Metric,
        allowed: Percent,
    ) -> bool {
        let is_stale = |path: &str| self.staleness.concerns(path);
        let (stale, today): (Vec<_>, Vec<_>) =
            unit.today.iter().partition(|file| is_stale(&file.path));
        let certain = UnitFiles {
            then: unit
                .then
                .iter()
                .copied()
                .filter(|&at| !is_stale(&self.baseline.files[at].path))
                .collect(),
            followed: unit.followed.iter().copied().filter(|(path, _)| !is_stale(path)).collect(),
            today,
        };
        let held = stale.iter().filter_map(|file: &&MeasuredFile| file.figures.get(metric)).sum();
        self.dropped(&certain, metric, allowed, held).is_some()
    }

    pub fn stale_suites(&self) -> Vec<String> {
        self.staleness.suite_names()
    }

    fn restated(&self, unit: &UnitFiles<'_>, metric: Metric) -> Figure {
        let mut figure = Figure::default();
        for file in &unit.today {
            let old_code = self.new_code.old_code(file, metric);
            figure += match self.survivors.get(&file.path) {
                Some(survivor) => survivor.restated(metric, old_code),
                None if self.new_code.change.is_some() => old_code,
                None => Figure::default(),
            };
        }
        for (_, survivor) in unit.followed.iter().filter(|(path, _)| self.now.file(path).is_none())
        {
            figure += survivor.restated(metric, Figure::default());
        }
        figure
    }

    fn lost(
        &self,
        unit: &UnitFiles<'_>,
        metric: Metric,
        allowed: u64,
        finding: impl Fn(bool, Problem) -> Finding,
        waivers: &Waivers<'_>,
    ) -> Vec<Finding> {
        let mut losses: Vec<(&str, &Loss)> = Vec::new();
        for (path, survivor) in &unit.followed {
            losses.extend(
                survivor
                    .losses
                    .iter()
                    .filter(|loss| loss.metric == metric)
                    .map(|loss| (*path, loss)),
            );
        }
        let count =
            |losses: &[(&str, &Loss)]| losses.iter().map(|(_, loss)| loss.count).sum::<u64>();
        let all = count(&losses);
        let mut findings = Vec::new();
        if all > allowed {
            let mut found =
                finding(false, Problem::CoverageLost { metric, lost: all, allowed, waived: 0 });
            let (mut rest, mut used) = (Vec::new(), BTreeSet::new());
            for &(path, loss) in &losses {
                match self.waiver_over(&found, path, loss, waivers) {
                    Some(waiver) => _ = used.insert(waiver),
                    None => rest.push((path, loss)),
                }
            }
            let (waived, lost) = (waivers.credit(&used), count(&rest));
            if lost > allowed {
                let certain = rest.iter().filter(|(path, _)| !self.staleness.concerns(path));
                let is_stale = certain.map(|(_, loss)| loss.count).sum::<u64>() <= allowed;
                found = finding(
                    is_stale,
                    Problem::CoverageLost { metric, lost, allowed, waived: all - lost },
                );
                found.spans = self.spans(&rest);
                return vec![found];
            }
            found.waive(waived);
            found.spans = self.spans(&losses);
            findings.push(found);
        }
        if let Some((path, _)) =
            unit.followed.iter().find(|(_, survivor)| survivor.untraceable.contains(metric))
        {
            findings.push(finding(
                self.staleness.concerns(path),
                Problem::NoData { metric, lack: Lack::ItemsToFollow { path: (*path).to_owned() } },
            ));
        }
        findings
    }

    /// A waiver may name the code as it is now, or as it was if no report has it any more.
    fn waiver_over(
        &self,
        finding: &Finding,
        path: &str,
        loss: &Loss,
        waivers: &Waivers<'_>,
    ) -> Option<usize> {
        let Some(file) = self.now.index_of(path) else {
            return waivers.over_baseline_item(finding, loss.origin);
        };
        // No function of today's has this index, so one that is gone passes for no neighbour.
        let function = loss.origin.function.map(|_| loss.function_now.unwrap_or(usize::MAX));
        let by_today = waivers.over_item(finding, ItemPlace { file, line: loss.line, function });
        let is_gone = match function {
            Some(_) => loss.function_now.is_none(),
            None => self.now.files[file]
                .figure_within(loss.metric, loss.line, loss.line)
                .is_none_or(|figure| figure.total == 0),
        };
        if by_today.is_none() && is_gone {
            waivers.over_baseline_item(finding, loss.origin)
        } else {
            by_today
        }
    }

    fn spans(&self, losses: &[(&str, &Loss)]) -> Vec<Span> {
        let mut spans = Vec::new();
        for in_file in losses.chunk_by(|a, b| a.0 == b.0) {
            let (path, losses) = (in_file[0].0, in_file.iter().map(|(_, loss)| *loss));
            spans.extend(lost_spans(path, self.now.file(path), &losses.collect::<Vec<_>>()));
        }
        spans
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::coverage::tests::any_file;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_report_compared_with_itself_never_regresses(file in any_file(), with_diff: bool) {
            let coverage = Coverage::new([("a.c".to_owned(), file)].into());
            let change = crate::change::Change::default();
            let new_code = NewCode::new(with_diff.then_some(&change));
            for survivor in follow(&coverage, &coverage, &new_code, &|_| true).values() {
                prop_assert!(survivor.losses.is_empty());
                for (metric, before) in survivor.carried.iter() {
                    let floor = BaseFloor { base: before, slack: Percent(0) };
                    prop_assert_eq!(floor.needed_by(coverage.totals().get(metric).unwrap()), 0, "{}", metric);
                }
            }
        }
    }
}
