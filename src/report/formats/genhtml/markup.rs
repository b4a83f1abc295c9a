//! Just enough HTML for genhtml's tables.
//!
//! A real tokenizer would misread them: genhtml 2.0 leaves `<int>` unescaped in function names.

use std::borrow::Cow;

use html_escape::decode_html_entities;

/// Something on a page that genhtml would not have written.
pub struct Malformed {
    pub offset: usize,
    pub message: String,
}

pub struct Cell<'a> {
    /// Where it starts on the page.
    pub offset: usize,
    /// The text of the opening tag.
    pub tag: &'a str,
    pub html: &'a str,
    pub starts_row: bool,
}

impl<'a> Cell<'a> {
    pub fn class(&self) -> &'a str {
        attribute(self.tag, "class").unwrap_or("")
    }

    pub fn text(&self) -> String {
        let text = without_tags(self.html);
        decode_html_entities(&text).replace('\u{a0}', " ").trim().to_owned()
    }

    /// Its link's target, and the link's text with any unescaped brackets intact.
    pub fn link(&self) -> (Option<&'a str>, Cow<'a, str>) {
        let html = self.html.trim();
        let anchor = html.strip_prefix("<a ").and_then(|rest| rest.split_once("\">"));
        match anchor.and_then(|(tag, rest)| Some((tag, rest.rsplit_once("</a>")?.0))) {
            Some((tag, text)) => (attribute(tag, "href"), decode_html_entities(text)),
            None => (None, decode_html_entities(html)),
        }
    }
}

pub fn without_tags(html: &str) -> String {
    let mut pieces = html.split('<');
    let first = pieces.next().unwrap_or("");
    let rest = pieces.map(|piece| piece.split_once('>').map_or("", |(_, text)| text));
    std::iter::once(first).chain(rest).collect()
}

pub fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let value =
        tag.match_indices(name).find_map(|(at, _)| tag[at + name.len()..].strip_prefix('='))?;
    match value.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => value.split([' ', '>']).next(),
    }
}

/// The length of the tag that `html` starts with. Titles may hold a `>`.
pub fn tag_length(html: &str) -> Option<usize> {
    let mut quoted = false;
    let end = memchr::memchr2_iter(b'"', b'>', html.as_bytes()).find(|&at| {
        quoted ^= html.as_bytes()[at] == b'"';
        !quoted && html.as_bytes()[at] == b'>'
    });
    end.map(|end| end + 1)
}

/// Every `<td>` in order. A cell that holds a table comes with nothing in it.
pub fn cells(html: &str) -> impl Iterator<Item = Cell<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let gap = html[at..]
            .match_indices("<td")
            .map(|(gap, _)| gap)
            .find(|gap| html[at + gap + 3..].starts_with([' ', '>', '\n', '\t']))?;
        let (offset, starts_row) = (at + gap, html[at..at + gap].contains("<tr"));
        let start = offset + tag_length(&html[offset..])?;
        let rest = &html[start..];
        let ends = |&at: &usize| {
            ["</td>", "<table ", "<td "].iter().any(|end| rest[at..].starts_with(end))
        };
        at = start + memchr::memchr_iter(b'<', rest.as_bytes()).find(ends).unwrap_or(rest.len());
        Some(Cell { offset, tag: &html[offset..start], html: &html[start..at], starts_row })
    })
}
