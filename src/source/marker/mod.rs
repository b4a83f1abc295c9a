//! Comments by which code is left out of the figures on purpose.

mod reach;
mod syntax;

use crate::coverage::{InvalidMarker, Items, Omission};

pub use reach::resolve;
pub use syntax::{find, may_have_marker};

/// A file's markers.
#[derive(Clone, Debug, Default)]
pub struct Markers {
    pub marks: Vec<Mark>,
    /// These take out nothing.
    pub invalid: Vec<InvalidMarker>,
    /// The regions among those, as producers read them: to the end of the file.
    pub unclosed: Vec<Mark>,
}

/// What one marker, or one pair of them, takes out.
#[derive(Clone, Debug)]
pub struct Mark {
    /// The line of the marker, or of the first of the pair.
    pub line: u32,
    /// As it is written.
    pub name: String,
    pub reason: Option<String>,
    pub parts: Vec<((u32, u32), Items)>,
    /// The lines that some producer omits for it. They don't all read it alike.
    pub exempt: Option<(u32, u32)>,
}

impl Mark {
    /// Whether its owner reports the marked lines as covered, where the others omit them.
    pub fn passes_for_covered(&self) -> bool {
        ["c8", "v8", "node:"].iter().any(|owner| self.name.starts_with(owner))
    }

    pub fn omissions(&self) -> impl Iterator<Item = Omission> {
        self.parts.iter().map(|&(lines, items)| Omission {
            lines,
            items,
            cause: self.name.clone(),
            reason: self.reason.clone(),
        })
    }
}
