//! What the verdict and the change say of each line, beyond whether it ran.

use std::collections::BTreeMap;

use serde::Serialize;

use super::suites::SuiteRules;
use crate::change::{FileChange, LineFate, Trail};
use crate::coverage::{Coverage, Figure, LineSet, MeasuredFile, Metric};
use crate::gate::{Code, Evidence, Scope};
use crate::render::published::{Span, Verdict};

/// Of several that fit a line, the last in this order is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Refactored,
    /// New, with no count of its own, so it may or may not have run.
    Changed,
    New,
    /// New, with a branch, a condition or a statement that didn't run.
    Partial,
    /// New, and it didn't run.
    Uncovered,
    Unmeasured,
    Flaky,
    /// It ran in the baseline, and no report has it now.
    Dropped,
    Lost,
}

/// By line.
pub type FileMarks = BTreeMap<u32, Mark>;
/// By path. No file's marks are empty.
pub type Marks<'a> = BTreeMap<&'a str, FileMarks>;

pub fn of_files<'a>(
    verdict: &'a Verdict,
    evidence: &'a Evidence<'_>,
    suite_rules: &SuiteRules<'a>,
) -> Marks<'a> {
    let mut marks = Marks::new();
    let coverage = &evidence.coverage;
    for change in evidence.change().iter().flat_map(|change| &change.files) {
        add_changed(&mut marks, change, verdict, evidence);
    }
    // A span also holds the lines between those that it is about.
    for span in &verdict.flaky {
        for line in measured_within(coverage, span) {
            add(&mut marks, &span.path, line, Mark::Flaky);
        }
    }
    let all = (coverage, evidence.baseline().map(|baseline| &baseline.coverage));
    add_lost(&mut marks, &verdict.lost, Metric::Lines, all, evidence);

    for finding in verdict.findings.iter().filter(|finding| !finding.spans.is_empty()) {
        let view = suite_rules.view_of(finding);
        match (finding.code, finding.metric) {
            (Code::CodeNotMeasured, _) => {
                for (path, line) in finding.spans.iter().flat_map(lines) {
                    if is_statement(evidence, path, line) {
                        add(&mut marks, path, line, Mark::Unmeasured);
                    }
                }
            }
            // Those are among the verdict's own.
            (Code::CoverageLost, Some(Metric::Lines)) if view.is_none() => {}
            (Code::CoverageLost, Some(metric)) => {
                let judged = view.map_or(all, |view| (view.coverage, view.baseline));
                add_lost(&mut marks, &finding.spans, metric, judged, evidence);
            }
            _ => {
                if let Some(view) = view.filter(|_| finding.scope == Scope::Patch) {
                    add_new_again(&mut marks, &finding.spans, view.coverage);
                }
            }
        }
    }
    marks
}

fn add<'a>(marks: &mut Marks<'a>, path: &'a str, line: u32, mark: Mark) {
    let own = marks.entry(path).or_default().entry(line).or_insert(mark);
    *own = mark.max(*own);
}

fn add_changed<'a>(
    marks: &mut Marks<'a>,
    change: &'a FileChange,
    verdict: &Verdict,
    evidence: &Evidence<'_>,
) {
    let Some(path) = change.path.as_deref() else { return };
    let file = evidence.coverage.file(path);
    let is_among = |sorted: &[String]| sorted.binary_search_by(|own| (**own).cmp(path)).is_ok();
    let is_unreported = is_among(&verdict.unmeasured_in_change);
    if file.is_none() && !is_unreported && !is_among(&verdict.unmeasured_files) {
        return;
    }
    for line in refactored_lines(change) {
        add(marks, path, line, Mark::Refactored);
    }
    for line in change.new_code.iter().flat_map(|&(first, last)| first..=last) {
        let is_unmeasured = is_unreported && is_statement(evidence, path, line);
        add(marks, path, line, if is_unmeasured { Mark::Unmeasured } else { of_new(file, line) });
    }
}

/// The new lines within `spans`, as only some suites measure them.
fn add_new_again(marks: &mut Marks<'_>, spans: &[Span], of_suites: &Coverage) {
    for span in spans {
        let Some(own) = marks.get_mut(&*span.path) else { continue };
        for (&line, mark) in own.range_mut(span.line..=span.end) {
            if *mark > Mark::Refactored {
                *mark = of_new(of_suites.file(&span.path), line).max(*mark);
            }
        }
    }
}

