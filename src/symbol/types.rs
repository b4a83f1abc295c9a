//! The parts of a type that hold no other type: keywords, constants, and how a parameter decays.

use super::name::{Declarator, Qualifiers, Type};
use super::token::Token;

pub const BUILT_IN: [&str; 19] = [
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
pub const IGNORED: [&str; 14] = [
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
    drop_outer_qualifiers(declarator);
    if declarator.is_empty() {
        parameter.qualifiers = Qualifiers::default();
    }
    parameter
}

fn drop_outer_qualifiers(declarator: &mut Vec<Declarator>) {
    for part in declarator.iter_mut() {
        if let Declarator::Nested(inner) = part {
            return drop_outer_qualifiers(inner);
        }
    }
    while matches!(declarator.last(), Some(Declarator::Mark("const" | "volatile"))) {
        declarator.pop();
    }
}

pub fn is_attribute(token: &Token<'_>) -> bool {
    matches!(token.group('['), Some([Token::Group('[', _)]))
}

/// `unsigned`, `unsigned int` and `int unsigned` in one spelling.
pub fn built_in(keywords: &[&str]) -> Option<String> {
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
