//! From paired tokens to lines, which is what reports measure.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::pairs::{Pairs, UnitId};
use super::renames::Renames;
use super::tokens::EditedUnits;
use super::versions::Versions;
use crate::change::comparison::{Comparison, Destination, LineFate};
use crate::coverage::{MeasuredFile, Metric};
use crate::source::{Class, Code, Token};

/// In a longer one, such as a table, each line is followed on its own.
const LONGEST_STATEMENT: usize = 40;

pub fn compare(
    files: &[Versions<'_>],
    pairs: &Pairs<'_>,
    edited: &[EditedUnits],
    renames: &Renames<'_>,
) -> Vec<Comparison> {
    let of_file = |(at, file): (usize, &Versions<'_>)| {
        let mut lines = NewLines {
            pairs,
            renames,
            file: at,
            measured: file.measured,
            fates: BTreeMap::new(),
            measured_lines: BTreeMap::new(),
        };
        for unit in 0..file.new.units.len() {
            lines.add(unit, &edited[at]);
        }
        Comparison {
            lines: lines.fates.into_iter().collect(),
            destinations: destinations(files, pairs, edited, at),
        }
    };
    files.par_iter().enumerate().map(of_file).collect()
}

/// The fate of each line of one file's new version.
struct NewLines<'a> {
    pairs: &'a Pairs<'a>,
    renames: &'a Renames<'a>,
    file: usize,
    measured: Option<&'a MeasuredFile>,
    fates: BTreeMap<u32, LineFate>,
    /// By unit.
    measured_lines: BTreeMap<usize, BTreeSet<u32>>,
}

impl NewLines<'_> {
    /// Where a line has several, the gravest stands.
    fn record(&mut self, line: u32, fate: LineFate) {
        let known = self.fates.entry(line).or_insert(fate);
        *known = fate.min(*known);
    }

    fn add(&mut self, unit: usize, edited: &EditedUnits) {
        let (code, after) = (self.pairs.new[self.file].code, (self.file, unit));
        let tokens = code.tokens_of(unit);
        let fates = match self.pairs.origin(after) {
            _ if code.units[unit].class == Class::Inert => vec![LineFate::NotCode; tokens.len()],
            Some(_) if self.pairs.has_changed_blocks(after) => {
                vec![LineFate::InAnotherBlock; tokens.len()]
            }
            Some(_) if self.pairs.has_changed_bodies(after) => {
                vec![LineFate::Altered; tokens.len()]
            }
            Some(before) => self.token_fates(before, after, edited),
            None => vec![LineFate::Added; tokens.len()],
        };
        let mut omitted = BTreeSet::new();
        for (token, fate) in tokens.iter().zip(fates) {
            token.lines().for_each(|line| self.record(line, fate));
            if fate.is_new() && !token.lines().any(|line| self.is_measured(line)) {
                omitted.insert(token.line);
            }
        }
        if !omitted.is_empty() {
            self.count_as_statement(code, unit, &omitted);
        }
    }

    fn token_fates(&self, before: UnitId, after: UnitId, edited: &EditedUnits) -> Vec<LineFate> {
        let (old_code, new_code) = (self.pairs.old[before.0].code, self.pairs.new[after.0].code);
        let (old, new) = (old_code.tokens_of(before.1), new_code.tokens_of(after.1));
        let kept = LineFate::Kept { was_here: before.0 == after.0 };
        let mut fates = vec![kept; new.len().min(old.len())];
        if let Some(edit) = edited.get(&after.1) {
            let fate = |(index, (token, origin)): (usize, (&Token, &Option<usize>))| match *origin {
                Some(at) if old[at].hash == token.hash => kept,
                Some(at) if self.renames.explain((before, at), (after, index)) => LineFate::Renamed,
                _ => LineFate::Altered,
            };
            fates = new.iter().zip(&edit.origins).enumerate().map(fate).collect();
            edit.beside_removal.iter().for_each(|&at| fates[at] = LineFate::Altered);
        }
        // The same tokens, but parentheses group them otherwise.
        if !fates.contains(&LineFate::Altered)
            && old_code.units[before.1].shape != new_code.units[after.1].shape
        {
            fates.fill(LineFate::Altered);
        }
        fates
    }

    fn is_measured(&self, line: u32) -> bool {
        self.measured
            .and_then(|file| file.figure_within(Metric::Lines, line, line))
            .is_some_and(|figure| figure.total > 0)
    }

    /// A line that the report omits counts as the nearest one of its statement that it measures.
    fn count_as_statement(&mut self, code: &Code, unit: usize, omitted: &BTreeSet<u32>) {
        let outward = std::iter::successors(Some(unit), |&unit| {
            code.parent(unit).filter(|_| code.units[unit].is_inline)
        });
        for unit in outward {
            // Kept, since a table may hold thousands of lambdas.
            let measured = self.measured_lines.remove(&unit).unwrap_or_else(|| {
                let lines = code.tokens_of(unit).iter().flat_map(|token| token.lines());
                lines.filter(|&line| self.is_measured(line)).collect()
            });
            for &line in omitted {
                if let Some(&nearest) = measured.range(..line).next_back().or(measured.first()) {
                    self.record(nearest, LineFate::ContinuedOn(line));
                }
            }
            let is_counted = !measured.is_empty();
            self.measured_lines.insert(unit, measured);
            if is_counted {
                return;
            }
        }
    }
}

/// For each line of a file's old version that has code left, where that is now.
fn destinations(
    files: &[Versions<'_>],
    pairs: &Pairs<'_>,
    edited: &[EditedUnits],
    file: usize,
) -> Vec<(u32, Destination)> {
    let old_code = pairs.old[file].code;
    let mut found = BTreeMap::<u32, Destination>::new();
    for unit in (0..old_code.units.len()).filter(|&unit| old_code.units[unit].class != Class::Inert)
    {
        let Some(after) = pairs.successor((file, unit)) else { continue };
        let (old, new) = (old_code.tokens_of(unit), pairs.new[after.0].code.tokens_of(after.1));
        let kept: Vec<(usize, usize)> = match edited[after.0].get(&after.1) {
            Some(edit) => edit
                .origins
                .iter()
                .enumerate()
                .filter_map(|(at, origin)| Some(((*origin)?, at)))
                .collect(),
            None => (0..old.len()).zip(0..new.len()).collect(),
        };
        let breaks_alike = |pair: &[(usize, usize)]| {
            (old[pair[0].0].line == old[pair[1].0].line)
                == (new[pair[0].1].line == new[pair[1].1].line)
        };
        let is_rewrapped = !kept.windows(2).all(breaks_alike);
        // Producers put a statement's hits on one or another of its lines, depending on its layout.
        let mut whole: Vec<u32> = new.iter().map(|token| token.line).collect();
        whole.dedup();
        if !is_rewrapped || whole.len() > LONGEST_STATEMENT {
            whole.clear();
        }
        for (before, now) in kept {
            for (old_line, line) in old[before].lines().zip(new[now].lines()) {
                let destination = found.entry(old_line).or_insert(Destination {
                    file: files[after.0].file,
                    line,
                    parts: Vec::new(),
                });
                if destination.file == files[after.0].file {
                    destination.add_parts(line, &whole);
                }
            }
        }
    }
    found.into_iter().collect()
}
