//! The registry of formats.

mod clover;
mod cobertura;
mod coverage_py;
mod coveralls;
mod coverlet;
mod detect;
mod dotnet;
mod fractions;
mod gcov;
mod gcov_text;
mod gcovr_summary;
pub mod genhtml;
mod go;
mod istanbul;
mod jacoco;
mod javascript;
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
use super::syntax::json::Place;
use crate::coverage::Figure;
use crate::diagnostic::Result;
use crate::text::stable_hash;

pub use detect::{Detection, detect};
pub use unreadable::{explain, is_failed_download, raw_data};

pub struct Format {
    pub name: &'static str,
    pub signature: Signature,
    pub read: fn(Input, &Draft) -> Result<()>,
}

pub enum Signature {
    /// A test of the first 16 KiB.
    Head(fn(head: &[u8]) -> bool),
    /// The root element, with one of these children if any are listed.
    Xml { root: &'static str, children: &'static [&'static str] },
    /// Places that no other JSON has. Of all the formats' places, the first in the file decides.
    Json(&'static [Place]),
}

/// The first whose signature fits a file reads it.
pub const FORMATS: &[Format] = &[
    lcov::FORMAT,
    go::FORMAT,
    // Before the formats that decode their head, which is slow for one that isn't text.
    snapshot::FORMAT,
    gcov_text::FORMAT,
    clover::FORMAT,
    sonarqube::FORMAT,
    cobertura::FORMAT,
    jacoco::FORMAT,
    opencover::FORMAT,
    gcovr_summary::FORMAT,
    gcov::FORMAT,
    coverage_py::FORMAT,
    istanbul::FORMAT,
    istanbul::JEST,
    llvm::FORMAT,
    simplecov::FORMAT,
    coverlet::FORMAT,
    coveralls::FORMAT,
    genhtml::PAGE,
    genhtml::PASTED,
];

pub fn read(mut input: Input, draft: &Draft) -> Result<()> {
    match detect(&mut input)? {
        Detection::Known(format) => (format.read)(input, draft),
        Detection::Damaged(error) | Detection::NotJson(error) => Err(error),
        Detection::Unknown => Err(explain(&input)),
    }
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
