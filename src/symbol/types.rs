//! Tokens to the types in parameter and template argument lists.

use super::name::{Base, Component, Declarator, Qualifiers, Signature, Type};
use super::parse::type_path;
use super::token::{Token, spell};

const BUILT_IN: [&str; 19] = [
    "void",
    "bool",
    "char",
    "short",
    "int",
    "long",
    "signed",
    "unsigned",
    "float",
    "double",
    "wchar_t",
    "char8_t",
    "char16_t",
    "char32_t",
    "auto",
    "__int128",
    "__int64",
    "__float128",
    "_Complex",
];

/// Words that may surround a type without changing which overload it selects.
const IGNORED: [&str; 14] = [
    "final",
    "struct",
    "class",
    "enum",
    "union",
    "typename",
    "register",
    "restrict",
    "__restrict",
    "__restrict__",
    "__ptr64",
    "__cdecl",
    "__thiscall",
    "noexcept",
];

pub fn is_type_keyword(word: &str) -> bool {
    BUILT_IN.contains(&word) || matches!(word, "const" | "volatile")
}

/// Whether the token may follow a parameter list as part of the function's type.
pub fn is_qualifier(token: &Token<'_>) -> bool {
    ["const", "volatile", "&", "&&", "noexcept", "__ptr64"].iter().any(|text| token.is(text))
}

pub fn arguments(list: &[Token<'_>]) -> Vec<Type> {
    // An empty pack leaves a stray comma.
    list.split(|token| token.is(",")).filter(|tokens| !tokens.is_empty()).map(parse_type).collect()
}

/// A parameter list with the qualifiers at the start of `after`, and what follows those.
pub fn signature<'t, 'a>(
    list: &[Token<'_>],
    after: &'t [Token<'a>],
) -> (Signature, &'t [Token<'a>]) {
    let declarations = list.split(|token| token.is(","));
    let parameters = declarations
        .filter_map(|tokens| tokens.split(|token| token.is("=")).next())
        .filter(|tokens| !tokens.is_empty())
        .map(|tokens| adjusted(parse_type(tokens)));
    let mut signature = Signature { parameters: parameters.collect(), ..Signature::default() };
    if signature.parameters == [Type::text("void")] {
        signature.parameters.clear();
    }
    let (qualifiers, rest) = after.split_at(after.iter().take_while(|t| is_qualifier(t)).count());
    let has = |text| qualifiers.iter().any(|token| token.is(text));
    signature.qualifiers = Qualifiers { constant: has("const"), volatile: has("volatile") };
    signature.reference = ["&&", "&"].into_iter().find(|mark| has(mark)).unwrap_or("");
    (signature, rest)
}

/// A parameter's type as the language sees it: arrays decay, and top-level `const` is dropped.
pub fn adjusted(mut parameter: Type) -> Type {
    let declarator = &mut parameter.declarator;
    if !declarator.iter().any(|part| matches!(part, Declarator::Nested(_))) {
        let first_array = declarator.iter().position(|part| matches!(part, Declarator::Array(_)));
        if let Some(outer) = first_array.filter(|at| at + 1 < declarator.len()) {
            declarator[outer] = Declarator::Nested(vec![Declarator::Mark("*")]);
            return parameter;
        }
        match declarator.last_mut() {
            Some(array @ Declarator::Array(_)) => *array = Declarator::Mark("*"),
            Some(Declarator::Call(_)) => {
                let pointer = Declarator::Nested(vec![Declarator::Mark("*")]);
                declarator.insert(declarator.len() - 1, pointer);
            }
            _ => {}
        }
    }
    while matches!(declarator.last(), Some(Declarator::Mark("const" | "volatile"))) {
        declarator.pop();
    }
    if declarator.is_empty() {
        parameter.qualifiers = Qualifiers::default();
    }
    parameter
}

pub fn parse_type(tokens: &[Token<'_>]) -> Type {
    let repaired = with_marks_after_name(tokens);
    let tokens = repaired.as_deref().unwrap_or(tokens);
    let parsed = constant(tokens).map(Type::text).or_else(|| declared_type(tokens));
    parsed.unwrap_or_else(|| Type::text(spell(tokens)))
}

/// cpp_demangle sometimes prints `Graph::Node&` as `Graph&::Node`.
fn with_marks_after_name<'a>(tokens: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let is_mark = |token: &Token<'_>| ["*", "&", "&&", "const"].iter().any(|mark| token.is(mark));
    let scope = 1 + tokens.windows(2).position(|pair| is_mark(&pair[0]) && pair[1].is("::"))?;
    let marks = 1 + tokens[..scope].iter().rposition(|token| !is_mark(token))?;
    let (_, rest) =
        type_path(&tokens[scope..]).filter(|_| tokens[marks - 1].group('(').is_none())?;
    let name = &tokens[scope..tokens.len() - rest.len()];
    Some([&tokens[..marks], name, &tokens[marks..scope], rest].concat())
}

