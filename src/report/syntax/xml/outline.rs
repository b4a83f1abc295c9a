//! The elements that a document starts with, by which its format is told.

use std::io::{BufReader, Read};

use quick_xml::Reader;
use quick_xml::events::Event;

use super::parser::{Cause, Fault, newlines};

/// How far past the root's first child to look for others.
const REACH: u64 = 4096;

#[derive(Default)]
pub struct Outline {
    /// Empty if the text has no element.
    pub root: String,
    pub children: Vec<String>,
}

impl Outline {
    /// Damage after the root's tag only ends the outline, and is left to the format's reader.
    pub fn read(text: impl Read) -> Result<Outline, Fault> {
        let mut reader = Reader::from_reader(BufReader::new(text));
        let (mut outline, mut buffer) = (Outline::default(), Vec::new());
        let (mut line, mut depth, mut end) = (1, 0_usize, u64::MAX);
        while reader.buffer_position() < end {
            buffer.clear();
            match reader.read_event_into(&mut buffer) {
                Ok(ref event @ (Event::Start(ref tag) | Event::Empty(ref tag))) => {
                    let name = tag.local_name().into_inner();
                    if outline.root.is_empty() {
                        outline.root = name.to_owned();
                    } else if depth == 1 {
                        outline.children.push(name.to_owned());
                        end = end.min(reader.buffer_position() + REACH);
                    }
                    depth += usize::from(matches!(event, Event::Start(_)));
                }
                Ok(Event::End(_)) => depth = depth.saturating_sub(1),
                Ok(Event::Eof) => break,
                Ok(_) => {}
                Err(cause)
                    if outline.root.is_empty() || matches!(cause, quick_xml::Error::Io(_)) =>
                {
                    return Err(Fault { line, cause: Cause::Library(cause) });
                }
                Err(_) => break,
            }
            line += newlines(&buffer);
        }
        Ok(outline)
    }
}
