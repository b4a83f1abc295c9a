//! Source text to tokens, statements, functions and markers. The only home of tree-sitter.

mod class;
mod code;
mod directives;
mod grammar;
mod language;
mod languages;
mod lines;
mod literal;
mod macros;
mod marker;
mod outline;
mod parse;
mod punctuation;
mod test_file;
mod walk;

pub use code::{Class, Code, Role, Token, Unit};
pub use languages::{SourceKind, extension, is_generator_input, is_stub, kind_of};
pub use outline::{Outline, Region, RegionKind};
pub use parse::{LARGEST_SOURCE, Limit, parse, parse_versions};
pub use test_file::is_test;

#[cfg(test)]
mod cases;
#[cfg(test)]
mod tests;
