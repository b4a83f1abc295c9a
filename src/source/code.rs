//! A file's code without its layout: a tree of units, each with its own tokens.

use std::ops::Range;

#[derive(Default)]
pub struct Code {
    /// Parents come before their children, so a unit's descendants follow it without a gap.
    pub units: Vec<Unit>,
    /// By unit.
    pub tokens: Vec<Token>,
    /// Each unit is a line, because there is no grammar for the file or it is past a limit.
    pub is_by_lines: bool,
}

/// A simple statement; or the header of a compound statement, a function or a class.
#[derive(Clone, Default)]
pub struct Unit {
    pub parent: Option<u32>,
    /// The index after its last descendant.
    pub end: u32,
    pub tokens: Range<u32>,
    /// Its first and last line, with its descendants and braces.
    pub lines: (u32, u32),
    pub class: Class,
    /// How its tokens group, since redundant parentheses are not among them.
    pub shape: u32,
    /// The hash of a function's name.
    pub name: Option<u32>,
    /// A lambda, or its one expression: part of the statement around it.
    pub is_inline: bool,
    /// What it declares is seen in its whole function, and not only in its block.
    pub hoists: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Class {
    /// An import, a type or a directive: never counted, even where a producer lists it.
    Inert,
    /// Counted where a report measures it, but no report is expected to.
    #[default]
    Declaration,
    Statement,
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub hash: u32,
    pub line: u32,
    /// How many more lines it runs over.
    pub extra_lines: u16,
    pub role: Role,
    /// Whether a name is declared here.
    pub declares: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Name,
    /// A field's, a property's or a method's name.
    Member,
    Other,
}

impl Code {
    pub fn tokens_of(&self, unit: usize) -> &[Token] {
        let Range { start, end } = self.units[unit].tokens;
        &self.tokens[start as usize..end as usize]
    }

    pub fn parent(&self, unit: usize) -> Option<usize> {
        self.units[unit].parent.map(|parent| parent as usize)
    }

    /// Nearest first.
    pub fn ancestors(&self, unit: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(unit), |&unit| self.parent(unit))
    }

    /// The unit and its descendants.
    pub fn subtree(&self, unit: usize) -> Range<usize> {
        unit..self.units[unit].end as usize
    }
}

impl Token {
    /// Whether it is this word or mark.
    pub fn is(&self, text: &str) -> bool {
        self.hash == hash(WORD, text)
    }

    pub fn lines(&self) -> std::ops::RangeInclusive<u32> {
        self.line..=self.line + u32::from(self.extra_lines)
    }
}

/// FNV-1a, which can be continued: the pieces of a string hash as the whole does.
pub fn hash(start: u32, text: &str) -> u32 {
    text.bytes().fold(start, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Different starts keep the name `a` apart from the string `"a"`.
pub const WORD: u32 = 0x811c_9dc5;
pub const STRING: u32 = 0x9e37_79b9;
