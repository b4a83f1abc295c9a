//! What a glob or a function name that matches nothing was probably meant to be.

use std::collections::BTreeSet;

use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::coverage::{Function, MeasuredFile};
use crate::policy::{Glob, GlobIndex};
use crate::symbol::{Candidate, Pattern, bare_name};
use crate::wording::{nearest, similarity};

const MOST_NAMES: usize = 3;
const MOST_OVERLOADS: usize = 10;

/// A glob like this one that does match.
pub fn nearest_glob(glob: &Glob, index: &GlobIndex<'_>) -> Option<String> {
    let matches =
        |text: &String| Glob::parse(text).is_ok_and(|glob| !index.matching(&glob).is_empty());
    let text = glob.as_str().replace('\\', "/");
    let parts: Vec<&str> = text.split('/').collect();
    let literal = parts
        .iter()
        .take_while(|part| !part.is_empty() && !part.contains(['*', '?', '[', '{']))
        .count();
    let (start, tail) = (parts[..literal].join("/"), &parts[literal..]);
    let with_tail = |start: &str| {
        std::iter::once(start).chain(tail.iter().copied()).collect::<Vec<_>>().join("/")
    };

    let deeper = [
        text.clone(),
        text.strip_suffix("/*").map_or(text.clone(), |directory| format!("{directory}/**")),
        format!("**/{text}"),
        format!("**/{}/**", text.trim_end_matches('/')),
        text.replacen("/*", "/**/*", 1),
    ];
    deeper.into_iter().find(matches).or_else(|| {
        let prefixes = index.paths().iter().flat_map(|path| {
            path.match_indices('/')
                .map(|(at, _)| &path[..at])
                .chain(tail.is_empty().then_some(*path))
        });
        let prefixes: BTreeSet<&str> = prefixes.filter(|_| literal > 0).collect();
        let meant = nearest(&start, prefixes)?;
        [with_tail(meant), format!("{meant}/**")].into_iter().find(matches)
    })
}

fn holding<'a>(
    needle: &Finder<'_>,
    files: impl Iterator<Item = &'a MeasuredFile>,
) -> Vec<&'a MeasuredFile> {
    let files = Vec::from_iter(files).into_par_iter().with_min_len(256);
    files.filter(|file| file.data.symbols.may_contain(needle)).collect()
}

/// The functions that have the pattern's name, whatever their parameters.
pub fn overloads<'a>(
    pattern: &Pattern,
    files: impl Iterator<Item = &'a MeasuredFile>,
) -> Vec<String> {
    let mut names = BTreeSet::new();
    let needle = Finder::new(pattern.needle().unwrap_or(""));
    for file in holding(&needle, files) {
        let symbols = file.functions.iter().flat_map(|function| function.symbols(&file.data));
        let named = symbols.filter(|symbol| pattern.names(&Candidate::new(symbol.name)));
        names.extend(named.map(|symbol| crate::symbol::Name::parse(symbol.name).to_string()));
    }
    names.into_iter().take(MOST_OVERLOADS).collect()
}

/// The qualified names most like the pattern, best first.
pub fn nearest_functions<'a>(
    pattern: &Pattern,
    files: impl Iterator<Item = &'a MeasuredFile>,
) -> Vec<String> {
    let wanted = pattern.components();
    let Some((own, scopes)) = wanted.split_last() else { return Vec::new() };
    // With wildcards, half of all names are near; only those that share its fixed part are of use.
    let needle = Finder::new(pattern.needle().filter(|_| own.contains('*')).unwrap_or(""));
    let own = own.replace('*', "");
    let score = |(file, function): (&'a MeasuredFile, &'a Function)| {
        let raw = match &function.in_source {
            Some(source) => &source.name,
            None => file.data.symbols.get(function.symbols[0] as usize).name,
        };
        let bare = needle.find(raw.as_bytes()).map(|_| bare_name(raw))?;
        let mut parts = bare.rsplit("::");
        let name = parts.next().unwrap_or("");
        let extends = name.len().min(own.len()) > 2
            && name != own
            && (name.contains(&own) || own.contains(name));
        let own_score = Some(name_similarity(&own, name).max(if extends { 0.55 } else { 0.0 }))
            .filter(|score| *score >= 0.5)?;
        let scope_score =
            scopes.last().map_or(1.0, |scope| similarity(scope, parts.next().unwrap_or("")));
        Some((own_score + scope_score * 0.6, bare, file, function))
    };
    let functions: Vec<_> = holding(&needle, files)
        .into_iter()
        .flat_map(|file| file.functions.iter().map(move |function| (file, function)))
        .collect();
    let mut scored: Vec<_> =
        functions.into_par_iter().with_min_len(1024).filter_map(score).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    scored.dedup_by(|a, b| a.1 == b.1);
    let best = scored.first().map_or(0.0, |first| first.0);
    let spelling = |(_, bare, file, function): (f64, String, &MeasuredFile, &Function)| {
        let is_cpp = function.in_source.is_none()
            && function
                .symbols(&file.data)
                .all(|symbol| crate::symbol::Name::parse(symbol.name).is_cpp());
        if is_cpp { bare } else { function.name(&file.data) }
    };
    scored.into_iter().take(MOST_NAMES).filter(|near| best - near.0 < 0.3).map(spelling).collect()
}

/// Skips the edit distance where the lengths, or the letters that only one has, rule out a match.
fn name_similarity(a: &str, b: &str) -> f64 {
    let letters = |text: &str| text.bytes().fold(0_u32, |set, byte| set | 1 << (byte % 32));
    let strangers =
        (letters(a) & !letters(b)).count_ones().max((letters(b) & !letters(a)).count_ones());
    if a.len().abs_diff(b.len()).max(strangers as usize) * 2 > a.len().max(b.len()) {
        0.0
    } else {
        similarity(a, b)
    }
}

/// What to say of a pattern that selects nothing: its overloads, else the nearest names.
pub fn similar_functions<'a>(
    pattern: &Pattern,
    files: impl Iterator<Item = &'a MeasuredFile> + Clone,
) -> Option<String> {
    let (lead, names) = match overloads(pattern, files.clone()) {
        names if names.is_empty() => ("the nearest names", nearest_functions(pattern, files)),
        names => ("the name exists, but none of its overloads fits", names),
    };
    (!names.is_empty())
        .then(|| format!("{lead}: {}", crate::wording::listed(&names, MOST_OVERLOADS)))
}
