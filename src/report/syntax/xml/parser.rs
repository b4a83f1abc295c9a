//! quick-xml's events as batches of tags, within the limits, and its errors in our words.

use std::io::{BufReader, Read};

use encoding_rs::{Encoding, UTF_8};
use quick_xml::encoding::DecodingReader;
use quick_xml::errors::{IllFormedError, SyntaxError};
use quick_xml::events::Event;
use quick_xml::{Error as XmlError, Reader, escape};

use super::batch::{Batch, Tag};
use crate::diagnostic::Error;
use crate::report::input::{Input, LARGEST_RECORD, REGENERATE, SAVE_AS_UTF8};
use crate::report::syntax::rationed::{Ration, Rationed};
use crate::wording::abridged;

const DEEPEST_NESTING: usize = 256;
/// quick-xml keeps the name of every open element.
const LONGEST_NAME: usize = 1024;

pub struct Fault {
    /// Where the tag, comment or text at fault starts.
    line: u64,
    cause: Cause,
}

impl Fault {
    /// Whether the text couldn't be read far enough, which says nothing of its syntax.
    pub fn is_beyond_reach(&self) -> bool {
        matches!(self.cause, Cause::Library(XmlError::Io(_)) | Cause::TooLong | Cause::LateStart)
    }
}

pub(super) enum Cause {
    Library(XmlError),
    TooLong,
    LateStart,
    Own(String),
}

pub struct Parser<'a> {
    reader: Reader<BufReader<Rationed<Box<dyn Read + Send + 'a>>>>,
    ration: Ration,
    buffer: Vec<u8>,
    line: u64,
    depth: usize,
    with_text: &'static [&'static str],
    /// The innermost element's, if it is wanted.
    text: Option<String>,
}

/// A byte-order mark overrides the declaration, and `Input` has acted on it already.
fn declared_encoding(input: &Input) -> Option<&'static Encoding> {
    let mut reader = Reader::from_reader(input.head().trim_ascii_start());
    match reader.read_event() {
        // A declaration that is legible as bytes isn't in UTF-16, whatever it says.
        Ok(Event::Decl(declaration)) if !input.has_bom => {
            Some(declaration.encoder()?.output_encoding())
        }
        _ => None,
    }
}

/// The report as UTF-8.
pub fn decoded(input: &mut Input) -> Box<dyn Read + Send + '_> {
    match declared_encoding(input) {
        Some(encoding) if encoding != UTF_8 => {
            let mut decoder = DecodingReader::new(BufReader::new(input));
            decoder.set_encoding(encoding);
            Box::new(decoder)
        }
        _ => Box::new(input),
    }
}

