//! What reports say about one source file, and how two such accounts merge.

use std::collections::BTreeMap;

use super::items::{self, Checksum, Line, Point};
use super::symbols::Symbols;
use super::{Figure, Figures, Metric, MetricSet};

/// Merged reports by root-relative path. A path that ends in `/` holds a directory's totals.
pub type Model = BTreeMap<String, FileCoverage>;

/// A reader pushes records in any order and calls `consolidate`. Merging consolidated files is
/// commutative and associative, so neither shard order nor thread timing can change a result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileCoverage {
    pub lines: Vec<Line>,
    /// Of the lines for which a report gives one.
    pub checksums: Vec<Checksum>,
    pub branches: Vec<Point>,
    pub mcdc: Vec<Point>,
    pub statements: Vec<Point>,
    pub symbols: Symbols,
    /// Totals for metrics whose items a report left out, wholly or in part.
    pub stated: Figures,
    /// Metrics that the file's reports measure, even if this file has nothing to count.
    pub measured: MetricSet,
    /// Metrics whose every item some report listed.
    pub detailed: MetricSet,
    /// Metrics with totals or fractions from more than one report, whose overlap is unknown.
    pub restated: MetricSet,
    /// The most symbols that one report listed. More than that means reports placed them apart.
    pub most_symbols: u32,
    /// A hash of the source version where a report gives one, else 0.
    pub version: u64,
    /// Checksums or versions show that the reports measured different revisions.
    pub mismatched: bool,
}

impl FileCoverage {
    pub fn of_totals(stated: Figures) -> Self {
        FileCoverage { stated, ..FileCoverage::default() }
    }

    pub fn has_items(&self, metric: Metric) -> bool {
        match metric {
            Metric::Lines => !self.lines.is_empty(),
            Metric::Functions | Metric::Symbols => !self.symbols.is_empty(),
            Metric::Branches => !self.branches.is_empty(),
            Metric::Mcdc => !self.mcdc.is_empty(),
            Metric::Statements => !self.statements.is_empty(),
            Metric::Regions => false,
        }
    }

    /// Records a producer's total, unless the items themselves are here.
    pub fn state_if_unlisted(&mut self, metric: Metric, total: Figure) {
        if !self.has_items(metric) {
            self.stated.set(metric, total);
        }
    }

    /// Adds up repeated records so far, which keeps a section that repeats itself small.
    pub fn compact(&mut self) {
        items::consolidate(&mut self.lines);
        let checksums_agree = items::consolidate(&mut self.checksums);
        let points = [&mut self.branches, &mut self.mcdc, &mut self.statements];
        self.mismatched |= !checksums_agree | points.map(items::consolidate).contains(&false);
    }

    pub fn consolidate(&mut self) {
        self.compact();
        if self.lines.first().is_some_and(|line| line.number == 0) {
            self.lines.remove(0);
            self.checksums.retain(|checksum| checksum.line > 0);
        }
        self.symbols.consolidate();
        self.most_symbols = self.symbols.len() as u32;
        for metric in Metric::ALL {
            // `BRF:0` is what producers write when branches are switched off.
            self.stated.set(metric, self.stated.get(metric).filter(|figure| figure.total > 0));
        }
        for metric in Metric::ALL {
            let stated = self.stated_for(metric).is_some();
            if stated || self.has_items(metric) {
                self.measured.insert(metric);
            }
            if !stated && self.has_items(metric) {
                self.detailed.insert(metric);
            }
        }
    }

    /// Producers count functions or symbols, seldom both, so each stands in for the other.
    pub fn stated_for(&self, metric: Metric) -> Option<Figure> {
        self.stated.get(metric).or_else(|| match metric {
            Metric::Functions => self.stated.get(Metric::Symbols),
            Metric::Symbols => self.stated.get(Metric::Functions),
            _ => None,
        })
    }

    pub fn merge(&mut self, other: &FileCoverage) {
        let has_fractions = |file: &FileCoverage| {
            file.branches.iter().any(|branch| !branch.numbering.has_identity())
        };
        if !self.restated.contains(Metric::Branches) && has_fractions(other) && has_fractions(self)
        {
            self.restated.insert(Metric::Branches);
        }
        let agreements = [
            items::merge(&mut self.lines, &other.lines),
            items::merge(&mut self.checksums, &other.checksums),
            items::merge(&mut self.branches, &other.branches),
            items::merge(&mut self.mcdc, &other.mcdc),
            items::merge(&mut self.statements, &other.statements),
            self.version == other.version || self.version.min(other.version) == 0,
        ];
        self.mismatched |= other.mismatched || agreements.contains(&false);
        self.symbols.merge(&other.symbols);
        for (metric, figure) in other.stated.iter() {
            let own = self.stated.get(metric);
            if own.is_some() {
                self.restated.insert(metric);
            }
            self.stated.set(metric, figure.at_least(own.unwrap_or_default()));
        }
        self.measured |= other.measured;
        self.detailed |= other.detailed;
        self.restated |= other.restated;
        self.most_symbols = self.most_symbols.max(other.most_symbols);
        self.version = self.version.max(other.version);
    }

    /// Empties it and keeps its buffers, for reading the next section.
    pub fn clear(&mut self) {
        let FileCoverage { mut lines, mut branches, mut mcdc, mut symbols, .. } =
            std::mem::take(self);
        lines.clear();
        branches.clear();
        mcdc.clear();
        symbols.clear();
        *self = FileCoverage { lines, branches, mcdc, symbols, ..FileCoverage::default() };
    }
}
