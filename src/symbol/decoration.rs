//! Takes the macros and attributes out of a pasted declaration. Nothing says what they expand to, so
//! they are known by their look and by standing where no name can.

use super::parse::NOT_FUNCTIONS;
use super::token::Token;
use super::types::{BUILT_IN, IGNORED};

/// After these, no function's name can come.
const ENDS_OF_DECLARATOR: [&str; 7] = [":", "=", "->", ";", "throw", "noexcept", "try"];

pub fn without_macros(mut tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    unwrap_name(&mut tokens);
    let Some(list) = parameter_list(&tokens) else { return tokens };
    if let Token::Group(_, parameters) = &mut tokens[list] {
        *parameters = plain_parameters(parameters);
    }
    for at in (1..list).rev() {
        if is_macro_call(&tokens, at) {
            // A keyword, after which a `*` is no wildcard.
            tokens.splice(at - 1..=at, [Token::Word("void".into())]);
        }
    }
    tokens
}

/// `API`, `PyAPI_FUNC`, and `__wur` or `_In_` as system headers have them.
fn looks_like_macro(token: &Token<'_>) -> bool {
    let Some(word) = token.word() else { return false };
    let is_capitals = |text: &str| {
        text.len() > 1
            && text.contains(|c: char| c.is_ascii_uppercase())
            && text.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    };
    is_capitals(word)
        || word.rsplit_once('_').is_some_and(|(_, last)| is_capitals(last))
        || word.starts_with("__") && !BUILT_IN.contains(&word)
        || word.starts_with('_') && word.ends_with('_')
}

fn is_list(token: Option<&Token<'_>>) -> bool {
    token.is_some_and(|token| token.group('(').is_some())
}

fn is_keyword_with_arguments(token: &Token<'_>) -> bool {
    token.word().is_some_and(|word| NOT_FUNCTIONS.contains(&word))
}

/// Whether the token at `at` may be a macro's arguments. `F(int)::` is the scope of a lambda.
fn is_macro_call(tokens: &[Token<'_>], at: usize) -> bool {
    is_list(tokens.get(at))
        && looks_like_macro(&tokens[at - 1])
        && !tokens.get(at + 1).is_some_and(|next| next.is("::"))
}

/// Where each `(…)` is that follows a name, and so may hold the function's parameters.
fn lists(tokens: &[Token<'_>]) -> Vec<usize> {
    let is_end = |token: &Token<'_>| {
        ENDS_OF_DECLARATOR.iter().any(|end| token.is(end)) || token.group('{').is_some()
    };
    let end = tokens.iter().position(is_end).unwrap_or(tokens.len());
    let follows_name = |at: &usize| {
        let name = &tokens[at - 1];
        is_list(tokens.get(*at))
            && (name.word().is_some() || name.group('<').is_some() || name.is("*") || name.is("&"))
            && !is_keyword_with_arguments(name)
    };
    (1..end).filter(follows_name).collect()
}

fn parameter_list(tokens: &[Token<'_>]) -> Option<usize> {
    let mut lists = lists(tokens);
    lists.retain(|&at| {
        let first = tokens[at].group('(').and_then(|list| list.first()?.word());
        !first.is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit() || c == '"'))
    });
    // A name in capitals is the function's if a return type or a scope stands before it.
    let follows_type = |at: &&usize| match &tokens[..**at - 1] {
        [.., word] if word.word().is_some() => {
            !looks_like_macro(word)
                && !["extern", "static", "inline", "virtual", "const", "\"C\""]
                    .iter()
                    .any(|specifier| word.is(specifier))
        }
        [.., mark] => ["*", "&", "::", "~"].iter().any(|text| mark.is(text)),
        [] => false,
    };
    let plain = lists.iter().find(|&&at| !is_macro_call(tokens, at));
    plain.or_else(|| lists.iter().find(follows_type)).or(lists.last()).copied()
}

