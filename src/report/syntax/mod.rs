//! Streaming, bounded readers for the syntaxes that several formats share.

pub mod json;
mod lines;
mod rationed;
pub mod xml;

pub use lines::LineReader;
