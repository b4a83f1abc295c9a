//! What a glob or a function name that matches nothing was probably meant to be.

use std::collections::BTreeSet;

use crate::coverage::MeasuredFile;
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

/// The functions that have the pattern's name, whatever their parameters.
pub fn overloads<'a>(
    pattern: &Pattern,
    files: impl Iterator<Item = &'a MeasuredFile>,
) -> Vec<String> {
    let mut names = BTreeSet::new();
    for file in files {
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
    let own = own.replace('*', "");
    let mut scored: Vec<(f64, String)> = Vec::new();
    for file in files {
        for function in &file.functions {
            let raw = file.data.symbols.get(function.symbols[0] as usize).name;
            let bare = bare_name(raw);
            let mut parts = bare.rsplit("::");
            let name = parts.next().unwrap_or("");
            let extends =
                name.len().min(own.len()) > 2 && (name.contains(&own) || own.contains(name));
            let own_score = if extends && name != own { 0.55 } else { 0.0_f64 }
                .max(name_similarity(&own, name));
            if own_score >= 0.5 {
                let scope_score = scopes
                    .last()
                    .map_or(1.0, |scope| similarity(scope, parts.next().unwrap_or("")));
                let is_cpp = crate::symbol::Name::parse(raw).is_cpp();
                scored.push((
                    own_score + scope_score * 0.6,
                    if is_cpp { bare } else { function.name(&file.data) },
                ));
            }
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    scored.dedup_by(|a, b| a.1 == b.1);
    let best = scored.first().map_or(0.0, |(score, _)| *score);
    scored
        .into_iter()
        .take(MOST_NAMES)
        .filter(|(score, _)| best - score < 0.3)
        .map(|(_, name)| name)
        .collect()
}

/// Skips the edit distance where the lengths alone rule out a match.
fn name_similarity(a: &str, b: &str) -> f64 {
    if a.len().abs_diff(b.len()) * 2 > a.len().max(b.len()) { 0.0 } else { similarity(a, b) }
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