/// Makes `name(…)` of `(name)(…)`, `name OF((…))` and `EXPORT(int, name, (…))`.
fn unwrap_name(tokens: &mut Vec<Token<'_>>) {
    let is_wrapped_name = |pair: &[Token<'_>]| {
        matches!(pair[0].group('('), Some([Token::Word(_)])) && is_list(pair.get(1))
    };
    let head = tokens.iter().position(|token| token.is(":") || token.is("->"));
    if let Some(at) = tokens[..head.unwrap_or(tokens.len())].windows(2).rposition(is_wrapped_name) {
        tokens[at] = tokens[at].group('(').expect("it is a group")[0].clone();
        return;
    }
    let lists = lists(tokens);
    if !lists.iter().all(|&at| is_macro_call(tokens, at)) {
        return;
    }
    for at in lists {
        let arguments = tokens[at].group('(').expect("it is a list");
        if let ([list @ Token::Group('(', _)], [.., Token::Word(_)]) =
            (arguments, &tokens[..at - 1])
        {
            tokens.splice(at - 1..=at, [list.clone()]);
            return;
        }
        let is_declarator = |three: &&[Token<'_>]| {
            three[0].word().is_some() && three[1].is(",") && is_list(three.get(2))
        };
        if let Some([name, _, list]) = arguments.windows(3).find(is_declarator) {
            *tokens = vec![name.clone(), list.clone()];
            return;
        }
    }
}

fn plain_parameters<'a>(list: &[Token<'a>]) -> Vec<Token<'a>> {
    let parameters: Vec<_> = list.split(|token| token.is(",")).map(plain_type).collect();
    parameters.join(&Token::Mark(","))
}

/// A type, with or without a name, less the macros around it.
pub fn plain_type<'a>(mut tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut plain: Vec<Token<'a>> = Vec::new();
    let mut has_type = false;
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        match token {
            _ if token.is("=") => break,
            Token::Group('(', inner) => {
                // The calling convention in `void (CALL *done)(int)`.
                let skipped = matches!(&inner[..], [word, star, ..]
                    if looks_like_macro(word) && star.is("*") && is_list(rest.first()));
                plain.push(Token::Group('(', plain_parameters(&inner[usize::from(skipped)..])));
            }
            _ if !looks_like_macro(token) || plain.last().is_some_and(|last| last.is("::")) => {
                has_type |= token.word().is_some() && !is_filler(token);
                plain.push(token.clone());
            }
            // Dropped, it would select the overload without `const`.
            Token::Word(word) if word == "CONST" || word.ends_with("_CONST") => {
                plain.push(Token::Word("const".into()));
            }
            _ => {
                // With two lists, it is the return type of `BOOL (*done)(int)`.
                if is_list(rest.first()) && !is_list(rest.get(1)) {
                    if has_type || rest.len() > 1 && starts_type(&rest[1..]) {
                        tokens = &rest[1..];
                        continue;
                    }
                } else if !has_type && precedes_type(rest) {
                    continue;
                }
                has_type = true;
                plain.push(token.clone());
            }
        }
    }
    plain
}

fn is_filler(token: &Token<'_>) -> bool {
    token.word().is_some_and(|word| matches!(word, "const" | "volatile") || IGNORED.contains(&word))
}

fn starts_type(tokens: &[Token<'_>]) -> bool {
    tokens[0].word().is_some() || tokens[0].is("::") || tokens[0].group('[').is_some()
}

/// Tells what follows the macro in `UNUSED Money cents` from what follows the type in `DWORD size`.
fn precedes_type(after: &[Token<'_>]) -> bool {
    let fillers = after.iter().take_while(|token| is_filler(token)).count();
    match &after[fillers..] {
        [Token::Word(word), ..] if BUILT_IN.contains(&&**word) => true,
        [Token::Word(word), ..] if matches!(&**word, "FAR" | "NEAR") => false,
        [Token::Word(word), second, ..] if second.word().is_some() => {
            // `DWORD size UNUSED`
            !(looks_like_macro(second) && word.starts_with(char::is_lowercase))
        }
        [Token::Word(_), next, ..] => {
            ["::", "*", "&", "&&"].iter().any(|mark| next.is(mark))
                || next.group('<').is_some()
                || next.group('(').is_some()
        }
        _ => false,
    }
}
