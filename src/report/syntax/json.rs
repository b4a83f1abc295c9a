//! JSON as a stream of entries.
//!
//! The outer objects and arrays are walked here. Each entry, typically one source file, is cut out
//! whole and given to serde_json, which is several times faster on a slice than on a stream.

use std::fmt;
use std::io::BufRead;

use rayon::prelude::*;
use serde::de::{self, DeserializeOwned, Deserializer, IgnoredAny, Visitor};

use super::DEEPEST_NESTING;
use super::utf8::Utf8Reader;
use crate::diagnostic::{Error, Result};
use crate::report::count::Count;
use crate::report::input::{Input, REGENERATE};
use crate::wording::abridged;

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

struct Entry {
    key: String,
    line: u64,
    text: Vec<u8>,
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
        report: &str,
        take: impl FnOnce(T) -> Result<U, String>,
    ) -> Result<U> {
        let parsed = T::from_entry(&self.text).map_err(|cause| {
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

    fn container(
        &mut self,
        [open, close]: [u8; 2],
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(&[open])?;
        self.depth += 1;
        let mut is_done = self.peek()? == Some(close) && self.expect(&[close])? == close;
        while !is_done {
            item(self)?;
            is_done = self.expect(&[b',', close])? == close;
        }
        self.depth -= 1;
        Ok(())
    }

    /// `member` must read or skip each key's value.
    pub fn object(&mut self, mut member: impl FnMut(&mut Json, &str) -> Result<()>) -> Result<()> {
        self.container(*b"{}", |json| {
            let key: String = json.value()?;
            json.expect(b":")?;
            member(json, &key)
        })
    }

    pub fn array(&mut self, item: impl FnMut(&mut Json) -> Result<()>) -> Result<()> {
        self.container(*b"[]", item)
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.entry("")?.parse(&self.reader.input.name, Ok)
    }

    pub fn skip(&mut self) -> Result<()> {
        self.scan(|_| true)
    }

    /// Parses the values of an object or an array on all threads. `take` gets each with its key.
    pub fn entries<T: FromEntry, U: Send>(
        &mut self,
        take: impl Fn(&str, T) -> Result<U, String> + Sync,
        mut keep: impl FnMut(U),
    ) -> Result<()> {
        let (mut batch, mut size, report) = (Vec::new(), 0, self.reader.input.name.clone());
        let mut flush = |batch: Vec<Entry>| {
            let results: Vec<_> = batch
                .par_iter()
                .map(|entry| entry.parse(&report, |value| take(&entry.key, value)))
                .collect();
            results.into_iter().try_for_each(|result| result.map(&mut keep))
        };
        let is_array = self.peek()? == Some(b'[');
        let mut add = |json: &mut Json, key: &str| {
            let entry = json.entry(key)?;
            size += entry.text.len() + key.len() + size_of::<Entry>();
            batch.push(entry);
            if size < BATCH {
                return Ok(());
            }
            size = 0;
            flush(std::mem::take(&mut batch))
        };
        if is_array {
            self.array(|json| add(json, ""))?
        } else {
            self.object(&mut add)?
        }
        flush(batch)
    }

    /// As `entries`, where nothing comes back.
    pub fn each<T: DeserializeOwned>(
        &mut self,
        take: impl Fn(&str, T) -> Result<(), String> + Sync,
    ) -> Result<()> {
        self.entries(take, drop)
    }

    fn entry(&mut self, key: &str) -> Result<Entry> {
        self.peek()?;
        let (line, mut text) = (self.reader.line(), Vec::new());
        self.scan(|part| {
            text.extend_from_slice(part);
            text.len() <= LARGEST_ENTRY
        })?;
        Ok(Entry { key: key.to_owned(), line, text })
    }

    /// Passes one whole value to `sink`, piece by piece, checking only its brackets and quotes.
    fn scan(&mut self, mut sink: impl FnMut(&[u8]) -> bool) -> Result<()> {
        let mut scanner =
            Scanner { room: DEEPEST_NESTING.saturating_sub(self.depth), ..Scanner::default() };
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
                _ if scanner.depth > scanner.room => {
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

#[derive(Default)]
struct Scanner {
    depth: usize,
    room: usize,
    in_string: bool,
    escaped: bool,
    saw_token: bool,
}

impl Scanner {
    /// Where the value ends, if it does so in `bytes`.
    fn advance(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < bytes.len() {
            if std::mem::take(&mut self.escaped) {
                at += 1;
                continue;
            } else if self.in_string {
                at += memchr::memchr2(b'"', b'\\', &bytes[at..])? + 1;
                self.escaped = bytes[at - 1] == b'\\';
                self.in_string = self.escaped;
            } else {
                // `[` and `{` differ in one bit, as do `]` and `}`.
                let ends_scalar = self.depth == 0;
                let is_mark = |&byte: &u8| {
                    matches!(byte | 0x20, b'{' | b'}')
                        || byte == b'"'
                        || ends_scalar && byte == b','
                };
                let Some(gap) = bytes[at..].iter().position(is_mark) else {
                    self.saw_token |= bytes[at..].contains(&b',');
                    return None;
                };
                at += gap + 1;
                match bytes[at - 1] {
                    b'"' => self.in_string = true,
                    b'[' | b'{' => self.depth += 1,
                    _ if ends_scalar => return Some(at - 1),
                    _ => self.depth -= 1,
                }
                self.saw_token = true;
            }
            if !self.in_string && (self.depth == 0 || self.depth > self.room) {
                return Some(at);
            }
        }
        None
    }
}

/// A count: any number, a boolean as 0 or 1, or `null` as a miss.
impl<'de> de::Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Number;
        impl Visitor<'_> for Number {
            type Value = Count;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a count")
            }

            fn visit_u64<E>(self, hits: u64) -> Result<Count, E> {
                Ok(Count { hits, repaired: false })
            }

            fn visit_bool<E>(self, flag: bool) -> Result<Count, E> {
                Ok(Count { hits: flag.into(), repaired: false })
            }

            fn visit_i64<E>(self, value: i64) -> Result<Count, E> {
                Ok(Count::from_float(value as f64))
            }

            fn visit_f64<E>(self, value: f64) -> Result<Count, E> {
                Ok(Count::from_float(value))
            }

            fn visit_unit<E>(self) -> Result<Count, E> {
                Ok(Count::from_float(f64::NAN))
            }
        }
        deserializer.deserialize_any(Number)
    }
}

/// The first `N` numbers of an array, without allocating. At most the last may be absent, and is 0.
#[derive(Clone, Copy)]
pub struct Row<const N: usize>(pub [Count; N]);

impl<'de, const N: usize> de::Deserialize<'de> for Row<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Row([Count::default(); N]))
    }
}

