//! Infers, from a report's paths as a whole, the prefix to strip and the directory to add.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::convention::{
    is_container_directory, is_dependency, is_generic_directory, is_runner_workspace,
};
use super::index::Index;
use super::report::{Hint, Origin, WrittenPath};
use super::vote::{self, Ballot, Mapping, Strangers};
use crate::spelling::{file_name, is_absolute, is_under, join};

/// A larger report doesn't fit a second place by chance, so none is looked for or measured.
const MOST_PATHS_IN_A_TIE: usize = 200;
/// Weighing a candidate reads every path.
const MOST_CANDIDATES: usize = 1000;

#[derive(Default)]
pub struct Election {
    /// More than one means that nothing tells them apart.
    pub best: Vec<Mapping>,
    pub votes: usize,
    pub hint: Option<Hint>,
    /// Those that fit as well, and lost only because the root is the default.
    pub runners_up: Vec<Mapping>,
    /// Whether several fitted as many paths, so that the disk alone didn't settle it.
    pub was_tied: bool,
    /// With no winner: one that fits some paths, but too few.
    pub unsupported: Option<Mapping>,
}

pub struct Electorate<'a, 't> {
    pub index: &'a Index<'t>,
    pub origin: &'a Origin<'a>,
    /// All absolute, or all relative.
    pub paths: &'a [WrittenPath<'a>],
    /// Whether another of the report's paths is at this file already.
    pub is_taken: &'a dyn Fn(&str) -> bool,
    /// Set once the paths' last lines have a say.
    pub weighed_lengths: &'a Cell<bool>,
}

