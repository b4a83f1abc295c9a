//! What the change did, whether or not a rule minds: new code that didn't run, and old that stopped.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::findings;
use super::page::Page;
use crate::coverage::{Figure, Metric};
use crate::render::outline;
use crate::render::published::{Span, Verdict};
use crate::wording::counted;

/// The table is cut so that a reader sees no more of the whole page than this.
const MOST_VISIBLE_LINES: usize = 20;
/// The table's head, and the folds after it.
const LINES_BESIDE_ROWS: usize = 4;
const FEWEST_ROWS: usize = 2;
const MOST_ROWS: usize = 8;

#[derive(Default)]
struct ChangedFile<'a> {
    /// Unknown in a verdict that an earlier release saved.
    new_lines: Option<Figure>,
    never_ran: &'a [Span],
    partly_ran: &'a [Span],
}

pub fn uncovered_files(page: &mut Page<'_>, verdict: &Verdict) {
    let mut files = BTreeMap::<&str, ChangedFile<'_>>::new();
    for same in verdict.uncovered.chunk_by(|a, b| a.path == b.path) {
        files.entry(&same[0].path).or_default().never_ran = same;
    }
    for same in verdict.partial.chunk_by(|a, b| a.path == b.path) {
        files.entry(&same[0].path).or_default().partly_ran = same;
    }
    for changed in &verdict.patch_files {
        if let Some(file) = files.get_mut(&*changed.path) {
            file.new_lines = changed.metrics.get(Metric::Lines);
        }
    }
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|(_, file)| {
        Reverse((file.new_lines.map(Figure::uncovered), file.partly_ran.len()))
    });
    let room = MOST_VISIBLE_LINES.saturating_sub(page.visible_lines() + LINES_BESIDE_ROWS);
    let (worst, rest) = files.split_at(files.len().min(room.clamp(FEWEST_ROWS, MOST_ROWS)));
    if !worst.is_empty() {
        table(page, worst);
    }
    if !rest.is_empty() {
        let title = format!("{} with uncovered new code", counted(rest.len(), "more file"));
        page.fold(&title, |page| table(page, rest));
    }
}

fn table(page: &mut Page<'_>, files: &[(&str, ChangedFile<'_>)]) {
    let has_never = files.iter().any(|(_, file)| !file.never_ran.is_empty());
    let has_partly = files.iter().any(|(_, file)| !file.partly_ran.is_empty());
    let mut headings = vec!["Changed file", ">New lines covered"];
    if has_never {
        headings.push("Never ran");
    }
    if has_partly {
        headings.push("Branch not taken");
    }
    let mut rows = Vec::new();
    for (path, file) in files.iter().take(page.most_rows) {
        let figure = file.new_lines.map_or("–".to_owned(), Figure::counts);
        let mut row = vec![page.source(path, path, None, None), figure];
        if has_never {
            row.push(page.ranges(file.never_ran, ""));
        }
        if has_partly {
            row.push(page.ranges(file.partly_ran, ""));
        }
        rows.push(row);
    }
    page.table(&headings, rows.into_iter(), files.len(), "file");
}

pub fn lost_lines(page: &mut Page<'_>, verdict: &Verdict) {
    let places = outline::grouped(&verdict.lost).len();
    if places > 0 {
        let title =
            format!("Code outside the change stopped running in {}", counted(places, "place"));
        page.fold(&title, |page| findings::list_places(page, &verdict.lost));
    }
}