impl<'de, const N: usize> Visitor<'de> for Row<N> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "an array of {N} numbers")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        for at in 0..N {
            match items.next_element()? {
                Some(count) => self.0[at] = count,
                None if at + 1 == N => return Ok(self),
                None => return Err(de::Error::invalid_length(at, &self)),
            }
        }
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(self)
    }
}

/// A compact array of arrays of whole numbers and booleans at the start of `text`, and its length.
///
/// These are most of an llvm-cov export, and serde takes three times as long over them. `None`
/// leaves any other spelling to serde.
pub fn plain_rows<const N: usize>(text: &[u8]) -> Option<(Vec<Row<N>>, usize)> {
    let (mut rows, mut rest) = (Vec::with_capacity(text.len() / 48), text.strip_prefix(b"[")?);
    loop {
        let (mut row, mut column) = ([Count::default(); N], 0);
        rest = rest.strip_prefix(b"[")?;
        loop {
            let (mut hits, mut length) = (0_u64, 0);
            while let Some(digit @ b'0'..=b'9') = rest.get(length).filter(|_| length < 19) {
                (hits, length) = (hits * 10 + u64::from(digit - b'0'), length + 1);
            }
            if length == 0 {
                (hits, length) = if rest.starts_with(b"true") {
                    (1, 4)
                } else {
                    rest.starts_with(b"false").then_some((0, 5))?
                };
            }
            row.get_mut(column).into_iter().for_each(|cell| cell.hits = hits);
            let next = *rest.get(length)?;
            (rest, column) = (&rest[length + 1..], column + 1);
            match next {
                b',' => {}
                b']' if column + 1 >= N => break,
                _ => return None,
            }
        }
        rows.push(Row(row));
        match rest.split_first()? {
            (b',', after) => rest = after,
            (b']', after) => return Some((rows, text.len() - after.len())),
            _ => return None,
        }
    }
}
