//! Function patterns: what a policy writes to select functions.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashSet;
use regex_automata::meta::Regex;
use regex_syntax::hir::{Hir, HirKind};

use super::bounded::LONGEST_NAME;
use super::comparison::compare;
use super::declarations::Declarations;
use super::decoration::without_macros;
use super::demangle::{is_mangled, undecorated};
use super::fit::{Fit, component_name_fits, has_wildcard, is_operator, path_fit};
use super::foreign::{Foreign, Role, read_declaration};
use super::name::{Component, Name};
use super::outline::outline;
use super::overload::is_another_overload;
use super::parse::{Parsed, parse_name};
use super::token::{Token, Unbalanced, tokenize};

/// Words that a demangler writes although the symbol only abbreviates them.
const ABBREVIATED: &str = "std allocator basic_string basic_istream basic_ostream basic_iostream \
    wstring u8string u16string u32string wistream wostream wiostream wstring_view wifstream \
    wofstream wfstream wistringstream wostringstream wstringstream wstreambuf wfilebuf wios \
    wstringbuf wregex operator new delete co_await lambda closure shim vtable unnamed bool char str \
    isize usize i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f16 f32 f64 f128";

/// What a regular expression takes beside its automata, chiefly the threads' caches.
const REGEX_OVERHEAD: usize = 8 << 10;

#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    /// One linker symbol, and the name that it has in a demangled report.
    Symbol(Name),
    Regex {
        expression: Regex,
        clues: Vec<Clue>,
    },
    Name {
        parsed: Parsed,
        literals: Vec<String>,
        declarations: Arc<Declarations>,
    },
    /// A declaration in another language than C++.
    Foreign {
        name: Box<Pattern>,
        role: Role,
        /// To C++, `fn make(int)` returns an `fn`.
        as_cpp: Option<Box<Pattern>>,
    },
    /// Text with no structure, such as `(anonymous_3)`.
    Verbatim,
}

/// Texts of which every symbol that fits a pattern holds at least one.
pub(super) type Clue = Vec<String>;

/// A report's symbol, analysed no further than the patterns tried on it require.
pub struct Candidate<'a> {
    pub(super) raw: &'a str,
    outline: OnceCell<Option<Vec<Cow<'a, str>>>>,
    name: OnceCell<Name>,
    readable: OnceCell<String>,
}

/// A function as its source defines it.
pub struct Defined<'a> {
    /// With its class, and nothing of its module.
    pub name: Candidate<'a>,
    /// With its package or module too.
    pub qualified: Candidate<'a>,
    pub is_method: bool,
}

impl<'a> Candidate<'a> {
    pub fn new(raw: &'a str) -> Self {
        Candidate {
            raw,
            outline: OnceCell::new(),
            name: OnceCell::new(),
            readable: OnceCell::new(),
        }
    }

    fn name(&self) -> &Name {
        self.name.get_or_init(|| Name::parse(self.raw))
    }

    pub(super) fn readable(&self) -> &str {
        self.readable.get_or_init(|| self.name().to_string())
    }
}

impl Pattern {
    /// The error says what is wrong with the text.
    pub fn parse(text: &str) -> Result<Pattern, String> {
        let text = text.trim();
        let as_cpp = Pattern::as_written(text);
        let foreign = if text.len() > LONGEST_NAME { None } else { read_declaration(text) };
        let Some(Foreign { name, role }) = foreign else { return as_cpp };
        let name = Box::new(Pattern::as_written(&name)?);
        let kind = Kind::Foreign { name, role, as_cpp: as_cpp.ok().map(Box::new) };
        Ok(Pattern { text: text.to_owned(), kind })
    }

