//! Finds a report's tags, and checks that they pair up.

use std::io::BufRead;

use quick_xml::errors::{IllFormedError, SyntaxError};
use quick_xml::events::Event;
use quick_xml::{Reader, escape};

use super::Step;
use super::batch::{Batch, Mark};
use super::tag::{self, Tag};
use crate::diagnostic::Result;
use crate::report::input::{Input, LARGEST_RECORD};
use crate::report::syntax::{DEEPEST_NESTING, Utf8Reader};
use crate::wording::abridged;

/// In bytes: small enough to stay in the processor's cache.
const BATCH: usize = 256 * 1024;

pub struct Tokenizer {
    source: Utf8Reader,
    buffer: Vec<u8>,
    open: OpenElements,
}

struct OpenElements {
    /// End to end, with where each starts.
    names: String,
    starts: Vec<usize>,
    with_text: &'static [&'static str],
    /// The innermost one's, if it is wanted.
    text: Option<String>,
}

impl Tokenizer {
    /// Only the elements named in `with_text` keep theirs.
    pub fn new(input: Input, with_text: &'static [&'static str]) -> Self {
        let open = OpenElements { names: String::new(), starts: Vec::new(), with_text, text: None };
        Tokenizer { source: Utf8Reader::new(input), buffer: Vec::new(), open }
    }

    /// False at the report's end. After an error, the batch holds the tags before it.
    pub fn refill(&mut self, batch: &mut Batch) -> Result<bool> {
        batch.clear();
        while batch.text.len() + size_of_val(&batch.lines[..]) < BATCH {
            self.take_whole_tags(batch)?;
            if !self.take_next_markup(batch)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn take_whole_tags(&mut self, batch: &mut Batch) -> Result<()> {
        let (buffered, mut done, mut step) = (self.source.buffered(), 0, Ok(()));
        while step.is_ok()
            && self.open.text.is_none()
            && let Some((tag, place)) = tag::next(&buffered[done..], &mut batch.values)
        {
            let mark = self.open.mark(&tag, batch.text.len() + done + place.start, batch);
            step = mark.map(|mark| batch.marks.push(mark));
            done += place.end;
        }
        batch.text.push_str(&buffered[..done]);
        self.source.consume(done);
        batch.lines.push((batch.text.len(), self.source.line()));
        step.map_err(|cause| self.source.error(cause))
    }

    /// Has quick-xml read any text and the tag, comment or declaration after it; false at the end.
    fn take_next_markup(&mut self, batch: &mut Batch) -> Result<bool> {
        let mut reader = Reader::from_reader(&mut self.source);
        // It sees only some of the tags, so it can't pair them.
        reader.config_mut().allow_unmatched_ends = true;
        loop {
            self.buffer.clear();
            reader.get_mut().end_token();
            let start = reader.get_mut().line();
            let event = reader.read_event_into(&mut self.buffer);
            let step = match &event {
                Ok(opening @ (Event::Start(tag) | Event::Empty(tag))) => {
                    let (name, rest, closes) =
                        (tag.name().0, tag.attributes_raw(), matches!(opening, Event::Empty(_)));
                    // quick-xml lets both pass, and a record would be lost.
                    if name.is_empty() {
                        Err("the XML is malformed: a `<` has no name after it".to_owned())
                    } else if name.contains('<')
                        || tag::find_values(rest, &mut batch.values).is_some()
                    {
                        let name = abridged(name.split('<').next().unwrap_or(name), 40);
                        Err(format!(
                            "the XML is malformed: `<{name}` has no `>` before the next tag"
                        ))
                    } else {
                        self.open.copy(&Tag { name, rest, opens: true, closes }, batch)
                    }
                }
                Ok(Event::End(tag)) => {
                    let (name, text) = (tag.name().0, self.open.text.take().unwrap_or_default());
                    self.open
                        .copy(&Tag { name, rest: text.trim(), opens: false, closes: true }, batch)
                }
                Ok(Event::Text(part)) => self.open.add_text(part),
                Ok(Event::CData(part)) => self.open.add_text(part),
                Ok(Event::GeneralRef(name)) if self.open.text.is_some() => {
                    match escape::unescape(&format!("&{};", &**name)) {
                        Ok(character) => self.open.add_text(&character),
                        Err(_) => Err(format!(
                            "`&{};` is an entity, and entities are never expanded",
                            abridged(name, 40)
                        )),
                    }
                }
                Ok(Event::Eof) if self.open.starts.is_empty() => return Ok(false),
                Ok(Event::Eof) => Err("the XML is cut off".to_owned()),
                Err(quick_xml::Error::Syntax(cause)) => Err(unfinished(cause, start)),
                Ok(Event::Comment(text)) if text.contains("<!--") => Err(format!(
                    "the XML is malformed: the comment on line {start} isn't closed before the next"
                )),
                Ok(_) => Ok(()),
                Err(quick_xml::Error::IllFormed(IllFormedError::UnclosedReference)) => Err(
                    format!("the XML is malformed: the `&` on line {start} isn't written `&amp;`"),
                ),
                Err(quick_xml::Error::Io(_)) if reader.get_ref().is_token_too_long() => {
                    Err(format!(
                        "what starts on line {start} is longer than 16 MiB: is a quote or a comment never closed?"
                    ))
                }
                Err(quick_xml::Error::Io(cause)) => {
                    return Err(reader.get_mut().input.failure(cause));
                }
                Err(cause) => {
                    Err(format!("the XML is malformed: {}", abridged(&cause.to_string(), 120)))
                }
            };
            step.map_err(|cause| reader.get_mut().error(cause))?;
            if !matches!(event, Ok(Event::Text(_) | Event::GeneralRef(_))) {
                batch.lines.push((batch.text.len(), reader.get_mut().line()));
                return Ok(true);
            }
        }
    }
}

/// For markup that starts on line `start`.
fn unfinished(cause: &SyntaxError, start: u64) -> String {
    let what = match cause {
        SyntaxError::InvalidBangMarkup => {
            return "the XML is malformed or cut off: `<!` starts no comment, CDATA or DOCTYPE"
                .to_owned();
        }
        SyntaxError::UnclosedComment => "the comment",
        SyntaxError::UnclosedCData => "the CDATA section",
        SyntaxError::UnclosedSingleQuotedAttributeValue
        | SyntaxError::UnclosedDoubleQuotedAttributeValue => "a quote in the tag",
        _ => "the tag",
    };
    format!("the XML is cut off, or {what} on line {start} is never closed")
}

impl OpenElements {
    /// For a tag that is not yet in the batch's text.
    fn copy(&mut self, tag: &Tag<'_>, batch: &mut Batch) -> Step {
        let mark = self.mark(tag, batch.text.len(), batch)?;
        batch.marks.push(mark);
        batch.text.extend([tag.name, tag.rest]);
        Ok(())
    }

    /// Steps in or out, and marks a tag whose name is at `start` in the batch's text.
    #[inline(always)]
    fn mark(&mut self, tag: &Tag<'_>, start: usize, batch: &Batch) -> Step<Mark> {
        let (&Tag { name, rest, opens, closes }, depth) = (tag, self.starts.len() + 1);
        if !opens {
            self.leave(name)?;
        } else if depth > DEEPEST_NESTING {
            return Err("the XML is nested more than 256 levels deep".to_owned());
        } else if !closes {
            self.starts.push(self.names.len());
            self.names.push_str(name);
            self.text = self.with_text.contains(&name).then(String::new);
        }
        let (name, values) = (start as u32..(start + name.len()) as u32, batch.values.len() as u32);
        Ok(Mark {
            end: name.end + rest.len() as u32,
            name,
            values,
            depth: depth as u16,
            opens,
            closes,
        })
    }

    fn leave(&mut self, name: &str) -> Step {
        let Some(start) = self.starts.pop() else {
            return Err(format!(
                "the XML is malformed: `</{}>` closes nothing",
                abridged(name, 40)
            ));
        };
        if self.names[start..] != *name {
            return Err(format!(
                "the XML is malformed: expected `</{}>`, not `</{}>`",
                abridged(&self.names[start..], 40),
                abridged(name, 40)
            ));
        }
        self.names.truncate(start);
        Ok(())
    }

    fn add_text(&mut self, part: &str) -> Step {
        let Some(text) = &mut self.text else { return Ok(()) };
        text.push_str(part);
        if text.len() > LARGEST_RECORD {
            return Err("a token is longer than 16 MiB".to_owned());
        }
        Ok(())
    }
}
