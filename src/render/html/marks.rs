//! What the verdict and the change say of each line, beyond whether it ran.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::Serialize;

use super::Material;
use crate::change::{FileChange, LineFate, Trail};
use crate::coverage::{LineSet, MeasuredFile, Metric};
use crate::gate::{Code, Evidence, exclusion_of};
use crate::render::published::{Span, Verdict};
use crate::source::{is_stub, is_test, kind_of};

/// Of several that fit a line, the last in this order is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Refactored,
    New,
    /// New, with a branch that wasn't taken.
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

pub fn of_files<'a>(verdict: &'a Verdict, material: &Material<'a>) -> Marks<'a> {
    let evidence = material.evidence;
    let mut marks = Marks::new();
    let mut add = |path: &'a str, line: u32, mark: Mark| {
        let own = marks.entry(path).or_default().entry(line).or_insert(mark);
        *own = mark.max(*own);
    };

    let kinds: HashSet<_> = evidence.coverage.files.iter().map(|own| kind_of(&own.path)).collect();
    for change in evidence.change().iter().flat_map(|change| &change.files) {
        let Some(path) = change.path.as_deref() else { continue };
        let file = evidence.coverage.file(path);
        let is_unreported = !file.is_some_and(has_figures)
            && kind_of(path).is_some_and(|kind| kinds.contains(&Some(kind)))
            && !is_test(path)
            && !is_stub(path)
            && exclusion_of(material.policy, path).is_none();
        if file.is_none() && !is_unreported {
            continue;
        }
        refactored_lines(change).into_iter().for_each(|line| add(path, line, Mark::Refactored));
        for line in change.new_code.iter().flat_map(|&(first, last)| first..=last) {
            let is_unmeasured = is_unreported && is_statement(evidence, path, line);
            add(path, line, if is_unmeasured { Mark::Unmeasured } else { of_new(file, line) });
        }
    }

    let unmeasured = verdict.findings.iter().filter(|own| own.code == Code::CodeNotMeasured);
    for (path, line) in unmeasured.flat_map(|finding| &finding.spans).flat_map(lines) {
        if is_statement(evidence, path, line) {
            add(path, line, Mark::Unmeasured);
        }
    }

    // A span also holds the lines between those that it is about.
    for span in &verdict.flaky {
        for line in measured_within(evidence.coverage.file(&span.path), span) {
            add(&span.path, line, Mark::Flaky);
        }
    }
    for span in &verdict.lost {
        let file = evidence.coverage.file(&span.path);
        for line in measured_within(file, span) {
            let is_there = file.is_some_and(|file| !file.items_on(Metric::Lines, line).is_empty());
            add(&span.path, line, if is_there { Mark::Lost } else { Mark::Dropped });
        }
    }
    for (path, line) in ran_in_baseline(evidence, &verdict.lost) {
        add(path, line, Mark::Dropped);
    }
    marks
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

fn has_figures(file: &MeasuredFile) -> bool {
    file.figures.iter().any(|(_, figure)| figure.total > 0) || !file.left_out.figures.is_empty()
}

fn of_new(file: Option<&MeasuredFile>, line: u32) -> Mark {
    let lacks = |metric| {
        let figure = file.and_then(|file| file.figure_within(metric, line, line));
        figure.is_some_and(|figure| figure.uncovered() > 0)
    };
    if lacks(Metric::Lines) {
        Mark::Uncovered
    } else if lacks(Metric::Branches) {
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
fn measured_within(file: Option<&MeasuredFile>, span: &Span) -> Vec<u32> {
    let all = file.map_or(&[][..], |file| &file.data.lines);
    let from = all[all.partition_point(|line| line.number < span.line)..].iter();
    let within = from.map(|line| line.number).take_while(|&line| line <= span.end);
    within.chain([span.line, span.end]).filter(|&line| line > 0).collect()
}

/// The lines that lie within the spans of lost code and that ran in the baseline, as numbered today.
fn ran_in_baseline<'a>(evidence: &'a Evidence<'_>, lost: &[Span]) -> Vec<(&'a str, u32)> {
    let mut ranges = BTreeMap::new();
    for spans in lost.chunk_by(|a, b| a.path == b.path) {
        ranges.insert(&*spans[0].path, LineSet::of(spans.iter().map(|own| (own.line, own.end))));
    }
    let (change, mut found) = (evidence.change_since_baseline(), Vec::new());
    for file in evidence.baseline().iter().flat_map(|baseline| &baseline.coverage.files) {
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
