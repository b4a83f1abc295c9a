//! Finds the functions that patterns select, in one pass over the symbols for all of them.

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashMapExt};
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::MeasuredFile;
use crate::symbol::{Candidate, Fit, Pattern, bare_name};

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
}

struct Match {
    file: usize,
    function: usize,
    symbol: u32,
    fit: Fit,
}

/// For each query, what it selects, in file and line order.
pub fn select(files: &[MeasuredFile], queries: &[Query<'_>]) -> Vec<Vec<Selected>> {
    if queries.is_empty() {
        return Vec::new();
    }
    let search = Search::new(queries);
    let mut askers = vec![Vec::new(); files.len()];
    // A rule's queries share their files.
    for alike in queries.chunk_by(|a, b| std::ptr::eq(a.files, b.files)) {
        for &file in alike[0].files {
            let room = (FEW_QUERIES + 1).saturating_sub(askers[file].len());
            askers[file].extend(alike.iter().take(room).map(|query| query.pattern));
        }
    }
    let indexes = (0..files.len()).into_par_iter().with_min_len(16);
    let found: Vec<_> = indexes
        .filter(|&index| may_match(&files[index], &askers[index]))
        .flat_map_iter(|index| search.in_file(index, &files[index]))
        .collect();
    let mut matches: Vec<Vec<Match>> = queries.iter().map(|_| Vec::new()).collect();
    found.into_iter().for_each(|(query, found)| matches[query].push(found));
    matches.into_iter().map(|matches| closest(files, matches)).collect()
}

/// `askers` lists the patterns that are sought in the file, unless they are more than a few.
fn may_match(file: &MeasuredFile, askers: &[&Pattern]) -> bool {
    let is_present = |needle| file.data.symbols.may_contain(&Finder::new(needle));
    askers.len() > FEW_QUERIES
        || askers.iter().any(|pattern| pattern.needle().is_none_or(is_present))
}

struct Search<'a> {
    queries: &'a [Query<'a>],
    /// Finds the needles, so that most symbols are never compared with a pattern at all.
    needles: Option<AhoCorasick>,
    by_needle: Vec<Vec<usize>>,
    without_needle: Vec<usize>,
}

impl<'a> Search<'a> {
    fn new(queries: &'a [Query<'a>]) -> Self {
        let mut grouped = HashMap::<_, Vec<usize>>::new();
        for (index, query) in queries.iter().enumerate() {
            grouped.entry(query.pattern.needle()).or_default().push(index);
        }
        let mut without_needle = grouped.remove(&None).unwrap_or_default();
        let (needles, by_needle): (Vec<_>, Vec<_>) = grouped.into_iter().unzip();
        let needles = AhoCorasick::new(needles.into_iter().flatten()).ok();
        if needles.is_none() {
            without_needle = (0..queries.len()).collect();
        }
        Search { queries, needles, by_needle, without_needle }
    }

    fn in_file(&self, index: usize, file: &MeasuredFile) -> Vec<(usize, Match)> {
        let applies = |query: &usize| self.queries[*query].files.binary_search(&index).is_ok();
        let always: Vec<usize> = self.without_needle.iter().copied().filter(applies).collect();
        let (mut matches, mut needles) = (Vec::new(), Vec::new());
        for (function, folded) in file.functions.iter().enumerate() {
            for &symbol in &folded.symbols {
                let raw = file.data.symbols.get(symbol as usize).name;
                needles.clear();
                if let Some(finder) = &self.needles {
                    needles.extend(finder.find_overlapping_iter(raw).map(|hit| hit.pattern()));
                }
                needles.sort_unstable();
                needles.dedup();
                let hinted = needles.iter().flat_map(|needle| &self.by_needle[needle.as_usize()]);
                let candidate = Candidate::new(raw);
                for &query in hinted.filter(|query| applies(query)).chain(&always) {
                    let fit = self.queries[query].pattern.fit(&candidate);
                    matches.extend(
                        fit.map(|fit| (query, Match { file: index, function, symbol, fit })),
                    );
                }
            }
        }
        matches
    }
}

/// Among overloads of one name, keeps those that fit best: `f()` prefers the non-const `f`.
fn closest(files: &[MeasuredFile], mut matches: Vec<Match>) -> Vec<Selected> {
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
        })
        .collect()
}
