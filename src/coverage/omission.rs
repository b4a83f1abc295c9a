//! What the exclusions take out of a file. Each leaves a record, so that none is invisible.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::items::{count, within};
use super::{Coverage, Figures, Function, MeasuredFile, Point};

/// The keys under `exclude`, in the order in which they apply. An item counts under the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExclusionKind {
    Paths,
    Tests,
    Functions,
    ExceptionBranches,
    Markers,
    Lines,
    Branches,
    Trivial,
}

impl ExclusionKind {
    pub fn key(self) -> &'static str {
        match self {
            ExclusionKind::Paths => "paths",
            ExclusionKind::Tests => "tests",
            ExclusionKind::Functions => "functions",
            ExclusionKind::ExceptionBranches => "exception_branches",
            ExclusionKind::Markers => "markers",
            ExclusionKind::Lines => "lines",
            ExclusionKind::Branches => "branches",
            ExclusionKind::Trivial => "trivial",
        }
    }
}

/// Which of a line's items go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Items {
    All,
    /// And MC/DC conditions.
    Branches,
    ExceptionBranches,
    /// One of an `if`'s two branches.
    Outcome(usize),
    /// The branches that were not taken, if the line has exactly these counts.
    Untaken {
        count: u64,
        of: u64,
    },
    /// The block that opens at the end of the line.
    LastStatement,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Omission {
    pub lines: (u32, u32),
    pub items: Items,
    /// The marker, attribute or pattern, as it is written. Empty for a trivial line.
    pub cause: String,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InvalidMarker {
    pub line: u32,
    pub marker: String,
    pub fault: MarkerFault,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MarkerFault {
    /// `end` is the marker that would close it.
    NotClosed {
        end: String,
    },
    NoReason,
    /// It is addressed to covkeeper, which has no such marker.
    Unknown,
}

impl InvalidMarker {
    /// It is a finding in a verdict, and a warning elsewhere.
    pub fn message(&self, path: &str) -> String {
        let InvalidMarker { line, marker, fault } = self;
        let what = match fault {
            MarkerFault::NotClosed { end } => {
                format!("is never closed, so it takes out nothing; end its region with `{end}`")
            }
            MarkerFault::NoReason => format!("gives no reason; write `{marker} -- why`"),
            MarkerFault::Unknown => {
                "is no marker; covkeeper's are `ignore`, `ignore-start` and `ignore-end`".to_owned()
            }
        };
        format!("`{path}:{line}`: `{marker}` {what}")
    }
}

/// The record of one file's exclusions.
#[derive(Clone, Debug, Default)]
pub struct LeftOut {
    pub figures: BTreeMap<ExclusionKind, Figures>,
    pub omissions: Vec<(ExclusionKind, Omission)>,
    /// The measured lines that omissions took, sorted.
    pub lines: Vec<u32>,
    pub invalid_markers: Vec<InvalidMarker>,
}

/// What one kind took from all files. It is published.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Excluded {
    /// How many lost something, or went whole.
    pub files: usize,
    #[serde(default)]
    pub metrics: Figures,
}

impl Excluded {
    fn add(&mut self, figures: &Figures) {
        self.files += 1;
        self.metrics += figures;
    }
}

impl Coverage {
    /// Removes the files at these sorted indexes.
    pub fn remove_files(&mut self, kind: ExclusionKind, indexes: &[usize]) {
        let (mut next, mut at) = (indexes.iter().peekable(), 0..);
        let goes =
            |_: &mut MeasuredFile| next.next_if_eq(&&at.next().unwrap_or_default()).is_some();
        for file in self.files.extract_if(.., goes) {
            self.removed_files.entry(kind).or_default().add(&file.figures);
        }
    }

    /// Only the kinds that took something.
    pub fn excluded(&self) -> BTreeMap<ExclusionKind, Excluded> {
        let mut all = self.removed_files.clone();
        for (&kind, figures) in self.files.iter().flat_map(|file| &file.left_out.figures) {
            all.entry(kind).or_default().add(figures);
        }
        all
    }
}

impl MeasuredFile {
    pub fn omit(&mut self, kind: ExclusionKind, omissions: Vec<Omission>) {
        if omissions.is_empty() {
            return;
        }
        let lines_of = |items: Items| {
            LineSet::of(omissions.iter().filter(|own| own.items == items).map(|own| own.lines))
        };
        let [all, branches, exceptions] =
            [Items::All, Items::Branches, Items::ExceptionBranches].map(lines_of);
        self.recount(kind, |file| {
            let data = &mut file.data;
            let mut single_branches = vec![false; data.branches.len()];
            let mut single_statements = vec![false; data.statements.len()];
            for omission in &omissions {
                pick(&data.branches, omission, &mut single_branches, picks_branch);
                pick(&data.statements, omission, &mut single_statements, |items, at, line| {
                    items == Items::LastStatement && at + 1 == line.len()
                });
            }
            let has_no_branches = |point: &Point| {
                all.contains(point.line)
                    || branches.contains(point.line)
                    || point.exception && exceptions.contains(point.line)
            };
            let mut is_picked = single_branches.into_iter();
            data.branches.retain(|point| is_picked.next() != Some(true) && !has_no_branches(point));
            data.mcdc.retain(|point| !has_no_branches(point));
            let mut is_picked = single_statements.into_iter();
            data.statements
                .retain(|point| is_picked.next() != Some(true) && !all.contains(point.line));
            let gone = data.lines.extract_if(.., |line| all.contains(line.number));
            file.left_out.lines.extend(gone.map(|line| line.number));
            file.left_out.lines.sort_unstable();
        });
        self.left_out.omissions.extend(omissions.into_iter().map(|own| (kind, own)));
    }

    /// Removes the functions at these sorted indexes, and nothing of their bodies.
    pub fn omit_functions(&mut self, kind: ExclusionKind, indexes: &[usize]) {
        if indexes.is_empty() {
            return;
        }
        self.recount(kind, |file| {
            let mut at = 0..;
            let goes =
                |_: &mut Function| indexes.binary_search(&at.next().unwrap_or_default()).is_ok();
            file.excluded.extend(file.functions.extract_if(.., goes));
        });
    }

    /// What took out one of `excluded`.
    pub fn exclusion_of(&self, function: &Function) -> ExclusionKind {
        let holds_it = |(_, own): &&(ExclusionKind, Omission)| {
            own.items == Items::All && (own.lines.0..=own.lines.1).contains(&function.line)
        };
        self.left_out.omissions.iter().find(holds_it).map_or(ExclusionKind::Functions, |own| own.0)
    }

    /// The numbers of the lines that the reports measure, omitted or not, in order.
    pub fn reported_lines(&self) -> Vec<u32> {
        let mut lines = Vec::from_iter(self.data.lines.iter().map(|line| line.number));
        lines.extend(&self.left_out.lines);
        lines.sort_unstable();
        lines
    }
}

/// Flags those of the points on the omission's first line that `picks` chooses by their place there.
fn pick(
    points: &[Point],
    omission: &Omission,
    flags: &mut [bool],
    picks: impl Fn(Items, usize, &[Point]) -> bool,
) {
    let line = omission.lines.0;
    let (start, on_line) =
        (points.partition_point(|point| point.line < line), within(points, line, line));
    for at in (0..on_line.len()).filter(|&at| picks(omission.items, at, on_line)) {
        flags[start + at] = true;
    }
}

fn picks_branch(items: Items, at: usize, on_line: &[Point]) -> bool {
    match items {
        // With more, the report doesn't say which are the `if`'s own.
        Items::Outcome(outcome) => on_line.len() == 2 && at == outcome,
        Items::Untaken { count: untaken, of } => {
            let figure = count(on_line);
            on_line[at].hits == 0 && (figure.uncovered(), figure.total) == (untaken, of)
        }
        _ => false,
    }
}

/// Ranges of lines, which may overlap when it is made.
pub struct LineSet(Vec<(u32, u32)>);

impl LineSet {
    pub fn of(ranges: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut ranges = Vec::from_iter(ranges.filter(|(first, last)| first <= last));
        ranges.sort_unstable();
        ranges.dedup_by(|later, kept| {
            let overlaps = later.0 <= kept.1;
            if overlaps {
                kept.1 = kept.1.max(later.1);
            }
            overlaps
        });
        LineSet(ranges)
    }

    pub fn contains(&self, line: u32) -> bool {
        let next = self.0.get(self.0.partition_point(|range| range.1 < line));
        next.is_some_and(|range| range.0 <= line)
    }
}
