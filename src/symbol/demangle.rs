//! A linker symbol to source-like text, for the Itanium, Rust and MSVC schemes.

use std::borrow::Cow;
use std::fmt::Write;

use super::bounded::{BoundedText, LONGEST_NAME};
use super::itanium;

/// The MSVC demangler recurses without a limit; the compiler hashes longer names anyway.
const LONGEST_MSVC_SYMBOL: usize = 4096;

/// What compilers append to the copies they make of a function.
const CLONE_MARKS: [&str; 10] = [
    "cold",
    "isra",
    "part",
    "constprop",
    "lto_priv",
    "llvm",
    "localalias",
    "__uniq",
    "specialized",
    "argprom",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    Cpp,
    Rust,
    /// Not mangled, or damaged: the text is what the report wrote.
    Plain,
}

pub fn demangle(raw: &str) -> (Cow<'_, str>, Scheme) {
    let symbol = undecorated(raw);
    let demangled = if symbol.len() > LONGEST_NAME {
        None
    } else if is_rust(symbol) {
        rust(symbol).map(|text| (text, Scheme::Rust))
    } else if symbol.starts_with("_Z") {
        itanium::demangle(symbol).map(|text| (text, Scheme::Cpp))
    } else if symbol.starts_with('?') {
        msvc(symbol).map(|text| (text, Scheme::Cpp))
    } else {
        return (Cow::Borrowed(symbol), Scheme::Plain);
    };
    demangled.map_or((Cow::Borrowed(raw), Scheme::Plain), |(text, scheme)| (text.into(), scheme))
}

/// Whether the name is a linker symbol, which is unique within a source file.
pub fn is_mangled(raw: &str) -> bool {
    let symbol = undecorated(raw);
    symbol.starts_with("_Z") || symbol.starts_with('?') || is_rust(symbol)
}

/// Whether the compiler split or copied this out of another function, whose line it need not share.
pub fn is_clone(raw: &str) -> bool {
    memchr::memchr(b'.', raw.as_bytes()).is_some()
        && (raw.contains(" [clone .") || clone_mark(without_file(raw)).is_some())
}

/// The symbol without llvm-cov's file prefix, macOS's underscore and copy suffixes.
pub fn undecorated(raw: &str) -> &str {
    // File names and suffixes all have a dot, and few symbols do.
    let has_dot = memchr::memchr(b'.', raw.as_bytes()).is_some();
    let mut symbol = if has_dot { without_file(raw.trim()) } else { raw.trim() };
    if symbol.starts_with("__Z") || symbol.starts_with("__R") {
        symbol = &symbol[1..];
    }
    if !has_dot {
        return symbol;
    }
    if let Some(at) = clone_mark(symbol) {
        return &symbol[..at];
    }
    match symbol.rsplit_once('.') {
        // genhtml 1.x numbers the variants that demangle alike: `~Cart().2`.
        Some((head, number)) if is_number(number) && head.contains(')') => head,
        _ => symbol,
    }
}

/// llvm-cov writes `cart.cpp:` (or `cart.cpp;`) before a function with internal linkage.
fn without_file(raw: &str) -> &str {
    let bytes = raw.as_bytes();
    let lone = |at: usize| bytes.get(at + 1) != Some(&b':') && bytes[at - 1] != b':';
    memchr::memchr2_iter(b':', b';', bytes)
        .filter(|&at| at > 0 && at + 1 < bytes.len() && lone(at))
        .take(2)
        .find(|&at| {
            let (file, rest) = (&raw[..at], &raw[at + 1..]);
            let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
            (1..=4).contains(&extension.len())
                && extension.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'+')
                && !file.contains(['(', '<'])
                && !rest.starts_with(|c: char| c.is_ascii_digit() || c == ' ')
        })
        .map_or(raw, |at| &raw[at + 1..])
}

fn clone_mark(symbol: &str) -> Option<usize> {
    // `Weather.cold` is a method; C functions and linker symbols seldom start with a capital.
    let could_be_class = symbol.starts_with(|c: char| c.is_ascii_uppercase());
    let (mut at, mut start) = (symbol.len(), None);
    for part in symbol.rsplit('.') {
        let numbered = at < symbol.len();
        at = at.checked_sub(part.len() + 1).filter(|&at| at > 0).unwrap_or(0);
        if at == 0 || !(is_number(part) || CLONE_MARKS.contains(&part)) {
            break;
        }
        let stands_alone = !could_be_class && matches!(part, "cold" | "localalias");
        if !is_number(part) && (numbered || stands_alone) {
            start = Some(at);
        }
    }
    start
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit())
}

/// Legacy Rust symbols are valid Itanium ones; only the closing hash tells them apart.
pub fn is_rust(symbol: &str) -> bool {
    let bytes = symbol.as_bytes();
    match bytes {
        [b'_', b'R', b'N' | b'I' | b'M' | b'X' | b'Y' | b'C', ..] => {
            rustc_demangle::try_demangle(symbol).is_ok()
        }
        [b'_', b'Z', b'N', .., b'E'] if bytes.len() > 23 => {
            let hash = &bytes[bytes.len() - 20..bytes.len() - 1];
            hash.starts_with(b"17h") && hash[3..].iter().all(u8::is_ascii_hexdigit)
        }
        _ => false,
    }
}

fn rust(symbol: &str) -> Option<String> {
    let mut text = BoundedText::default();
    write!(text, "{:#}", rustc_demangle::try_demangle(symbol).ok()?).ok()?;
    Some(text.0)
}

fn msvc(symbol: &str) -> Option<String> {
    use msvc_demangler::DemangleFlags as Flags;
    if symbol.len() > LONGEST_MSVC_SYMBOL {
        return None;
    }
    let flags = Flags::NO_ACCESS_SPECIFIERS
        | Flags::NO_MEMBER_TYPE
        | Flags::NO_FUNCTION_RETURNS
        | Flags::NO_MS_KEYWORDS
        | Flags::NO_CLASS_TYPE;
    let text = msvc_demangler::demangle(symbol, flags).ok()?;
    // The variants of a destructor are one function, as they are in the Itanium scheme.
    if let Some((class, _)) =
        text.split_once("::`").filter(|(_, rest)| rest.contains("destructor'"))
    {
        return Some(format!(
            "{class}::~{}()",
            class.split('<').next()?.rsplit([':', ' ']).next()?
        ));
    }
    Some(text.replace("uint64_t", "unsigned long long").replace("int64_t", "long long"))
}
