//! Finds the functions that patterns select, in one pass over the symbols for all of them.

use std::cell::LazyCell;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::{HashMap, HashMapExt};
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::MeasuredFile;
use crate::symbol::{Candidate, Fit, Pattern, PatternSet, bare_name};

/// Up to this many, a search of a file's names for each needle beats one search for them all.
const FEW_QUERIES: usize = 32;

pub struct Query<'a> {
    pub pattern: &'a Pattern,
    /// The indexes of the files to search, sorted.
    pub files: &'a [usize],
}

/// A function, and those of its symbols that the pattern names.
#[derive(Clone, Debug, PartialEq)]
pub struct Selected {
    pub file: usize,
    pub function: usize,
    pub symbols: Vec<u32>,
    /// By a name that only the source has.
    pub is_by_source: bool,
}

struct Match {
    file: usize,
    function: usize,
    symbol: u32,
    fit: Fit,
    is_by_source: bool,
}

/// For each query, what it selects, in file and line order.
pub fn select(files: &[MeasuredFile], queries: &[Query<'_>]) -> Vec<Vec<Selected>> {
    select_at_most(usize::MAX, files, queries).unwrap_or_default()
}

/// `None` if the queries together match more than `most` symbols.
pub fn select_at_most(
    most: usize,
    files: &[MeasuredFile],
    queries: &[Query<'_>],
) -> Option<Vec<Vec<Selected>>> {
    if queries.is_empty() {
        return Some(Vec::new());
    }
    let askers = askers(files.len(), queries);
    let mut patterns = Vec::new();
    if askers.iter().any(|askers| askers.len() > FEW_QUERIES) {
        patterns.extend(queries.iter().map(|query| query.pattern));
    }
    let needles = queries.iter().map(|query| query.pattern.needle().map(Finder::new)).collect();
    let search = Search {
        queries,
        needles,
        most,
        matched: AtomicUsize::new(0),
        patterns: PatternSet::new(&patterns),
    };
    let indexes = (0..files.len()).into_par_iter().with_min_len(16);
    let found: Vec<_> = indexes
        .flat_map_iter(|index| search.in_file(index, &files[index], &askers[index]))
        .collect();
    if search.matched.into_inner() > most {
        return None;
    }
    let mut matches: Vec<Vec<Match>> = queries.iter().map(|_| Vec::new()).collect();
    found.into_iter().for_each(|(query, found)| matches[query].push(found));
    Some(matches.into_iter().map(|matches| closest(files, matches)).collect())
}

/// For each file, the queries that search it; of more than a few, only enough to show that.
fn askers(files: usize, queries: &[Query<'_>]) -> Vec<Vec<usize>> {
    // A rule's queries share their files.
    let mut by_files = HashMap::<*const [usize], Vec<usize>>::new();
    for (index, query) in queries.iter().enumerate() {
        by_files.entry(query.files).or_default().push(index);
    }
    let mut askers = vec![Vec::new(); files];
    for alike in by_files.values() {
        for &file in queries[alike[0]].files {
            let room = (FEW_QUERIES + 1).saturating_sub(askers[file].len());
            askers[file].extend(alike.iter().take(room));
        }
    }
    askers
}

struct Search<'a> {
    queries: &'a [Query<'a>],
    /// For each query.
    needles: Vec<Option<Finder<'a>>>,
    /// Empty if no file has more than a few askers.
    patterns: PatternSet,
    /// How many matches there are so far, and after how many the search gives up.
    matched: AtomicUsize,
    most: usize,
}

impl Search<'_> {
    fn in_file(&self, index: usize, file: &MeasuredFile, askers: &[usize]) -> Vec<(usize, Match)> {
        let applies = |query: &usize| self.queries[*query].files.binary_search(&index).is_ok();
        let may_match = |query: &usize| {
            let needle = self.needles[*query].as_ref();
            needle.is_none_or(|needle| file.data.symbols.may_contain(needle))
        };
        let is_crowded = askers.len() > FEW_QUERIES;
        let always: Vec<usize> = if is_crowded {
            self.patterns.unconditional().iter().copied().filter(applies).collect()
        } else {
            askers.iter().copied().filter(may_match).collect()
        };
        let mut matches = Vec::new();
        if !file.has_source_functions {
            self.by_source_names(index, file, &mut matches);
        }
        if !is_crowded && always.is_empty() && matches.is_empty() {
            return matches;
        }
        for (function, folded) in file.functions.iter().enumerate() {
            for &symbol in &folded.symbols {
                if self.matched.load(Ordering::Relaxed) + matches.len() > self.most {
                    break;
                }
                let candidate = Candidate::new(file.data.symbols.get(symbol as usize).name);
                let hinted =
                    if is_crowded { self.patterns.may_fit(&candidate) } else { Vec::new() };
                for &query in hinted.iter().filter(|query| applies(query)).chain(&always) {
                    let fit = self.queries[query].pattern.fit(&candidate);
                    let is_by_source = file.has_source_functions;
                    matches.extend(fit.map(|fit| {
                        (query, Match { file: index, function, symbol, fit, is_by_source })
                    }));
                }
            }
        }
        self.matched.fetch_add(matches.len(), Ordering::Relaxed);
        matches
    }

    /// For the functions whose names the reports made up.
    fn by_source_names(
        &self,
        index: usize,
        file: &MeasuredFile,
        matches: &mut Vec<(usize, Match)>,
    ) {
        let searches = |query: &usize| self.queries[*query].files.binary_search(&index).is_ok();
        let askers = LazyCell::new(|| Vec::from_iter((0..self.queries.len()).filter(searches)));
        for (function, folded) in file.functions.iter().enumerate() {
            let Some(source) = &folded.in_source else { continue };
            let candidate = Candidate::new(&source.name);
            for &query in askers.iter() {
                let fit = source.fit(self.queries[query].pattern, &candidate);
                let symbol = folded.symbols[0];
                matches.extend(fit.map(|fit| {
                    (query, Match { file: index, function, symbol, fit, is_by_source: true })
                }));
            }
            if matches.len() > self.most {
                return;
            }
        }
    }
}

/// Among overloads of one name, keeps those that fit best: `f()` prefers the non-const `f`.
fn closest(files: &[MeasuredFile], mut matches: Vec<Match>) -> Vec<Selected> {
    // What a pattern selects in the reports never depends on whether the sources are there.
    if matches.iter().any(|found| !found.is_by_source) {
        matches.retain(|found| !found.is_by_source);
    }
    if matches.iter().any(|found| found.fit != matches[0].fit) {
        let name = |found: &Match| {
            bare_name(files[found.file].data.symbols.get(found.symbol as usize).name)
        };
        let mut best = HashMap::<String, Fit>::new();
        for found in &matches {
            let fit = best.entry(name(found)).or_insert(found.fit);
            *fit = found.fit.min(*fit);
        }
        matches.retain(|found| best[&name(found)] == found.fit);
    }
    let by_function = matches.chunk_by(|a, b| (a.file, a.function) == (b.file, b.function));
    by_function
        .map(|same| Selected {
            file: same[0].file,
            function: same[0].function,
            symbols: same.iter().map(|found| found.symbol).collect(),
            is_by_source: same[0].is_by_source,
        })
        .collect()
}
