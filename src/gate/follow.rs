//! Carries a baseline through the change: what is left of it, and what of that stopped running.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::shield::ItemPlace;
use super::span::Enclosing;
use super::survivor::{Loss, NewCode, Survivor};
use crate::change::{Change, FileChange, Trail};
use crate::coverage::{Coverage, Figure, Function, MeasuredFile, Metric};
use crate::symbol::bare_name;

/// Up to this many functions on a line are compared one by one.
const MOST_UNCROWDED: usize = 8;

/// By current path. Without a change, the sources are taken to be the same. `exists` says which of
/// the files that the reports no longer have, and that no diff speaks of, are still there.
pub fn follow(
    baseline: &Coverage,
    now: &Coverage,
    new_code: &NewCode<'_>,
    exists: &(dyn Fn(&str) -> bool + Sync),
) -> BTreeMap<String, Survivor> {
    let change = new_code.change;
    let followed =
        baseline.files.par_iter().enumerate().with_min_len(16).flat_map_iter(|(index, old)| {
            let today = now.file(&old.path);
            if today.is_none() && !new_code.tells_of(&old.path) && !exists(&old.path) {
                return HashMap::default();
            }
            let edited = change.and_then(|change| Some((change, change.of_old_path(&old.path)?)));
            let is_blind =
                change.is_none() && today.is_some_and(|today| !has_same_lines(old, today));
            let mut follower = Follower {
                index,
                old,
                now,
                new_code,
                edited,
                is_blind,
                survivors: HashMap::default(),
            };
            follower.run();
            for survivor in follower.survivors.values_mut() {
                survivor.origins.push(index);
                survivor.is_blind = is_blind;
            }
            follower.survivors
        });
    let mut all = BTreeMap::<String, Survivor>::new();
    for (path, part) in followed.collect::<Vec<_>>() {
        all.entry(path.to_owned()).or_default().absorb(part);
    }
    all
}

fn has_same_lines(old: &MeasuredFile, new: &MeasuredFile) -> bool {
    old.data.lines.iter().map(|line| line.number).eq(new.data.lines.iter().map(|line| line.number))
}

/// Follows one file of the baseline.
struct Follower<'a> {
    index: usize,
    old: &'a MeasuredFile,
    now: &'a Coverage,
    new_code: &'a NewCode<'a>,
    edited: Option<(&'a Change, &'a FileChange)>,
    /// The file was evidently edited, but no diff says how.
    is_blind: bool,
    survivors: HashMap<&'a str, Survivor>,
}

