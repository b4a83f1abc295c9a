//! The parsers hold a whole token in memory, however long. This is how they are stopped in time.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Large enough that a parser seldom leaves its inner loop.
pub const BUFFER: usize = 64 * 1024;

/// How many more bytes may be read. It is shared, because a parser keeps its reader to itself.
#[derive(Clone, Default)]
pub struct Ration(Arc<AtomicUsize>);

impl Ration {
    /// Grants a buffer more, which is read ahead of what the parser needs.
    pub fn renew(&self, bytes: usize) {
        self.0.store(bytes + BUFFER, Ordering::Relaxed);
    }

    pub fn is_spent(&self) -> bool {
        self.0.load(Ordering::Relaxed) == 0
    }

    pub fn limit<R: Read>(&self, reader: R) -> io::BufReader<Rationed<R>> {
        io::BufReader::with_capacity(BUFFER, Rationed { reader, ration: self.clone() })
    }
}

pub struct Rationed<R> {
    reader: R,
    ration: Ration,
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ration.is_spent() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let length = self.reader.read(buffer)?;
        let left = &self.ration.0;
        left.store(left.load(Ordering::Relaxed).saturating_sub(length), Ordering::Relaxed);
        Ok(length)
    }
}