impl<'a> Electorate<'a, '_> {
    pub fn elect(&self) -> Election {
        if self.paths.is_empty() {
            return Election::default();
        }
        let anchors = self.anchors();
        let ballot = self.ballot(&anchors);
        let mut election = Election::default();
        let mut candidates: Vec<_> = ballot.iter().map(|(key, votes)| (*key, *votes)).collect();
        let rank = |&((strip, add), votes): &((&str, &str), usize)| {
            (add.is_empty() && is_runner_workspace(strip), votes)
        };
        candidates.sort_by_key(|candidate| Reverse(rank(candidate)));
        candidates.truncate(MOST_CANDIDATES);
        for equals in candidates.chunk_by(|a, b| rank(a) == rank(b)) {
            // A place that is too far-fetched to win alone still makes a tie.
            let is_plausible = |&&((strip, add), votes): &&((&str, &str), usize)| {
                self.is_plausible(strip, anchors.contains(&add), votes)
            };
            let strips: BTreeSet<&str> =
                equals.iter().filter(is_plausible).map(|((strip, _), _)| *strip).collect();
            for &((strip, add), votes) in
                equals.iter().filter(|((strip, _), _)| strips.contains(strip))
            {
                let mapping = Mapping { strip: strip.to_owned(), add: add.to_owned() };
                if self.is_supported(&mapping, votes) {
                    election.best.push(mapping);
                } else {
                    election.unsupported.get_or_insert(mapping);
                }
            }
            if !election.best.is_empty() {
                (election.votes, election.unsupported) = (equals[0].1, None);
                break;
            }
        }
        if election.best.len() > 1 {
            election.was_tied = true;
            self.break_tie(&mut election, &anchors);
        }
        if let [only] = &mut election.best[..] {
            self.widen(only, election.votes, &ballot);
        }
        election
    }

    /// The directories that the report's own place suggests, likeliest first, ending with the root.
    fn anchors(&self) -> Vec<&'a str> {
        let home = self.origin.home().unwrap_or("");
        let ends = || std::iter::once(home.len()).chain(home.rmatch_indices('/').map(|(at, _)| at));
        let mut anchors = Vec::from_iter(self.origin.directions.root.as_deref());
        anchors.extend(ends().map(|end| &home[..end]));
        // `coverage/packages/web/` mirrors `packages/web/`.
        for start in home.match_indices('/').map(|(at, _)| at + 1) {
            let mirrors = ends().filter(|&end| end > start).map(|end| &home[start..end]);
            anchors.extend(mirrors.filter(|mirror| self.index.has_directory(mirror)));
        }
        anchors.push("");
        let mut seen = foldhash::HashSet::default();
        anchors.retain(|anchor| seen.insert(*anchor));
        anchors
    }

    fn ballot(&self, anchors: &[&'a str]) -> Ballot<'a> {
        let (index, paths) = (self.index, self.paths);
        let mut ballot = vote::at_anchors(paths, anchors, |path| index.exists(path));
        let is_settled = |(&(strip, add), &votes): (&(&str, &str), &usize)| {
            let is_sure = !add.is_empty() || paths.len() > MOST_PATHS_IN_A_TIE;
            votes == paths.len() && (strip.is_empty() || is_absolute(strip)) && is_sure
        };
        if ballot.iter().any(is_settled) {
            return ballot;
        }
        let mut elsewhere = self.named_among_many();
        if elsewhere.is_empty() {
            elsewhere = vote::by_name(paths, |ending| index.tracked_ending(ending));
        }
        if ballot.is_empty() && elsewhere.is_empty() {
            elsewhere = vote::by_name(paths, |ending| index.untracked_ending(ending));
        }
        ballot.extend(elsewhere.into_iter().filter(|((_, add), _)| !anchors.contains(add)));
        if ballot.is_empty() {
            return vote::at_anchors(paths, anchors, |path| index.in_any_case(path).is_some());
        }
        ballot
    }

    /// Where hundreds of packages have the report's every path, those that its own path names.
    /// Weighing them all for each report would be quadratic.
    fn named_among_many(&self) -> Ballot<'a> {
        let mut ballot = Ballot::new();
        let first = self.paths[0].text;
        let mut cuts = vote::cuts(first)
            .map(|(strip, rest)| (strip, rest, self.index.tracked_ending(rest).len()));
        let Some((strip, rest, namesakes)) = cuts.find(|(_, _, namesakes)| *namesakes > 0) else {
            return ballot;
        };
        if namesakes <= vote::MOST_NAMESAKES {
            return ballot;
        }
        for name in names_in(self.origin.path.unwrap_or(self.origin.name)) {
            for file in self.index.tracked_ending(&format!("{name}/{rest}")) {
                let add = &file[..file.len() - rest.len() - 1];
                let fits = |path: &WrittenPath<'_>| {
                    path.text
                        .strip_prefix(strip)
                        .is_some_and(|rest| self.index.is_tracked(&join(add, rest)))
                };
                if affinity(self.origin, add).0 > 0 && self.paths.iter().all(fits) {
                    ballot.insert((strip, add), self.paths.len());
                }
            }
        }
        ballot
    }

    /// The less of a path that matches, and the further from an anchor, the more paths must agree.
    fn is_plausible(&self, strip: &str, is_anchored: bool, votes: usize) -> bool {
        let (count, named) = (self.paths.len(), strip.trim_start_matches("../"));
        let is_majority = votes * 2 > count;
        if is_anchored && (named.is_empty() || is_absolute(strip)) {
            true
        } else if named.is_empty() {
            votes * 2 >= count || votes > 1 && votes * 4 >= count
        } else if is_anchored {
            is_majority
                && (votes > 1
                    || !self.index.has_directory(named.split('/').next().unwrap_or(named)))
        } else {
            let keeps_directory = |path: &WrittenPath<'_>| {
                path.text.strip_prefix(strip).is_some_and(|rest| rest.contains('/'))
            };
            is_majority && (votes > 1 || self.paths.iter().any(keeps_directory))
        }
    }

    fn is_supported(&self, mapping: &Mapping, votes: usize) -> bool {
        let is_directed = self.origin.directions.root.as_ref() == Some(&mapping.add);
        votes + 1 >= self.paths.len()
            || is_directed
            || mapping.add.is_empty() && self.names_the_checkout(&mapping.strip)
            || !Strangers::of(self.index, mapping, self.paths).outweigh(votes)
    }

    fn names_the_checkout(&self, strip: &str) -> bool {
        let name = |prefix| file_name(str::trim_end_matches(prefix, '/'));
        is_absolute(strip) && name(strip) == name(self.index.tree.prefix())
    }

    fn files(&self, mapping: &Mapping) -> impl Iterator<Item = (String, u32)> {
        self.paths.iter().filter_map(|path| Some((mapping.apply(path.text)?, path.last_line)))
    }

    fn break_tie(&self, election: &mut Election, anchors: &[&str]) {
        let best = &mut election.best;
        if let Some(root) = &self.origin.directions.root {
            keep_highest(best, |mapping| {
                self.files(mapping).any(|(file, _)| is_under(&file, root))
            });
        }
        keep_highest(best, |mapping| {
            let tracked =
                self.files(mapping).filter(|(file, _)| self.index.is_tracked(file)).count();
            (tracked, !is_dependency(&mapping.strip))
        });
        keep_longest_matches(best);
        keep_highest(best, |mapping| self.names_the_checkout(&mapping.strip));
        keep_highest(best, |mapping| !self.files(mapping).any(|(file, _)| (self.is_taken)(&file)));
        if best.len() == 1 {
            return;
        }
        let nearness = |mapping: &Mapping| {
            anchors
                .iter()
                .position(|anchor| !anchor.is_empty() && *anchor == mapping.add)
                .map(Reverse)
        };
        if best.iter().any(|mapping| nearness(mapping).is_some()) {
            keep_highest(best, nearness);
            election.hint = Some(Hint::ReportDirectory);
        } else if best.iter().any(|mapping| mapping.add.is_empty()) {
            self.break_tie_with_root(election);
        } else {
            keep_highest(best, |mapping| affinity(self.origin, &mapping.add));
            election.hint = Some(Hint::ReportName);
            if best.len() > 1 {
                keep_highest(best, |mapping| self.has_room(mapping));
                election.hint = Some(Hint::Length);
            }
        }
    }

    /// The root is the default, and a hint against it only makes the report ambiguous: files that
    /// are too short may as well mean that the report is old.
    fn break_tie_with_root(&self, election: &mut Election) {
        let (at_root, mut others): (Vec<_>, Vec<_>) =
            election.best.drain(..).partition(|mapping| mapping.add.is_empty());
        others.retain(|mapping| self.has_room(mapping));
        let root_has_room =
            others.is_empty() || at_root.iter().any(|mapping| self.has_room(mapping));
        let is_named = |mapping: &Mapping| affinity(self.origin, &mapping.add).0 > 0;
        if !others.iter().any(is_named) && root_has_room {
            (election.best, election.runners_up) = (at_root, others);
            return;
        }
        keep_highest(&mut others, |mapping| affinity(self.origin, &mapping.add));
        if !root_has_room && others.iter().all(is_named) {
            (election.best, election.hint) = (others, Some(Hint::ReportName));
        } else {
            election.best = [others, at_root].concat();
        }
    }

    fn has_room(&self, mapping: &Mapping) -> bool {
        self.weighed_lengths.set(true);
        self.files(mapping)
            .take(MOST_PATHS_IN_A_TIE)
            .all(|(file, last_line)| self.index.has_room_for(&file, last_line))
    }

    /// A vendored copy under `_deps/` can outvote the project around it, whose files would then be lost.
    fn widen(&self, inner: &mut Mapping, votes: usize, ballot: &Ballot<'_>) {
        for &(strip, add) in ballot.keys() {
            if !is_absolute(strip)
                || add != inner.add
                || strip == inner.strip
                || !inner.strip.starts_with(strip)
            {
                continue;
            }
            let outside = self.paths.iter().filter(|path| !path.text.starts_with(&inner.strip));
            let lost = outside
                .filter_map(|path| path.text.strip_prefix(strip))
                .filter(|rest| self.index.exists(&join(add, rest)));
            if lost.count() * 2 >= votes {
                inner.strip = strip.to_owned();
                return;
            }
        }
    }
}

