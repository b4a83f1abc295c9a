//! Tells a report's format by its content, never by its name. XML and JSON are asked of their
//! parsers, so a word in a comment, a value or a function's name decides nothing.

use std::io::Read;

use super::{FORMATS, Format, Signature};
use crate::diagnostic::{Error, Result};
use crate::report::input::{Input, LARGEST_RECORD};
use crate::report::syntax::json::{self, Place};
use crate::report::syntax::xml::{self, Outline};

pub enum Detection {
    Known(&'static Format),
    /// XML or JSON that breaks before it shows what it is.
    Damaged(Error),
    /// It starts like JSON and goes on otherwise, as settings with comments do.
    NotJson(Error),
    Unknown,
}

/// Consumes nothing. An error means that the input can't be read far enough to tell.
pub fn detect(input: &mut Input) -> Result<Detection> {
    let (mut outline, mut place) = (Outline::default(), None);
    let mut otherwise = Detection::Unknown;
    let first = input.head().trim_ascii_start().first().copied();
    if matches!(first, Some(b'{') | None) {
        let mut text = input.look_ahead().take(LARGEST_RECORD as u64);
        let found = json::first_place(&mut text, &json_places());
        let is_too_large = text.limit() == 0;
        drop(text);
        match found {
            Ok(found) => place = found,
            // Other data, too large to read to its end.
            Err(cause) if cause.is_eof() && is_too_large => {}
            Err(cause) if cause.is_io() => return Err(json::describe(input, cause)),
            Err(cause) if cause.is_eof() => {
                otherwise = Detection::Damaged(json::describe(input, cause))
            }
            Err(cause) => otherwise = Detection::NotJson(json::describe(input, cause)),
        }
    }
    if matches!(first, Some(b'<') | None) && place.is_none() {
        match Outline::read(input.look_ahead()) {
            Ok(found) => outline = found,
            Err(fault) if fault.is_beyond_reach() => return Err(xml::describe(input, fault)),
            Err(fault) => otherwise = Detection::Damaged(xml::describe(input, fault)),
        }
    }
    let has_child = |name: &&str| outline.children.iter().any(|child| child == name);
    let fits = |format: &&Format| match format.signature {
        Signature::Head(test) => test(input.head()),
        Signature::Xml { root, children } => {
            outline.root == root && (children.is_empty() || children.iter().any(has_child))
        }
        Signature::Json(places) => place.is_some_and(|place| places.contains(&place)),
    };
    Ok(FORMATS.iter().find(fits).map_or(otherwise, Detection::Known))
}

fn json_places() -> Vec<Place> {
    let mut all = Vec::new();
    for format in FORMATS {
        if let Signature::Json(places) = format.signature {
            all.extend(places);
        }
    }
    all
}
