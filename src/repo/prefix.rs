//! Infers, from a report's paths as a whole, the prefix to strip and the one to add.
//!
//! Each path votes for every pair of prefixes that would make it a file of the checkout.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::Checkout;
use super::checkout::unreadable_directory;
use super::spelling::{is_absolute, is_dependency, join};
use crate::diagnostic::{Error, Result};

/// A name this common (`mod.rs`, `index.js`) says nothing about where its report belongs.
const MOST_NAMESAKES: usize = 200;
/// For more paths than this, git's listing is quicker than a `stat` of each.
const MOST_PATHS_PROBED: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mapping {
    /// Empty, or ends in `/`.
    pub strip: String,
    /// A directory of the checkout; empty for the root.
    pub add: String,
}

impl Mapping {
    pub fn apply(&self, path: &str) -> Option<String> {
        Some(join(&self.add, path.strip_prefix(&self.strip)?))
    }
}

#[derive(Default)]
pub struct Inference {
    /// More than one means that the paths can't tell them apart.
    pub best: Vec<Mapping>,
    /// Another absolute prefix that also holds files named like the project's.
    pub rival: Option<String>,
}

#[derive(Clone, Copy, Default)]
struct Votes {
    files: usize,
    tracked: usize,
}

type Ballot<'p> = BTreeMap<(&'p str, &'p str), Votes>;
type ByName<'a> = HashMap<&'a str, Vec<&'a str>>;

/// The checkout's files, indexed for voting.
///
/// What can't be read counts as empty here, so no answer holds unless `check_complete` passes.
pub struct Index<'a> {
    pub checkout: &'a Checkout,
    tracked: OnceLock<ByName<'a>>,
    untracked: OnceLock<ByName<'a>>,
    first_failure: OnceLock<Error>,
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_listed(sorted: &[String], path: &str) -> bool {
    sorted.binary_search_by(|listed| listed.as_str().cmp(path)).is_ok()
}

fn by_name(paths: &[String]) -> ByName<'_> {
    let mut index = ByName::default();
    paths.iter().for_each(|path| index.entry(file_name(path)).or_default().push(path));
    index
}

/// Every way to cut `path` into a prefix and a relative rest.
fn cuts(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1));
    let relative = |(_, rest): &(&str, &str)| !is_absolute(rest) && !rest.starts_with("../");
    starts.map(|at| path.split_at(at)).filter(relative)
}

impl<'a> Index<'a> {
    pub fn new(checkout: &'a Checkout) -> Self {
        Index {
            checkout,
            tracked: OnceLock::new(),
            untracked: OnceLock::new(),
            first_failure: OnceLock::new(),
        }
    }

