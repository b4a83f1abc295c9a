//! Finds the functions that patterns select, in one pass over the symbols for all of them.

use std::cell::LazyCell;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::{HashMap, HashMapExt};
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::MeasuredFile;
use crate::symbol::{Candidate, Fit, Name, Pattern, PatternSet, bare_name};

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

#[derive(Clone, Copy)]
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
    let of_each = queries.iter().zip(matches);
    Some(
        of_each
            .map(|(query, matches)| by_function(&closest(files, query.pattern, matches)))
            .collect(),
    )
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
        self.by_source_names(index, file, &mut matches);
        if file.has_source_functions || !is_crowded && always.is_empty() {
            self.matched.fetch_add(matches.len(), Ordering::Relaxed);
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
                    matches.extend(fit.map(|fit| {
                        (query, Match { file: index, function, symbol, fit, is_by_source: false })
                    }));
                }
            }
        }
        self.matched.fetch_add(matches.len(), Ordering::Relaxed);
        matches
    }

    /// For the functions that the reports lack, or whose names they made up.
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
            let defined = source.defined();
            for &query in askers.iter() {
                let fit = source.fit(self.queries[query].pattern, &defined);
                let symbol = folded.symbols[0];
                matches.extend(fit.map(|fit| {
                    (query, Match { file: index, function, symbol, fit, is_by_source: true })
                }));
            }
            if self.matched.load(Ordering::Relaxed) + matches.len() > self.most {
                return;
            }
        }
    }
}

impl Match {
    fn raw<'a>(&self, files: &'a [MeasuredFile]) -> &'a str {
        files[self.file].data.symbols.get(self.symbol as usize).name
    }

    fn is_of_same_function(&self, other: &Match) -> bool {
        (self.file, self.function) == (other.file, other.function)
    }

    /// Whether it is another instance of `best`'s template, or the symbol that another build gave
    /// `best`'s function, with its own `int64_t`.
    fn is_twin_of(&self, best: &Match, files: &[MeasuredFile]) -> bool {
        if !self.is_of_same_function(best) || !self.fit.is_variant_of(best.fit) {
            return false;
        }
        let (name, data) = (Name::parse(self.raw(files)), &files[self.file].data);
        if name.instance().is_empty() {
            return data.symbols.len() > data.most_symbols as usize;
        }
        name.instance() != Name::parse(best.raw(files)).instance()
    }
}

/// Among overloads of one name, keeps those that fit best: `f()` prefers the non-const `f`.
fn closest(files: &[MeasuredFile], pattern: &Pattern, mut matches: Vec<Match>) -> Vec<Match> {
    // A name that only the source has never adds to what a pattern selects by the reports' names.
    if matches.iter().any(|found| !found.is_by_source) {
        matches.retain(|found| !found.is_by_source);
    }
    if matches.iter().all(|found| found.fit == Fit::EXACT) {
        return matches;
    }
    let names: Vec<_> = matches.iter().map(|found| bare_name(found.raw(files))).collect();
    let mut best = HashMap::<&str, &Match>::new();
    for (name, found) in names.iter().zip(&matches) {
        let best = best.entry(name).or_insert(found);
        if found.fit < best.fit {
            *best = found;
        }
    }
    for (name, found) in names.iter().zip(&matches) {
        if let Some(own) = best.get(name.as_str())
            && own.fit.is_undecided_against(found.fit)
            && !own.is_of_same_function(found)
            && Name::parse(own.raw(files)) != Name::parse(found.raw(files))
        {
            best.remove(name.as_str());
        }
    }
    // Excluding the overload that is meant doesn't make the next best one stand for it.
    for file in matches.chunk_by(|a, b| a.file == b.file).map(|same| &files[same[0].file]) {
        for symbol in file.excluded.iter().flat_map(|function| function.symbols(&file.data)) {
            let Some(fit) = pattern.fit(&Candidate::new(symbol.name)) else { continue };
            let name = bare_name(symbol.name);
            if best.get(name.as_str()).is_some_and(|best| fit < best.fit) {
                best.remove(name.as_str());
            }
        }
    }
    let is_kept = |(name, found): &(&String, &Match)| {
        let best = best.get(name.as_str());
        best.is_some_and(|best| found.fit == best.fit || found.is_twin_of(best, files))
    };
    names.iter().zip(&matches).filter(is_kept).map(|(_, found)| *found).collect()
}

fn by_function(matches: &[Match]) -> Vec<Selected> {
    matches
        .chunk_by(Match::is_of_same_function)
        .map(|same| Selected {
            file: same[0].file,
            function: same[0].function,
            symbols: same.iter().map(|found| found.symbol).collect(),
            is_by_source: same[0].is_by_source,
        })
        .collect()
}
