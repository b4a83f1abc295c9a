//! `covkeeper summary`: figures for each directory and file.

use super::columns::{Row, table};
use super::excluded;
use super::outline::distinct_metrics;
use super::terminal::{FAINT, paint, wrap};
use crate::coverage::{Coverage, directory_of};

pub fn text(coverage: &Coverage, width: usize) -> String {
    let mut files: Vec<_> = coverage.files.iter().collect();
    files.sort_by_key(|file| directory_of(&file.path));
    let by_directory = files.chunk_by(|a, b| directory_of(&a.path) == directory_of(&b.path));
    let mut rows = vec![Row::Heading("Path")];
    for (files, (directory, figures)) in by_directory.zip(coverage.directories()) {
        rows.push(Row::plain(format!("{}/", directory.trim_end_matches('/')), figures));
        for file in files.iter().filter(|file| !file.path.ends_with('/')) {
            rows.push(Row::plain(
                format!("  {}", file.path.rsplit('/').next().unwrap_or("")),
                file.figures,
            ));
        }
    }
    let totals = coverage.totals();
    rows.push(Row::plain("Total", totals));
    let note = excluded::note(&excluded::by_key(coverage.excluded()));
    let note = note.map(|note| paint(FAINT, wrap(&note, 0, 2, width)) + "\n");
    table(&rows, &distinct_metrics(&totals), width, false) + &note.unwrap_or_default()
}
