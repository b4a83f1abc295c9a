//! `coverage json`, formats 1 to 3. It has no counts, so hits are 0 or 1.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Format, contains, stated};
use crate::coverage::{FileCoverage, Line, Metric, Numbering, Point};
use crate::report::draft::Draft;
use crate::report::syntax::json::{self, Json};

pub const FORMAT: Format = Format {
    name: "coverage.py JSON",
    detect: |head| {
        json::is_object(head)
            && (contains(head, "\"executed_lines\"") || contains(head, "\"show_contexts\""))
    },
    read: |input, draft| {
        Json::read(input, |json, key| {
            if key == "files" {
                json.each(|path, source| add(path, source, draft))
            } else {
                json.skip()
            }
        })
    },
};

/// A file, or a function in it.
#[derive(Deserialize)]
struct Region {
    executed_lines: Vec<u32>,
    missing_lines: Vec<u32>,
    #[serde(default)]
    excluded_lines: Vec<u32>,
    /// From a line to a line; negative for leaving the function.
    #[serde(default)]
    executed_branches: Vec<(u32, i32)>,
    #[serde(default)]
    missing_branches: Vec<(u32, i32)>,
    #[serde(default)]
    summary: Summary,
    #[serde(default)]
    functions: BTreeMap<String, Region>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Summary {
    covered_lines: Option<usize>,
    covered_branches: u64,
    num_branches: u64,
}

impl Region {
    /// Without what ran but is no statement: excluded lines, and the docstring at the top.
    fn executed(&self) -> Vec<u32> {
        let excluded: foldhash::HashSet<_> = self.excluded_lines.iter().collect();
        let mut lines: Vec<u32> =
            self.executed_lines.iter().copied().filter(|line| !excluded.contains(line)).collect();
        lines.drain(..lines.len().saturating_sub(self.summary.covered_lines.unwrap_or(usize::MAX)));
        lines
    }
}

fn add(path: &str, source: Region, draft: &Draft) -> Result<(), String> {
    let mut file = FileCoverage::default();
    for (lines, branches, hits) in [
        (&source.executed(), &source.executed_branches, 1),
        (&source.missing_lines, &source.missing_branches, 0),
    ] {
        file.lines.extend(lines.iter().map(|&number| Line::new(number, hits)));
        let point = |&(from, to): &(u32, i32)| {
            Point::new(Numbering::Source, from, (0, to.cast_unsigned()), hits)
        };
        file.branches.extend(branches.iter().map(point));
    }
    file.state_if_unlisted(
        Metric::Branches,
        stated(source.summary.covered_branches, source.summary.num_branches)?,
    );
    // The nameless one is the code outside any function. A body starts after `def`, which always runs.
    for (name, function) in source.functions.iter().filter(|(name, _)| !name.is_empty()) {
        let executed = function.executed();
        let lines = || executed.iter().chain(&function.missing_lines).copied();
        if let Some((first, last)) = lines().min().zip(lines().max()) {
            file.symbols.push(name, first, last, u64::from(!executed.is_empty()));
        }
    }
    draft.add(path, &mut file);
    Ok(())
}
