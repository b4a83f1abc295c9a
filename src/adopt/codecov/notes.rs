//! What `import` has to say about the lines that it read.

use std::fmt;

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoteKind {
    /// The gate won't work as meant until someone acts on it.
    ToDo,
    /// Codecov discards a file that has one.
    Mistake,
    ReadsDifferently,
    NoEquivalent,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub kind: NoteKind,
    pub file: String,
    /// Absent if it is about what the file leaves unsaid.
    pub line: Option<usize>,
    pub message: String,
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.file, self.message),
            None => write!(out, "{}: {}", self.file, self.message),
        }
    }
}

pub struct Notes<'a> {
    /// Codecov's.
    file: &'a str,
    all: Vec<Note>,
}

impl<'a> Notes<'a> {
    pub fn about(file: &'a str) -> Self {
        Notes { file, all: Vec::new() }
    }

    pub fn add(&mut self, kind: NoteKind, line: impl Into<Option<usize>>, message: String) {
        self.all.push(Note { kind, file: self.file.to_owned(), line: line.into(), message });
    }

    pub fn add_in(&mut self, file: &str, kind: NoteKind, line: usize, message: String) {
        self.all.push(Note { kind, file: file.to_owned(), line: Some(line), message });
    }

    pub fn sorted(mut self) -> Vec<Note> {
        self.all.sort();
        self.all.dedup();
        self.all
    }
}