impl<'a> Parser<'a> {
    /// Only the elements named in `with_text` keep theirs.
    pub fn new(text: Box<dyn Read + Send + 'a>, with_text: &'static [&'static str]) -> Self {
        let ration = Ration::default();
        let reader = Reader::from_reader(ration.limit(text));
        Parser { reader, ration, buffer: Vec::new(), line: 1, depth: 0, with_text, text: None }
    }

    pub fn position(&self) -> u64 {
        self.reader.buffer_position()
    }

    pub(super) fn fault(&self, cause: Cause) -> Fault {
        Fault { line: self.line, cause }
    }

    /// False at the report's end. After a fault, the batch holds the tags before it.
    pub fn refill(&mut self, batch: &mut Batch) -> Result<bool, Fault> {
        batch.clear();
        while !batch.is_full() {
            if !self.advance(batch)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Reads one tag, comment or text. False at the report's end.
    #[inline]
    pub fn advance(&mut self, batch: &mut Batch) -> Result<bool, Fault> {
        let has_more = self.take_event(batch).map_err(|cause| self.fault(cause))?;
        self.line += self.buffer.iter().filter(|byte| **byte == b'\n').count() as u64;
        Ok(has_more)
    }

    fn take_event(&mut self, batch: &mut Batch) -> Result<bool, Cause> {
        let refuse = |message: &str| Err(Cause::Own(message.to_owned()));
        self.buffer.clear();
        self.ration.renew(LARGEST_RECORD);
        let event = match self.reader.read_event_into(&mut self.buffer) {
            Ok(event) => event,
            Err(_) if self.ration.is_spent() => return Err(Cause::TooLong),
            Err(cause) => return Err(Cause::Library(cause)),
        };
        match (&event, &mut self.text) {
            (Event::Start(tag) | Event::Empty(tag), _) => {
                let (name, closes) =
                    (tag.local_name().into_inner(), matches!(event, Event::Empty(_)));
                // quick-xml takes anything for a name, and a record would be lost.
                let whole_name = tag.name().into_inner();
                if name.is_empty() || whole_name.contains('<') || whole_name.len() > LONGEST_NAME {
                    let name = abridged(whole_name, 40);
                    return refuse(&format!("the XML is malformed: `<{name}` starts no tag"));
                }
                let depth = self.depth + 1;
                if depth > DEEPEST_NESTING {
                    return refuse("the XML is nested more than 256 levels deep");
                }
                if !closes {
                    self.depth = depth;
                    self.text = self.with_text.contains(&name).then(String::new);
                }
                let opening = Tag { line: self.line, depth, opens: true, closes };
                batch.push(opening, name, tag.attributes_raw());
            }
            (Event::End(tag), text) => {
                let closing =
                    Tag { line: self.line, depth: self.depth, opens: false, closes: true };
                let text = text.take().unwrap_or_default();
                batch.push(closing, tag.local_name().into_inner(), text.trim());
                self.depth -= 1;
            }
            (Event::Text(part), Some(text)) => text.push_str(part),
            (Event::CData(part), Some(text)) => text.push_str(part),
            (Event::GeneralRef(name), Some(text)) => {
                let reference = format!("&{};", &**name);
                let Ok(character) = escape::unescape(&reference) else {
                    let reference = abridged(&reference, 40);
                    return refuse(&format!(
                        "`{reference}` is an entity, and entities are never expanded"
                    ));
                };
                text.push_str(&character);
            }
            // It has swallowed whatever lay between the two.
            (Event::Comment(text), _) if text.contains("<!--") => {
                return refuse("the XML is malformed: the comment isn't closed before the next");
            }
            (Event::Eof, _) if self.depth > 0 => return refuse("the XML is cut off"),
            (Event::Eof, _) => return Ok(false),
            _ => {}
        }
        if self.text.as_ref().is_some_and(|text| text.len() > LARGEST_RECORD) {
            return Err(Cause::TooLong);
        }
        Ok(true)
    }
}

pub fn describe(input: &Input, Fault { line, cause }: Fault) -> Error {
    let message = match cause {
        Cause::Own(message) => message,
        Cause::TooLong => {
            "what starts here is longer than 16 MiB: is a quote or a comment never closed?".into()
        }
        Cause::LateStart => "the first 16 MiB, which end here, don't show the format".into(),
        Cause::Library(XmlError::Io(cause)) => return input.failure(&cause),
        Cause::Library(XmlError::Encoding(_)) => {
            let (encoding, place) = match declared_encoding(input) {
                // A decoder refuses a whole buffer at once.
                Some(encoding) if encoding != UTF_8 => (encoding, "from here on"),
                _ => (UTF_8, "here"),
            };
            let message = format!("line {line}: the text {place} is not valid {}", encoding.name());
            let help =
                format!("name its encoding in `<?xml … encoding=\"…\"?>`, or {SAVE_AS_UTF8}");
            return input.error(message).help(help);
        }
        Cause::Library(XmlError::Syntax(cause)) => unfinished(cause),
        Cause::Library(XmlError::IllFormed(IllFormedError::UnclosedReference)) => {
            "the XML is malformed: a `&` isn't written `&amp;`".to_owned()
        }
        Cause::Library(XmlError::IllFormed(cause)) => {
            format!("the XML is malformed: {}", abridged(&cause.to_string(), 120))
        }
        Cause::Library(cause) => abridged(&cause.to_string(), 120),
    };
    input.error(format!("line {line}: {message}")).help(REGENERATE)
}

fn unfinished(cause: SyntaxError) -> String {
    let what = match cause {
        SyntaxError::InvalidBangMarkup => {
            return "the XML is malformed or cut off: `<!` starts no comment, CDATA or DOCTYPE"
                .to_owned();
        }
        SyntaxError::UnclosedComment => "the comment",
        SyntaxError::UnclosedCData => "the CDATA section",
        SyntaxError::UnclosedDoctype => "the DOCTYPE",
        SyntaxError::UnclosedSingleQuotedAttributeValue
        | SyntaxError::UnclosedDoubleQuotedAttributeValue => "a quote in the tag",
        _ => "the tag",
    };
    format!("the XML is cut off, or {what} that starts here is never closed")
}
