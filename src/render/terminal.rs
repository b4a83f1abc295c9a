//! Text that is safe for a terminal or a CI log, and that fits its width.

use std::borrow::Cow;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// A user's text with the characters that would move the cursor or reorder the line made visible.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_active) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// Disarms what GitHub's runner would take for a command: `::` first on a line, `##[` anywhere.
pub fn without_workflow_commands(text: &str) -> String {
    let line = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", "\\::", 1),
        false => line.to_owned(),
    };
    text.split_inclusive('\n').map(line).collect::<String>().replace("##[", "##\\[")
}

/// The end of `text`, which in a path is the telling part, in at most `width` columns.
pub fn tail(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |(_, c): &(usize, char)| {
        used += c.width().unwrap_or(0);
        used <= width
    };
    let start = text.char_indices().rev().take_while(fits).last().map_or(text.len(), |(at, _)| at);
    format!("…{}", &text[start..])
}

/// Wraps a sentence between its clauses, and never inside backticks, so that names stay whole.
pub fn wrap(text: &str, first_indent: usize, indent: usize, width: usize) -> String {
    let text = printable(text);
    let (mut out, mut column) = (String::new(), first_indent);
    let room = width.saturating_sub(indent);
    for clause in pieces(&text, |before| before.ends_with([';', ':', ','])) {
        let words = if clause.width() > room { pieces(clause, |_| true) } else { vec![clause] };
        for word in words {
            if !out.is_empty() && column + 1 + word.width() > width {
                out += &format!("\n{:indent$}", "");
                column = indent;
            } else if !out.is_empty() {
                out.push(' ');
                column += 1;
            }
            out.push_str(word);
            column += word.width();
        }
    }
    out
}

/// Splits at the spaces outside backticks for which `may_break` holds of the text before them.
fn pieces(text: &str, may_break: impl Fn(&str) -> bool) -> Vec<&str> {
    let (mut pieces, mut start, mut quoted) = (Vec::new(), 0, false);
    for (at, c) in text.char_indices() {
        quoted ^= c == '`';
        if c == ' ' && !quoted && may_break(&text[..at]) {
            pieces.push(&text[start..at]);
            start = at + 1;
        }
    }
    pieces.push(&text[start..]);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_keeps_names_and_clauses_whole() {
        let text = "`f(int, int)`: lines at 50.0% (1/2), below 80%; cover 1 more line";
        assert_eq!(
            wrap(text, 2, 4, 56),
            "`f(int, int)`: lines at 50.0% (1/2), below 80%;\n    cover 1 more line"
        );
    }

    #[test]
    fn a_log_line_cannot_become_a_command() {
        assert_eq!(
            without_workflow_commands("  ::error::x\na ##[error]b\n"),
            "  \\::error::x\na ##\\[error]b\n"
        );
        assert_eq!(printable("a\n\u{1b}[2J"), "a\\n\\u{1b}[2J");
    }
}