impl<'a> Follower<'a> {
    fn path(&self) -> Option<&'a str> {
        match self.edited {
            Some((_, file)) => file.path.as_deref(),
            None => Some(&self.old.path),
        }
    }

    fn trail(&self, line: u32) -> Trail<'a> {
        match self.edited {
            Some((change, file)) => change.follow(file, line),
            None => Trail::Kept { path: &self.old.path, line, parts: &[] },
        }
    }

    fn run(&mut self) {
        let vanished = self.functions();
        for (metric, figure) in self.old.figures.iter() {
            let is_traceable =
                self.old.has_detail(metric) && metric != Metric::Regions && !self.is_blind;
            if metric.counts_functions() && self.old.has_detail(metric) {
                continue;
            } else if is_traceable {
                self.items(metric, &vanished);
            } else if let Some(path) = self.path() {
                let survivor = self.survivors.entry(path).or_default();
                survivor.carried.add(
                    metric,
                    if metric.counts_functions() { self.old.unlisted } else { figure },
                );
                survivor.untraceable.insert(metric);
            }
        }
    }

    fn items(&mut self, metric: Metric, vanished: &[usize]) {
        let bodies = if vanished.is_empty() { Vec::new() } else { self.old.bodies() };
        let mut enclosing = Enclosing::new(&bodies);
        let mut target: (&str, Option<&MeasuredFile>) = ("", None);
        for (old_line, before) in self.old.figures_by_line(metric) {
            let (path, line, parts) = match self.trail(old_line) {
                Trail::Kept { path, line, parts } => (path, line, parts),
                Trail::Replaced { path, line } => {
                    self.replaced_line(metric, before, path, line);
                    continue;
                }
                Trail::Deleted => continue,
            };
            if target.0 != path {
                target = (path, self.now.file(path));
            }
            let all_parts = (line, parts);
            let line = target.1.map_or(line, |file| best_part(file, metric, line, parts));
            let survivor = self.survivors.entry(path).or_default();
            survivor.carried.add(metric, before);
            let count = match target.1.map(|file| (file, file.figure_within(metric, line, line))) {
                None => survivor.vanish(metric, before),
                Some((_, None)) => {
                    survivor.untraceable.insert(metric);
                    0
                }
                Some((file, Some(after))) if after.total > 0 => {
                    let after = if metric == Metric::Lines {
                        after
                    } else {
                        with_parts(file, metric, after, line, all_parts)
                    };
                    let by_count = survivor.pair(metric, before, after, false);
                    self.old.points_lost(metric, old_line, file, line).unwrap_or(by_count)
                }
                Some(_) => {
                    // Compilers move items between lines at will; only with its function is one gone.
                    let is_gone = match enclosing.function_at(old_line) {
                        Some(function) if vanished.binary_search(&function).is_ok() => true,
                        _ => {
                            self.edited.is_none()
                                && (self.old.has_source_functions || self.old.functions.is_empty())
                        }
                    };
                    if is_gone { survivor.vanish(metric, before) } else { 0 }
                }
            };
            if count > 0 {
                let origin = ItemPlace { file: self.index, line: old_line, function: None };
                survivor.losses.push(Loss {
                    metric,
                    line,
                    count,
                    function: None,
                    function_now: None,
                    origin,
                });
            }
        }
    }

    /// An edited line is not deleted: it stays in the comparison, but can't be lost.
    fn replaced_line(&mut self, metric: Metric, before: Figure, path: &'a str, line: u32) {
        let Some(after) =
            self.now.file(path).and_then(|file| file.figure_within(metric, line, line))
        else {
            return;
        };
        if after.total > 0 {
            let survivor = self.survivors.entry(path).or_default();
            survivor.carried.add(metric, before);
            if self.new_code.holds(path, line) {
                survivor.pair(metric, before, after, true);
            }
        }
    }

    /// Returns the functions that the change left alone and that the reports no longer have.
    fn functions(&mut self) -> Vec<usize> {
        let (old, mut vanished) = (self.old, Vec::new());
        let own_file = self.path().and_then(|path| self.now.file(path));
        let by_symbol =
            std::cell::LazyCell::new(|| own_file.map(functions_by_symbol).unwrap_or_default());
        let mut crowded = CrowdedLines::default();
        for (index, function) in old.counted_functions().iter().enumerate() {
            let has_place = function.line > 0 && !self.is_blind;
            let place = if has_place { self.trail(function.line).kept() } else { None };
            let at_place = place.and_then(|(path, line)| {
                let name = function.symbols(&old.data).next()?.name;
                same_function(
                    (name, function.rank(&old.data)),
                    self.now.file(path)?,
                    line,
                    &mut crowded,
                )
            });
            let by_name = || {
                let rank = function.rank(&old.data);
                own_file.zip(
                    function
                        .symbols(&old.data)
                        .find_map(|symbol| by_symbol.get(&(symbol.name, rank)).copied()),
                )
            };
            // A rename edits the line that it starts on.
            let renamed = || {
                let Trail::Replaced { path, line } = self.trail(function.line) else { return None };
                let file = self.now.file(path)?;
                Some((file, on_line(file, line).next()?))
            };
            let current = at_place.or_else(by_name).or_else(renamed);
            let (path, line) = match (place, current) {
                (Some((path, _)), Some((_, own))) => (path, own.line),
                (None, Some((file, own))) => (&*file.path, own.line),
                (Some(place), None) => place,
                (None, None) => continue,
            };
            let file = self.now.file(path);
            let lacks_names = file.is_some_and(|file| !file.has_detail(Metric::Functions));
            let is_gone = current.is_none()
                && !lacks_names
                && !file.is_some_and(|file| has_successor(file, line));
            if is_gone {
                vanished.push(index);
            }
            let is_left_alone = place.is_some() || !has_place;
            let is_new = self.is_blind || self.new_code.holds(path, line);
            let survivor = self.survivors.entry(path).or_default();
            for metric in [Metric::Functions, Metric::Symbols] {
                let before = function.figure(&old.data, metric);
                survivor.carried.add(metric, before);
                let mut count = 0;
                if let Some((file, own)) = current {
                    count = survivor.pair(metric, before, own.figure(&file.data, metric), is_new);
                } else if lacks_names {
                    survivor.untraceable.insert(metric);
                } else if is_gone {
                    count = survivor.vanish(metric, before);
                }
                if count > 0 && is_left_alone {
                    let origin =
                        ItemPlace { file: self.index, line: function.line, function: Some(index) };
                    survivor.losses.push(Loss {
                        metric,
                        line,
                        count,
                        function: Some(match current {
                            Some((file, own)) if own.in_source.is_some() => own.name(&file.data),
                            _ => function.name(&old.data),
                        }),
                        function_now: current
                            .and_then(|(file, own)| file.functions.element_offset(own)),
                        origin,
                    });
                }
            }
        }
        vanished
    }
}

