//! One table for each language, and which files it is for.

mod c;
mod csharp;
mod go;
mod java;
mod javascript;
mod python;
mod rust;

use super::language::{Family, Language};

pub const LANGUAGES: [&Language; 10] = [
    &c::C,
    &c::CPP,
    &rust::RUST,
    &go::GO,
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &java::JAVA,
    &csharp::CSHARP,
];

/// Languages without a grammar here, in which indentation means nothing.
const FREE_FORM: &str = "rb rake php kt kts swift dart lua pl pm sh bash m mm zig ex exs erl r jl groovy sql vb \
    vue svelte d pas clj ml sol ps1 tcl v sv vhd f90 adb";
/// Generated code says with `#line` that it is in these, and generators miscount.
const GENERATOR_INPUTS: &str =
    "y yy ypp l ll lpp rl re gperf peg lemon pyx pxi qtpl templ cshtml razor in";

/// What makes two files likely to be measured together: a language, or else an extension.
#[derive(PartialEq, Eq, Hash)]
pub enum SourceKind<'a> {
    Language(Family),
    Extension(&'a str),
}

pub fn extension(path: &str) -> Option<&str> {
    let mark = path.bytes().rposition(|byte| matches!(byte, b'.' | b'/'))?;
    path[mark..].strip_prefix('.')
}

pub fn has_extension_in(path: &str, list: &str) -> bool {
    extension(path)
        .is_some_and(|own| list.split_whitespace().any(|known| known.eq_ignore_ascii_case(own)))
}

/// Its index in `LANGUAGES`.
pub fn language_of(path: &str) -> Option<usize> {
    static BY_EXTENSION: std::sync::LazyLock<foldhash::HashMap<&str, usize>> =
        std::sync::LazyLock::new(|| {
            let of = |(at, language): (usize, &&'static Language)| {
                language.extensions.split(' ').map(move |own| (own, at))
            };
            LANGUAGES.iter().enumerate().flat_map(of).collect()
        });
    BY_EXTENSION.get(extension(path)?).copied()
}

pub fn kind_of(path: &str) -> Option<SourceKind<'_>> {
    match language_of(path) {
        Some(at) if LANGUAGES[at].family.is_script() => {
            Some(SourceKind::Language(Family::JavaScript))
        }
        Some(at) => Some(SourceKind::Language(LANGUAGES[at].family)),
        None => extension(path).map(SourceKind::Extension),
    }
}

pub fn ignores_indentation(path: &str) -> bool {
    match language_of(path) {
        Some(at) => LANGUAGES[at].family != Family::Python,
        None => has_extension_in(path, FREE_FORM),
    }
}

/// It only declares types, and is never run.
pub fn is_stub(path: &str) -> bool {
    [".pyi", ".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| path.ends_with(ending))
}

pub fn is_generator_input(path: &str) -> bool {
    has_extension_in(path, GENERATOR_INPUTS)
}
