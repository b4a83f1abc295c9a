//! The exclusions that need a file's text: `tests`, `markers`, `lines`, `branches` and `trivial`.

use crate::coverage::{
    ExclusionKind, InvalidMarker, Items, LineSet, MarkerFault, MeasuredFile, Metric, Omission,
};
use crate::policy::{Exclusions, LinePattern, MarkerUse};
use crate::source::{Scan, extension};

/// Whether the file's text is worth reading.
pub fn may_exclude_in_source(exclusions: &Exclusions, path: &str) -> bool {
    exclusions.markers.is_on()
        || exclusions.reads_every_line()
        || exclusions.tests && extension(path) == Some("rs")
}

pub fn exclude_in_source(file: &mut MeasuredFile, scan: &Scan<'_>, exclusions: &Exclusions) {
    if exclusions.tests {
        let items = scan.test_items().iter();
        let omissions = items.map(|(lines, attribute)| omission(*lines, Items::All, attribute));
        omit_with_functions(file, scan, ExclusionKind::Tests, omissions.collect());
    }
    if exclusions.markers.is_on() {
        omit_marked(file, scan, exclusions.markers);
    }
    if !exclusions.reads_every_line() {
        return;
    }
    let lines = file.lines_with_items();
    let found = matching(&lines, scan, &exclusions.lines, Items::All);
    omit_with_functions(file, scan, ExclusionKind::Lines, found);
    let mut branching =
        Vec::from_iter(file.data.branches.iter().chain(&file.data.mcdc).map(|own| own.line));
    branching.sort_unstable();
    branching.dedup();
    let found = matching(&branching, scan, &exclusions.branches, Items::Branches);
    file.omit(ExclusionKind::Branches, found);
    if exclusions.trivial {
        let mut trivial = file.lines_with_items();
        trivial.retain(|&line| scan.is_trivial(line));
        let runs = trivial.chunk_by(|a, b| a + 1 == *b);
        let omissions = runs.map(|run| omission((run[0], run[run.len() - 1]), Items::All, ""));
        file.omit(ExclusionKind::Trivial, omissions.collect());
    }
}

fn omission(lines: (u32, u32), items: Items, cause: &str) -> Omission {
    Omission { lines, items, cause: cause.to_owned(), reason: None }
}

fn omit_marked(file: &mut MeasuredFile, scan: &Scan<'_>, marker_use: MarkerUse) {
    let mut markers = scan.markers();
    if marker_use == MarkerUse::WithReason {
        for mark in markers.marks.iter().filter(|mark| mark.reason.is_none()) {
            let (line, marker) = (mark.line, mark.name.clone());
            markers.invalid.push(InvalidMarker { line, marker, fault: MarkerFault::NoReason });
        }
        markers.invalid.sort_by_key(|invalid| invalid.line);
    }
    file.left_out.invalid_markers = markers.invalid;
    let omissions = markers.marks.iter().flat_map(|mark| mark.omissions());
    omit_with_functions(file, scan, ExclusionKind::Markers, omissions.collect());
}

fn matching(
    lines: &[u32],
    scan: &Scan<'_>,
    patterns: &[LinePattern],
    items: Items,
) -> Vec<Omission> {
    let found = |&line: &u32| {
        let text = scan.line(line)?;
        let pattern = patterns.iter().find(|pattern| pattern.is_found_in(text))?;
        Some(omission((line, line), items, pattern.as_str()))
    };
    lines.iter().filter_map(found).collect()
}

/// A function goes if its first line does, and nothing but braces is left of its body.
fn omit_with_functions(
    file: &mut MeasuredFile,
    scan: &Scan<'_>,
    kind: ExclusionKind,
    omissions: Vec<Omission>,
) {
    let whole = omissions.iter().filter(|own| own.items == Items::All);
    let whole = LineSet::of(whole.map(|own| own.lines));
    if !file.functions.iter().any(|function| whole.contains(function.line)) {
        return file.omit(kind, omissions);
    }
    let bodies = file.bodies();
    file.omit(kind, omissions);
    let left = file.figures_by_line(Metric::Lines);
    let mut emptied = Vec::new();
    for (at, (function, body)) in file.functions.iter().zip(bodies).enumerate() {
        let Some(body) = body.filter(|_| whole.contains(function.line)) else { continue };
        let last = match function.end {
            0 => scan.function_end(function.line).unwrap_or(body.certain().last),
            end => end,
        };
        let from = &left[left.partition_point(|(line, _)| *line < body.first)..];
        let mut own = from.iter().map(|(line, _)| *line).take_while(|&line| line <= last);
        if own.all(|line| scan.is_trivial(line)) {
            emptied.push(at);
        }
    }
    file.omit_functions(kind, &emptied);
}
