//! Tags on their way from the parser's thread to the handler's.

use quick_xml::events::attributes::{AttrError, Attributes};

use super::element::{Element, Handler, Step, Value};
use crate::wording::abridged;

/// In bytes: small enough to stay in the processor's cache.
const FULL: usize = 256 * 1024;

#[derive(Default)]
pub struct Batch {
    /// Each tag's name and rest, end to end.
    text: String,
    /// With the lengths of the two.
    tags: Vec<(Tag, usize, usize)>,
}

#[derive(Clone, Copy)]
pub struct Tag {
    pub line: u64,
    pub depth: usize,
    pub opens: bool,
    pub closes: bool,
}

impl Batch {
    pub fn clear(&mut self) {
        self.text.clear();
        self.tags.clear();
    }

    pub fn is_full(&self) -> bool {
        self.text.len() + size_of_val(&self.tags[..]) >= FULL
    }

    /// `rest` is the tag's attributes, or if it only closes, the element's text.
    pub fn push(&mut self, tag: Tag, name: &str, rest: &str) {
        self.text.push_str(name);
        self.text.push_str(rest);
        self.tags.push((tag, name.len(), rest.len()));
    }

    /// As they were pushed.
    pub fn tags(&self) -> impl Iterator<Item = (Tag, &str, &str)> {
        let mut unread = self.text.as_str();
        self.tags.iter().map(move |&(tag, name_length, rest_length)| {
            let (name, rest);
            (name, unread) = unread.split_at(name_length);
            (rest, unread) = unread.split_at(rest_length);
            (tag, name, rest)
        })
    }

    /// An error comes with its line.
    pub fn hand_to(&self, handler: &mut impl Handler) -> Result<(), (u64, String)> {
        let mut values = Vec::new();
        for (tag, name, rest) in self.tags() {
            let with_line = |cause| (tag.line, cause);
            if tag.opens {
                read_attributes(name, rest, &mut values).map_err(with_line)?;
                Element::open(name, tag.depth, &values, handler).map_err(with_line)?;
            }
            if tag.closes {
                handler.close(name, if tag.opens { "" } else { rest }).map_err(with_line)?;
            }
        }
        Ok(())
    }
}

/// Of every element, wanted or not: one that lost its `>` holds the next tag among its attributes.
fn read_attributes<'a>(element: &str, text: &'a str, values: &mut Vec<Value<'a>>) -> Step {
    let malformed = |what: &str| Err(format!("the XML is malformed: {what}"));
    let unclosed = || malformed(&format!("`<{element}` has no `>` before the next tag"));
    let has_bracket = text.contains('<');
    values.clear();
    for attribute in Attributes::new(text, 0) {
        match attribute {
            Ok(attribute) if has_bracket && holds_a_tag(&attribute.value) => return unclosed(),
            Ok(attribute) => values.push(Value::of(&attribute)),
            Err(AttrError::Duplicated(at, _)) => {
                let name = text[at..].split('=').next().unwrap_or_default().trim_end();
                return malformed(&format!("`<{element}>` has `{}` twice", abridged(name, 40)));
            }
            Err(_) if has_bracket => return unclosed(),
            Err(_) => {
                let text = abridged(text.trim(), 60);
                return malformed(&format!(
                    "`<{element}>` has an attribute that isn't `name=\"value\"`, in `{text}`"
                ));
            }
        }
    }
    Ok(())
}

/// Producers leave the `<` of `<init>` unescaped; with attributes after it, a quote was lost.
fn holds_a_tag(value: &str) -> bool {
    value.split_once('<').is_some_and(|(_, rest)| rest.contains("=\"") || rest.contains("='"))
}
