//! Tokens to a `Name`: finds the function's path among whatever a declaration puts around it.

use super::grammar::{PathReader, signature};
use super::name::Name;
use super::token::Token;
use super::types::is_type_keyword;

/// Words that take parentheses in a declaration without being its function.
pub const NOT_FUNCTIONS: [&str; 6] =
    ["decltype", "__attribute__", "__declspec", "alignas", "requires", "explicit"];

#[derive(Clone, Debug)]
pub struct Parsed {
    pub name: Name,
    /// Scopes are separated by `.` or `/`, so this is not C++.
    pub dotted: bool,
    /// The names that a leading `template <…>` declares.
    pub placeholders: Vec<String>,
    pub is_template: bool,
    /// With no parameter list to mark it as a declaration, words around the name were passed over.
    pub is_partial: bool,
}

/// With `wildcards`, a `*` in the function's path is part of a component's name.
pub fn parse_name(tokens: &[Token<'_>], wildcards: bool) -> Option<Parsed> {
    let mut placeholders = Vec::new();
    let mut is_template = false;
    let mut found = None;
    let mut rest = tokens;
    while let [first, after @ ..] = rest {
        if let (true, Some(list)) = (first.is("template"), after.first().and_then(|t| t.group('<')))
        {
            is_template = true;
            placeholders.extend(declared_names(list));
            rest = &after[1..];
            continue;
        }
        if let Some(inner) = first.group('(').filter(|inner| wraps_declarator(inner)) {
            // `void (*handler(int))(char)`: the function is inside its return type.
            let start = inner.iter().position(|t| !t.is("*") && !t.is("&") && !t.is("&&"))?;
            return parse_name(&inner[start..], wildcards);
        }
        let is_first = rest.len() == tokens.len() || tokens[0].word().is_some_and(is_type_keyword);
        let pointer_to_return_type = found.is_some() && first.is("*");
        let mut reader = PathReader::new(rest, wildcards);
        let keyword = first.word().filter(|w| is_type_keyword(w) || NOT_FUNCTIONS.contains(w));
        let is_prefix = keyword.is_some() && !after.is_empty() && !names_itself(first, after);
        if pointer_to_return_type || is_prefix {
            found = found.or(Some(None));
            let takes_arguments = keyword.is_some_and(|word| NOT_FUNCTIONS.contains(&word))
                && after[0].group('(').is_some();
            rest = &after[usize::from(takes_arguments)..];
            continue;
        }
        let Some(mut name) = reader.name() else {
            rest = after;
            continue;
        };
        rest = reader.rest;
        let list = rest.first().and_then(|t| t.group('(')).filter(|list| !wraps_declarator(list));
        if let Some(list) = list {
            name.path.last_mut()?.signature = Some(signature(list, &rest[1..]).0);
            return Some(Parsed {
                name,
                dotted: reader.dotted,
                placeholders,
                is_template,
                is_partial: false,
            });
        }
        let is_whole = is_first && rest.iter().all(|token| token.is(";"));
        found = Some(Some((name, reader.dotted, is_whole)));
    }
    let (name, dotted, is_whole) = found??;
    Some(Parsed { name, dotted, placeholders, is_template, is_partial: !is_whole })
}

/// Outside C++, `double` and `long` are fine names for a function or a module.
fn names_itself(keyword: &Token<'_>, after: &[Token<'_>]) -> bool {
    let takes_arguments = keyword.word().is_some_and(|word| NOT_FUNCTIONS.contains(&word));
    let called = after[0].group('(').is_some_and(|list| !wraps_declarator(list));
    after[0].is(".") || called && !takes_arguments
}

fn wraps_declarator(inner: &[Token<'_>]) -> bool {
    inner.first().is_some_and(|first| first.is("*") || first.is("&") || first.is("&&"))
        && inner.iter().any(|token| token.group('(').is_some())
}

fn declared_names(list: &[Token<'_>]) -> Vec<String> {
    let name = |parameter: &[Token<'_>]| {
        let declaration = parameter.split(|token| token.is("=")).next()?;
        Some(declaration.last()?.word()?.to_owned())
    };
    list.split(|token| token.is(",")).filter_map(name).collect()
}
