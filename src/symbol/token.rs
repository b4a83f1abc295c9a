//! A name's text to words, punctuation and bracketed groups.

use std::borrow::Cow;

const DEEPEST_NESTING: usize = 64;

/// Longest first, so that `operator<<=` is not read as `operator<`.
const OPERATORS: [&str; 39] = [
    "<<=", ">>=", "<=>", "->*", "()", "[]", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
    "&&", "||", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "+", "-", "*", "/", "%", "^", "&",
    "|", "~", "!", "=", "<", ">", ",",
];
const LONG_PUNCTUATION: [&str; 4] = ["...", "::", "->", "&&"];
const ANONYMOUS_NAMESPACES: [&str; 3] =
    ["(anonymous namespace)", "{anonymous}", "`anonymous namespace'"];

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// An identifier, a number, a quoted literal, or a whole operator name.
    Word(Cow<'a, str>),
    Mark(&'a str),
    /// A `*` with no space around it, which in a pattern's name is a wildcard.
    TightStar,
    Group(char, Vec<Token<'a>>),
}

impl Token<'_> {
    pub fn word(&self) -> Option<&str> {
        match self {
            Token::Word(word) => Some(word),
            _ => None,
        }
    }

    pub fn is(&self, text: &str) -> bool {
        match self {
            Token::Word(word) => word == text,
            Token::Mark(mark) => *mark == text,
            Token::TightStar => text == "*",
            Token::Group(..) => false,
        }
    }

    pub fn group(&self, opener: char) -> Option<&[Self]> {
        match self {
            Token::Group(own, inner) if *own == opener => Some(inner),
            _ => None,
        }
    }
}

/// The bracket that has no partner.
#[derive(Debug, PartialEq)]
pub struct Unbalanced(pub char);

pub fn tokenize(text: &str) -> Result<Vec<Token<'_>>, Unbalanced> {
    let mut open: Vec<(char, Vec<Token<'_>>)> = Vec::new();
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        let spaced = rest.starts_with(char::is_whitespace);
        rest = rest.trim_start();
        let Some(first) = rest.chars().next() else { break };
        let mut length = first.len_utf8();
        if let Some(noise) = noise_length(rest) {
            length = noise;
        } else if rest.starts_with("//") && (spaced || may_end_line(&tokens)) {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if is_word_char(first) {
            length = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
            let operator = (&rest[..length] == "operator").then(|| operator(rest)).flatten();
            tokens.push(Token::Word(match operator {
                Some((name, taken)) => {
                    length = taken;
                    name.into()
                }
                None => rest[..length].into(),
            }));
        } else if let Some(quoted) = quoted_length(rest) {
            length = quoted;
            tokens.push(Token::Word(rest[..length].into()));
        } else if matches!(first, '(' | '[' | '{') || first == '<' && opens_arguments(&tokens) {
            if open.len() == DEEPEST_NESTING {
                return Err(Unbalanced(first));
            }
            open.push((first, std::mem::take(&mut tokens)));
        } else if first == '>' && open.last().is_none_or(|(opener, _)| *opener == '<')
            || matches!(first, ')' | ']' | '}')
        {
            tokens = close(first, tokens, &mut open)?;
        } else if first == '*' && !spaced && !rest[1..].starts_with(char::is_whitespace) {
            tokens.push(Token::TightStar);
        } else {
            let long = LONG_PUNCTUATION.iter().find(|mark| rest.starts_with(**mark));
            length = long.map_or(length, |mark| mark.len());
            tokens.push(Token::Mark(&rest[..length]));
        }
        rest = &rest[length..];
    }
    open.last().map_or(Ok(tokens), |(opener, _)| Err(Unbalanced(*opener)))
}

fn close<'a>(
    closer: char,
    mut inner: Vec<Token<'a>>,
    open: &mut Vec<(char, Vec<Token<'a>>)>,
) -> Result<Vec<Token<'a>>, Unbalanced> {
    loop {
        let (opener, mut outer) = open.pop().ok_or(Unbalanced(closer))?;
        if closer_of(opener) == closer {
            outer.push(Token::Group(opener, inner));
            return Ok(outer);
        }
        // A `<` still open inside other brackets was a comparison.
        if opener != '<' {
            return Err(Unbalanced(opener));
        }
        outer.push(Token::Mark("<"));
        outer.append(&mut inner);
        inner = outer;
    }
}