/// `4`, `4ul`, `(unsigned long)4`, `'a'` and `(char)97` as a plain number.
fn constant(tokens: &[Token<'_>]) -> Option<String> {
    let (cast, value) = match tokens {
        [Token::Group('(', cast), value @ ..] => (&cast[..], value),
        _ => (&[][..], tokens),
    };
    let (sign, word) = match value {
        [minus, word] if minus.is("-") => ("-", word.word()?),
        [word] => ("", word.word()?),
        _ => return None,
    };
    let digits = word.trim_end_matches(['u', 'U', 'l', 'L']);
    let number = match (word.as_bytes(), digits.strip_prefix("0x")) {
        (b"true" | b"false", _) => return Some(word.to_owned()),
        ([b'\'', character, b'\''], _) => u128::from(*character),
        (_, Some(hex)) => u128::from_str_radix(hex, 16).ok()?,
        _ => digits.parse().ok()?,
    };
    Some(match cast {
        [to] if to.is("bool") => (number != 0).to_string(),
        _ => format!("{sign}{number}"),
    })
}

fn declared_type(mut tokens: &[Token<'_>]) -> Option<Type> {
    let mut qualifiers = Qualifiers::default();
    let mut keywords = Vec::new();
    let mut base = None;
    while let [token, rest @ ..] = tokens {
        match token.word() {
            Some("const") => qualifiers.constant = true,
            Some("volatile") => qualifiers.volatile = true,
            Some(word) if IGNORED.contains(&word) => {}
            Some(word) if BUILT_IN.contains(&word) && base.is_none() => keywords.push(word),
            None if is_attribute(token) => {}
            _ if base.is_some() || !keywords.is_empty() => break,
            Some("decltype") => {
                rest.first()?.group('(').filter(|inner| spell(inner) == "nullptr")?;
                base = Some(Base::Named(["std", "nullptr_t"].map(Component::plain).into()));
                tokens = &rest[1..];
                continue;
            }
            _ => {
                let (path, after) = type_path(tokens)?;
                (base, tokens) = (Some(Base::Named(path)), after);
                continue;
            }
        }
        tokens = rest;
    }
    let base = base.or_else(|| built_in(&keywords).map(Base::Text))?;
    Some(Type { qualifiers, base, declarator: declarator(tokens)? })
}

fn is_attribute(token: &Token<'_>) -> bool {
    matches!(token.group('['), Some([Token::Group('[', _)]))
}

/// `unsigned`, `unsigned int` and `int unsigned` in one spelling.
fn built_in(keywords: &[&str]) -> Option<String> {
    let count = |word| keywords.iter().filter(|keyword| **keyword == word).count();
    let is_modifier =
        |word: &&str| matches!(*word, "int" | "long" | "signed" | "unsigned" | "__int64");
    let mut words = vec!["long"; count("long") + 2 * count("__int64")];
    words.extend(keywords.iter().copied().filter(|word| !is_modifier(word)));
    if words.is_empty() && !keywords.is_empty() {
        words.push("int");
    }
    if count("unsigned") > 0 {
        words.insert(0, "unsigned");
    } else if count("signed") > 0 && count("char") > 0 {
        words.insert(0, "signed");
    }
    (!words.is_empty()).then(|| words.join(" "))
}

fn declarator(mut tokens: &[Token<'_>]) -> Option<Vec<Declarator>> {
    let mut parts = Vec::new();
    while let [token, rest @ ..] = tokens {
        let mark = ["*", "&", "&&", "const", "volatile", "..."].into_iter().find(|m| token.is(m));
        let mut rest = rest;
        match (mark, token) {
            // Substituting `T&` into `T&&` collapses to `T&`; demanglers differ on doing so.
            (Some(new @ ("&" | "&&")), _) => match parts.last_mut() {
                Some(Declarator::Mark(old @ ("&" | "&&"))) => *old = new.min(*old),
                _ => parts.push(Declarator::Mark(new)),
            },
            (Some("const"), _) if matches!(parts.last(), Some(Declarator::Mark("&" | "&&"))) => {}
            (Some(mark), _) => parts.push(Declarator::Mark(mark)),
            _ if is_attribute(token) => {}
            (_, Token::Group('[', size)) => {
                parts.push(Declarator::Array(constant(size).unwrap_or_else(|| spell(size))));
            }
            (_, Token::Group('(', inner)) if is_nested_declarator(inner) => {
                parts.push(Declarator::Nested(declarator(inner)?));
            }
            (_, Token::Group('(', list)) => {
                let (call, after) = signature(list, rest);
                parts.push(Declarator::Call(call));
                rest = after;
            }
            (_, Token::Word(_)) => match type_path(tokens)? {
                (class, [scope, star, after @ ..]) if scope.is("::") && star.is("*") => {
                    parts.push(Declarator::MemberOf(class));
                    rest = after;
                }
                // Anything else is the parameter's name.
                (path, _) if path.len() == 1 => {}
                _ => return None,
            },
            _ => return None,
        }
        tokens = rest;
    }
    Some(parts)
}

/// Tells the `(*)` and `(Cart::*)` of a function pointer from a parameter list.
fn is_nested_declarator(inner: &[Token<'_>]) -> bool {
    let first = inner.iter().find(|token| !token.word().is_some_and(|w| IGNORED.contains(&w)));
    first.is_some_and(|first| first.is("*") || first.is("&") || first.is("&&"))
        || inner.windows(2).any(|pair| pair[0].is("::") && pair[1].is("*"))
            && !inner.iter().any(|token| token.is(","))
            && matches!(type_path(inner), Some((_, [scope, ..])) if scope.is("::"))
}
