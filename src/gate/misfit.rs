//! `report-stale`: signs that a report measured a changed file before it was changed.

use crate::coverage::{Function, MeasuredFile};
use crate::diagnostic::{Warning, WarningCode};
use crate::source::{Outline, RegionKind};

/// Producers put the odd record on a line without code, so one shows nothing.
const FEWEST_OFF_CODE: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Misfit {
    PastTheEnd {
        line: u32,
        line_count: u32,
    },
    /// The report lists every line, and has as many as the file had.
    OldLength {
        listed: u32,
        line_count: u32,
    },
    FunctionNotMoved {
        name: String,
        line: u32,
    },
    OffTheCode {
        first: u32,
    },
}

pub struct StaleReport {
    /// Absent if it can't be told which of several.
    pub report: Option<String>,
    pub path: String,
    pub misfit: Misfit,
    /// Generators number such a file as they please.
    pub is_generator_input: bool,
}

pub fn misfit(file: &MeasuredFile, old: &Outline, new: &Outline) -> Option<Misfit> {
    let lines = file.reported_lines();
    let last = lines.last().copied().unwrap_or(0);
    // llvm-cov has one record just past the end, and inlining puts Kotlin's far beyond it.
    if last > new.line_count + 1 && (new.is_parsed || last <= old.line_count + 1) {
        return Some(Misfit::PastTheEnd { line: last, line_count: new.line_count });
    }
    if lists_every_line(&lines)
        && !old.empty_lines.is_empty()
        && last == old.line_count
        && !new.statements_within(last + 1, u32::MAX).is_empty()
    {
        return Some(Misfit::OldLength { listed: last, line_count: new.line_count });
    }
    if !new.is_parsed {
        return None;
    }
    if let Some(function) = function_left_behind(file, old, new) {
        return Some(Misfit::FunctionNotMoved {
            name: function.name(&file.data),
            line: function.line,
        });
    }
    let off = lines_off_code(file, &lines, new);
    let beyond =
        |outline: &Outline| outline.statements_within(last.saturating_add(1), u32::MAX).len();
    // One is enough if the report also stops where the old code did, and no function can show it.
    let stops_short = names_no_function(file) && beyond(new) >= beyond(old) + FEWEST_OFF_CODE;
    if off.len() >= if stops_short { 1 } else { FEWEST_OFF_CODE }
        && lines_off_code(file, &lines, old).is_empty()
        && last <= old.line_count + 1
    {
        return Some(Misfit::OffTheCode { first: off[0] });
    }
    None
}

/// Whether one of the reports that were merged into `file` may have a misfit that the others hide.
pub fn may_hide_misfit(file: &MeasuredFile, new: &Outline) -> bool {
    let on_empty = file.reported_lines().into_iter().filter(|&line| is_empty(new, line));
    on_empty.count() >= if names_no_function(file) { 1 } else { FEWEST_OFF_CODE }
}

fn is_empty(outline: &Outline, line: u32) -> bool {
    outline.empty_lines.binary_search(&line).is_ok()
}

/// Go, V8 and llvm-cov list the comments inside a block, but no block starts or ends with one.
fn lines_off_code(file: &MeasuredFile, lines: &[u32], outline: &Outline) -> Vec<u32> {
    let runs = lines.chunk_by(|a, b| a + 1 == *b);
    let mut off: Vec<u32> = runs.flat_map(|run| [run[0], run[run.len() - 1]]).collect();
    // A report that names no function can't show that they moved; but only V8 lists what lies between them.
    if names_no_function(file) && !lists_every_line(lines) {
        let (mut regions, mut reach) = (outline.regions.iter().peekable(), 0);
        for &line in lines {
            while let Some(region) = regions.next_if(|region| region.first <= line) {
                reach = reach.max(region.last);
            }
            if line > reach {
                off.push(line);
            }
        }
    }
    off.retain(|&line| line > 1 && line < outline.line_count && is_empty(outline, line));
    off.sort_unstable();
    off.dedup();
    off
}

fn lists_every_line(lines: &[u32]) -> bool {
    lines.last().is_some_and(|&last| last as usize == lines.len())
}

fn names_no_function(file: &MeasuredFile) -> bool {
    file.has_source_functions || file.functions.is_empty() && file.excluded.is_empty()
}

/// One that the report starts where the old version had a function of its name, and the new has none.
fn function_left_behind<'a>(
    file: &'a MeasuredFile,
    old: &Outline,
    new: &Outline,
) -> Option<&'a Function> {
    let (old, new) = (Openings::of(old), Openings::of(new));
    file.functions.iter().find(|function| {
        // A name from the source says nothing of the report's age.
        if function.line == 0 || function.in_source.is_some() || !old.has_any(function.line) {
            return false;
        }
        let name = function.name(&file.data);
        let is_called_so = |own: &str| has_word(name.split('(').next().unwrap_or(&name), own);
        old.names_at(function.line).any(|own| own.is_some_and(is_called_so))
            && !new.names_at(function.line).any(|own| own.is_none_or(is_called_so))
    })
}

fn has_word(name: &str, word: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let word = word.rsplit(|c| !is_in_word(c)).next().unwrap_or(word);
    name.split(|c| !is_in_word(c)).any(|own| own == word)
}

/// The lines on which a producer may start each function, with its name.
struct Openings<'a>(foldhash::HashMap<u32, Vec<Option<&'a str>>>);

impl<'a> Openings<'a> {
    /// Minified code has thousands on one line.
    const MOST_ON_A_LINE: usize = 16;

    fn of(outline: &'a Outline) -> Self {
        let mut openings = foldhash::HashMap::<u32, Vec<Option<&str>>>::default();
        for region in &outline.regions {
            let RegionKind::Function { name, .. } = &region.kind else { continue };
            for line in region.first..=region.opening_end {
                let names = openings.entry(line).or_default();
                if names.len() < Self::MOST_ON_A_LINE {
                    names.push(name.as_deref());
                } else {
                    names[0] = None;
                }
            }
        }
        Openings(openings)
    }

    fn has_any(&self, line: u32) -> bool {
        self.0.contains_key(&line)
    }

    fn names_at(&self, line: u32) -> impl Iterator<Item = Option<&'a str>> {
        self.0.get(&line).into_iter().flatten().copied()
    }
}

impl StaleReport {
    pub fn warning(&self) -> Warning {
        Warning::new(WarningCode::ReportStale, self.message()).at(&self.path)
    }

    pub fn message(&self) -> String {
        let what = match &self.misfit {
            Misfit::PastTheEnd { line, line_count } => {
                format!("it measures line {line}, and the file ends at line {line_count}")
            }
            Misfit::OldLength { listed, line_count } => format!(
                "it ends at line {listed}, as the file did before the change, and not at line {line_count}"
            ),
            Misfit::FunctionNotMoved { name, line } => {
                format!("it has `{name}` at line {line}, where that was before the change")
            }
            Misfit::OffTheCode { first } => {
                format!("it measures line {first}, which had code only before the change")
            }
        };
        let report = self
            .report
            .as_ref()
            .map_or("one of the reports".to_owned(), |name| format!("`{name}`"));
        format!("{report} is stale, or doesn't fit `{}`: {what}", self.path)
    }
}