fn closer_of(opener: char) -> char {
    match opener {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        _ => '>',
    }
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$') || !c.is_ascii() && !c.is_whitespace()
}

/// Elsewhere, `//` is part of a path or an address.
fn may_end_line(before: &[Token<'_>]) -> bool {
    before.last().is_none_or(|last| last.is(",") || last.is(";"))
}

/// After `(a)` or a number, `<` compares.
fn opens_arguments(before: &[Token<'_>]) -> bool {
    match before.last() {
        Some(Token::Group('(', _)) | Some(Token::Mark("<")) => false,
        Some(Token::Word(word)) => !word.starts_with(|c: char| c.is_ascii_digit()),
        _ => true,
    }
}

/// The length of a leading comment, ABI tag, clone note or anonymous namespace, none of which is compared.
fn noise_length(text: &str) -> Option<usize> {
    if text.starts_with("/*") {
        return text.find("*/").map(|at| at + 2);
    }
    if text.starts_with("[abi:") || text.starts_with("[clone ") {
        return text.find(']').map(|at| at + 1);
    }
    let rest = ANONYMOUS_NAMESPACES.iter().find_map(|spelling| text.strip_prefix(spelling))?;
    Some(text.len() - rest.trim_start().strip_prefix("::")?.len())
}

/// A string or character literal, or LLVM's `'lambda0'`. A Rust lifetime has no closing quote.
fn quoted_length(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let mut escaped = false;
    let end = text[1..].find(|c| {
        let closes = c == quote && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    })?;
    let inner = &text[1..=end];
    let literal = quote == '"' || inner.len() <= 2 || inner.chars().all(is_word_char);
    literal.then_some(end + 2)
}

/// The operator name at the start of `text` and its length; `None` for a conversion.
fn operator(text: &str) -> Option<(String, usize)> {
    let rest = text["operator".len()..].trim_start();
    let taken = |after: &str| text.len() - after.len();
    if let Some(suffix) = rest.strip_prefix("\"\"") {
        let suffix = suffix.trim_start();
        let after = suffix.trim_start_matches(is_word_char);
        let name = &suffix[..suffix.len() - after.len()];
        return Some((format!("operator\"\"{name}"), taken(after)));
    }
    for keyword in ["new", "delete", "co_await"] {
        if let Some(after) = rest.strip_prefix(keyword).filter(|a| !a.starts_with(is_word_char)) {
            return Some(match strip_spaced(after, "[]") {
                Some(after) => (format!("operator {keyword}[]"), taken(after)),
                None => (format!("operator {keyword}"), taken(after)),
            });
        }
    }
    OPERATORS.iter().find_map(|symbol| {
        let after = match *symbol {
            "()" | "[]" => strip_spaced(rest, symbol),
            _ => rest.strip_prefix(symbol),
        }?;
        // LLVM prints the template `operator< <int>` without the space.
        let is_less_than = *symbol == "<<" && after.starts_with(is_word_char);
        (!is_less_than).then(|| (format!("operator{symbol}"), taken(after)))
    })
}

fn strip_spaced<'a>(text: &'a str, marks: &str) -> Option<&'a str> {
    marks.chars().try_fold(text, |rest, mark| rest.trim_start().strip_prefix(mark))
}

/// Tokens as text with a space only between words, for what the parser has no structure for.
pub fn spell(tokens: &[Token<'_>]) -> String {
    let mut text = String::new();
    for token in tokens {
        match token {
            Token::Word(word) => {
                if text.ends_with(is_word_char) {
                    text.push(' ');
                }
                text.push_str(word);
            }
            Token::Mark(",") => text.push_str(", "),
            Token::Mark(mark) => text.push_str(mark),
            Token::TightStar => text.push('*'),
            Token::Group(opener, inner) => {
                text.push(*opener);
                text.push_str(&spell(inner));
                text.push(closer_of(*opener));
            }
        }
    }
    text
}
