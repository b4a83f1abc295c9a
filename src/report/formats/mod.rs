//! The registry of formats. Each is told from its first bytes, never from its name.

pub mod genhtml;
pub mod lcov;
pub mod snapshot;
mod unreadable;

use super::draft::Draft;
use super::input::Input;
use crate::diagnostic::Result;

pub use unreadable::{explain, is_failed_download};

pub struct Format {
    pub name: &'static str,
    pub detect: fn(head: &[u8]) -> bool,
    pub read: fn(Input, &Draft) -> Result<()>,
}

pub const FORMATS: &[Format] = &[lcov::FORMAT, genhtml::PAGE, genhtml::PASTED, snapshot::FORMAT];

pub fn detect(head: &[u8]) -> Option<&'static Format> {
    FORMATS.iter().find(|format| (format.detect)(head))
}

pub fn contains(head: &[u8], text: &str) -> bool {
    memchr::memmem::find(head, text.as_bytes()).is_some()
}
