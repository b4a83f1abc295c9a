//! The registry of formats. Each is told from its first bytes, never from its name.

mod clover;
mod cobertura;
mod coverage_py;
mod fractions;
mod gcov;
mod gcovr_summary;
pub mod genhtml;
mod go;
mod istanbul;
mod jacoco;
mod jvm;
pub mod lcov;
mod llvm;
mod opencover;
mod simplecov;
pub mod snapshot;
mod sonarqube;
mod unreadable;

use super::draft::Draft;
use super::input::Input;
use crate::coverage::Figure;
use crate::diagnostic::Result;
use crate::text::stable_hash;

pub use unreadable::{explain, is_failed_download};

pub struct Format {
    pub name: &'static str,
    pub detect: fn(head: &[u8]) -> bool,
    pub read: fn(Input, &Draft) -> Result<()>,
}

/// The first that detects a file reads it.
pub const FORMATS: &[Format] = &[
    lcov::FORMAT,
    go::FORMAT,
    snapshot::FORMAT,
    clover::FORMAT,
    sonarqube::FORMAT,
    cobertura::FORMAT,
    jacoco::FORMAT,
    opencover::FORMAT,
    gcovr_summary::FORMAT,
    gcov::FORMAT,
    coverage_py::FORMAT,
    istanbul::FORMAT,
    llvm::FORMAT,
    simplecov::FORMAT,
    genhtml::PAGE,
    genhtml::PASTED,
];

pub fn detect(head: &[u8]) -> Option<&'static Format> {
    FORMATS.iter().find(|format| (format.detect)(head))
}

pub fn contains(head: &[u8], text: &str) -> bool {
    memchr::memmem::find(head, text.as_bytes()).is_some()
}

/// A producer's total, which must be possible.
fn stated(covered: u64, total: u64) -> Result<Figure, String> {
    if covered <= total {
        Ok(Figure::new(covered, total))
    } else {
        Err(format!("a total counts {covered} of {total} items as covered"))
    }
}

#[cfg(test)]
mod tests;