/// A line that was split is lost only if none of its parts runs.
fn best_part(file: &MeasuredFile, metric: Metric, line: u32, parts: &[u32]) -> u32 {
    let merit = |&part: &u32| {
        let figure = file.figure_within(metric, part, part).unwrap_or_default();
        (figure.covered, figure.total > 0, part == line)
    };
    if parts.is_empty() {
        line
    } else {
        parts.iter().copied().chain([line]).max_by_key(merit).unwrap_or(line)
    }
}

/// The branches or statements of a split line are spread over its parts.
fn with_parts(
    file: &MeasuredFile,
    metric: Metric,
    own: Figure,
    line: u32,
    (first, rest): (u32, &[u32]),
) -> Figure {
    let others = rest.iter().copied().chain([first]).filter(|&part| part != line);
    others.filter_map(|part| file.figure_within(metric, part, part)).chain([own]).sum()
}

fn functions_by_symbol(file: &MeasuredFile) -> HashMap<(&str, u32), &Function> {
    let symbols = file.counted_functions().iter().flat_map(|function| {
        let rank = function.rank(&file.data);
        function.symbols(&file.data).map(move |symbol| ((symbol.name, rank), function))
    });
    symbols.collect()
}

fn on_line(file: &MeasuredFile, line: u32) -> impl Iterator<Item = &Function> {
    let functions = file.counted_functions();
    let first = functions.partition_point(|function| function.line < line);
    functions[first..].iter().take_while(move |function| function.line == line)
}

/// Another function on its line means that only its scope was renamed, or its lambda renumbered.
fn has_successor(file: &MeasuredFile, line: u32) -> bool {
    on_line(file, line).any(|other| other.hits > 0)
        || file.excluded.iter().any(|other| other.line == line)
}

/// Minified code has all its functions on one line, so such a line's are looked up by bare name.
type CrowdedLines<'f> = HashMap<(&'f str, u32), HashMap<(String, u32), &'f Function>>;

fn same_function<'f>(
    (name, rank): (&str, u32),
    file: &'f MeasuredFile,
    line: u32,
    crowded: &mut CrowdedLines<'f>,
) -> Option<(&'f MeasuredFile, &'f Function)> {
    if on_line(file, line).nth(MOST_UNCROWDED).is_some() {
        let by_name = crowded.entry((&file.path, line)).or_insert_with(|| {
            let mut by_name = HashMap::default();
            for function in on_line(file, line) {
                for symbol in function.symbols(&file.data) {
                    by_name
                        .entry((bare_name(symbol.name), function.rank(&file.data)))
                        .or_insert(function);
                }
            }
            by_name
        });
        return Some((file, by_name.get(&(bare_name(name), rank))?));
    }
    let is_same = |other: &&Function| {
        other
            .symbols(&file.data)
            .any(|symbol| symbol.name == name || bare_name(symbol.name) == bare_name(name))
    };
    let has_its_rank = |other: &&Function| other.rank(&file.data) == rank;
    on_line(file, line).filter(has_its_rank).find(is_same).map(|found| (file, found))
}
