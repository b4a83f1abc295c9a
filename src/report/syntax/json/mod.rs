//! JSON as a stream of entries.
//!
//! The outer objects and arrays are walked here. Each entry, typically one source file, is cut out
//! whole and given to serde_json, which is several times faster on a slice than on a stream.

mod rows;
mod scan;

use std::io::BufRead;
use std::ops::Range;

use rayon::prelude::*;
use serde::de::DeserializeOwned;

use self::scan::Scanner;
use super::DEEPEST_NESTING;
use super::utf8::Utf8Reader;
use crate::diagnostic::{Error, Result};
use crate::report::input::{Input, REGENERATE};
use crate::wording::abridged;

pub use rows::{First, Row, later_rows, plain_rows};

/// A header's entry in an llvm-cov export repeats every macro expansion, so it can be large.
const LARGEST_ENTRY: usize = 64 << 20;
const BATCH: usize = 1 << 20;

pub fn is_object(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"{")
}

pub struct Json {
    reader: Utf8Reader,
    depth: usize,
}

#[derive(Default)]
struct Batch {
    /// The entries' values, end to end.
    text: Vec<u8>,
    entries: Vec<Entry>,
}

struct Entry {
    key: String,
    line: u64,
    place: Range<usize>,
}

/// What an entry is parsed into; any serde type will do.
pub trait FromEntry: Sized {
    fn from_entry(text: &[u8]) -> serde_json::Result<Self>;
}

impl<T: DeserializeOwned> FromEntry for T {
    fn from_entry(text: &[u8]) -> serde_json::Result<T> {
        serde_json::from_slice(text)
    }
}

impl Entry {
    fn parse<T: FromEntry, U>(
        &self,
        text: &[u8],
        report: &str,
        take: impl FnOnce(T) -> Result<U, String>,
    ) -> Result<U> {
        let parsed = T::from_entry(&text[self.place.clone()]).map_err(|cause| {
            let text = cause.to_string();
            (
                cause.line().saturating_sub(1) as u64,
                abridged(text.split(" at line ").next().unwrap_or(&text), 120),
            )
        });
        let taken = parsed.and_then(|value| take(value).map_err(|cause| (0, cause)));
        taken.map_err(|(lines, cause)| {
            Error::new(format!("{report}: line {}: {cause}", self.line + lines)).help(REGENERATE)
        })
    }
}

impl Json {
    /// Calls `member` for each key of each top-level object; `gcov --stdout` writes several.
    pub fn read(input: Input, mut member: impl FnMut(&mut Json, &str) -> Result<()>) -> Result<()> {
        let mut json = Json { reader: Utf8Reader::new(input), depth: 0 };
        while json.peek()?.is_some() {
            json.object(&mut member)?;
        }
        Ok(())
    }

    /// For a document that is one object of entries.
    pub fn read_entries<T: DeserializeOwned>(
        input: Input,
        take: impl Fn(&str, T) -> Result<(), String> + Sync,
    ) -> Result<()> {
        let mut json = Json { reader: Utf8Reader::new(input), depth: 0 };
        while json.peek()?.is_some() {
            json.each(&take)?;
        }
        Ok(())
    }

    fn available(&mut self) -> Result<&[u8]> {
        if let Err(cause) = self.reader.fill_buf() {
            return Err(self.reader.input.failure(&cause));
        }
        Ok(self.reader.fill_buf().unwrap_or_default())
    }