/// Where one prefix extends another, the shorter leaves more of the path matched. But a container's
/// `/app/` is no sign of the checkout's `app/`, so it goes only if it gives the same files.
fn keep_longest_matches(mappings: &mut Vec<Mapping>) {
    let all: BTreeSet<Mapping> = mappings.iter().cloned().collect();
    let strips: BTreeSet<&str> = all.iter().map(|mapping| &*mapping.strip).collect();
    mappings.retain(|Mapping { strip, add }| {
        let mut shorter =
            strips.iter().filter(|other| **other != strip && strip.starts_with(**other));
        if !is_container_directory(strip) {
            return shorter.next().is_none();
        }
        !shorter.any(|other| {
            let Some(above) = add.strip_suffix(&strip[other.len()..strip.len() - 1]) else {
                return false;
            };
            all.contains(&Mapping {
                strip: (*other).to_owned(),
                add: above.trim_end_matches('/').to_owned(),
            })
        })
    });
}

/// Every run of whole words within a component: `web-ui.info` has `web`, `web-ui`, `ui` and so on.
fn names_in(path: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for component in path.split(['/', '\\']) {
        let breaks = || component.match_indices(['-', '_', '.']).map(|(at, _)| at);
        for start in std::iter::once(0).chain(breaks().map(|at| at + 1)) {
            let ends = breaks().chain([component.len()]).filter(|&end| end > start);
            names.extend(ends.map(|end| &component[start..end]));
        }
    }
    names.retain(|name| !is_generic_directory(name));
    names
}

/// How much the report's own path says `directory`: the letters of those of its names that it
/// repeats (`artifacts/web-coverage.info` and `packages/web`), then the directories that they share.
pub fn affinity(origin: &Origin<'_>, directory: &str) -> (usize, usize) {
    let words = |text: &str| {
        format!("-{}-", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-"))
    };
    let report = match origin.path {
        Some(path) => words(path),
        None => origin.name.rsplit(['/', '\\']).take(2).map(words).collect(),
    };
    let repeated = directory
        .split('/')
        .filter(|name| !is_generic_directory(name) && report.contains(&words(name)));
    let shared = directory
        .split('/')
        .zip(origin.home().unwrap_or("").split('/'))
        .take_while(|(a, b)| a == b);
    (repeated.map(str::len).sum(), shared.count())
}

pub fn keep_highest<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    if items.len() > 1 {
        let keys: Vec<K> = items.iter().map(key).collect();
        let (highest, mut keys) = (keys.iter().max(), keys.iter());
        items.retain(|_| keys.next() == highest);
    }
}
