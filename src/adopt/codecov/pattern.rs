//! A path pattern as Codecov reads it: a prefix, a glob or a regular expression, by its looks.

use fancy_regex::{Regex, RegexBuilder};

const LONGEST: usize = 1000;
/// On one path.
const MOST_BACKTRACKS: usize = 20_000;

pub struct Pattern {
    /// Without its `!` and `./`.
    pub text: String,
    pub is_negative: bool,
    pub is_prefix: bool,
    /// Matches from the start of a path.
    pub regex: Regex,
}

impl Pattern {
    /// `None` if it doesn't compile, or is too long.
    pub fn parse(written: &str) -> Option<Pattern> {
        if written.len() > LONGEST {
            return None;
        }
        let text = written.trim_start_matches('!');
        let text = text.strip_prefix("./").unwrap_or(text);
        let is_prefix = !text.contains(['*', '$', '[', ']']);
        let is_glob = text.contains("**")
            || text.contains("/*")
            || text.contains('*') && !text.contains(".*") && !text.contains("]*");
        let regex = match from_start(text) {
            Some(regex) if !is_glob => regex,
            None if is_prefix => return None,
            _ => from_start(&regex_of_glob(text))?,
        };
        let is_negative = written.starts_with('!');
        Some(Pattern { text: text.to_owned(), is_negative, is_prefix, regex })
    }

    /// `None` if it backtracks without end.
    pub fn matches(&self, path: &str) -> Option<bool> {
        self.regex.is_match(path).ok()
    }
}

/// As Python's `re.match`, whose `\Z` is the very end.
pub fn from_start(regex: &str) -> Option<Regex> {
    let regex = regex.replace(r"\Z", r"\z");
    // Alone too, since the group around it would close an `a)(b`.
    fancy_regex::Expr::parse_tree(&regex).ok()?;
    RegexBuilder::new(&format!("^(?:{regex})")).backtrack_limit(MOST_BACKTRACKS).build().ok()
}

fn regex_of_glob(glob: &str) -> String {
    let (mut regex, mut rest) = (String::new(), glob);
    while let Some(first) = rest.chars().next() {
        let (part, length) = match first {
            '*' if rest.starts_with("**") => (".*".to_owned(), 2),
            '*' => ("[^/]*".to_owned(), 1),
            '?' => (".".to_owned(), 1),
            '[' => class_at(rest).unwrap_or((r"\[".to_owned(), 1)),
            _ => (regex_syntax::escape(&first.to_string()), first.len_utf8()),
        };
        regex += &part;
        rest = &rest[length..];
    }
    regex + "$"
}

/// The regular expression for the `[…]` that `glob` starts with, and its length there.
fn class_at(glob: &str) -> Option<(String, usize)> {
    let start = if glob.starts_with("[!") { 2 } else { 1 };
    // A `]` that comes first is a member.
    let (end, _) = glob.match_indices(']').find(|(at, _)| *at > start)?;
    let members = regex_syntax::escape(&glob[start..end]).replace(r"\-", "-");
    Some((format!("[{}{members}]", if start == 2 { "^" } else { "" }), end + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_a_prefix_a_glob_or_a_regular_expression() {
        for (pattern, matching, other) in [
            ("test", "testing.go", "a/test/b.go"),
            ("./lib/a.c", "lib/abc", "lib/ac"),
            ("**/*.go", "a/b/c.go", "c.go"),
            ("**.md", "a/b.md", "a/b.mdx"),
            ("dir/*", "dir/a", "dir/a/b"),
            ("**/test", "a/test", "a/test/b.go"),
            ("*.{c,h}", "a.{c,h}", "a.c"),
            ("src/*[!a-c].c", "src/d.c", "src/b.c"),
            ("src/*[].c", "src/a[].c", "src/a.c"),
            ("src/*?c", "src/a/c", "src/c"),
            ("lib/.*/tests/.*", "lib/a/b/tests/c", "lib/tests/c"),
            ("gen[0-9]", "gen1/a.c", "a/gen1"),
            (r"^(?!.*core\/).+\Z$", "a/b.c", "a/core/b.c"),
            ("a(.*", "a(.c", "a(c"),
        ] {
            let own = Pattern::parse(pattern).unwrap();
            assert_eq!(
                [matching, other].map(|path| own.matches(path).unwrap()),
                [true, false],
                "{pattern}"
            );
        }
        assert!(Pattern::parse("a)(b").is_none());
    }
}
