//! What is left of a file once it has been compared: where its statements and functions are.

use std::ops::Range;

use super::code::{Class, Code};
use super::marker::Markers;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub line_count: u32,
    /// Whether the rest is known; else the file was compared by lines.
    pub is_parsed: bool,
    /// The lines of the code that a report should measure, sorted.
    pub statement_lines: Vec<u32>,
    /// The lines that are blank or only a comment, sorted.
    pub empty_lines: Vec<u32>,
    /// Outer ones come before those inside them.
    pub regions: Vec<Region>,
    /// It has `#line` or `//line`, so reports may number it otherwise.
    pub is_renumbered: bool,
    /// Ranges of bytes, in order.
    pub comments: Vec<Range<usize>>,
    pub markers: Markers,
    /// The lines of each Rust item that only tests compile, with its attribute.
    pub test_items: Vec<((u32, u32), String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub kind: RegionKind,
    pub first: u32,
    pub last: u32,
    /// Where a function's first statement ends. Producers start it anywhere up to there.
    pub opening_end: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RegionKind {
    /// A lambda has no name.
    Function { name: Option<String>, is_template: bool },
    /// With the line that makes it so, such as `#ifdef _WIN32`.
    Conditional(String),
}

impl Outline {
    pub fn statements_within(&self, first: u32, last: u32) -> &[u32] {
        let from =
            &self.statement_lines[self.statement_lines.partition_point(|line| *line < first)..];
        &from[..from.partition_point(|line| *line <= last)]
    }

    /// A file that was not parsed may hold anything.
    pub fn has_statements(&self) -> bool {
        !self.is_parsed || !self.statement_lines.is_empty()
    }
}

/// `exempt` are the lines that producers omit on purpose.
pub fn statement_lines(code: &Code, exempt: &[(u32, u32)], line_count: u32) -> Vec<u32> {
    let mut is_statement = vec![false; line_count as usize + 2];
    for unit in (0..code.units.len()).filter(|&unit| code.units[unit].class == Class::Statement) {
        for token in code.tokens_of(unit) {
            is_statement[token.line as usize] = true;
        }
    }
    for &(first, last) in exempt {
        if let Some(lines) =
            is_statement.get_mut(first as usize..=last.min(line_count + 1) as usize)
        {
            lines.fill(false);
        }
    }
    (0..).zip(is_statement).filter(|(_, is_so)| *is_so).map(|(line, _)| line).collect()
}
