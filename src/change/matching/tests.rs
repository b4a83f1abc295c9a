//! Which lines are new code: a table for each kind of change, and properties in every grammar.

mod programs;
mod properties;
mod tables;

use super::{Versions, compare};
use crate::change::Comparison;
use crate::source::parse_versions;

/// Each file as its path, its old text and its new one.
fn comparisons(files: &[(&str, &str, &str)]) -> Vec<Comparison> {
    let versions = |(file, (path, old, new)): (usize, &(&str, &str, &str))| {
        let [new, old] = parse_versions(path, new, old);
        let is_emptied = !new.outline.has_statements();
        Versions { file, old: old.code, new: new.code, measured: None, is_emptied }
    };
    compare(&files.iter().enumerate().map(versions).collect::<Vec<_>>())
}

fn new_in(comparison: &Comparison) -> Vec<u32> {
    comparison.lines.iter().filter(|(_, fate)| fate.is_new()).map(|(line, _)| *line).collect()
}

fn new_lines(path: &str, old: &str, new: &str) -> Vec<u32> {
    new_in(&comparisons(&[(path, old, new)])[0])
}
