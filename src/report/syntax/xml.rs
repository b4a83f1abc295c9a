//! XML as a stream of elements. A DTD is passed over: nothing is fetched and no entity is expanded.

use std::sync::mpsc::{SyncSender, sync_channel};

use quick_xml::events::Event;
use quick_xml::{Reader, escape};

use super::DEEPEST_NESTING;
use super::utf8::Utf8Reader;
use crate::diagnostic::{Error, Result};
use crate::report::count::{Count, line_number};
use crate::report::input::{Input, LARGEST_RECORD, REGENERATE};
use crate::wording::abridged;

/// What is wrong with the current element; the reader adds the file and the line.
pub type Step<T = ()> = std::result::Result<T, String>;

pub trait Handler {
    /// The elements whose text `close` needs.
    const WITH_TEXT: &[&str] = &[];

    fn open(&mut self, element: &Element<'_>) -> Step;
    fn close(&mut self, name: &str, text: &str) -> Step;
}

pub struct Element<'a> {
    pub name: &'a str,
    /// 1 for the root.
    pub depth: usize,
    attributes: &'a str,
}

impl<'a> Element<'a> {
    /// Several attributes in one pass, unescaped only by `text`.
    #[inline]
    pub fn get<const N: usize>(&self, names: [&'static str; N]) -> [Attribute<'a>; N] {
        let mut found = names.map(|name| Attribute { element: self.name, name, value: None });
        let (bytes, mut at) = (self.attributes.as_bytes(), 0);
        while let Some(quote) =
            bytes[at..].iter().position(|&byte| byte == b'"' || byte == b'\'').map(|gap| at + gap)
        {
            let mark = bytes[quote];
            let Some(end) = bytes[quote + 1..]
                .iter()
                .position(|&byte| byte == mark)
                .map(|length| quote + 1 + length)
            else {
                break;
            };
            let name = bytes[at..quote].trim_ascii();
            let name = name.strip_suffix(b"=").unwrap_or(name).trim_ascii_end();
            if let Some(slot) = found.iter_mut().find(|slot| {
                slot.name.len() == name.len() && slot.name.bytes().eq(name.iter().copied())
            }) {
                slot.value = Some(&self.attributes[quote + 1..end]);
            }
            at = end + 1;
        }
        found
    }
}

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    element: &'a str,
    name: &'static str,
    pub value: Option<&'a str>,
}

impl Attribute<'_> {
    pub fn or(self, other: Self) -> Self {
        if self.value.is_some() { self } else { other }
    }

    #[cold]
    pub fn invalid(&self) -> String {
        match self.value {
            Some(value) => format!(
                "`<{}>` has an invalid `{}`: `{}`",
                self.element,
                self.name,
                abridged(value, 40)
            ),
            None => format!("`<{}>` has no `{}`", self.element, self.name),
        }
    }

    pub fn text(&self) -> Step<String> {
        let unescaped = escape::unescape(self.value.ok_or_else(|| self.invalid())?);
        unescaped
            .map(|text| text.into_owned())
            .map_err(|_| format!("`{}` uses an entity, and entities are never expanded", self.name))
    }

    pub fn text_or_empty(&self) -> Step<String> {
        self.value.map_or(Ok(String::new()), |_| self.text())
    }

    #[inline]
    pub fn line(&self) -> Step<u32> {
        self.value.and_then(|value| line_number(value.as_bytes())).ok_or_else(|| self.invalid())
    }

    #[inline]
    pub fn count(&self) -> Step<Count> {
        self.value.and_then(|value| Count::parse(value.as_bytes())).ok_or_else(|| self.invalid())
    }

    pub fn count_or_zero(&self) -> Step<u64> {
        self.value.map_or(Ok(0), |_| Ok(self.count()?.hits))
    }
}

/// The root element's opening tag, as far as `head` holds it, if the root has this name.
pub fn root<'a>(head: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let mut rest = head.trim_ascii_start();
    while rest.starts_with(b"<?") || rest.starts_with(b"<!") || rest.starts_with(b"]") {
        let end: &[u8] = if rest.starts_with(b"<!--") { b"-->" } else { b">" };
        let after = &rest[memchr::memmem::find(rest, end)? + end.len()..];
        rest = &after[memchr::memchr(b'<', after)?..];
    }
    let tag = rest.strip_prefix(b"<")?.strip_prefix(name.as_bytes())?;
    tag.first()
        .is_none_or(|next| !next.is_ascii_alphanumeric())
        .then(|| &tag[..memchr::memchr(b'>', tag).unwrap_or(tag.len())])
}

