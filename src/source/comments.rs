//! The comments of a file that is not parsed.

use std::ops::Range;

use super::language::Family;
use super::languages::{SourceKind, has_extension_in, kind_of};
use super::macros;

const HASH: &str = "py pyx pxi rb rake pl pm sh bash r jl ex exs tcl ps1 nim cr coffee cmake";
const DASHES: &str = "lua sql hs adb ads vhd elm";

/// Whether `find` is as exact as a parser would be.
pub fn is_exact(path: &str) -> bool {
    kind_of(path) == Some(SourceKind::Language(Family::C))
}

/// Elsewhere than in C and C++, only quotes that close on their line hide a comment's opening.
pub fn find(path: &str, text: &str) -> Vec<Range<usize>> {
    if is_exact(path) {
        return macros::comments(text);
    }
    let openings: &[&str] = match path {
        _ if has_extension_in(path, HASH) => &["#"],
        _ if has_extension_in(path, DASHES) => &["--"],
        _ if has_extension_in(path, "erl hrl") => &["%"],
        _ if has_extension_in(path, "f f90 f95 f03 f08") => &["!"],
        _ if has_extension_in(path, "clj cljs el lisp") => &[";"],
        _ => &["//", "/*"],
    };
    let (mut comments, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let line = || rest.lines().next().unwrap_or(rest);
        let start = at;
        at += match openings.iter().find(|opening| rest.starts_with(**opening)) {
            // Strings of several lines are not known, so one that holds `/*` must hide no more than a line.
            Some(&"/*") => line().find("*/").map_or(line().len(), |end| end + 2),
            Some(_) => line().len(),
            None if first == '"' || first == '\'' => {
                at += closed_quote(rest).unwrap_or(1);
                continue;
            }
            None => {
                at += first.len_utf8();
                continue;
            }
        };
        comments.push(start..at);
    }
    comments
}

fn closed_quote(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}
