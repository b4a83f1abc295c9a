//! Places in the source that a finding points at: runs of lines, by file and function.

use std::sync::OnceLock;

use crate::coverage::{Body, MeasuredFile, uncovered_ranges};

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub path: String,
    /// 0 for a function whose line the reports don't give.
    pub line: u32,
    pub end: u32,
    pub function: Option<String>,
    /// The same lines as the pull request's head numbers them.
    pub head: Option<(u32, u32)>,
}

impl Span {
    pub fn new(path: &str, (line, end): (u32, u32), function: Option<String>) -> Self {
        Span { path: path.to_owned(), line, end, function, head: None }
    }
}

/// Finds the innermost function around each of a file's lines, asked in ascending order.
pub struct Enclosing<'a> {
    bodies: &'a [Option<Body>],
    next: usize,
    open: Vec<(usize, Body)>,
}

impl<'a> Enclosing<'a> {
    pub fn new(bodies: &'a [Option<Body>]) -> Self {
        Enclosing { bodies, next: 0, open: Vec::new() }
    }

    pub fn function_at(&mut self, line: u32) -> Option<usize> {
        while let Some(body) =
            self.bodies.get(self.next).filter(|body| body.is_none_or(|body| body.first <= line))
        {
            // A lambda with no end line would claim the rest of the function around it.
            self.open.extend(body.filter(|body| !body.uncertain).map(|body| (self.next, body)));
            self.next += 1;
        }
        while self.open.pop_if(|(_, body)| body.last < line).is_some() {}
        self.open.last().map(|(function, _)| *function)
    }
}

/// Makes the spans of one file, demangling each function's name only once.
pub struct SpanMaker<'a> {
    file: &'a MeasuredFile,
    bodies: Vec<Option<Body>>,
    names: Vec<OnceLock<String>>,
}

impl<'a> SpanMaker<'a> {
    pub fn new(file: &'a MeasuredFile) -> Self {
        Self::with_bodies(file, file.bodies())
    }

    /// For a caller that has worked out `file.bodies()` already.
    pub fn with_bodies(file: &'a MeasuredFile, bodies: Vec<Option<Body>>) -> Self {
        SpanMaker { file, bodies, names: vec![OnceLock::new(); file.functions.len()] }
    }

    pub fn span(&self, range: (u32, u32), function: Option<usize>) -> Span {
        let file = self.file;
        let name = |at: usize| self.names[at].get_or_init(|| file.functions[at].name(&file.data));
        Span::new(&file.path, range, function.map(name).cloned())
    }

    /// Runs of the lines marked `false`, split where the function changes.
    pub fn runs(&self, lines: &[(u32, bool)]) -> Vec<Span> {
        let mut enclosing = Enclosing::new(&self.bodies);
        let owned: Vec<_> =
            lines.iter().map(|line| (enclosing.function_at(line.0), *line)).collect();
        let mut spans = Vec::new();
        for same in owned.chunk_by(|a, b| a.0 == b.0) {
            let ranges = uncovered_ranges(same.iter().map(|(_, line)| *line));
            spans.extend(ranges.into_iter().map(|range| self.span(range, same[0].0)));
        }
        spans
    }
}