/// Elements as the tokenizer's thread hands them over: their texts end to end, and a mark for each.
#[derive(Default)]
struct Batch {
    text: String,
    marks: Vec<Mark>,
}

struct Mark {
    /// The lengths of the name, and of the attributes or (when it only closes) the text.
    name: u32,
    rest: u32,
    line: u64,
    depth: u16,
    opens: bool,
    closes: bool,
}

const BATCH: usize = 64 * 1024;

/// Tokenizing and interpreting take about as long as each other, so each has a thread.
pub fn read<H: Handler>(input: Input, handler: &mut H) -> Result<()> {
    let name = input.name.clone();
    std::thread::scope(|scope| {
        let (sender, batches) = sync_channel::<Batch>(8);
        let tokenizer = scope.spawn(move || tokenize(input, H::WITH_TEXT, &sender));
        for batch in batches {
            let mut text = batch.text.as_str();
            for mark in &batch.marks {
                let (tag, rest);
                (tag, text) = text.split_at(mark.name as usize);
                (rest, text) = text.split_at(mark.rest as usize);
                let opened = if mark.opens {
                    handler.open(&Element { name: tag, depth: mark.depth.into(), attributes: rest })
                } else {
                    Ok(())
                };
                let step = opened.and_then(|()| {
                    if mark.closes {
                        handler.close(tag, if mark.opens { "" } else { rest })
                    } else {
                        Ok(())
                    }
                });
                step.map_err(|cause| {
                    Error::new(format!("{name}: line {}: {cause}", mark.line)).help(REGENERATE)
                })?;
            }
        }
        tokenizer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn tokenize(input: Input, with_text: &[&str], sender: &SyncSender<Batch>) -> Result<()> {
    let mut reader = Reader::from_reader(Utf8Reader::new(input));
    let (mut buffer, mut text, mut wants_text, mut depth) =
        (Vec::new(), String::new(), false, 0_u16);
    let mut batch = Batch::default();
    let outcome = loop {
        // A receiver that is gone has an error of its own to report.
        if batch.text.len() >= BATCH && sender.send(std::mem::take(&mut batch)).is_err() {
            return Ok(());
        }
        buffer.clear();
        reader.get_mut().end_token();
        let event = reader.read_event_into(&mut buffer);
        let mut mark = |name: &str, rest: &str, depth, [opens, closes]: [bool; 2]| {
            batch.text.push_str(name);
            batch.text.push_str(rest);
            batch.marks.push(Mark {
                name: name.len() as u32,
                rest: rest.len() as u32,
                line: reader.get_mut().line(),
                depth,
                opens,
                closes,
            });
            if usize::from(depth) > DEEPEST_NESTING {
                Err("the XML is nested more than 256 levels deep".to_owned())
            } else {
                Ok(())
            }
        };
        let step = match event {
            Ok(Event::Start(tag)) => {
                (depth, wants_text) = (depth + 1, with_text.contains(&tag.name().0));
                text.clear();
                mark(tag.name().0, tag.attributes_raw(), depth, [true, false])
            }
            Ok(Event::Empty(tag)) => {
                mark(tag.name().0, tag.attributes_raw(), depth + 1, [true, true])
            }
            Ok(Event::End(tag)) => {
                depth -= 1;
                mark(
                    tag.name().0,
                    if std::mem::take(&mut wants_text) { text.trim() } else { "" },
                    depth,
                    [false, true],
                )
            }
            Ok(Event::Text(part)) if wants_text => append(&mut text, &part),
            Ok(Event::CData(part)) if wants_text => append(&mut text, &part),
            Ok(Event::GeneralRef(name)) if wants_text => {
                match escape::unescape(&format!("&{};", &*name)) {
                    Ok(character) => append(&mut text, &character),
                    Err(_) => Err(format!(
                        "`&{};` is an entity, and entities are never expanded",
                        abridged(&name, 40)
                    )),
                }
            }
            Ok(Event::Eof) if depth == 0 => break Ok(()),
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => {
                Err("the XML is cut off".to_owned())
            }
            Ok(_) => Ok(()),
            Err(quick_xml::Error::Io(cause)) => break Err(reader.get_mut().input.failure(&cause)),
            Err(cause) => {
                Err(format!("the XML is malformed: {}", abridged(&cause.to_string(), 120)))
            }
        };
        if let Err(cause) = step {
            break Err(reader.get_mut().error(cause));
        }
    };
    sender.send(batch).ok();
    outcome
}

fn append(text: &mut String, part: &str) -> Step {
    text.push_str(part);
    if text.len() > LARGEST_RECORD {
        Err("a token is longer than 16 MiB".to_owned())
    } else {
        Ok(())
    }
}
