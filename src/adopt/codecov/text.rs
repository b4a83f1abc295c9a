//! Pieces of the policy's text. What came from Codecov's file stays text in them.

use super::selection::Selection;
use crate::adopt::starter::needs_escape;
pub use crate::adopt::starter::quoted;
use crate::wording::abridged;

pub fn comment(indent: usize, text: &str) -> String {
    format!("{:indent$}# {}\n", "", text.replace(needs_escape, " "))
}

/// A pattern's globs as items of a list. `sign` is `!` or nothing.
pub fn glob_lines(selection: &Selection, sign: &str, indent: usize) -> String {
    let Selection { line, written, globs, files, .. } = selection;
    let item = |glob: &String| format!("{:indent$}- {}", "", quoted(&format!("{sign}{glob}")));
    let mut origin = format!("line {line}");
    if globs.first().is_some_and(|glob| globs.len() > 1 || format!("{sign}{glob}") != *written) {
        origin += &format!(": {}", abridged(written, 120));
    }
    if files.is_empty() {
        origin += ", which matches no tracked file";
    }
    match &globs[..] {
        [] => String::new(),
        [only] => format!("{} {}", item(only), comment(0, &origin)),
        _ => {
            comment(indent, &origin) + &String::from_iter(globs.iter().map(|own| item(own) + "\n"))
        }
    }
}