    fn as_written(text: &str) -> Result<Pattern, String> {
        let expression = text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
        let kind = if text.is_empty() || expression == Some("") {
            return Err("the pattern is empty".to_owned());
        } else if text.len() > LONGEST_NAME {
            return Err(format!("the pattern is longer than {LONGEST_NAME} bytes"));
        } else if let Some(expression) = expression {
            regular_expression(expression)
                .map_err(|cause| format!("the regular expression is invalid: {cause}"))?
        } else if is_mangled(text) && !text.contains(['*', '(', ' ']) {
            Kind::Symbol(Name::parse(text))
        } else {
            // The first line of a definition ends with the brace of its body.
            let header = text.strip_suffix('{').filter(|header| header.contains(')'));
            let tokens = tokenize(undecorated(header.unwrap_or(text)))
                .map_err(|Unbalanced(bracket)| format!("the `{bracket}` has no partner"))?;
            structured(&without_macros(tokens))
        };
        Ok(Pattern { text: text.to_owned(), kind })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it names types, or picks among overloads: what the project's declarations bear on.
    pub fn needs_declarations(&self) -> bool {
        let Kind::Name { parsed, .. } = &self.kind else { return false };
        let names_types = |part: &Component| {
            part.signature.is_some() || part.arguments.is_some() || is_operator(&part.name)
        };
        !parsed.dotted && parsed.name.path.iter().any(names_types)
    }

    pub fn set_declarations(&mut self, known: &Arc<Declarations>) {
        if let Kind::Name { declarations, .. } = &mut self.kind {
            *declarations = Arc::clone(known);
        }
    }

    /// Every word that a typedef could be named by, and change what it selects.
    pub fn type_words(&self) -> HashSet<String> {
        match &self.kind {
            Kind::Name { declarations, .. } if self.needs_declarations() => {
                declarations.words_behind(&self.text)
            }
            _ => HashSet::default(),
        }
    }

    /// Text that every matching symbol contains as the report wrote it.
    pub fn needle(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name { literals, .. } => literals.first().map(String::as_str),
            Kind::Foreign { name, .. } => name.needle(),
            _ => None,
        }
    }

    /// Whether it is tried on a symbol's readable name, and not on the symbol as the report wrote it.
    pub(super) fn reads_demangled(&self) -> bool {
        matches!(self.kind, Kind::Regex { .. })
    }

    pub(super) fn clues(&self) -> Vec<Clue> {
        match &self.kind {
            Kind::Name { parsed, literals, .. } => {
                let words = literals.iter().cloned().chain(non_ascii_words(&parsed.name));
                words.map(|text| vec![text]).collect()
            }
            Kind::Symbol(name) => {
                let or_mangled = |text| vec![text, undecorated(&self.text).to_owned()];
                literals(name).into_iter().chain(non_ascii_words(name)).map(or_mangled).collect()
            }
            Kind::Regex { clues, .. } => clues.clone(),
            Kind::Foreign { name, .. } => name.clues(),
            Kind::Verbatim => Vec::new(),
        }
    }

    /// In bytes, and only for a regular expression, which can be far larger than its text.
    pub fn compiled_size(&self) -> usize {
        match &self.kind {
            Kind::Regex { expression, .. } => expression.memory_usage() + REGEX_OVERHEAD,
            _ => 0,
        }
    }

    /// The names of its scopes and its own, for finding near misses.
    pub fn components(&self) -> Vec<&str> {
        match &self.kind {
            Kind::Name { parsed: Parsed { name, .. }, .. } | Kind::Symbol(name) => {
                name.components().collect()
            }
            Kind::Foreign { name, .. } => name.components(),
            Kind::Regex { .. } | Kind::Verbatim => vec![&self.text],
        }
    }

    pub fn fit(&self, candidate: &Candidate<'_>) -> Option<Fit> {
        let found = match &self.kind {
            Kind::Name { .. } => return self.compare(candidate, false),
            Kind::Foreign { name, role, as_cpp } => {
                if name.fit(candidate).is_none() || candidate.name().is_cpp() {
                    return as_cpp.as_ref()?.fit(candidate);
                }
                *role != Role::Free || !candidate.name().looks_like_method()
            }
            Kind::Regex { expression, .. } => expression.is_match(candidate.readable()),
            Kind::Verbatim => {
                component_name_fits(&self.text, undecorated(candidate.raw))
                    || !candidate.name().is_cpp() && candidate.readable() == self.text
            }
            Kind::Symbol(_) if is_mangled(candidate.raw) => {
                undecorated(candidate.raw) == undecorated(&self.text)
            }
            Kind::Symbol(name) => name.path == candidate.name().path,
        };
        found.then_some(Fit::EXACT)
    }

    pub fn fit_in_source(&self, function: &Defined<'_>) -> Option<Fit> {
        match &self.kind {
            Kind::Foreign { name, role, .. } => {
                let has_role =
                    *role == Role::Unknown || (*role == Role::Method) == function.is_method;
                name.fit(&function.name).filter(|_| has_role)
            }
            // In `*.Add`, the wildcard is for a class.
            Kind::Name { parsed, .. }
                if parsed.name.path.len() > 1 && !has_wildcard(&parsed.name.path[0].name) =>
            {
                self.fit(&function.name).or_else(|| self.fit(&function.qualified))
            }
            _ => self.fit(&function.name),
        }
    }

