//! The elements that a document starts with, by which its format is told.

use std::io::Read;

use super::batch::Batch;
use super::parser::{Cause, Fault, Parser};
use crate::report::input::LARGEST_RECORD;

/// How far past the root's first child to look for others.
const REACH: u64 = 16 * 1024;

#[derive(Default)]
pub struct Outline {
    /// Empty if the text has no element.
    pub root: String,
    pub children: Vec<String>,
}

impl Outline {
    /// Damage after the root's tag only ends the outline, and is left to the format's reader.
    pub fn read(text: impl Read + Send) -> Result<Outline, Fault> {
        let (mut parser, mut batch) = (Parser::new(Box::new(text), &[]), Batch::default());
        let (mut outline, mut end) = (Outline::default(), LARGEST_RECORD as u64);
        while parser.position() < end {
            batch.clear();
            match parser.advance(&mut batch) {
                Ok(true) => {}
                Err(fault) if outline.root.is_empty() || fault.is_beyond_reach() => {
                    return Err(fault);
                }
                Ok(false) | Err(_) => return Ok(outline),
            }
            let Some((tag, name, _)) = batch.tags().find(|(tag, ..)| tag.opens) else { continue };
            if outline.root.is_empty() {
                outline.root = name.to_owned();
            } else if tag.depth == 2 {
                outline.children.push(name.to_owned());
                end = end.min(parser.position() + REACH);
            }
        }
        if outline.children.is_empty() {
            return Err(parser.fault(Cause::LateStart));
        }
        Ok(outline)
    }
}
