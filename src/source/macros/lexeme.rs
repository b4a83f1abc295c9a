//! C and C++ as words and marks, before any grammar reads it.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Lexeme<'a> {
    pub start: usize,
    /// A directive is one lexeme, with its continuation lines.
    pub text: &'a str,
}

pub fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !text.ends_with('"')
}

/// Also the comments that a directive continues after.
pub fn split(text: &str) -> (Vec<Lexeme<'_>>, Vec<Lexeme<'_>>) {
    let (mut lexemes, mut comments, mut start) = (Vec::new(), Vec::new(), 0);
    while let Some(first) = text.as_bytes().get(start) {
        if first.is_ascii_whitespace() {
            start += 1;
            continue;
        }
        let end = match first {
            b'#' => directive_end(text, start, &mut comments),
            _ => start + length(&text[start..]),
        };
        let own = &text[start..end];
        if !own.starts_with("//") && !own.starts_with("/*") {
            lexemes.push(Lexeme { start, text: own });
        }
        start = end;
    }
    (lexemes, comments)
}

/// Only a slash or a quote can start or hide one, so the rest is skipped.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut comments, mut done) = (text.as_bytes(), Vec::new(), 0);
    while let Some(offset) = memchr::memchr3(b'/', b'"', b'\'', &bytes[done..]) {
        let mark = done + offset;
        // The word before a quote may make it a raw string's, or a separator of digits.
        let word = bytes[done..mark].iter().rev().take_while(|byte| is_in_word(byte)).count();
        let word_end = mark - word + length(&text[mark - word..]);
        done = if word_end > mark { word_end } else { mark + length(&text[mark..]) };
        if matches!(bytes[mark..], [b'/', b'/' | b'*', ..]) {
            comments.push(mark..done);
        }
    }
    comments
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

fn directive_end<'a>(text: &'a str, mut at: usize, comments: &mut Vec<Lexeme<'a>>) -> usize {
    let mut on_line = Vec::new();
    while at < text.len() && !text[at..].starts_with('\n') {
        if text[at..].starts_with("\\\n") {
            comments.append(&mut on_line);
            at += 2;
            continue;
        }
        let own = &text[at..at + length(&text[at..])];
        if own.starts_with("/*") && !own.contains('\n') {
            on_line.push(Lexeme { start: at, text: own });
        }
        at += own.len();
    }
    at
}

/// Of the first lexeme or comment.
fn length(text: &str) -> usize {
    match text.as_bytes() {
        [b'/', b'/', ..] => text.find('\n').unwrap_or(text.len()),
        [b'/', b'*', ..] => text[2..].find("*/").map_or(text.len(), |at| at + 4),
        [b'"' | b'\'', ..] => quoted_length(text.as_bytes()),
        [b':', b':', ..] | [b'&', b'&', ..] | [b'-', b'>', ..] => 2,
        [b'0'..=b'9', ..] => {
            text.bytes().take_while(|byte| is_in_word(byte) || *byte == b'\'').count()
        }
        _ => {
            let (word, rest) = text.split_at(text.bytes().take_while(is_in_word).count().max(1));
            let is_raw = rest.starts_with('"') && matches!(word, "R" | "LR" | "uR" | "UR" | "u8R");
            word.len() + if is_raw { raw_length(rest) } else { 0 }
        }
    }
}

/// One that isn't closed, as in `#error don't`, ends with its line.
fn quoted_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'\n' => return at,
            b'\\' => at += 2,
            _ if byte == text[0] => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}

fn raw_length(text: &str) -> usize {
    const LONGEST_DELIMITER: usize = 16;
    let Some(open) = text.bytes().take(LONGEST_DELIMITER + 2).position(|byte| byte == b'(') else {
        return 0;
    };
    let close = format!("){}\"", &text[1..open]);
    text.find(&close).map_or(text.len(), |at| at + close.len())
}
