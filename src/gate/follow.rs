//! Carries a baseline through the change: what is left of it, and what of that stopped running.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::span::{Enclosing, Span, spans};
use crate::change::{Change, FileChange};
use crate::coverage::{Coverage, Figure, Figures, Function, MeasuredFile, Metric, MetricSet};
use crate::symbol::bare_name;

/// What the baseline held of the code that is now at one path.
#[derive(Default)]
pub struct Survivor {
    /// The baseline's figures, less the items that the change deleted.
    pub figures: Figures,
    /// Metrics whose items can't be told apart, so that no loss can be seen.
    pub untraceable: MetricSet,
    pub losses: Vec<Loss>,
}

pub struct Loss {
    pub metric: Metric,
    pub line: u32,
    pub count: u64,
    pub function: Option<String>,
}

impl Survivor {
    pub fn lost(&self, metric: Metric) -> u64 {
        self.losses.iter().filter(|loss| loss.metric == metric).map(|loss| loss.count).sum()
    }

    pub fn spans(&self, path: &str, now: Option<&MeasuredFile>, metric: Metric) -> Vec<Span> {
        let losses = self.losses.iter().filter(|loss| loss.metric == metric);
        if matches!(metric, Metric::Functions | Metric::Symbols) {
            return losses
                .map(|loss| Span::new(path, (loss.line, loss.line), loss.function.clone()))
                .collect();
        }
        let lost: Vec<(u32, bool)> = losses.map(|loss| (loss.line, false)).collect();
        match (now, lost.iter().min().zip(lost.iter().max())) {
            (_, None) => Vec::new(),
            (None, Some((first, last))) => vec![Span::new(path, (first.0, last.0), None)],
            (Some(file), _) => {
                let others = file.data.lines.iter().map(|line| (line.number, true));
                spans(
                    file,
                    &others.chain(lost).collect::<BTreeMap<_, _>>().into_iter().collect::<Vec<_>>(),
                )
            }
        }
    }
}

/// By current path. Without a `change`, the sources are taken to be the same; `exists` then says
/// which of the files that the reports no longer have are still there.
pub fn follow(
    baseline: &Coverage,
    now: &Coverage,
    change: Option<&Change>,
    exists: &(dyn Fn(&str) -> bool + Sync),
) -> BTreeMap<String, Survivor> {
    let followed = baseline.files.par_iter().with_min_len(16).flat_map_iter(|old| {
        let edited = change.and_then(|change| Some((change, change.of_old_path(&old.path)?)));
        let mut follower =
            Follower { old, now, edited, is_blind: false, survivors: HashMap::default() };
        match (change, now.file(&old.path)) {
            (None, None) if !exists(&old.path) => return HashMap::default(),
            (None, Some(file)) => {
                follower.is_blind = !file.data.lines.iter().map(|l| l.number).eq(old
                    .data
                    .lines
                    .iter()
                    .map(|l| l.number))
            }
            _ => {}
        }
        follower.run();
        follower.survivors
    });
    let mut all = BTreeMap::<String, Survivor>::new();
    for (path, mut part) in followed.collect::<Vec<_>>() {
        let survivor = all.entry(path.to_owned()).or_default();
        survivor.figures += &part.figures;
        survivor.untraceable |= part.untraceable;
        survivor.losses.append(&mut part.losses);
    }
    all
}

struct Follower<'a> {
    old: &'a MeasuredFile,
    now: &'a Coverage,
    edited: Option<(&'a Change, &'a FileChange)>,
    /// The file was evidently edited, but no diff says how.
    is_blind: bool,
    survivors: HashMap<&'a str, Survivor>,
}

