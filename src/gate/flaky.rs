//! Items that stop and start running by themselves, as earlier baselines show.

use foldhash::HashMap;

use super::evidence::Outlines;
use super::suites::SuiteCoverage;
use super::survivor::Loss;
use crate::change::{Change, Trail};
use crate::coverage::{LineSet, MeasuredFile, Metric};
use crate::source::RegionKind;

/// A stored baseline, with only the files in which something was lost.
pub struct PastRun {
    /// For each view; that of all reports has no suites.
    pub coverages: Vec<SuiteCoverage>,
    /// From its commit to now.
    pub change: Change,
    /// Today's, of the files that changed since.
    pub outlines: Outlines,
}

/// One of today's files in the past runs, newest first.
pub struct FilePast<'a> {
    today: &'a MeasuredFile,
    versions: Vec<Version<'a>>,
}

struct Version<'a> {
    file: &'a MeasuredFile,
    /// By today's line.
    old_lines: HashMap<u32, u32>,
    /// Today's lines whose function was edited since then.
    edited: LineSet,
}

impl<'a> FilePast<'a> {
    pub fn of(today: &'a MeasuredFile, suites: &[String], runs: &'a [PastRun]) -> Self {
        let versions = runs.iter().filter_map(|run| Version::of(today, suites, run));
        FilePast { today, versions: versions.collect() }
    }

    /// How many of the lost items stopped and started again while their function was as it is now.
    pub fn flaky_among(&self, loss: &Loss) -> u64 {
        let now = runs_on(self.today, loss.metric, loss.line);
        let mut past = Vec::new();
        for version in self.versions.iter().take_while(|own| !own.edited.contains(loss.line)) {
            let Some(&line) = version.old_lines.get(&loss.line) else { continue };
            past.extend(
                Some(runs_on(version.file, loss.metric, line)).filter(|own| own.len() == now.len()),
            );
        }
        let is_flaky = |item: usize| {
            let mut ran = past.iter().map(|runs| runs[item].0);
            ran.any(|ran| ran) && ran.any(|ran| !ran) && ran.any(|ran| ran)
        };
        // Those that had stopped by the newest baseline are no part of the loss.
        let is_lost = |item: usize| !now[item].0 && past.first().is_some_and(|runs| runs[item].0);
        let flaky = (0..now.len()).filter(|&item| is_lost(item) && is_flaky(item));
        loss.count.min(flaky.map(|item| now[item].1).sum())
    }
}

/// Whether each item on the line ran, and how many it counts as.
fn runs_on(file: &MeasuredFile, metric: Metric, line: u32) -> Vec<(bool, u64)> {
    let figures = file.items_on(metric, line).into_iter();
    figures.map(|figure| (figure.covered > 0, figure.total)).collect()
}

impl<'a> Version<'a> {
    fn of(today: &MeasuredFile, suites: &[String], run: &'a PastRun) -> Option<Self> {
        let path = &*today.path;
        let coverage = &run.coverages.iter().find(|own| own.suites == suites)?.coverage;
        let changed = run.change.of_path(path);
        let file = coverage.file(changed.map_or(Some(path), |own| own.old_path.as_deref())?)?;
        let mut lines = file.lines_with_items();
        lines.extend(file.functions.iter().map(|function| function.line));
        let Some(changed) = changed else {
            let old_lines = lines.into_iter().map(|line| (line, line)).collect();
            return Some(Version { file, old_lines, edited: LineSet::of(std::iter::empty()) });
        };
        let (mut old_lines, mut edits) = (HashMap::default(), changed.new_code.clone());
        for old_line in lines {
            match run.change.follow(changed, old_line) {
                Trail::Kept { path: now, line, .. } if now == path => {
                    old_lines.insert(line, old_line);
                }
                Trail::Replaced { .. } => {}
                _ => edits.extend(changed.gap_left_by(old_line)),
            }
        }
        Some(Version { file, old_lines, edited: edited(&outermost_functions(today, run), edits) })
    }
}

/// In order. What calls a lambda decides whether it runs, so that goes with the function around it.
fn outermost_functions(today: &MeasuredFile, run: &PastRun) -> Vec<(u32, u32)> {
    let mut functions: Vec<(u32, u32)> = match run.outlines.get(&today.path) {
        Some(outline) if outline.is_parsed => {
            let regions = outline.regions.iter();
            let functions = regions.filter(|own| matches!(own.kind, RegionKind::Function { .. }));
            functions.map(|own| (own.first, own.last)).collect()
        }
        _ => today.bodies().into_iter().flatten().map(|body| (body.first, body.last)).collect(),
    };
    functions.dedup_by(|later, kept| later.1 <= kept.1);
    functions
}

/// All lines but those of the functions that no edit is in. An edit that only removed lines ends
/// before it starts, so one just outside a function is not in it.
fn edited(functions: &[(u32, u32)], mut edits: Vec<(u32, u32)>) -> LineSet {
    if edits.is_empty() {
        return LineSet::of(std::iter::empty());
    }
    edits.sort_unstable_by_key(|&(first, last)| (last, first));
    let (mut ranges, mut from) = (Vec::new(), 0);
    for &(first, last) in functions {
        let next = edits.get(edits.partition_point(|edit| edit.1 < first));
        if next.is_none_or(|edit| edit.0 > last) {
            ranges.push((from, first.saturating_sub(1)));
            from = last.saturating_add(1);
        }
    }
    LineSet::of(ranges.into_iter().chain([(from, u32::MAX)]))
}
