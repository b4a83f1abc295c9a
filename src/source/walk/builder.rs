//! The units and tokens that a walk has found so far.

use std::ops::Range;

use tree_sitter::Node;

use crate::source::class::Signs;
use crate::source::code::{Class, Code, Role, Token, Unit};
use crate::source::grammar::Grammar;
use crate::source::outline::{Outline, Region, statement_lines};

pub struct Builder<'a> {
    pub grammar: &'a Grammar,
    pub text: &'a str,
    pub code: Code,
    /// From the outermost.
    pub open: Vec<OpenUnit>,
    /// The open units' tokens, each unit's together.
    pub pending: Vec<Token>,
    /// The byte up to which the text has been read.
    pub read_to: usize,
    pub regions: Vec<Region>,
    pub comments: Vec<Range<usize>>,
    pub test_items: Vec<((u32, u32), String)>,
    /// Lines that producers omit on purpose, without a marker.
    pub exempt: Vec<(u32, u32)>,
    /// The names that the open Python functions call `global` or `nonlocal`, and so don't declare.
    pub outer_names: Vec<u32>,
    pub is_renumbered: bool,
    pub is_too_deep: bool,
    has_text: Vec<bool>,
}

pub struct OpenUnit {
    pub index: usize,
    pub first_token: usize,
    pub signs: Signs,
    /// The last range of tokens that went into its shape.
    last_group: (usize, usize),
}

pub fn first_line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

/// A directive ends with its line break, which is no part of the next line.
pub fn last_line(node: Node<'_>) -> u32 {
    let end = node.end_position();
    (end.row as u32 + u32::from(end.column > 0)).max(first_line(node))
}

impl<'a> Builder<'a> {
    pub fn new(grammar: &'a Grammar, text: &'a str) -> Self {
        let (code, open, pending, regions, comments, exempt) = Default::default();
        let has_text = vec![false; memchr::memchr_iter(b'\n', text.as_bytes()).count() + 2];
        Builder {
            grammar,
            text,
            code,
            open,
            pending,
            read_to: 0,
            regions,
            comments,
            test_items: Vec::new(),
            exempt,
            outer_names: Vec::new(),
            is_renumbered: false,
            is_too_deep: false,
            has_text,
        }
    }

    pub fn text_of(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or("")
    }

    pub fn open_unit(&mut self, lines: (u32, u32)) -> usize {
        let index = self.code.units.len();
        self.code.units.push(Unit {
            parent: self.open.last().map(|open| open.index as u32),
            lines,
            ..Unit::default()
        });
        self.open.push(OpenUnit {
            index,
            first_token: self.pending.len(),
            signs: Signs::default(),
            last_group: (0, 0),
        });
        index
    }

    pub fn signs(&self) -> Signs {
        self.open.last().map(|open| open.signs).unwrap_or_default()
    }

    pub fn note(&mut self, note: impl FnOnce(&mut Signs)) {
        if let Some(open) = self.open.last_mut() {
            note(&mut open.signs);
        }
    }

    pub fn close_unit(&mut self, class: Class) {
        let Some(open) = self.open.pop() else { return };
        let start = self.code.tokens.len() as u32;
        self.code.tokens.extend(self.pending.drain(open.first_token..));
        let (tokens, end) = (start..self.code.tokens.len() as u32, self.code.units.len() as u32);
        // An empty statement, or braces around nothing.
        if tokens.is_empty() && end as usize == open.index + 1 {
            self.code.units.pop();
            return;
        }
        let unit = &mut self.code.units[open.index];
        (unit.tokens, unit.end, unit.class) = (tokens, end, class);
    }

    /// Records that the tokens from `start` on belong together.
    pub fn group(&mut self, start: usize) {
        let Some(open) = self.open.last_mut() else { return };
        let range = (start.saturating_sub(open.first_token), self.pending.len() - open.first_token);
        if range.1 > range.0 + 1 && range != open.last_group {
            open.last_group = range;
            let shape = &mut self.code.units[open.index].shape;
            *shape =
                (shape.rotate_left(5) ^ (range.0 << 16 ^ range.1) as u32).wrapping_mul(0x9e37_79b9);
        }
    }

    pub fn push(&mut self, hash: u32, (first, last): (u32, u32), role: Role, declares: bool) {
        let is_loose = self.open.is_empty();
        if is_loose {
            self.open_unit((first, last));
        }
        self.pending.push(Token {
            hash,
            line: first,
            extra_lines: (last - first).try_into().unwrap_or(u16::MAX),
            role,
            declares,
        });
        if is_loose {
            self.close_unit(Class::Declaration);
        }
    }

    /// For a node that is more than a comment, whether or not it gives a token.
    pub fn occupy(&mut self, (first, last): (u32, u32)) {
        if let Some(lines) = self.has_text.get_mut(first as usize..=last as usize) {
            lines.fill(true);
        }
    }

    pub fn finish(mut self) -> Option<(Code, Outline)> {
        if self.is_too_deep {
            return None;
        }
        let line_count = self.text.lines().count() as u32;
        self.code.tokens.shrink_to_fit();
        self.code.units.shrink_to_fit();
        let outline = Outline {
            line_count,
            is_parsed: true,
            statement_lines: statement_lines(&self.code, &self.exempt, line_count),
            empty_lines: (1..=line_count).filter(|&line| !self.has_text[line as usize]).collect(),
            regions: self.regions,
            is_renumbered: self.is_renumbered,
            comments: self.comments,
            markers: Default::default(),
            test_items: self.test_items,
        };
        Some((self.code, outline))
    }
}
