//! How far each marker reaches.

use foldhash::HashMap;

use super::syntax::{Kind, Marker};
use super::{Mark, Markers};
use crate::coverage::{InvalidMarker, Items, MarkerFault};
use crate::source::code::{Class, Code, Token};

type Lines = (u32, u32);

/// Without `code`, a marker that is about a statement or a block takes only its own line.
pub fn resolve(markers: Vec<Marker>, code: Option<&Code>) -> Markers {
    let units = code.filter(|_| !markers.is_empty()).map(Units::of);
    let mut resolved = Markers::default();
    let mut open = HashMap::<String, Vec<(Marker, Items)>>::default();
    for marker in markers {
        match marker.kind.clone() {
            Kind::Start { items, end } => open.entry(end).or_default().push((marker, items)),
            // One that closes nothing hides nothing.
            Kind::Stop { end, takes_own_line } => {
                let Some((start, items)) = open.get_mut(&end).and_then(Vec::pop) else { continue };
                let lines = (start.line, marker.line - u32::from(!takes_own_line));
                resolved.marks.push(mark(start, vec![(lines, items)]));
            }
            Kind::Unknown => resolved.invalid.push(invalid(marker, MarkerFault::Unknown)),
            _ => resolved.marks.push(single(marker, units.as_ref())),
        }
    }
    for (end, starts) in open {
        for (start, items) in starts {
            resolved
                .invalid
                .push(invalid(start.clone(), MarkerFault::NotClosed { end: end.clone() }));
            resolved.unclosed.push(mark(start.clone(), vec![((start.line, u32::MAX), items)]));
        }
    }
    resolved.unclosed.sort_by_key(|mark| mark.line);
    resolved.marks.sort_by_key(|mark| mark.line);
    resolved.invalid.sort_by(|a, b| (a.line, &a.marker).cmp(&(b.line, &b.marker)));
    resolved
}

fn invalid(marker: Marker, fault: MarkerFault) -> InvalidMarker {
    InvalidMarker { line: marker.line, marker: marker.name, fault }
}

fn mark(marker: Marker, mut parts: Vec<(Lines, Items)>) -> Mark {
    parts.retain(|((first, last), _)| first <= last);
    let exempt = parts.iter().find(|(_, items)| *items == Items::All).map(|(lines, _)| *lines);
    Mark { line: marker.line, name: marker.name, reason: marker.reason, parts, exempt }
}

fn single(marker: Marker, units: Option<&Units<'_>>) -> Mark {
    let line = marker.line;
    let whole = |lines: Option<Lines>| Vec::from_iter(lines.map(|lines| (lines, Items::All)));
    let parts = match (&marker.kind, units) {
        (Kind::Line(items), _) => vec![((line, line), *items)],
        (Kind::Lines(count), _) => whole(Some((line, line.saturating_add(*count)))),
        (Kind::File, _) => whole(Some((1, u32::MAX))),
        (Kind::Statement, Some(units)) => whole(units.statement(line)),
        (Kind::Function, Some(units)) => whole(units.function(line)),
        (Kind::Next { is_first_on_line: true }, Some(units)) => whole(units.next(line)),
        // It is about a part of an expression, which no report has as a line.
        (Kind::Next { .. }, _) => Vec::new(),
        (Kind::Block, Some(units)) => units.block(line),
        (Kind::Outcome(outcome), Some(units)) => units.outcome(line, *outcome),
        _ => whole(Some((line, line))),
    };
    let may_be_statement = matches!(marker.kind, Kind::Lines(_) | Kind::Next { .. });
    let is_block = marker.kind == Kind::Block;
    let mut mark = mark(marker, parts);
    if is_block {
        mark.exempt = mark.exempt.map(|(_, last)| (line, last));
    }
    // Vitest omits the whole statement, where c8 omits a line.
    if may_be_statement && let Some((first, last)) = units.and_then(|units| units.next(line)) {
        let (own_first, own_last) = mark.exempt.unwrap_or((first, last));
        mark.exempt = Some((own_first, own_last.max(last)));
    }
    mark
}

struct Units<'a> {
    code: &'a Code,
    /// Each token's line and unit, sorted, so that outer units come first on a line.
    by_line: Vec<(u32, usize)>,
}

impl<'a> Units<'a> {
    fn of(code: &'a Code) -> Self {
        let mut by_line: Vec<(u32, usize)> = (0..code.units.len())
            .flat_map(|unit| code.tokens_of(unit).iter().map(move |token| (token.line, unit)))
            .collect();
        by_line.sort_unstable();
        by_line.dedup();
        Units { code, by_line }
    }

    fn lines(&self, unit: usize) -> Lines {
        self.code.units[unit].lines
    }

