//! A symbol as a report wrote it, mangled or not, to a `Name`.

use super::bounded::LONGEST_NAME;
use super::demangle::{Scheme, demangle};
use super::itanium::expand_pack;
use super::name::{Component, Name};
use super::outline::outline;
use super::parse::{Parsed, parse_name};
use super::token::tokenize;

impl Name {
    /// Never fails: a name that can't be understood is one component, as written.
    pub fn parse(raw: &str) -> Name {
        let (text, scheme) = demangle(raw);
        let as_written = |path| Name { path, written: Some(text.to_string()), ..Name::default() };
        if scheme == Scheme::Plain
            && let Some(path) = outline(raw)
        {
            return as_written(path.into_iter().map(Component::plain).collect());
        }
        let Some(Parsed { mut name, dotted, .. }) = parse_whole(&text) else {
            return as_written(vec![Component::plain(&*text)]);
        };
        if scheme == Scheme::Cpp {
            expand_pack(&mut name);
        }
        let is_cpp = !dotted && scheme != Scheme::Rust && name.signature().is_some();
        if !is_cpp {
            name.written = Some(without_impl_brackets(&text));
        }
        name
    }
}

/// `None` unless all of the demangled `text` is understood.
fn parse_whole(text: &str) -> Option<Parsed> {
    // In `_GLOBAL__sub_I_cart.cpp` and `__cxx_global_var_init.2`, the dot is no scope.
    let is_generated = text.starts_with("_GLOBAL__") || text.starts_with("__cxx_global_");
    if is_generated || text.len() > LONGEST_NAME {
        return None;
    }
    let tokens = tokenize(text).ok()?;
    let parsed = parse_name(&tokens, false)?;
    if parsed.is_partial { None } else { Some(parsed) }
}

/// `Name::parse(raw).bare()`, without demangling where that can be avoided.
pub fn bare_name(raw: &str) -> String {
    match outline(raw) {
        Some(path) => path.join("::"),
        None => Name::parse(raw).bare(),
    }
}

/// `Name::parse(raw).is_local()`, without demangling where that can be avoided.
pub fn is_local(raw: &str) -> bool {
    outline(raw).is_none() && Name::parse(raw).is_local()
}

/// Rust's v0 scheme writes `<Account>::new` where the source says `Account::new`.
fn without_impl_brackets(text: &str) -> String {
    let inherent = text.strip_prefix('<').and_then(|rest| rest.rsplit_once(">::"));
    match inherent {
        Some((owner, rest))
            if owner.starts_with(char::is_alphabetic)
                && !owner.contains(" as ")
                && !owner.starts_with("dyn ")
                && tokenize(owner).is_ok() =>
        {
            format!("{owner}::{rest}")
        }
        _ => text.to_owned(),
    }
}
