//! Itanium C++ symbols, through cpp_demangle and around the places where it is wrong.
//!
//! It drops the first parameter of a constructor template, and applies the `const` and `&` of a
//! pack expansion to one element only. Both are avoided by rewriting the symbol beforehand.

use std::borrow::Cow;

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};

use super::bounded::BoundedText;
use super::name::{Base, Declarator, Name, Type};
use super::parse::parse_name;
use super::token::tokenize;
use super::types::adjusted;

const DEEPEST_NESTING: u32 = 200;
/// The name of a made-up template that carries a pack's elements through the demangler.
const PACK: &str = "__pack_";
/// Finding where a constructor's name ends takes a parse for each candidate.
const MOST_NAME_ENDS: usize = 200;

pub fn demangle(symbol: &str) -> Option<String> {
    let symbol = thunk_target(symbol);
    let with_return = with_constructor_return_type(&symbol);
    let symbol = with_return.as_deref().unwrap_or(&symbol);
    with_pack_wrapped(symbol)
        .and_then(|wrapped| plain(&wrapped))
        .or_else(|| plain(symbol))
        .map(with_literal_operator_mended)
}

/// cpp_demangle prints `operator""_km` as `operator_km::operator""`.
fn with_literal_operator_mended(text: String) -> String {
    let parts = text
        .split_once("::operator \"\"")
        .and_then(|(head, tail)| Some((head.rsplit_once("operator")?, tail)));
    match parts {
        Some(((scope, suffix), tail)) if tail.trim_start().starts_with(['(', '<']) => {
            format!("{scope}operator\"\"{}{tail}", suffix.trim())
        }
        _ => text,
    }
}

fn plain(symbol: &str) -> Option<String> {
    let parsing = ParseOptions::default().recursion_limit(DEEPEST_NESTING);
    let printing = DemangleOptions::new().no_return_type().recursion_limit(DEEPEST_NESTING * 2);
    let mut text = BoundedText::default();
    let symbol = Symbol::new_with_options(symbol, &parsing).ok()?;
    symbol.structured_demangle(&mut text, &printing).ok()?;
    Some(text.0)
}

/// A thunk or a transaction clone stands for the function whose encoding follows its prefix.
fn thunk_target(symbol: &str) -> Cow<'_, str> {
    fn after_offset(text: &str) -> Option<&str> {
        let numbers = match text.as_bytes().first()? {
            b'h' => 1,
            b'v' => 2,
            _ => return None,
        };
        text.splitn(numbers + 1, '_').nth(numbers)
    }
    let target = if let Some(rest) = symbol.strip_prefix("_ZTc") {
        after_offset(rest).and_then(after_offset)
    } else if let Some(rest) = symbol.strip_prefix("_ZT") {
        after_offset(rest)
    } else {
        symbol.strip_prefix("_ZGTt").or_else(|| symbol.strip_prefix("_ZGTn"))
    };
    target.map_or(Cow::Borrowed(symbol), |encoding| format!("_Z{encoding}").into())
}

/// Gives a constructor template the `void` return type that cpp_demangle expects of any template.
fn with_constructor_return_type(symbol: &str) -> Option<String> {
    let start =
        symbol.as_bytes().windows(3).position(|run| matches!(run, [b'C', b'1'..=b'4', b'I']))?;
    let ends = symbol.match_indices('E').map(|(at, _)| at + 1).filter(|&end| end > start);
    let (end, text) = ends
        .take(MOST_NAME_ENDS)
        .find_map(|end| Some((end, plain(&format!("{}vv", &symbol[..end]))?)))?;
    let name = parse_name(&tokenize(&text).ok()?, false)?.name;
    let [.., class, own] = &name.path[..] else { return None };
    let is_template = own.name == class.name && own.arguments.is_some();
    is_template.then(|| format!("{}v{}", &symbol[..end], &symbol[end..]))
}

/// Rewrites a closing `DpRKT_` as `__pack_RK<T_>`. Being last, it shifts no substitution.
fn with_pack_wrapped(symbol: &str) -> Option<String> {
    let (head, expansion) = symbol.rsplit_once("Dp")?;
    let pack = expansion.trim_start_matches(['R', 'O', 'K', 'P']);
    let index = pack.strip_prefix(['T', 'S'])?.strip_suffix('_')?;
    let name = format!("{PACK}{}", &expansion[..expansion.len() - pack.len()]);
    let is_index = index.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    is_index.then(|| format!("{head}N{}{name}I{pack}EE", name.len()))
}

/// Replaces the wrapper that `with_pack_wrapped` made with one parameter for each element.
pub fn expand_pack(name: &mut Name) {
    let Some(signature) = name.path.last_mut().and_then(|own| own.signature.as_mut()) else {
        return;
    };
    let Some(Type { base: Base::Named(path), .. }) = signature.parameters.last() else { return };
    let (Some(modifiers), Some(elements)) = (path[0].name.strip_prefix(PACK), &path[0].arguments)
    else {
        return;
    };
    let expand = |element: &Type| adjusted(modifiers.chars().rev().fold(element.clone(), modified));
    let expanded: Vec<Type> = elements.iter().map(expand).collect();
    signature.parameters.pop();
    signature.parameters.extend(expanded);
}

fn modified(mut element: Type, modifier: char) -> Type {
    let parts = &mut element.declarator;
    let suffix = parts
        .iter()
        .position(|part| !matches!(part, Declarator::Mark(_) | Declarator::MemberOf(_)));
    let mark = match modifier {
        'R' => "&",
        'O' => "&&",
        'P' => "*",
        _ => "const",
    };
    if let Some(at) =
        suffix.filter(|&at| mark != "const" && !matches!(parts[at], Declarator::Nested(_)))
    {
        parts.insert(at, Declarator::Nested(Vec::new()));
    }
    let (end, is_function) = (
        suffix.unwrap_or(parts.len()),
        matches!(suffix.map(|at| &parts[at]), Some(Declarator::Call(_))),
    );
    let (marks, end) = match parts.get_mut(end) {
        Some(Declarator::Nested(inner)) => {
            let end = inner.len();
            (inner, end)
        }
        _ => (parts, end),
    };
    match (mark, end.checked_sub(1).map(|last| &mut marks[last])) {
        ("&" | "&&", Some(Declarator::Mark(old @ ("&" | "&&")))) => *old = mark.min(old),
        ("const", Some(Declarator::Mark("&" | "&&" | "const"))) => {}
        ("const", None) => element.qualifiers.constant |= !is_function,
        _ => marks.insert(end, Declarator::Mark(mark)),
    }
    element
}
