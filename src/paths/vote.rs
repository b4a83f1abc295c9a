//! Each path votes for every pair of prefixes that would make it a file of the checkout.

use std::collections::BTreeMap;

use super::convention::{has_generated_name, is_built_or_vendored, is_dependency, without_query};
use super::index::Index;
use super::report::WrittenPath;
use crate::spelling::{file_name, is_absolute, join};

/// An ending this common (`mod.rs`, `src/index.js`) proposes no place while a rarer one can.
pub const MOST_NAMESAKES: usize = 200;
/// No real path is deeper, and each level multiplies the work.
const MOST_LEVELS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mapping {
    /// Empty, or ends in `/`.
    pub strip: String,
    /// A directory of the checkout; empty for the root.
    pub add: String,
}

impl Mapping {
    pub fn apply(&self, path: &str) -> Option<String> {
        let (start, rest) = path.split_at_checked(self.strip.len())?;
        // Windows tools change the case of directories at will.
        let is_windows = is_absolute(path) && !path.starts_with('/');
        (start == self.strip || is_windows && start.eq_ignore_ascii_case(&self.strip))
            .then(|| join(&self.add, rest))
    }
}

/// By prefix to strip and directory to add, how many paths become files.
pub type Ballot<'p> = BTreeMap<(&'p str, &'p str), usize>;

/// Every way to cut `path` into a prefix and a relative rest, the longest rest first.
pub fn cuts(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let path = without_query(path);
    let starts = std::iter::once(0)
        .chain(memchr::memchr_iter(b'/', path.as_bytes()).map(|at| at + 1))
        .take(MOST_LEVELS);
    starts
        .map(|at| path.split_at(at))
        .filter(|(_, rest)| !is_absolute(rest) && !rest.starts_with("../"))
}

/// Votes for the directories where the report is likeliest to belong, which needs no search.
pub fn at_anchors<'p>(
    paths: &[WrittenPath<'p>],
    anchors: &[&'p str],
    is_file: impl Fn(&str) -> bool,
) -> Ballot<'p> {
    let mut ballot = Ballot::new();
    for (strip, rest) in paths.iter().flat_map(|path| cuts(path.text)) {
        for &anchor in anchors {
            let fits = if anchor.is_empty() {
                is_file(rest)
            } else {
                is_file(&format!("{anchor}/{rest}"))
            };
            if fits {
                *ballot.entry((strip, anchor)).or_default() += 1;
            }
        }
    }
    ballot
}

/// Votes for any directory. `ending_in` gives the checkout's files with an ending.
pub fn by_name<'p, 'i, 'a: 'p + 'i>(
    paths: &[WrittenPath<'p>],
    ending_in: impl Fn(&str) -> &'i [&'a str],
) -> Ballot<'p> {
    let mut ballot = Ballot::new();
    let mut common = Vec::new();
    let has_namesake =
        |path: &&WrittenPath<'p>| !ending_in(file_name(without_query(path.text))).is_empty();
    for (strip, rest) in paths.iter().filter(has_namesake).flat_map(|path| cuts(path.text)) {
        let files = ending_in(rest);
        if files.len() > MOST_NAMESAKES {
            common.push((strip, rest));
            continue;
        }
        for add in files.iter().filter_map(|file| above(file, rest)) {
            *ballot.entry((strip, add)).or_default() += 1;
        }
    }
    if ballot.is_empty()
        && let Some(&(strip, rest)) = common.first()
    {
        ballot.extend(
            ending_in(rest)
                .iter()
                .filter_map(|file| above(file, rest))
                .map(|add| ((strip, add), 0)),
        );
    }
    // Common endings still count for the leading places.
    let most = ballot.values().copied().max().unwrap_or(0);
    for (&(strip, add), votes) in ballot.iter_mut().filter(|(_, votes)| **votes * 2 >= most) {
        let fits =
            |&&(own, rest): &&(&str, &str)| own == strip && !ending_in(&join(add, rest)).is_empty();
        *votes += common.iter().filter(fits).count();
    }
    ballot
}

fn above<'f>(file: &'f str, ending: &str) -> Option<&'f str> {
    file.strip_suffix(ending)?.strip_suffix('/')
}

/// The paths that a mapping leaves without a file, less those that any checkout may lack.
pub struct Strangers {
    /// In directories that the checkout has.
    pub near: usize,
    pub all: usize,
}

impl Strangers {
    pub fn of(index: &Index<'_>, mapping: &Mapping, paths: &[WrittenPath<'_>]) -> Self {
        let mut strangers = Strangers { near: 0, all: 0 };
        for path in paths.iter().map(|path| without_query(path.text)) {
            let Some(placed) = mapping.apply(path) else {
                let is_library =
                    is_dependency(path) || is_built_or_vendored(path) || path.contains("/include/");
                strangers.all +=
                    usize::from(!is_library && index.tracked_ending(file_name(path)).is_empty());
                continue;
            };
            if !index.exists(&placed)
                && !is_built_or_vendored(&placed)
                && !has_generated_name(&placed)
                && !index.is_in_submodule(&placed)
                && index.in_any_case(&placed).is_none()
            {
                strangers.all += 1;
                let directory =
                    placed.strip_suffix(file_name(&placed)).unwrap_or("").trim_end_matches('/');
                strangers.near += usize::from(index.has_directory(directory));
            }
        }
        strangers
    }

    /// Projects share names like `src/util.c`, so those are no support among many unknown files.
    pub fn outweigh(&self, votes: usize) -> bool {
        if votes == 1 { self.all > 1 } else { self.near > votes }
    }
}
