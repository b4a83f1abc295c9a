//! A report of plain text, a line at a time.

use std::io::{BufRead, BufReader, Read};

use crate::diagnostic::{Error, Result};
use crate::report::input::{Input, LARGEST_RECORD, REGENERATE};
use crate::text::decode;

pub struct LineReader {
    reader: BufReader<Input>,
    bytes: Vec<u8>,
    number: u64,
}

impl LineReader {
    pub fn new(input: Input) -> Self {
        LineReader { reader: BufReader::new(input), bytes: Vec::new(), number: 0 }
    }

    pub fn input(&self) -> &Input {
        self.reader.get_ref()
    }

    /// Replaces `text` with the next line and its line end; false at the report's end.
    pub fn read_line(&mut self, text: &mut String) -> Result<bool> {
        self.bytes.clear();
        self.number += 1;
        let mut bounded = self.reader.by_ref().take(LARGEST_RECORD as u64 + 1);
        let read = bounded.read_until(b'\n', &mut self.bytes);
        let length = read.map_err(|cause| self.input().failure(&cause))?;
        if length > LARGEST_RECORD {
            return Err(self.error("the record is longer than 16 MiB"));
        }
        text.clear();
        text.push_str(&decode(&self.bytes));
        Ok(length > 0)
    }

    /// About the line that was read last.
    pub fn error(&self, message: &str) -> Error {
        self.input().error(format!("line {}: {message}", self.number)).help(REGENERATE)
    }
}
