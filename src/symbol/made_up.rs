//! The names that producers and compilers make up for functions that have none.

use super::name::Name;

/// Istanbul's `(anonymous_3)` and its kin, which are numbered in the order that they start.
pub fn made_up_number(raw: &str) -> Option<u32> {
    let number =
        raw.strip_prefix(['(', '<'])?.strip_prefix("anonymous")?.strip_suffix([')', '>'])?;
    if number.is_empty() { Some(0) } else { number.trim_start_matches(['_', ' ']).parse().ok() }
}

pub struct Lambda {
    /// The function that it is in, with its class, and without parameters.
    pub owner: Option<String>,
}

/// `None` unless the readable name is a lambda's or a closure's.
pub fn lambda(readable: &str) -> Option<Lambda> {
    let (owner, own) = readable.rsplit_once('.').unwrap_or(("", readable));
    if made_up_number(own).is_some() {
        return Some(Lambda { owner: (!owner.is_empty()).then(|| owner.to_owned()) });
    }
    let name = Name::parse(readable);
    let mut scopes: Vec<&str> = name.components().collect();
    let is_lambda = |part: &&str| {
        ["{lambda", "{closure", "{{closure", "<lambda", "lambda$"]
            .iter()
            .any(|own| part.starts_with(own))
            || part.starts_with("$_") && name.is_local() && name.is_cpp()
    };
    let at = scopes.iter().position(is_lambda)?;
    // Java's `lambda$total$0` is a method beside `total`.
    let java_method = scopes[at].strip_prefix("lambda$").and_then(|rest| rest.rsplit_once('$'));
    scopes.truncate(at);
    scopes.extend(java_method.map(|(method, _)| method));
    let separator = if readable.contains("::") { "::" } else { "." };
    let owner = scopes[scopes.len().saturating_sub(2)..].join(separator);
    Some(Lambda { owner: (!owner.is_empty()).then_some(owner) })
}
