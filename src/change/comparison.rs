//! What comparing one file's versions by their tokens found, line by line.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    /// The new version's lines that have a token, in order.
    pub lines: Vec<(u32, LineFate)>,
    /// The old version's lines that have code left, in order.
    pub destinations: Vec<(u32, Destination)>,
}

/// Ordered from gravest to mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LineFate {
    Added,
    Altered,
    InAnotherBlock,
    /// Its statement has new code on this other line, which the reports omit.
    ContinuedOn(u32),
    Renamed,
    Kept {
        was_here: bool,
    },
    /// An import, a type or a directive.
    NotCode,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Destination {
    /// Its index in the change.
    pub file: usize,
    pub line: u32,
    /// The other lines that hold parts of it, or of its statement if that was wrapped anew.
    pub parts: Vec<u32>,
}

impl Comparison {
    pub fn fate(&self, line: u32) -> Option<LineFate> {
        let at = self.lines.binary_search_by_key(&line, |(own, _)| *own).ok()?;
        Some(self.lines[at].1)
    }

    pub fn destination(&self, old_line: u32) -> Option<&Destination> {
        let at = self.destinations.binary_search_by_key(&old_line, |(own, _)| *own).ok()?;
        Some(&self.destinations[at].1)
    }
}

impl LineFate {
    pub fn is_new(self) -> bool {
        self < LineFate::Renamed
    }

    pub fn is_old_code(self) -> bool {
        matches!(self, LineFate::Renamed | LineFate::Kept { .. })
    }
}

impl Destination {
    pub fn add_parts(&mut self, line: u32, statement: &[u32]) {
        for &part in std::iter::once(&line).chain(statement) {
            if part != self.line
                && let Err(at) = self.parts.binary_search(&part)
            {
                self.parts.insert(at, part);
            }
        }
    }
}
