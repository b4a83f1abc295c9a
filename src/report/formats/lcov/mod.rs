//! LCOV tracefiles, 1.x to 2.5, as `geninfo(1)` defines them.
//!
//! Sections are independent, so threads take turns to read a block of whole sections and parse it.

mod plain;
mod section;
pub mod survey;
pub mod write;

use std::sync::Mutex;

use self::section::{Fault, Parser};
use super::{Format, Signature};
use crate::diagnostic::{Error, Result};
use crate::report::draft::{Draft, lock};
use crate::report::input::{Input, LARGEST_RECORD, REGENERATE};

pub const FORMAT: Format = Format { name: "LCOV", signature: Signature::Head(detect), read };

/// Small enough to stay in the processor's cache between reading and parsing.
const BLOCK: usize = 128 * 1024;

fn detect(head: &[u8]) -> bool {
    let mut lines = head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"#"));
    first.is_some_and(|line| [b"TN:", b"SF:", b"KF:"].iter().any(|tag| line.starts_with(*tag)))
}

struct Feed {
    input: Input,
    /// The start of the section that the last block cut through.
    carried: Vec<u8>,
    lines_given: u64,
    finished: bool,
    /// The earliest fault, so that the message doesn't depend on which thread got there first.
    fault: Option<(u64, Error)>,
}

impl Feed {
    /// Puts whole lines at the start of `buffer`, which never shrinks and so is zeroed only once.
    /// Returns their length, and whether they end between sections.
    fn fill(&mut self, buffer: &mut Vec<u8>) -> Result<(usize, bool)> {
        let mut filled = self.carried.len();
        buffer.resize(buffer.len().max(filled), 0);
        buffer[..filled].copy_from_slice(&self.carried);
        self.carried.clear();
        loop {
            let known = filled;
            buffer.resize(buffer.len().max(known + BLOCK), 0);
            let read = self.input.fill(&mut buffer[known..known + BLOCK]);
            let length = read.map_err(|cause| self.input.failure(&cause))?;
            filled += length;
            let block = &buffer[..filled];
            self.finished = length < BLOCK;
            let start = memchr::memrchr(b'\n', &block[..known]).map_or(0, |at| at + 1);
            if memchr::memchr(b'\n', &block[known..]).map_or(block.len(), |at| known + at) - start
                > LARGEST_RECORD
            {
                let line = self.lines_given
                    + 1
                    + memchr::memchr_iter(b'\n', &block[..start]).count() as u64;
                return Err(self
                    .input
                    .error(format!("line {line}: the record is longer than 16 MiB")));
            }
            if self.finished {
                return Ok((filled, true));
            }
            let Some(last) = memchr::memrchr(b'\n', &block[known..]).map(|at| known + at) else {
                continue;
            };
            // A search for one byte goes backwards much faster than one for a word.
            let section_end = memchr::memrchr_iter(b'd', &block[..last])
                .find(|&at| block[..=at].ends_with(b"\nend_of_record"))
                .and_then(|at| Some(at + memchr::memchr(b'\n', &block[at..])?));
            let end = section_end.unwrap_or(last) + 1;
            self.carried.extend_from_slice(&block[end..]);
            return Ok((end, section_end.is_some()));
        }
    }

    fn fail(&mut self, line: u64, error: Error) {
        self.finished = true;
        if self.fault.as_ref().is_none_or(|(earlier, _)| line < *earlier) {
            self.fault = Some((line, error));
        }
    }

    fn refuse(&mut self, Fault { line, message }: Fault) {
        let error = self.input.error(format!("line {line}: {message}")).help(REGENERATE);
        self.fail(line, error);
    }
}

fn read(input: Input, draft: &Draft) -> Result<()> {
    let feed = Feed { input, carried: Vec::new(), lines_given: 0, finished: false, fault: None };
    let feed = Mutex::new(feed);
    rayon::scope(|scope| work(scope, &feed, draft, rayon::current_num_threads() - 1));
    let fault = lock(&feed).fault.take();
    fault.map_or(Ok(()), |(_, error)| Err(error))
}

fn work<'s>(scope: &rayon::Scope<'s>, feed: &'s Mutex<Feed>, draft: &'s Draft, mut helpers: usize) {
    let (mut buffer, mut parser) = (Vec::new(), Parser::new(draft));
    let mut held = lock(feed);
    while !held.finished {
        let (block, between_sections) = match held.fill(&mut buffer) {
            Ok((length, between_sections)) => (&buffer[..length], between_sections),
            Err(error) => return held.fail(u64::MAX, error),
        };
        let (lines_before, is_last) = (held.lines_given, held.finished);
        held.lines_given += memchr::memchr_iter(b'\n', block).count() as u64;
        if helpers > 0 && !is_last {
            scope.spawn(move |scope| work(scope, feed, draft, helpers - 1));
            helpers = 0;
        }
        // The rest of an unfinished section must come to this parser, so the feed stays locked.
        let kept = (!between_sections).then_some(held);
        let parsed = parser.parse(block, lines_before);
        let parsed = parsed.and_then(|()| if is_last { parser.finish() } else { Ok(()) });
        held = kept.unwrap_or_else(|| lock(feed));
        if let Err(fault) = parsed {
            held.refuse(fault);
        }
    }
}
