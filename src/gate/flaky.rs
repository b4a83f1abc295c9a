//! Items that stop and start running by themselves, as earlier baselines show.

use foldhash::HashMap;

use super::evidence::Outlines;
use super::span::Enclosing;
use super::suites::SuiteCoverage;
use super::survivor::Loss;
use crate::change::{Change, Trail};
use crate::coverage::{MeasuredFile, Metric};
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
    run: &'a PastRun,
    file: &'a MeasuredFile,
    /// By today's line.
    old_lines: HashMap<u32, u32>,
    /// The first and last of today's lines that each edit since then lies between or on.
    edits: Vec<(u32, u32)>,
}

impl<'a> FilePast<'a> {
    pub fn of(today: &'a MeasuredFile, suites: &[String], runs: &'a [PastRun]) -> Self {
        let versions = runs.iter().filter_map(|run| Version::of(&today.path, suites, run));
        FilePast { today, versions: versions.collect() }
    }

    /// How many of the lost items stopped and started again while their function was as it is now.
    pub fn flaky_among(&self, loss: &Loss) -> u64 {
        let now = runs_on(self.today, loss.metric, loss.line);
        let mut past = Vec::new();
        for version in self.versions.iter().take_while(|own| own.is_same_at(self.today, loss.line))
        {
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
    fn of(path: &str, suites: &[String], run: &'a PastRun) -> Option<Self> {
        let coverage = &run.coverages.iter().find(|own| own.suites == suites)?.coverage;
        let changed = run.change.of_path(path);
        let file = coverage.file(changed.map_or(Some(path), |own| own.old_path.as_deref())?)?;
        let mut lines = file.lines_with_items();
        lines.extend(file.functions.iter().map(|function| function.line));
        let Some(changed) = changed else {
            let old_lines = lines.into_iter().map(|line| (line, line)).collect();
            return Some(Version { run, file, old_lines, edits: Vec::new() });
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
        Some(Version { run, file, old_lines, edits })
    }

    fn is_same_at(&self, today: &MeasuredFile, line: u32) -> bool {
        if self.edits.is_empty() {
            return true;
        }
        let (first, last) = self.function_around(today, line).unwrap_or((0, u32::MAX));
        // A gap ends before it starts, so one just outside the function is not in it.
        !self.edits.iter().any(|&(from, to)| from <= last && first <= to)
    }

    fn function_around(&self, today: &MeasuredFile, line: u32) -> Option<(u32, u32)> {
        if let Some(outline) = self.run.outlines.get(&today.path).filter(|own| own.is_parsed) {
            // The outermost, since what calls a lambda decides whether it runs.
            let functions = outline
                .regions
                .iter()
                .filter(|own| matches!(own.kind, RegionKind::Function { .. }));
            return functions
                .map(|own| (own.first, own.last))
                .find(|own| (own.0..=own.1).contains(&line));
        }
        let bodies = today.bodies();
        let body = bodies[Enclosing::new(&bodies).function_at(line)?]?;
        Some((body.first, body.last))
    }
}
