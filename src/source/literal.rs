//! Literals in one spelling, whichever a formatter prefers.

use std::borrow::Cow;

use super::language::Family;

/// A string's prefix, and its content between the quotes.
pub fn string(text: &str, family: Family) -> (String, Cow<'_, str>) {
    let Some(opening) = text.find(['"', '\'']) else { return (String::new(), text.into()) };
    let (prefix, quoted) = text.split_at(opening);
    if family == Family::Python {
        let quotes =
            if quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''")) {
                3
            } else {
                1
            };
        let prefix = python_prefix(prefix);
        let content = quoted.get(quotes..quoted.len().saturating_sub(quotes)).unwrap_or(quoted);
        let content =
            if prefix.contains('r') { content.into() } else { without_escaped_quotes(content) };
        return (prefix, content);
    }
    let content = quoted.get(1..quoted.len() - 1);
    match (family, content) {
        (Family::JavaScript | Family::TypeScript, Some(content)) if prefix.is_empty() => {
            (String::new(), without_escaped_quotes(content))
        }
        (Family::C, Some(content)) if text.starts_with('"') => (String::new(), content.into()),
        (Family::Java, _) if text.starts_with("\"\"\"") => (String::new(), text_block(text).into()),
        (Family::Rust, _) if prefix.is_empty() => (String::new(), without_continuations(text)),
        _ => (String::new(), text.into()),
    }
}

/// Whether two adjacent literals say what one with both contents does. `"\x1" "a"` is not `"\x1a"`.
pub fn joins(first: &str, second: &str) -> bool {
    let last_escape = first.rsplit_once('\\').map(|(_, rest)| rest.trim_end_matches(['"', '\'']));
    let ends_with_number = last_escape.is_some_and(|escape| {
        escape.starts_with(|c: char| c == 'x' || c.is_ascii_digit())
            && escape.bytes().skip(1).all(|byte| byte.is_ascii_hexdigit())
    });
    let starts_with_digit = second.as_bytes().get(1).is_some_and(u8::is_ascii_hexdigit);
    first.starts_with(['"', '\'']) && !(ends_with_number && starts_with_digit)
}

pub fn python_prefix(start: &str) -> String {
    let mut letters: Vec<char> =
        start.to_lowercase().chars().filter(|c| c.is_alphabetic() && *c != 'u').collect();
    letters.sort_unstable();
    String::from_iter(letters)
}

pub fn without_escaped_quotes(content: &str) -> Cow<'_, str> {
    if !content.contains('\\') {
        return content.into();
    }
    let (mut plain, mut letters) = (String::new(), content.chars());
    while let Some(letter) = letters.next() {
        let escaped = if letter == '\\' { letters.next() } else { None };
        if !matches!(escaped, Some('"' | '\'')) {
            plain.push(letter);
        }
        plain.extend(escaped);
    }
    plain.into()
}

/// Java drops the indentation that all of a text block's lines share.
fn text_block(text: &str) -> String {
    let lines = || text.lines().skip(1);
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    lines().map(|line| line.get(shared..).unwrap_or("")).collect::<Vec<_>>().join("\n")
}

/// In Rust, a backslash at a line's end also takes the next line's indentation.
fn without_continuations(text: &str) -> Cow<'_, str> {
    if !text.contains("\\\n") || text.contains("\\\\\n") {
        return text.into();
    }
    let mut parts = text.split("\\\n");
    let first = parts.next().unwrap_or("").to_owned();
    parts.fold(first, |joined, part| joined + part.trim_start()).into()
}

/// `0XFF`, `.50` and `1E+5` as `0xff`, `.5` and `1e5`.
pub fn number(text: &str, family: Family) -> String {
    let text = text.to_ascii_lowercase();
    if text.starts_with("0x") {
        return text;
    }
    let text = text.replace("e+", "e");
    let Some((whole, rest)) = text.split_once('.') else { return text };
    let (fraction, suffix) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let fraction = fraction.trim_end_matches('0');
    if fraction.is_empty() && family.is_script() {
        return format!("{}{suffix}", if whole.is_empty() { "0" } else { whole });
    }
    format!("{}.{fraction}{suffix}", whole.trim_start_matches('0'))
}

/// The words, strings and single marks of a macro's body, which the grammar gives as one text.
pub fn macro_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    static WORDS: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r#"(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[0-9A-Za-z_]+|\+\+|--|&&|\|\||[^\s\\]"#).expect("it is valid")
    });
    let words = WORDS.find_iter(text).map(|word| (word.start(), word.as_str()));
    words.filter(|(_, word)| !word.starts_with("/*") && !word.starts_with("//"))
}
