//! What the baseline held of the code that is now at one path, and that baseline restated.
//!
//! Restated, it is today's items less the added ones, each as it is today unless its code really
//! started or stopped running. So neither deleted code nor a new compiler can look like a drop.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::shield::ItemPlace;
use super::span::{Span, SpanMaker};
use crate::change::{Change, FileChange};
use crate::coverage::{Figure, Figures, MeasuredFile, Metric, MetricSet};
use crate::spelling::is_under;

#[derive(Default)]
pub struct Survivor {
    /// The indexes of the baseline's files that it comes from.
    pub origins: Vec<usize>,
    /// The baseline's figures, less the items that the change deleted.
    pub carried: Figures,
    /// Metrics whose items can't be told apart, so that no loss can be seen.
    pub untraceable: MetricSet,
    /// The file was evidently edited, but no diff says how.
    pub is_blind: bool,
    pub losses: Vec<Loss>,
    /// Losses that earlier baselines show to be no change's doing.
    pub flaky: Vec<Loss>,
    /// The items that the baseline had too, as they ran then.
    then: Figures,
    /// Those of them that are not on new lines, as they run today.
    paired: Figures,
}

#[derive(Clone)]
pub struct Loss {
    pub metric: Metric,
    pub line: u32,
    pub count: u64,
    pub function: Option<String>,
    /// The index of a lost function in its file, if the reports still have it.
    pub function_now: Option<usize>,
    /// Where it was in the baseline.
    pub origin: ItemPlace,
}

impl Survivor {
    /// Records items that both runs have. Returns how many stopped running, as far as counts tell.
    pub fn pair(
        &mut self,
        metric: Metric,
        before: Figure,
        after: Figure,
        is_on_new_line: bool,
    ) -> u64 {
        let stopped = before.covered.min(after.total).saturating_sub(after.covered);
        let started = before.uncovered().min(after.total).saturating_sub(after.uncovered());
        self.then.add(
            metric,
            Figure::new((after.covered + stopped).saturating_sub(started), after.total),
        );
        if !is_on_new_line {
            self.paired.add(metric, after);
        }
        stopped
    }

    /// Records items whose code is still there, but in no report. Returns how many had run.
    pub fn vanish(&mut self, metric: Metric, before: Figure) -> u64 {
        self.then.add(metric, before);
        before.covered
    }

    pub fn absorb(&mut self, mut other: Survivor) {
        self.origins.append(&mut other.origins);
        self.carried += &other.carried;
        self.untraceable |= other.untraceable;
        self.is_blind |= other.is_blind;
        self.losses.append(&mut other.losses);
        self.then += &other.then;
        self.paired += &other.paired;
    }

    /// `old_code` is today's figure for the items that the change didn't add.
    pub fn restated(&self, metric: Metric, old_code: Figure) -> Figure {
        let of = |figures: &Figures| figures.get(metric).unwrap_or_default();
        if self.untraceable.contains(metric) {
            return of(&self.carried);
        }
        let mut figure = of(&self.then);
        if !self.is_blind {
            // In this order, because lines that were joined are each paired with the same one.
            figure += old_code;
            figure = figure.without(of(&self.paired));
        }
        figure
    }
}

/// Which of today's lines are new since the baseline.
pub struct NewCode<'a> {
    pub change: Option<&'a Change>,
    by_path: HashMap<&'a str, &'a FileChange>,
}

impl<'a> NewCode<'a> {
    pub fn new(change: Option<&'a Change>) -> Self {
        let files = change.iter().flat_map(|change| &change.files);
        NewCode {
            change,
            by_path: files.filter_map(|file| Some((file.path.as_deref()?, file))).collect(),
        }
    }

    /// Whether the change would say so if the file were deleted.
    pub fn tells_of(&self, path: &str) -> bool {
        self.change.is_some_and(|change| {
            !change.unshown.iter().any(|unshown| is_under(path, &unshown.path))
        })
    }

    /// Where a file was before the change; `None` if the change adds it.
    pub fn old_path<'p>(&self, path: &'p str) -> Option<&'p str>
    where
        'a: 'p,
    {
        match self.by_path.get(path) {
            Some(file) => file.old_path.as_deref(),
            None => Some(path),
        }
    }

    /// A function that the reports give no line for may be new.
    pub fn holds(&self, path: &str, line: u32) -> bool {
        line == 0 || self.by_path.get(path).is_some_and(|file| file.touches((line, line)))
    }

    /// A header that had only declarations was in no report, and all its code is new.
    pub fn had_code(&self, file: &MeasuredFile) -> bool {
        self.old_path(&file.path).is_some()
            && file.figures.iter().any(|(metric, _)| self.old_code(file, metric).total > 0)
    }

    /// Today's figure for the file's items that are not new.
    pub fn old_code(&self, file: &MeasuredFile, metric: Metric) -> Figure {
        if metric.counts_functions() {
            let old = file
                .counted_functions()
                .iter()
                .filter(|function| !self.holds(&file.path, function.line));
            return old.map(|function| function.figure(&file.data, metric)).sum();
        }
        let all = file.figures.get(metric).unwrap_or_default();
        let ranges = self.by_path.get(&*file.path).into_iter().flat_map(|change| &change.new_code);
        let added: Option<Figure> =
            ranges.map(|&(first, last)| file.figure_within(metric, first, last)).sum();
        all.without(added.unwrap_or(all))
    }
}

/// Where losses of one metric in one file are. `now` is that file, if a report still has it.
pub fn lost_spans(path: &str, now: Option<&MeasuredFile>, losses: &[&Loss]) -> Vec<Span> {
    let lines = || losses.iter().map(|loss| loss.line);
    let (Some(first), Some(last)) = (lines().min(), lines().max()) else { return Vec::new() };
    if losses[0].metric.counts_functions() {
        return losses
            .iter()
            .map(|loss| Span::new(path, (loss.line, loss.line), loss.function.clone()))
            .collect();
    }
    let Some(file) = now else { return vec![Span::new(path, (first, last), None)] };
    let mut is_fine: BTreeMap<u32, bool> =
        file.data.lines.iter().map(|line| (line.number, true)).collect();
    is_fine.extend(lines().map(|line| (line, false)));
    SpanMaker::new(file).runs(&Vec::from_iter(is_fine))
}
