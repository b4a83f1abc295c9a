//! For `explain`: whether each changed line of a file is new, and why.

use std::collections::BTreeSet;

use crate::change::{FileChange, LineFate};
use crate::coverage::{MeasuredFile, Metric};

/// One for each run of lines of which the same is true.
pub fn changed_lines(change: &FileChange, measured: Option<&MeasuredFile>) -> Vec<String> {
    if change.is_binary {
        return vec!["the diff doesn't show how".to_owned()];
    }
    let mut lines: BTreeSet<u32> = change.added_lines().collect();
    lines.extend(change.new_code.iter().flat_map(|&(first, last)| first..=last));
    let describe = |line| {
        if change.touches((line, line)) {
            (line, format!("new, {}: {}", state(measured, line), reason(change, line)))
        } else {
            (line, format!("not new: {}", reason(change, line)))
        }
    };
    let described: Vec<(u32, String)> = lines.into_iter().map(describe).collect();
    if described.is_empty() {
        return vec!["no line is added or edited".to_owned()];
    }
    let row = |run: &[(u32, String)]| match run {
        [(line, text)] => format!("line {line} is {text}"),
        _ => format!("lines {}-{} are {}", run[0].0, run[run.len() - 1].0, run[0].1),
    };
    described.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1).map(row).collect()
}

fn state(measured: Option<&MeasuredFile>, line: u32) -> &'static str {
    match measured.and_then(|file| file.figure_within(Metric::Lines, line, line)) {
        Some(figure) if figure.covered > 0 => "covered",
        Some(figure) if figure.total > 0 => "not covered",
        _ => "in no report",
    }
}

fn reason(change: &FileChange, line: u32) -> String {
    let Some(comparison) = &change.comparison else {
        let is_new = change.touches((line, line));
        return if is_new { "added, by the diff's lines alone" } else { "moved unchanged" }
            .to_owned();
    };
    let reason = match comparison.fate(line) {
        Some(LineFate::ContinuedOn(other)) => {
            return format!("its statement changes on line {other}");
        }
        Some(LineFate::Added) => "added",
        Some(LineFate::Altered) => "edited",
        Some(LineFate::InAnotherBlock) => "now in another block",
        Some(LineFate::Renamed) => "only renamed",
        Some(LineFate::Kept { was_here: true }) => "only reformatted or moved",
        Some(LineFate::Kept { was_here: false }) => "moved from another file",
        Some(LineFate::NotCode) => "an import, a type or a directive",
        None => "blank, a comment or only punctuation",
    };
    reason.to_owned()
}
