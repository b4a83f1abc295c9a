//! A buffered reader that yields UTF-8 whatever it is given, and knows its line number.

use std::io::{self, BufRead, Read};

use crate::diagnostic::Error;
use crate::report::input::{Input, LARGEST_RECORD, REGENERATE};
use crate::text::decode;

const CHUNK: u64 = 128 * 1024;

pub struct Utf8Reader {
    pub input: Input,
    buffer: String,
    position: usize,
    /// The start of a character that the last chunk cut through.
    partial: Vec<u8>,
    /// The line at `counted`, a place in the buffer.
    line: u64,
    counted: usize,
    /// Bytes read since `end_token`, in whole chunks.
    token: usize,
}

impl Utf8Reader {
    pub fn new(input: Input) -> Self {
        Utf8Reader {
            input,
            buffer: String::new(),
            position: 0,
            partial: Vec::new(),
            line: 1,
            counted: 0,
            token: 0,
        }
    }

    /// Reading fails once 16 MiB pass without a call to this.
    #[inline]
    pub fn end_token(&mut self) {
        self.token = 0;
    }

    pub fn is_token_too_long(&self) -> bool {
        self.token > LARGEST_RECORD
    }

    /// What can be consumed without reading more.
    pub fn buffered(&self) -> &str {
        self.buffer.get(self.position..).unwrap_or_default()
    }

    pub fn line(&mut self) -> u64 {
        let fresh = &self.buffer.as_bytes()[self.counted..self.position];
        self.line += memchr::memchr_iter(b'\n', fresh).count() as u64;
        self.counted = self.position;
        self.line
    }

    pub fn error(&mut self, message: impl AsRef<str>) -> Error {
        let line = self.line();
        self.input.error(format!("line {line}: {}", message.as_ref())).help(REGENERATE)
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        let line = self.line();
        if self.is_token_too_long() {
            return Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                format!("line {line}: a token is longer than 16 MiB"),
            ));
        }
        (self.position, self.counted) = (0, 0);
        let mut bytes = std::mem::take(&mut self.buffer).into_bytes();
        bytes.clear();
        bytes.append(&mut self.partial);
        let length = self.input.by_ref().take(CHUNK).read_to_end(&mut bytes)?;
        self.token += length;
        let bytes = match String::from_utf8(bytes) {
            Ok(text) => {
                self.buffer = text;
                return Ok(());
            }
            Err(invalid) => invalid.into_bytes(),
        };
        let mut runs = bytes.utf8_chunks().peekable();
        while let Some(run) = runs.next() {
            self.buffer.push_str(run.valid());
            if runs.peek().is_none() && length as u64 == CHUNK {
                self.partial.extend_from_slice(run.invalid());
            } else {
                self.buffer.push_str(&decode(run.invalid()));
            }
        }
        Ok(())
    }
}

impl BufRead for Utf8Reader {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.position == self.buffer.len() {
            self.refill()?;
        }
        Ok(&self.buffer.as_bytes()[self.position..])
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        self.position += amount;
    }
}

impl Read for Utf8Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
