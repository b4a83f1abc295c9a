//! Users' text as inert Markdown: no broken table, HTML, link, mention, reference or quick action.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::render::terminal::printable;
use crate::wording::abridged;

const LONGEST_NAME: usize = 240;
const LONGEST_SENTENCE: usize = 1500;
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A code span, which is the only place where GitHub neither links nor mentions.
pub fn code(text: &str) -> String {
    let text = abridged(&printable(text), LONGEST_NAME);
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let gap = if fence.len() > 1 || text.trim() != text || text.is_empty() { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// A fenced block.
pub fn block(language: &str, text: &str) -> String {
    // GitLab takes a line that starts with `/` for a command.
    let indent = |line: &str| if line.starts_with('/') { " " } else { "" };
    let text: Vec<_> =
        text.lines().map(|line| format!("{}{}", indent(line), printable(line))).collect();
    let text = abridged(&text.join("\n"), 4 * LONGEST_SENTENCE);
    let fence = "`".repeat(longest_backtick_run(&text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}\n")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A message, whose backticks mark names. The rest is escaped too: a saved verdict is untrusted.
pub fn sentence(text: &str) -> String {
    let text = abridged(text, LONGEST_SENTENCE);
    let mut out = String::new();
    for (index, part) in text.split('`').enumerate().filter(|(_, part)| !part.is_empty()) {
        let part = if index % 2 == 0 { prose(part) } else { code(part) };
        // Two spans side by side would read as one with a longer fence.
        if out.ends_with('`') && part.starts_with('`') {
            out.push(' ');
        }
        out += &part;
    }
    out
}

/// Words that could be markup go into code spans, because escaping doesn't stop a mention.
pub fn prose(text: &str) -> String {
    let is_plain = |word: &str| {
        let is_commit = word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let lower = word.to_lowercase();
        word.chars().all(|c| c.is_alphanumeric() || ",;.:%/()'-+?…".contains(c))
            && !word.trim_end_matches(':').contains(':')
            // On GitLab, `%v1` is a milestone.
            && word.split('%').skip(1).all(|after| !after.starts_with(char::is_alphanumeric))
            && !lower.contains("www.")
            && !lower.contains("gh-")
            && !is_commit
    };
    let text = printable(text);
    let words: Vec<_> = text
        .split(' ')
        .map(|word| if is_plain(word) { word.to_owned() } else { code(word) })
        .collect();
    words.join(" ")
}

/// Tables split on `|` even inside a code span.
pub fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|")
}

pub fn url_path(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cannot_leave_their_code_span() {
        assert_eq!(code("a`b``c"), "``` a`b``c ```");
        assert_eq!(code("a\n# b"), "`a\\n# b`");
        assert_eq!(cell(&code("operator|")), "`operator\\|`");
    }

    #[test]
    fn neighbouring_spans_stay_apart() {
        assert_eq!(sentence("`a`@b`c`"), "`a` `@b` `c`");
    }

    #[test]
    fn nothing_is_a_command_or_a_reference_on_gitlab() {
        assert_eq!(block("text", "a\n/merge"), "```text\na\n /merge\n```\n");
        assert_eq!(prose("80%, %v1 !7 ~bug &2 $3"), "80%, `%v1` `!7` `~bug` `&2` `$3`");
    }

    #[test]
    fn prose_cannot_mention_link_or_tag() {
        assert_eq!(
            sentence("ask @team about #12, <b>x</b> and https://a.example or `f(int)`"),
            "ask `@team` about `#12,` `<b>x</b>` and `https://a.example` or `f(int)`"
        );
    }
}
