//! Streaming, bounded readers for the syntaxes that several formats share.

pub mod json;
mod utf8;
pub mod xml;

pub use utf8::Utf8Reader;

const DEEPEST_NESTING: usize = 256;
