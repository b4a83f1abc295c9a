//! A measured file's text, as the exclusions read it. It is parsed only if a question needs that.

use std::cell::OnceCell;
use std::ops::Range;

use super::marker::{self, Markers};
use super::outline::{Outline, RegionKind};
use super::parse::{Source, parse};
use super::{comments, extension};

pub struct Scan<'a> {
    path: &'a str,
    text: &'a str,
    line_starts: OnceCell<Vec<usize>>,
    lexed_comments: OnceCell<Vec<Range<usize>>>,
    source: OnceCell<Source>,
}

impl<'a> Scan<'a> {
    /// Line ends must be `\n`.
    pub fn new(path: &'a str, text: &'a str) -> Self {
        let (line_starts, lexed_comments, source) = Default::default();
        Scan { path, text, line_starts, lexed_comments, source }
    }

    fn outline(&self) -> &Outline {
        &self.source.get_or_init(|| parse(self.path, self.text)).outline
    }

    fn comments(&self) -> &[Range<usize>] {
        if !comments::is_exact(self.path) && self.outline().is_parsed {
            return &self.outline().comments;
        }
        self.lexed_comments.get_or_init(|| comments::find(self.path, self.text))
    }

    pub fn markers(&self) -> Markers {
        if !marker::may_have_marker(self.text.as_bytes()) {
            return Markers::default();
        }
        if comments::is_exact(self.path) {
            let markers = marker::find(self.text, self.comments());
            if !markers.iter().any(|marker| marker.kind.needs_code()) {
                return marker::resolve(markers, None);
            }
        }
        self.outline().markers.clone()
    }

    /// The lines of each Rust item that only tests compile, with its attribute.
    pub fn test_items(&self) -> &[((u32, u32), String)] {
        if may_have_test_items(self.path, self.text.as_bytes()) {
            &self.outline().test_items
        } else {
            &[]
        }
    }

    fn bytes_of(&self, line: u32) -> Option<Range<usize>> {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at + 1)).collect()
        });
        let start = *starts.get((line as usize).checked_sub(1)?)?;
        Some(start..starts.get(line as usize).map_or(self.text.len(), |next| next - 1))
    }

    /// `None` past the end.
    pub fn line(&self, line: u32) -> Option<&'a str> {
        Some(&self.text[self.bytes_of(line)?])
    }

    /// Whether the line has nothing but comments, braces and `;`.
    pub fn is_trivial(&self, line: u32) -> bool {
        let Some(Range { start: mut at, end }) = self.bytes_of(line) else { return false };
        while let Some(offset) =
            self.text.get(at..end).and_then(|rest| rest.find(|c| !is_trivial_mark(c)))
        {
            at += offset;
            let comments = self.comments();
            match comments.get(comments.partition_point(|comment| comment.end <= at)) {
                Some(comment) if comment.start <= at => at = comment.end,
                _ => return false,
            }
        }
        true
    }

    /// The last line of the innermost function around the line, if the file has been parsed.
    pub fn function_end(&self, line: u32) -> Option<u32> {
        let regions = &self.source.get()?.outline.regions;
        let before = &regions[..regions.partition_point(|region| region.first <= line)];
        let mut functions =
            before.iter().rev().filter(|own| matches!(own.kind, RegionKind::Function { .. }));
        functions.find(|function| line <= function.last).map(|function| function.last)
    }
}

fn is_trivial_mark(c: char) -> bool {
    c.is_whitespace() || matches!(c, '{' | '}' | ';')
}

/// A search of the bytes.
fn may_have_test_items(path: &str, text: &[u8]) -> bool {
    extension(path) == Some("rs")
        && [&b"test"[..], b"bench"].iter().any(|word| memchr::memmem::find(text, word).is_some())
}