    fn from(&self, line: u32) -> &[(u32, usize)] {
        &self.by_line[self.by_line.partition_point(|(own, _)| *own < line)..]
    }

    fn on(&self, line: u32) -> impl Iterator<Item = usize> {
        self.from(line).iter().take_while(move |(own, _)| *own == line).map(|(_, unit)| *unit)
    }

    /// The outermost unit with a token on the line, or else the one whose own brackets hold the line.
    fn at(&self, line: u32) -> Option<usize> {
        if let Some(unit) = self.on(line).next() {
            return Some(unit);
        }
        let before = self.by_line.len() - self.from(line).len();
        let (_, unit) = *self.by_line[..before].last()?;
        (line <= self.lines(unit).1).then_some(unit).filter(|&unit| {
            self.children(unit).next().is_none_or(|body| line + 1 == self.lines(body).0)
                && (self.children(unit).next().is_none() || self.tokens_span_lines(unit))
        })
    }

    fn tokens_span_lines(&self, unit: usize) -> bool {
        self.code.tokens_of(unit).last().is_some_and(|last| last.line > self.lines(unit).0)
    }

    fn children(&self, unit: usize) -> impl Iterator<Item = usize> {
        self.code.subtree(unit).filter(move |&child| self.code.parent(child) == Some(unit))
    }

    fn starts_with(&self, unit: usize, words: &[&str]) -> bool {
        let is_one = |token: &Token| words.iter().any(|word| token.is(word));
        self.code.tokens_of(unit).first().is_some_and(is_one)
    }

    fn later_clause(&self, unit: usize) -> Option<usize> {
        self.children(unit)
            .find(|&child| self.starts_with(child, &["else", "elif", "except", "finally"]))
    }

    /// A definition with its decorators, or a statement up to its `else` or `except`.
    fn statement(&self, line: u32) -> Option<Lines> {
        let units = &self.code.units;
        let is_decorator = |unit: usize| unit < units.len() && self.starts_with(unit, &["@"]);
        let (mut first, mut last) = (self.at(line)?, self.at(line)?);
        while is_decorator(last) {
            last = self.code.subtree(last).end;
        }
        while first > 0 && is_decorator(first - 1) {
            first -= 1;
        }
        let end = match self.later_clause(last.min(units.len() - 1)) {
            Some(clause) => self.lines(clause).0 - 1,
            None => units.get(last)?.lines.1,
        };
        Some((self.lines(first).0, end.max(line)))
    }

    fn function(&self, line: u32) -> Option<Lines> {
        let is_function = |&unit: &usize| self.code.units[unit].class == Class::Function;
        self.on(line).filter(is_function).last().map(|unit| self.lines(unit))
    }

    /// The outermost unit that starts on the next line with code.
    fn next(&self, line: u32) -> Option<Lines> {
        let &(first, _) = self.from(line).first()?;
        self.on(first).map(|unit| self.lines(unit)).find(|lines| lines.0 == first)
    }

    /// The line that opens the block also holds its condition, which stays.
    fn block(&self, line: u32) -> Vec<(Lines, Items)> {
        if let Some(function) = self.function(line) {
            return vec![(function, Items::All)];
        }
        let Some(unit) = self.on(line).last() else { return Vec::new() };
        let is_else = |token: &&Token| token.is("else") && token.line > line;
        let end = match self.code.tokens_of(unit).iter().find(is_else) {
            Some(word) => word.line - 1,
            None => self.later_clause(unit).map_or(self.lines(unit).1, |own| self.lines(own).0 - 1),
        };
        if end <= line {
            return vec![((line, line), Items::All)];
        }
        vec![((line + 1, end), Items::All), ((line, line), Items::LastStatement)]
    }

    fn outcome(&self, line: u32, outcome: usize) -> Vec<(Lines, Items)> {
        let Some(&(line, _)) = self.from(line).first() else { return Vec::new() };
        let Some(unit) = self.on(line).find(|&unit| self.starts_with(unit, &["if"])) else {
            return Vec::new();
        };
        let header_end = self.code.tokens_of(unit).last().map_or(line, |token| token.line);
        let otherwise = self.later_clause(unit).map(|clause| self.lines(clause));
        let lines = match (outcome, otherwise) {
            (0, Some((first, _))) => Some((header_end + 1, first - 1)),
            (0, None) => Some((header_end + 1, self.lines(unit).1)),
            (_, lines) => lines.map(|(first, last)| (first.max(header_end + 1), last)),
        };
        let mut parts = Vec::from_iter(lines.map(|lines| (lines, Items::All)));
        parts.push(((line, line), Items::Outcome(outcome)));
        parts
    }
}
