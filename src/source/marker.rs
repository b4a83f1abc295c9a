//! Comments and attributes by which code is left out of reports on purpose.

use std::sync::LazyLock;

use regex::Regex;

use super::code::{Code, Token};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    Line,
    Start,
    Stop,
    /// The statement, clause or function on its line.
    Statement,
    /// What follows it, and at least this many lines.
    Next(u32),
    File,
}

pub fn in_comment(comment: &str) -> Option<Marker> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x-u)
            (?<start> covkeeper:\s*ignore-start | \b(?:LCOV|GCOVR?|GRCOV)_EXCL_START | \b(?:c8|v8|istanbul|node:coverage)\s+(?:ignore\s+start|disable) )
          | (?<stop> covkeeper:\s*ignore-end | \b(?:LCOV|GCOVR?|GRCOV)_EXCL_STOP | \b(?:c8|v8|istanbul|node:coverage)\s+(?:ignore\s+stop|enable) )
          | (?<line> covkeeper:\s*ignore\b | \b(?:LCOV|GCOVR?|GRCOV)_EXCL_LINE )
          | (?<statement> (?i:pragma[:\s]?\s*no\s*cover) | \bcoverage-ignore\b | \bGCOVR_EXCL_FUNCTION )
          | (?<file> \b(?:c8|v8|istanbul)\s+ignore\s+file )
          | \b(?:c8|v8|istanbul|node:coverage)\s+ignore\s+(?:next|if|else)(?:\s+(?<count>\d+))?";
        Regex::new(pattern).expect("it is valid")
    });
    // Most runs then never compile the pattern.
    if !["ignore", "EXCL_", "ragma", "RAGMA", "node:coverage"]
        .iter()
        .any(|word| comment.contains(word))
    {
        return None;
    }
    let found = PATTERN.captures(comment)?;
    let kinds = [
        ("start", Marker::Start),
        ("stop", Marker::Stop),
        ("line", Marker::Line),
        ("statement", Marker::Statement),
        ("file", Marker::File),
    ];
    match kinds.into_iter().find(|(name, _)| found.name(name).is_some()) {
        Some((_, marker)) => Some(marker),
        None => Some(Marker::Next(
            found.name("count").and_then(|count| count.as_str().parse().ok()).unwrap_or(1),
        )),
    }
}

/// Whether an attribute or annotation marks a test, or code that its producer leaves out.
pub fn is_exempting_attribute(attribute: &str) -> bool {
    let attribute: String = attribute.split_whitespace().collect();
    let marks = [
        "cfg(test)",
        "cfg(all(test",
        "#[test]",
        "::test]",
        "::test(",
        "#[bench]",
        "coverage(off)",
        "ExcludeFromCodeCoverage",
    ];
    marks.iter().any(|mark| attribute.contains(mark))
        || attribute.starts_with('@') && attribute.contains("Generated")
}

/// The lines that the markers take out. A region that is never closed takes out nothing.
pub fn marked_lines(markers: &[(u32, Marker)], code: &Code) -> Vec<(u32, u32)> {
    if markers.is_empty() {
        return Vec::new();
    }
    let mut by_line: Vec<(u32, usize)> = (0..code.units.len())
        .flat_map(|unit| code.tokens_of(unit).iter().map(move |token| (token.line, unit)))
        .collect();
    by_line.sort_unstable();
    let first_from =
        |line: u32| by_line.get(by_line.partition_point(|(own, _)| *own < line)).copied();
    let (mut ranges, mut open) = (Vec::new(), None);
    for &(line, marker) in markers {
        let unit = first_from(line).map(|(_, unit)| code.units[unit].lines);
        match marker {
            Marker::Line => ranges.push((line, line)),
            Marker::Start => open = open.or(Some(line)),
            Marker::Stop => ranges.extend(open.take().map(|first| (first, line))),
            Marker::Statement => {
                let Some((_, unit)) = first_from(line) else { continue };
                ranges.push(decorated(code, unit).unwrap_or(first_clause(code, unit)));
            }
            Marker::Next(count) => {
                ranges.push((line, unit.map_or(0, |lines| lines.1).max(line.saturating_add(count))))
            }
            Marker::File => ranges.push((1, u32::MAX)),
        }
    }
    ranges
}

/// If the unit is a decorator, the lines of the definition that it belongs to.
fn decorated(code: &Code, unit: usize) -> Option<(u32, u32)> {
    let is_decorator = |unit: usize| code.tokens_of(unit).first().is_some_and(|mark| mark.is("@"));
    let mut next = unit;
    while next < code.units.len() && is_decorator(next) {
        next = code.subtree(next).end;
    }
    Some((code.units[unit].lines.0, code.units.get(next).filter(|_| next > unit)?.lines.1))
}

/// The unit's lines, up to its `else` or `except`.
fn first_clause(code: &Code, unit: usize) -> (u32, u32) {
    let (first, last) = code.units[unit].lines;
    let is_clause = |&child: &usize| {
        let starts_one =
            |word: &Token| ["else", "elif", "except", "finally"].iter().any(|own| word.is(own));
        code.parent(child) == Some(unit) && code.tokens_of(child).first().is_some_and(starts_one)
    };
    (
        first,
        code.subtree(unit)
            .find(is_clause)
            .map_or(last, |next| first.max(code.units[next].lines.0 - 1)),
    )
}