    /// The next byte that isn't space.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            self.reader.end_token();
            let available = self.available()?;
            let (rest, length) = (available.trim_ascii_start(), available.len());
            let (next, space) = (rest.first().copied(), length - rest.len());
            self.reader.consume(space);
            if next.is_some() || length == 0 {
                return Ok(next);
            }
        }
    }

    fn expect(&mut self, any_of: &[u8]) -> Result<u8> {
        match self.peek()? {
            Some(byte) if any_of.contains(&byte) => {
                self.reader.consume(1);
                Ok(byte)
            }
            Some(byte) => Err(self.reader.error(format!(
                "expected `{}` in the JSON, not `{}`",
                char::from(any_of[0]),
                byte.escape_ascii()
            ))),
            None => Err(self.reader.error("the JSON is cut off")),
        }
    }

    /// Steps into an object or an array; false if it is empty, and so already left.
    fn enter(&mut self, [open, close]: [u8; 2]) -> Result<bool> {
        self.expect(&[open])?;
        self.depth += 1;
        if self.peek()? == Some(close) { self.has_next(close) } else { Ok(true) }
    }

    /// After an item: steps to the next one, or out.
    fn has_next(&mut self, close: u8) -> Result<bool> {
        let has_next = self.expect(&[b',', close])? != close;
        self.depth -= usize::from(!has_next);
        Ok(has_next)
    }

    fn key(&mut self) -> Result<String> {
        let key = self.value()?;
        self.expect(b":").map(|_| key)
    }

    /// `member` must read or skip each key's value.
    pub fn object(&mut self, mut member: impl FnMut(&mut Json, &str) -> Result<()>) -> Result<()> {
        let mut has_next = self.enter(*b"{}")?;
        while has_next {
            let key = self.key()?;
            member(self, &key)?;
            has_next = self.has_next(b'}')?;
        }
        Ok(())
    }

    pub fn array(&mut self, mut item: impl FnMut(&mut Json) -> Result<()>) -> Result<()> {
        let mut has_next = self.enter(*b"[]")?;
        while has_next {
            item(self)?;
            has_next = self.has_next(b']')?;
        }
        Ok(())
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut text = Vec::new();
        self.entry(String::new(), &mut text)?.parse(&text, &self.reader.input.name, Ok)
    }

    pub fn skip(&mut self) -> Result<()> {
        self.scan(|_| true)
    }

    /// Parses the values of an object or an array on all threads. `take` gets each with its key.
    pub fn entries<T: FromEntry, U: Send>(
        &mut self,
        take: impl Fn(&str, T) -> Result<U, String> + Sync,
        mut keep: impl FnMut(U) + Send,
    ) -> Result<()> {
        let report = self.reader.input.name.clone();
        let brackets = if self.peek()? == Some(b'[') { *b"[]" } else { *b"{}" };
        let mut has_next = self.enter(brackets)?;
        let (mut batch, mut next) = (Batch::default(), Batch::default());
        while has_next || !batch.entries.is_empty() {
            let parse =
                |entry: &Entry| entry.parse(&batch.text, &report, |value| take(&entry.key, value));
            // One thread cuts the next batch out while the others parse this one.
            let (cut, parsed) = rayon::join(
                || self.refill(&mut next, brackets[1], has_next),
                || {
                    let results: Vec<_> = batch.entries.par_iter().map(parse).collect();
                    results.into_iter().try_for_each(|result| result.map(&mut keep))
                },
            );
            has_next = parsed.and(cut)?;
            std::mem::swap(&mut batch, &mut next);
        }
        Ok(())
    }

    /// True if entries remain.
    fn refill(&mut self, batch: &mut Batch, close: u8, mut has_next: bool) -> Result<bool> {
        let mut size = 0;
        batch.text.clear();
        batch.entries.clear();
        while has_next && size < BATCH {
            let key = if close == b'}' { self.key()? } else { String::new() };
            let entry = self.entry(key, &mut batch.text)?;
            size += entry.place.len() + entry.key.len() + size_of::<Entry>();
            batch.entries.push(entry);
            has_next = self.has_next(close)?;
        }
        Ok(has_next)
    }

    /// As `entries`, where nothing comes back.
    pub fn each<T: DeserializeOwned>(
        &mut self,
        take: impl Fn(&str, T) -> Result<(), String> + Sync,
    ) -> Result<()> {
        self.entries(take, drop)
    }

    /// Appends the next value to `text`.
    fn entry(&mut self, key: String, text: &mut Vec<u8>) -> Result<Entry> {
        self.peek()?;
        let (line, start) = (self.reader.line(), text.len());
        self.scan(|part| {
            text.extend_from_slice(part);
            text.len() - start <= LARGEST_ENTRY
        })?;
        Ok(Entry { key, line, place: start..text.len() })
    }

    /// Passes one whole value to `sink`, piece by piece, checking only its brackets and quotes.
    fn scan(&mut self, mut sink: impl FnMut(&[u8]) -> bool) -> Result<()> {
        let mut scanner = Scanner::new(DEEPEST_NESTING.saturating_sub(self.depth));
        self.peek()?;
        loop {
            let available = self.available()?;
            let end = scanner.advance(available);
            let length = end.unwrap_or(available.len());
            let (is_cut, fits) = (available.is_empty(), sink(&available[..length]));
            self.reader.consume(length);
            if std::mem::take(&mut scanner.saw_token) {
                self.reader.end_token();
            }
            return match end {
                _ if scanner.is_too_deep() => {
                    Err(self.reader.error("the JSON is nested more than 256 levels deep"))
                }
                _ if !fits => Err(self.reader.error("one file's entry is larger than 64 MiB")),
                _ if is_cut => Err(self.reader.error("the JSON is cut off")),
                Some(_) => Ok(()),
                None => continue,
            };
        }
    }
}