    /// Fails if any answer so far needed something that could not be read.
    pub fn check_complete(&self) -> Result<()> {
        self.first_failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Keeps the error for `check_complete`.
    pub fn or_empty<T: Default>(&self, read: Result<T>) -> T {
        read.unwrap_or_else(|error| {
            self.first_failure.get_or_init(|| error);
            T::default()
        })
    }

    fn is_tracked(&self, path: &str) -> bool {
        is_listed(self.or_empty(self.checkout.tracked()), path)
    }

    pub fn exists(&self, path: &str) -> bool {
        if is_absolute(path) || path.starts_with("../") {
            return false;
        }
        match self.checkout.tracked_if_listed() {
            Some(tracked) => is_listed(tracked, path) || self.checkout.has_file(path),
            None => self.checkout.has_file(path) || self.is_tracked(path),
        }
    }

    fn namesakes(&self, path: &str, tracked: bool) -> &[&'a str] {
        let index = match tracked {
            true => self.tracked.get_or_init(|| by_name(self.or_empty(self.checkout.tracked()))),
            false => {
                self.untracked.get_or_init(|| by_name(self.or_empty(self.checkout.untracked())))
            }
        };
        index.get(file_name(path)).map_or(&[], Vec::as_slice)
    }

    /// The checkout's files with this one's name: the tracked ones, else the untracked.
    pub fn files_named(&self, path: &str) -> &[&'a str] {
        Some(self.namesakes(path, true))
            .filter(|files| !files.is_empty())
            .unwrap_or_else(|| self.namesakes(path, false))
    }

    /// `paths` are all absolute or all relative. `home` is the report's directory in the checkout.
    pub fn infer(&self, paths: &[&str], home: Option<&str>) -> Inference {
        if paths.is_empty() {
            return Inference::default();
        }
        let anchors = anchors(home);
        if self.fit_only_as_written(paths, &anchors) {
            let unchanged = Mapping { strip: String::new(), add: String::new() };
            return Inference { best: vec![unchanged], rival: None };
        }
        let mut ballot = self.vote_from_anchors(paths, &anchors, |path| self.is_tracked(path));
        let explains_all = |((strip, _), votes): (&(&str, &str), &Votes)| {
            votes.files == paths.len() && (strip.is_empty() || is_absolute(strip))
        };
        if !ballot.iter().any(explains_all) {
            self.vote_by_name(paths, &anchors, true, &mut ballot);
        }
        if ballot.is_empty() {
            self.vote_by_name(paths, &anchors, false, &mut ballot);
        }
        ballot.retain(|&(strip, add), votes| {
            self.is_credible(paths, strip, anchors.contains(&add), votes.files)
        });
        let mut inference = self.elect(&ballot, &anchors, home.unwrap_or(""));
        self.widen(&mut inference, paths, &ballot);
        inference
    }

    /// Whether the disk alone settles it, so that git isn't needed.
    fn fit_only_as_written(&self, paths: &[&str], anchors: &[&str]) -> bool {
        if paths.len() > MOST_PATHS_PROBED && self.checkout.tracked().is_ok() {
            return false;
        }
        if is_absolute(paths[0]) || !self.checkout.has_file(paths[0]) {
            return false;
        }
        let mut ballot = self.vote_from_anchors(paths, anchors, |_| false);
        ballot.retain(|_, votes| votes.files == paths.len());
        ballot.keys().eq([&("", "")])
    }

    fn entry_names(&self, directory: &str) -> Result<HashSet<String>> {
        let directory = self.checkout.root().join(directory);
        let unreadable = |cause| unreadable_directory(&directory, &cause);
        let mut names = HashSet::default();
        for entry in std::fs::read_dir(&directory).map_err(unreadable)? {
            names.insert(entry.map_err(unreadable)?.file_name().to_string_lossy().into());
        }
        Ok(names)
    }

    fn vote_from_anchors<'p>(
        &self,
        paths: &[&'p str],
        anchors: &[&'p str],
        is_tracked: impl Fn(&str) -> bool,
    ) -> Ballot<'p> {
        let mut ballot = Ballot::new();
        for &anchor in anchors {
            // One listing spares a `stat` for nearly every cut.
            let names = self.or_empty(self.entry_names(anchor));
            for (strip, rest) in paths.iter().flat_map(|path| cuts(path)) {
                if !names.contains(rest.split('/').next().unwrap_or(rest)) {
                    continue;
                }
                let candidate = join(anchor, rest);
                let tracked = is_tracked(&candidate);
                if tracked || self.checkout.has_file(&candidate) {
                    let votes = ballot.entry((strip, anchor)).or_default();
                    votes.files += 1;
                    votes.tracked += usize::from(tracked);
                }
            }
        }
        ballot
    }

    fn vote_by_name<'p>(
        &self,
        paths: &[&'p str],
        anchors: &[&str],
        tracked: bool,
        ballot: &mut Ballot<'p>,
    ) where
        'a: 'p,
    {
        for path in paths {
            let namesakes = self.namesakes(path, tracked);
            for file in namesakes.iter().filter(|_| namesakes.len() <= MOST_NAMESAKES) {
                let under = |rest| file.strip_suffix(rest)?.strip_suffix('/');
                for (strip, add) in
                    cuts(path).filter_map(|(strip, rest)| Some((strip, under(rest)?)))
                {
                    if !anchors.contains(&add) {
                        let votes = ballot.entry((strip, add)).or_default();
                        votes.files += 1;
                        votes.tracked += usize::from(tracked);
                    }
                }
            }
        }
    }

    /// A vendored copy under `_deps/` can outvote the project around it, whose files would then be lost.
    fn widen(&self, inference: &mut Inference, paths: &[&str], ballot: &Ballot<'_>) {
        let [inner] = &mut inference.best[..] else { return };
        let encloses = |(strip, add): &&(&str, &str)| {
            is_absolute(strip)
                && *add == inner.add
                && *strip != inner.strip
                && inner.strip.starts_with(strip)
        };
        for (strip, add) in ballot.keys().filter(encloses) {
            let outside = paths.iter().filter(|path| !path.starts_with(&inner.strip));
            let lost = outside
                .filter_map(|path| path.strip_prefix(strip))
                .filter(|rest| self.exists(&join(add, rest)))
                .count();
            if lost * 2 >= ballot[&(&*inner.strip, *add)].files {
                inner.strip = (*strip).to_owned();
                return;
            } else if lost > 0 {
                inference.rival = Some((*strip).to_owned());
            }
        }
    }

    /// A stray `main.c` in common must not pull a foreign report into the checkout.
    fn is_credible(&self, paths: &[&str], strip: &str, anchored: bool, votes: usize) -> bool {
        let most = votes * 2 > paths.len();
        let named = strip.trim_start_matches("../");
        match (anchored, named.is_empty(), is_absolute(strip)) {
            (true, true, _) | (true, _, true) => true,
            (false, true, _) => votes * 2 >= paths.len() || votes > 1 && votes * 4 >= paths.len(),
            (true, false, false) => {
                let top = named.split('/').next().unwrap_or(named);
                most && (votes > 1 || !self.checkout.root().join(top).is_dir())
            }
            (false, false, _) => {
                let keeps_directory =
                    |path: &&str| path.strip_prefix(strip).is_some_and(|rest| rest.contains('/'));
                most && (votes > 1 || paths.iter().any(keeps_directory))
            }
        }
    }

    fn elect(&self, ballot: &Ballot<'_>, anchors: &[&str], home: &str) -> Inference {
        let root_name = self.checkout.root().file_name().unwrap_or_default().to_string_lossy();
        let mut best = maxima(ballot.keys().copied().collect(), |key @ (strip, add)| {
            let Votes { files, tracked } = ballot[key];
            (add.is_empty() && is_runner_workspace(strip), files, tracked, !is_dependency(strip))
        });
        // Where one prefix extends another, the shorter leaves more of the path matched.
        let strips: Vec<_> = best.iter().map(|(strip, _)| *strip).collect();
        best.retain(|(strip, _)| {
            !strips.iter().any(|other| other != strip && strip.starts_with(other))
        });
        let best = maxima(best, |(strip, add)| {
            let shared = add.split('/').zip(home.split('/')).take_while(|(a, b)| a == b).count();
            let anchor = anchors.iter().position(|anchor| anchor == add).map(Reverse);
            (file_name(strip.trim_end_matches('/')) == root_name, anchor, shared)
        });
        let rival = best.first().and_then(|(chosen, _)| {
            let apart = |strip: &str| !strip.starts_with(chosen) && !chosen.starts_with(strip);
            let others = ballot.iter().filter(|((strip, _), _)| {
                is_absolute(strip) && apart(strip) && !is_dependency(strip)
            });
            let rival =
                others.max_by_key(|((strip, _), votes)| (votes.files, Reverse(strip.len())));
            rival.map(|((strip, _), _)| (*strip).to_owned())
        });
        let owned = |(strip, add): (&str, &str)| Mapping { strip: strip.into(), add: add.into() };
        Inference { best: best.into_iter().map(owned).collect(), rival }
    }
}

pub fn maxima<T, K: Ord>(mut items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let highest = items.iter().map(&key).max();
    items.retain(|item| Some(key(item)) == highest);
    items
}

/// The report's own directory and its ancestors, nearest first, ending with the root.
fn anchors(home: Option<&str>) -> Vec<&str> {
    let home = home.filter(|home| !home.is_empty());
    let ancestors = std::iter::successors(home, |path| Some(path.rsplit_once('/')?.0));
    ancestors.chain([""]).collect()
}

/// GitHub's runners check out to `…/work/NAME/NAME/`.
fn is_runner_workspace(prefix: &str) -> bool {
    let mut parts = prefix.trim_end_matches('/').rsplit('/');
    let (name, outer, work) = (parts.next(), parts.next(), parts.next());
    name == outer && matches!(work, Some("work" | "_work" | "__w" | "a"))
}

#[cfg(test)]
mod tests;
