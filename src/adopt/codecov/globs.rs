//! Our globs for a regular expression, where it is simple enough. They are only candidates: the
//! caller tries them on the tracked files.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

const MOST_GLOBS: usize = 32;

#[derive(Clone, PartialEq)]
enum Token {
    Slash,
    /// Glob text that matches no `/`.
    Part(String),
    /// `.*`
    AnyText,
    /// `$`
    End,
}

/// `dot` is the glob for a `.`, which is far more often meant as itself than as any character.
pub fn for_regex(regex: &str, dot: &str) -> Option<Vec<String>> {
    let mut globs = Vec::new();
    for mut tokens in choices(&regex_syntax::parse(regex).ok()?, dot)? {
        if tokens.pop_if(|last| *last == Token::End).is_none() {
            tokens.push(Token::AnyText);
        }
        tokens.dedup_by(|next, first| *first == Token::AnyText && is_wildcard(next));
        globs.extend(spellings(&tokens)?);
    }
    (globs.len() <= MOST_GLOBS).then_some(globs)
}

/// A glob for just this path, and what is beneath it.
pub fn literal(path: &str) -> String {
    let mut glob = String::new();
    for character in path.chars() {
        if "*?[]{}!\\".contains(character) {
            glob.push('\\');
        }
        glob.push(character);
    }
    glob
}

fn is_wildcard(token: &Token) -> bool {
    *token == Token::AnyText || *token == Token::Part("*".to_owned())
}

/// One sequence for each way through the alternations.
fn choices(hir: &Hir, dot: &str) -> Option<Vec<Vec<Token>>> {
    let one = |token| Some(vec![vec![token]]);
    match hir.kind() {
        HirKind::Empty | HirKind::Look(Look::Start) => Some(vec![Vec::new()]),
        HirKind::Look(Look::End) => one(Token::End),
        HirKind::Look(_) => None,
        HirKind::Literal(bytes) => {
            let token = |own: char| match own {
                '/' => Token::Slash,
                _ => Token::Part(literal(&own.to_string())),
            };
            Some(vec![std::str::from_utf8(&bytes.0).ok()?.chars().map(token).collect()])
        }
        HirKind::Class(_) if is_all_but(hir, '\n') => one(Token::Part(dot.to_owned())),
        HirKind::Class(Class::Unicode(class)) => one(Token::Part(glob_of_class(class)?)),
        HirKind::Class(Class::Bytes(_)) => None,
        HirKind::Capture(group) => choices(&group.sub, dot),
        HirKind::Repetition(repeated) => match (repeated.min, repeated.max) {
            (0, Some(1)) => Some([vec![Vec::new()], choices(&repeated.sub, dot)?].concat()),
            (0 | 1, None) if is_all_but(&repeated.sub, '\n') => one(Token::AnyText),
            (0 | 1, None) if is_all_but(&repeated.sub, '/') => one(Token::Part("*".to_owned())),
            _ => None,
        },
        HirKind::Alternation(all) => {
            Some(all.iter().map(|own| choices(own, dot)).collect::<Option<Vec<_>>>()?.concat())
        }
        HirKind::Concat(parts) => {
            let mut sequences = vec![Vec::new()];
            for part in parts {
                sequences = each_with_each(&sequences, &choices(part, dot)?)?;
            }
            Some(sequences)
        }
    }
}

fn each_with_each<T: Clone>(starts: &[Vec<T>], ends: &[Vec<T>]) -> Option<Vec<Vec<T>>> {
    if starts.len() * ends.len() > MOST_GLOBS {
        return None;
    }
    let with_ends =
        |start: &Vec<T>| Vec::from_iter(ends.iter().map(|end| [&start[..], end].concat()));
    Some(starts.iter().flat_map(with_ends).collect())
}

fn is_all_but(hir: &Hir, character: char) -> bool {
    let mut class = ClassUnicode::new([ClassUnicodeRange::new(character, character)]);
    class.negate();
    *hir.kind() == HirKind::Class(Class::Unicode(class))
}

fn glob_of_class(class: &ClassUnicode) -> Option<String> {
    let (mut class, mut glob) = (class.clone(), "[".to_owned());
    if class.ranges().last()?.end() == char::MAX {
        class.negate();
        glob.push('!');
    }
    for range in class.iter() {
        let is_plain = |own: char| own.is_ascii_alphanumeric() || "_./".contains(own);
        if !is_plain(range.start()) || !is_plain(range.end()) {
            return None;
        }
        glob.push(range.start());
        if range.end() != range.start() {
            glob.extend(['-', range.end()]);
        }
    }
    Some(glob + "]")
}

/// Our `**` stands only for whole directories, so a `.*` within a name takes two globs.
fn spellings(tokens: &[Token]) -> Option<Vec<String>> {
    let mut globs = vec![Vec::new()];
    for (at, token) in tokens.iter().enumerate() {
        let starts_name = at == 0 || tokens[at - 1] == Token::Slash;
        let parts = match (token, starts_name, tokens.get(at + 1)) {
            (Token::End, ..) => return None,
            (Token::Slash, ..) => vec!["/"],
            (Token::Part(text), ..) => vec![text.as_str()],
            (Token::AnyText, true, None) => vec!["**"],
            (Token::AnyText, false, None) => vec!["*", "*/**"],
            (Token::AnyText, _, Some(Token::Slash)) => vec!["*/**"],
            (Token::AnyText, true, Some(_)) => vec!["**/*"],
            (Token::AnyText, false, Some(_)) => vec!["*", "*/**/*"],
        };
        globs = each_with_each(&globs, &Vec::from_iter(parts.into_iter().map(|own| vec![own])))?;
    }
    let tidy = |parts: Vec<&str>| {
        let glob = parts.concat().replace("***", "*").replace("**/**", "**");
        glob.strip_suffix("/**/*").map_or(glob.clone(), |start| format!("{start}/**"))
    };
    Some(globs.into_iter().map(tidy).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_regular_expressions_become_globs() {
        for (regex, expected) in [
            ("pkg/client/.*", Some("pkg/client/**")),
            ("test", Some("test* test*/**")),
            (r".*/[^/]*\.go$", Some("*/**/*.go")),
            (r".*\.md$", Some("**/*.md")),
            ("docs/.*/[^/]*$", Some("docs/*/**")),
            ("a.*b$", Some("a*b a*/**/*b")),
            ("lib/.+/tests/", Some("lib/*/**/tests/**")),
            (
                "(cli|web)s?/v[0-2_].c$",
                Some("cli/v[0-2_].c clis/v[0-2_].c web/v[0-2_].c webs/v[0-2_].c"),
            ),
            (r"app/\[id\]/[^x]$", Some(r"app/\[id\]/[!x]")),
            (r"v\d+/", None),
            ("a$b", None),
            (r"\bx", None),
            ("(a|bb)(a|bb)(a|bb)(a|bb)(a|bb)(a|bb)", None),
        ] {
            assert_eq!(
                for_regex(regex, ".").map(|globs| globs.join(" ")).as_deref(),
                expected,
                "{regex}"
            );
        }
    }
}
