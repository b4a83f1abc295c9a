//! `coverage json`, formats 1 to 3. It has no counts, so hits are 0 or 1.

use serde::Deserialize;

use super::{Format, Signature, stated};
use crate::coverage::{FileCoverage, Line, Metric, Numbering, Point};
use crate::report::draft::Draft;
use crate::report::syntax::json::{self, List, Map, Whole};

pub const FORMAT: Format = Format {
    name: "coverage.py JSON",
    signature: Signature::Json(&[&["meta", "show_contexts"], &["files", "*", "executed_lines"]]),
    read: |input, draft| {
        json::each(input, &["files", "*"], |path, source| add(path, source, draft))
    },
};

/// From a line to a line; negative for leaving the function.
type Arc = (Whole<u32>, Whole<i32>);

/// A file, or a function in it.
#[derive(Deserialize)]
struct Region {
    executed_lines: List<Whole<u32>>,
    missing_lines: List<Whole<u32>>,
    #[serde(default)]
    excluded_lines: List<Whole<u32>>,
    #[serde(default)]
    executed_branches: List<Arc>,
    #[serde(default)]
    missing_branches: List<Arc>,
    #[serde(default)]
    summary: Summary,
    #[serde(default)]
    functions: Map<Box<Region>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Summary {
    covered_lines: Option<Whole<usize>>,
    covered_branches: Whole<u64>,
    num_branches: Whole<u64>,
}

fn numbers(lines: &[Whole<u32>]) -> impl Iterator<Item = u32> {
    lines.iter().map(|line| line.0)
}

impl Region {
    /// Without what ran but is no statement: excluded lines, and the docstring at the top.
    fn executed(&self) -> Vec<u32> {
        let excluded: foldhash::HashSet<_> = numbers(&self.excluded_lines).collect();
        let mut lines: Vec<u32> =
            numbers(&self.executed_lines).filter(|line| !excluded.contains(line)).collect();
        lines.drain(
            ..lines
                .len()
                .saturating_sub(self.summary.covered_lines.map_or(usize::MAX, |count| count.0)),
        );
        lines
    }
}

fn add(path: &str, source: Region, draft: &Draft) -> Result<(), String> {
    let mut file = FileCoverage::default();
    for (lines, branches, hits) in [
        (source.executed(), &source.executed_branches, 1),
        (numbers(&source.missing_lines).collect(), &source.missing_branches, 0),
    ] {
        file.lines.extend(lines.iter().map(|&number| Line::new(number, hits)));
        let point = |&(Whole(from), Whole(to)): &Arc| {
            Point::new(Numbering::Source, from, (0, to.cast_unsigned()), hits)
        };
        file.branches.extend(branches.iter().map(point));
    }
    file.state_if_unlisted(
        Metric::Branches,
        stated(source.summary.covered_branches.0, source.summary.num_branches.0)?,
    );
    // The nameless one is the code outside any function. A body starts after `def`, which always runs.
    for (name, function) in source.functions.0.iter().filter(|(name, _)| !name.is_empty()) {
        let executed = function.executed();
        let lines = || executed.iter().copied().chain(numbers(&function.missing_lines));
        if let Some((first, last)) = lines().min().zip(lines().max()) {
            file.symbols.push(name, first, last, u64::from(!executed.is_empty()));
        }
    }
    draft.add(path, &mut file);
    Ok(())
}
