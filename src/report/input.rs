//! A report's bytes: opened, decompressed, out of UTF-16, and bounded.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::diagnostic::{Error, Result};
use crate::spelling::with_slashes;

/// How much of a plain-text report its format is told from.
const HEAD: u64 = 16 * 1024;
pub const LARGEST_REPORT: u64 = 16 << 30;
pub const LARGEST_RECORD: usize = 16 << 20;

type Stream = Box<dyn Read + Send>;

static BYTES_READ: AtomicU64 = AtomicU64::new(0);

/// From all report files so far, before decompression: a measure of progress.
pub fn bytes_read() -> u64 {
    BYTES_READ.load(Ordering::Relaxed)
}

struct Counted(File);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .inspect(|length| _ = BYTES_READ.fetch_add(*length as u64, Ordering::Relaxed))
    }
}

/// Turns the line ends of classic Mac OS into newlines.
struct Newlines(Stream);

impl Read for Newlines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        buffer[..length].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        Ok(length)
    }
}

pub struct Input {
    /// As the user named it, for messages.
    pub name: String,
    head: Cursor<Vec<u8>>,
    rest: Stream,
    consumed: u64,
    compressed: bool,
    /// If so, it is UTF-8 from here on, whatever it declares.
    pub has_bom: bool,
}

impl Input {
    pub fn open(path: &Path) -> Result<Input> {
        let file = File::open(path).map_err(|cause| Error::io("read the report", path, &cause))?;
        Input::new(with_slashes(path), Box::new(Counted(file)))
    }

    pub fn new(name: String, stream: Stream) -> Result<Input> {
        let mut input = Input {
            name,
            head: Cursor::default(),
            rest: stream,
            consumed: 0,
            compressed: false,
            has_bom: false,
        };
        input.layer(|stream| stream)?;
        if input.head().starts_with(&[0x1f, 0x8b]) {
            input.compressed = true;
            input.layer(|stream| Box::new(MultiGzDecoder::new(stream)))?;
        }
        if Encoding::for_bom(input.head()).is_some() {
            input.has_bom = true;
            // UTF-8 passes through, so that a tracefile's Latin-1 path after the mark survives.
            let mut decoder = DecodeReaderBytesBuilder::new();
            decoder.utf8_passthru(true).strip_bom(true);
            input.layer(|stream| Box::new(decoder.build(stream)))?;
        }
        // The head's last byte may be the first half of a CRLF.
        let has_return = input.head().split_last().is_some_and(|(_, rest)| rest.contains(&b'\r'));
        if has_return && !input.head().contains(&b'\n') {
            input.layer(|stream| Box::new(Newlines(stream)))?;
        }
        Ok(input)
    }

    /// Puts a decoder over everything unread, and fills the head from it.
    fn layer(&mut self, decoder: impl FnOnce(Stream) -> Stream) -> Result<()> {
        let (head, rest) = (
            std::mem::take(&mut self.head),
            std::mem::replace(&mut self.rest, Box::new(io::empty())),
        );
        self.rest =
            decoder(if head.get_ref().is_empty() { rest } else { Box::new(head.chain(rest)) });
        let mut head = Vec::with_capacity(HEAD as usize);
        let filled = self.rest.by_ref().take(HEAD).read_to_end(&mut head);
        self.head = Cursor::new(head);
        filled.map(drop).map_err(|cause| self.failure(&cause))
    }

    /// The first bytes, whatever has been read since.
    pub fn head(&self) -> &[u8] {
        let ahead = self.head.get_ref();
        &ahead[..ahead.len().min(HEAD as usize)]
    }

    /// Reads from the start, and keeps all of it in memory to be read again: a pipe can't be rewound.
    /// Bytes that aren't UTF-8 come as U+FFFD, so that they can't hide which format has to refuse them.
    pub fn look_ahead(&mut self) -> impl Read + Send {
        let bytes = Lookahead { input: self, position: 0 };
        DecodeReaderBytesBuilder::new().encoding(Some(UTF_8)).build(bytes)
    }

    /// Reads until `buffer` is full or the report ends, in as few calls as can be.
    pub fn fill(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(length) => filled += length,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(filled)
    }

    /// All of it, for the formats that come as many small files.
    pub fn read_page(&mut self, largest: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.head().len() * 4);
        let read = self.by_ref().take(largest as u64 + 1).read_to_end(&mut bytes);
        match read.map_err(|cause| self.failure(&cause))? {
            length if length > largest => {
                Err(self.error(format!("it is larger than {} MiB", largest >> 20)))
            }
            _ => Ok(bytes),
        }
    }

    pub fn error(&self, message: impl AsRef<str>) -> Error {
        Error::new(format!("{}: {}", self.name, message.as_ref()))
    }

    pub fn failure(&self, cause: &io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::FileTooLarge => self.error(cause.to_string()),
            _ if self.compressed => self
                .error(format!("the gzip data is damaged or cut off ({cause})"))
                .help(REGENERATE),
            _ => Error::io("read the report", Path::new(&self.name), cause),
        }
    }
}

struct Lookahead<'a> {
    input: &'a mut Input,
    position: usize,
}

impl Read for Lookahead<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position == self.input.head.get_ref().len() {
            self.input.rest.by_ref().take(HEAD).read_to_end(self.input.head.get_mut())?;
        }
        let length = (&self.input.head.get_ref()[self.position..]).read(buffer)?;
        self.position += length;
        Ok(length)
    }
}

pub const SAVE_AS_UTF8: &str = "convert the report to UTF-8, as with `iconv -f latin1 -t utf-8`";
pub const REGENERATE: &str =
    "make or download the report again, and check that the step that writes it finished";

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = match self.head.read(buffer)? {
            0 => self.rest.read(buffer)?,
            length => length,
        };
        self.consumed += length as u64;
        if self.consumed > LARGEST_REPORT {
            let message =
                "it is larger than 16 GiB, the limit for one report: split it into shards";
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(length)
    }
}

/// A file that is no report, decoded like one; `-` is standard input.
pub fn read_all(path: &Path) -> Result<Vec<u8>> {
    let stream: Stream = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path).map_err(|cause| Error::io("read", path, &cause))?),
    };
    Input::new(with_slashes(path), stream)?.read_page(512 << 20)
}