/// `now` and `baseline` are what the losses were found in.
fn add_lost<'a>(
    marks: &mut Marks<'a>,
    spans: &'a [Span],
    metric: Metric,
    (now, baseline): (&Coverage, Option<&'a Coverage>),
    evidence: &'a Evidence<'_>,
) {
    let mut lost = Vec::new();
    for span in spans {
        lost.extend(measured_within(now, span).into_iter().map(|line| (&*span.path, line)));
    }
    if let Some(baseline) = baseline.filter(|_| metric == Metric::Lines) {
        lost.extend(ran_in_baseline(evidence, baseline, spans));
    }
    for (path, line) in lost {
        let is_there = evidence.coverage.file(path).is_some_and(|file| {
            [Metric::Lines, metric].into_iter().any(|own| !file.items_on(own, line).is_empty())
        });
        add(marks, path, line, if is_there { Mark::Lost } else { Mark::Dropped });
    }
}

/// Consecutive lines with one mark, as the first, the last and the mark.
pub fn runs(marks: &FileMarks) -> Vec<(u32, u32, Mark)> {
    let mut runs: Vec<(u32, u32, Mark)> = Vec::new();
    for (&line, &mark) in marks {
        match runs.last_mut() {
            Some(run) if (run.1 + 1, run.2) == (line, mark) => run.1 = line,
            _ => runs.push((line, line, mark)),
        }
    }
    runs
}

fn of_new(file: Option<&MeasuredFile>, line: u32) -> Mark {
    let on_line = |metric| file.and_then(|file| file.figure_within(metric, line, line));
    let own = on_line(Metric::Lines).unwrap_or_default();
    let parts: Figure =
        [Metric::Branches, Metric::Mcdc, Metric::Statements].into_iter().filter_map(on_line).sum();
    if own.total + parts.total == 0 {
        Mark::Changed
    } else if own.covered + parts.covered == 0 || own.uncovered() > 0 {
        Mark::Uncovered
    } else if parts.uncovered() > 0 {
        Mark::Partial
    } else {
        Mark::New
    }
}

/// The comments and braces of new code go with that, and are not among them.
fn refactored_lines(change: &FileChange) -> Vec<u32> {
    let added = Vec::from_iter(change.added_lines());
    let mut refactored = Vec::new();
    for block in added.chunk_by(|a, b| a + 1 == *b) {
        let has_new_code = change.touches((block[0], block[block.len() - 1]));
        refactored.extend(block.iter().filter(|&&line| match &change.comparison {
            Some(own) if has_new_code => own.fate(line).is_some_and(LineFate::is_old_code),
            _ => !change.touches((line, line)),
        }));
    }
    refactored
}

/// In a file that was not parsed, any line may be one.
fn is_statement(evidence: &Evidence<'_>, path: &str, line: u32) -> bool {
    match evidence.outlines.present().and_then(|outlines| outlines.get(path)) {
        Some(outline) if outline.is_parsed => !outline.statements_within(line, line).is_empty(),
        _ => true,
    }
}

fn lines(span: &Span) -> impl Iterator<Item = (&str, u32)> {
    (span.line..=span.end).map(|line| (&*span.path, line))
}

/// The span's ends, and the lines between them that today's reports measure.
fn measured_within(coverage: &Coverage, span: &Span) -> Vec<u32> {
    let all = coverage.file(&span.path).map_or(&[][..], |file| &file.data.lines);
    let from = all[all.partition_point(|line| line.number < span.line)..].iter();
    let within = from.map(|line| line.number).take_while(|&line| line <= span.end);
    within.chain([span.line, span.end]).filter(|&line| line > 0).collect()
}

/// The lines that lie within the spans of lost code and that ran in the baseline, as numbered today.
fn ran_in_baseline<'a>(
    evidence: &'a Evidence<'_>,
    baseline: &'a Coverage,
    lost: &[Span],
) -> Vec<(&'a str, u32)> {
    let mut ranges = BTreeMap::new();
    for spans in lost.chunk_by(|a, b| a.path == b.path) {
        ranges.insert(&*spans[0].path, LineSet::of(spans.iter().map(|own| (own.line, own.end))));
    }
    let (change, mut found) = (evidence.change_since_baseline(), Vec::new());
    for file in &baseline.files {
        let edit = change.and_then(|change| Some((change, change.of_old_path(&file.path)?)));
        if edit.is_none() && !ranges.contains_key(&*file.path) {
            continue;
        }
        for old in file.data.lines.iter().filter(|line| line.hits > 0) {
            let (path, line) = match edit.map(|(change, edit)| change.follow(edit, old.number)) {
                None => (&*file.path, old.number),
                Some(Trail::Kept { path, line, .. }) => (path, line),
                Some(_) => continue,
            };
            if ranges.get(path).is_some_and(|ranges| ranges.contains(line)) {
                found.push((path, line));
            }
        }
    }
    found
}