    /// Whether it has the pattern's name, whatever its parameters and template arguments.
    pub fn names(&self, candidate: &Candidate<'_>) -> bool {
        self.compare(candidate, true).is_some()
    }

    fn compare(&self, candidate: &Candidate<'_>, names_only: bool) -> Option<Fit> {
        let Kind::Name { parsed, literals, declarations } = &self.kind else { return None };
        let pattern = &parsed.name;
        if !literals.iter().all(|literal| candidate.raw.contains(literal)) {
            return None;
        }
        if let Some(path) = candidate.outline.get_or_init(|| outline(candidate.raw)) {
            let fit = path_fit(&pattern.path, path, pattern.global, |want, have| {
                component_name_fits(&want.name, have).then_some(Fit::EXACT)
            })?;
            let detailed = pattern.trait_impl.is_some()
                || pattern.path.iter().any(|p| p.arguments.is_some() || p.signature.is_some());
            if !detailed {
                return Some(fit);
            }
        }
        let name = candidate.name();

        let is_meant = |fit: &Fit| {
            names_only
                || *fit == Fit::EXACT
                || !is_another_overload(parsed, name, declarations, *fit)
        };
        compare(parsed, name, declarations, names_only).filter(is_meant).or_else(|| {
            // Other languages' names may hold anything, so their text is compared too.
            let written = name.written.as_deref()?;
            let same = written == self.text
                || !self.text.contains("::")
                    && !written.contains("::")
                    && name.path.len() == 1
                    && component_name_fits(&self.text, written);
            same.then_some(Fit::EXACT)
        })
    }
}

fn regular_expression(text: &str) -> Result<Kind, String> {
    let tree = regex_syntax::parse(text).map_err(|error| {
        error.to_string().lines().last().unwrap_or("").trim_start_matches("error: ").to_owned()
    })?;
    let compiled = Regex::builder().build_from_hir(&tree);
    let expression = compiled.map_err(|error| match error.size_limit() {
        Some(limit) => format!("compiled, it exceeds the size limit of {limit} bytes"),
        None => error.to_string(),
    })?;
    Ok(Kind::Regex { expression, clues: clues_of(&tree) })
}

fn clues_of(tree: &Hir) -> Vec<Clue> {
    match tree.kind() {
        HirKind::Literal(literal) => {
            str::from_utf8(&literal.0).map_or(Vec::new(), |text| vec![vec![text.to_owned()]])
        }
        HirKind::Capture(group) => clues_of(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => clues_of(&repeated.sub),
        HirKind::Concat(parts) => parts.iter().flat_map(clues_of).collect(),
        HirKind::Alternation(branches) => {
            let shortest_text = |clue: &Clue| clue.iter().map(String::len).min();
            let best = |branch| clues_of(branch).into_iter().max_by_key(shortest_text);
            let of_each: Option<Vec<Clue>> = branches.iter().map(best).collect();
            of_each.map_or(Vec::new(), |clues| vec![clues.concat()])
        }
        _ => Vec::new(),
    }
}

fn structured(tokens: &[Token<'_>]) -> Kind {
    let Some(parsed) = parse_name(tokens, true).filter(|parsed| !parsed.is_partial) else {
        return Kind::Verbatim;
    };
    let literals = literals(&parsed.name);
    Kind::Name { parsed, literals, declarations: Arc::default() }
}

/// What any spelling of the name holds, longest first.
fn literals(name: &Name) -> Vec<String> {
    let mut literals: Vec<String> = Vec::new();
    for part in name.components().rev().filter(|part| !is_operator(part)) {
        let pieces = part.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        // Punycode and `{lambda#1}` are not in the symbol as they are written here.
        let spelt_out = part.is_ascii() && !part.starts_with('{');
        let shortest = if has_wildcard(part) { 3 } else { 1 };
        let certain =
            |piece: &&str| spelt_out && piece.len() >= shortest && !ABBREVIATED.contains(piece);
        literals.extend(pieces.filter(certain).map(str::to_owned));
    }
    literals.sort_by_key(|literal| std::cmp::Reverse(literal.len()));
    literals
}

/// A symbol holds these as they are or, where Rust encodes them, once it is demangled.
fn non_ascii_words(name: &Name) -> impl Iterator<Item = String> {
    let is_punctuation = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_';
    let parts = name.components().filter(|part| !is_operator(part) && !part.starts_with('{'));
    let words = parts.flat_map(move |part| part.split(is_punctuation));
    words.filter(|word| !word.is_ascii()).map(str::to_owned)
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}