impl<'a> Follower<'a> {
    fn path(&self) -> Option<&'a str> {
        self.edited.map_or(Some(&self.old.path), |(_, file)| file.path.as_deref())
    }

    fn place(&self, line: u32) -> Option<(&'a str, u32)> {
        self.edited.map_or(Some((&self.old.path, line)), |(change, file)| change.follow(file, line))
    }

    fn run(&mut self) {
        let vanished = self.functions();
        for (metric, figure) in self.old.figures.iter() {
            let is_function = matches!(metric, Metric::Functions | Metric::Symbols);
            if !self.old.has_detail(metric) || metric == Metric::Regions {
                if let Some(path) = self.path() {
                    let survivor = self.survivors.entry(path).or_default();
                    survivor
                        .figures
                        .add(metric, if is_function { self.old.unlisted } else { figure });
                    survivor.untraceable.insert(metric);
                }
            } else if !is_function {
                self.items(metric, &vanished);
            }
        }
    }

    fn items(&mut self, metric: Metric, vanished: &[usize]) {
        let bodies = if vanished.is_empty() { Vec::new() } else { self.old.bodies() };
        let mut enclosing = Enclosing::new(&bodies);
        let mut target: (&str, Option<&MeasuredFile>) = ("", None);
        for (old_line, before) in self.old.figures_by_line(metric) {
            let Some((path, line)) = self.place(old_line) else {
                // An edited line is not deleted: it stays in the figure, but can't be lost.
                let has_items = |(path, line): &(&str, u32)| {
                    self.now
                        .file(path)
                        .and_then(|file| file.figure_within(metric, *line, *line))
                        .is_some_and(|now| now.total > 0)
                };
                if let Some((path, _)) =
                    self.edited.and_then(|(_, file)| file.replacement(old_line)).filter(has_items)
                {
                    self.survivors.entry(path).or_default().figures.add(metric, before);
                }
                continue;
            };
            if target.0 != path {
                target = (path, self.now.file(path));
            }
            let survivor = self.survivors.entry(path).or_default();
            survivor.figures.add(metric, before);
            let count = match target.1.map(|file| (file, file.figure_within(metric, line, line))) {
                _ if self.is_blind => 0,
                None => before.covered,
                Some((_, None)) => {
                    survivor.untraceable.insert(metric);
                    0
                }
                Some((_, Some(after)))
                    if after.total == 0
                        && self.edited.is_none()
                        && self.old.functions.is_empty() =>
                {
                    before.covered
                }
                // Compilers move items between lines at will; only with its function is one gone.
                Some((_, Some(after))) if after.total == 0 => {
                    before.covered
                        * u64::from(
                            enclosing
                                .function_at(old_line)
                                .is_some_and(|function| vanished.binary_search(&function).is_ok()),
                        )
                }
                Some((file, Some(after))) => {
                    let by_count = before.covered.min(after.total).saturating_sub(after.covered);
                    self.old.points_lost(metric, old_line, file, line).unwrap_or(by_count)
                }
            };
            survivor.losses.extend((count > 0).then_some(Loss {
                metric,
                line,
                count,
                function: None,
            }));
        }
        if self.is_blind {
            self.survivors.entry(&self.old.path).or_default().untraceable.insert(metric);
        }
    }

    /// Returns the functions that the change left alone and that the reports no longer have.
    fn functions(&mut self) -> Vec<usize> {
        let (old, mut vanished) = (self.old, Vec::new());
        let own_file = self.path().and_then(|path| self.now.file(path));
        let by_symbol = std::cell::LazyCell::new(|| {
            let functions = own_file
                .iter()
                .flat_map(|file| file.functions.iter().map(move |function| (file, function)));
            functions
                .flat_map(|(file, function)| {
                    function.symbols(&file.data).map(move |symbol| (symbol.name, function))
                })
                .collect::<HashMap<_, _>>()
        });
        for (index, function) in old.functions.iter().enumerate() {
            let place = self.place(function.line).filter(|_| function.line > 0 && !self.is_blind);
            let at_place = place
                .and_then(|(path, line)| same_function(old, function, self.now.file(path)?, line));
            let by_name = || {
                own_file.zip(
                    function
                        .symbols(&old.data)
                        .find_map(|symbol| by_symbol.get(symbol.name).copied()),
                )
            };
            let current = at_place.or_else(by_name);
            let Some(path) = place.map(|(path, _)| path).or(current.map(|(file, _)| &*file.path))
            else {
                continue;
            };
            let survivor = self.survivors.entry(path).or_default();
            let before = [
                (Metric::Functions, Figure::of_one(function.hits > 0)),
                (Metric::Symbols, function.symbol_figure(&old.data)),
            ];
            let after = current
                .map(|(file, own)| [Figure::of_one(own.hits > 0), own.symbol_figure(&file.data)]);
            let lacks_names =
                self.now.file(path).is_some_and(|file| !file.has_detail(Metric::Functions));
            let is_left_alone = place.is_some() || function.line == 0 || self.is_blind;
            // A namesake on its line means that only its scope was renamed, or its lambda renumbered.
            let is_replaced = place.zip(self.now.file(path)).is_some_and(|((_, line), file)| {
                file.functions.iter().chain(&file.excluded).any(|other| {
                    other.line == line && (other.hits > 0 || file.excluded.contains(other))
                })
            });
            for (at, (metric, before)) in before.into_iter().enumerate() {
                survivor.figures.add(metric, before);
                let count = match after {
                    Some(after) => {
                        before.covered.min(after[at].total).saturating_sub(after[at].covered)
                    }
                    None if lacks_names => {
                        survivor.untraceable.insert(metric);
                        0
                    }
                    None => before.covered * u64::from(!is_replaced),
                };
                if count > 0 && is_left_alone {
                    let line = current
                        .map(|(_, own)| own.line)
                        .or(place.map(|(_, line)| line))
                        .unwrap_or(0);
                    survivor.losses.push(Loss {
                        metric,
                        line,
                        count,
                        function: Some(function.name(&old.data)),
                    });
                }
            }
            vanished.extend((current.is_none() && !lacks_names && !is_replaced).then_some(index));
        }
        vanished
    }
}

fn same_function<'f>(
    old: &MeasuredFile,
    function: &Function,
    file: &'f MeasuredFile,
    line: u32,
) -> Option<(&'f MeasuredFile, &'f Function)> {
    let on_line = file.functions[file.functions.partition_point(|other| other.line < line)..]
        .iter()
        .take_while(|other| other.line == line);
    let name = function.symbols(&old.data).next()?.name;
    let is_same = |other: &&Function| {
        other
            .symbols(&file.data)
            .any(|symbol| symbol.name == name || bare_name(symbol.name) == bare_name(name))
    };
    on_line.into_iter().find(is_same).map(|found| (file, found))
}
