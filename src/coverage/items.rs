//! Lines and points: sorted, sparse lists that merge by identity.

use super::Figure;

/// Packed, since a model holds millions and padding would add a third.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(Rust, packed(4))]
pub struct Line {
    pub number: u32,
    pub hits: u64,
}

impl Line {
    pub fn new(number: u32, hits: u64) -> Self {
        Line { number, hits }
    }
}

/// The start of a source line's MD5, which is never 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Checksum {
    pub line: u32,
    pub value: u32,
}

/// Whose numbers identify a point. Points merge only within one numbering.
///
/// The values are stored in snapshots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Numbering {
    /// LCOV's block and branch.
    #[default]
    Lcov = 0,
    /// The order of the outcomes on their line.
    Position = 1,
    /// Only "3 of 4" is known; the first three stand for the covered ones, so merging takes the maximum.
    Fraction = 2,
    /// The outcome's place in the source: its column, or its target line.
    Source = 3,
    /// Istanbul's branch ids.
    Istanbul = 4,
    /// .NET's IL offsets.
    Offset = 5,
    /// Coveralls' block and branch, which its producers number otherwise than they do in LCOV.
    Coveralls = 6,
}

impl Numbering {
    pub const ALL: [Numbering; 7] = [
        Numbering::Lcov,
        Numbering::Position,
        Numbering::Fraction,
        Numbering::Source,
        Numbering::Istanbul,
        Numbering::Offset,
        Numbering::Coveralls,
    ];

    pub fn has_identity(self) -> bool {
        self != Numbering::Fraction
    }
}

/// One branch outcome, MC/DC condition or statement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub line: u32,
    pub group: u32,
    pub index: u32,
    pub numbering: Numbering,
    /// Taken only when an exception is thrown.
    pub exception: bool,
    /// How many items it counts as: a Go block holds several statements.
    pub weight: u16,
    pub hits: u64,
}

impl Point {
    pub fn new(numbering: Numbering, line: u32, (group, index): (u32, u32), hits: u64) -> Self {
        Point { line, group, index, numbering, exception: false, weight: 1, hits }
    }
}

/// What merges with others that have its key.
pub trait Record: Copy {
    type Key: Ord;

    fn key(&self) -> Self::Key;
    /// Adds another record of the same thing; false if the two can't be from the same source.
    fn absorb(&mut self, other: &Self) -> bool;
}

/// What counts towards a figure.
pub trait Item {
    fn line(&self) -> u32;
    fn figure(&self) -> Figure;
}

impl Record for Line {
    type Key = u32;

    fn key(&self) -> u32 {
        self.number
    }

    fn absorb(&mut self, other: &Line) -> bool {
        self.hits = self.hits.saturating_add(other.hits);
        true
    }
}

impl Item for Line {
    fn line(&self) -> u32 {
        self.number
    }

    fn figure(&self) -> Figure {
        Figure::of_one(self.hits > 0)
    }
}

impl Record for Checksum {
    type Key = u32;

    fn key(&self) -> u32 {
        self.line
    }

    fn absorb(&mut self, other: &Checksum) -> bool {
        let agree = self.value == other.value;
        self.value = self.value.max(other.value);
        agree
    }
}

impl Record for Point {
    type Key = u128;

    /// One number compares without a branch, where a tuple has one that is hard to predict.
    fn key(&self) -> u128 {
        let parts = [self.line, self.numbering as u32, self.group, self.index];
        parts.into_iter().fold(0, |key, part| key << 32 | u128::from(part))
    }

    fn absorb(&mut self, other: &Point) -> bool {
        let agree = self.weight == other.weight;
        self.hits = self.hits.saturating_add(other.hits);
        self.exception |= other.exception;
        self.weight = self.weight.max(other.weight);
        agree
    }
}

impl Item for Point {
    fn line(&self) -> u32 {
        self.line
    }

    fn figure(&self) -> Figure {
        let weight = u64::from(self.weight);
        Figure::new(if self.hits > 0 { weight } else { 0 }, weight)
    }
}

/// Sorts records and adds up the repeated ones; false if any two disagree about the source.
pub fn consolidate<T: Record>(items: &mut Vec<T>) -> bool {
    let mut agree = true;
    if !items.iter().map(T::key).is_sorted_by(|a, b| a < b) {
        items.sort_by_key(T::key);
        items.dedup_by(|later, kept| {
            let repeated = later.key() == kept.key();
            agree &= !repeated || kept.absorb(later);
            repeated
        });
    }
    agree
}

/// Merges two consolidated lists. Shards mostly list the same items, which needs no allocation.
pub fn merge<T: Record>(items: &mut Vec<T>, others: &[T]) -> bool {
    let (mut at, mut agree) = (0, true);
    for (item, other) in items.iter_mut().zip(others) {
        if item.key() != other.key() {
            break;
        }
        agree &= item.absorb(other);
        at += 1;
    }
    let (known, others) = (items.len(), &others[at..]);
    let Some(first) = others.first() else { return agree };
    at += items[at..].partition_point(|item| item.key() < first.key());
    let start = at;
    for (done, other) in others.iter().enumerate() {
        while at < known && items[at].key() < other.key() {
            at += 1;
        }
        if at == known {
            items.reserve_exact(others.len() - done);
            items.extend_from_slice(&others[done..]);
            break;
        } else if items[at].key() == other.key() {
            agree &= items[at].absorb(other);
            at += 1;
        } else {
            items.push(*other);
        }
    }
    if items.len() > known && start < known {
        items[start..].sort_by_key(T::key);
        items.shrink_to_fit();
    }
    agree
}

/// The items from line `first` to line `last`.
pub fn within<T: Item>(items: &[T], first: u32, last: u32) -> &[T] {
    let rest = &items[items.partition_point(|item| item.line() < first)..];
    &rest[..rest.partition_point(|item| item.line() <= last)]
}

pub fn count<T: Item>(items: &[T]) -> Figure {
    items.iter().map(T::figure).sum()
}

/// Keeps one numbering, since points of different ones can't be paired; true if there were several.
///
/// The fullest one stays. Where another has as many points on a line and more of them covered,
/// its points replace those, so the result is a lower bound that counts nothing twice.
pub fn reconcile(points: &mut Vec<Point>) -> bool {
    if points.iter().all(|point| point.numbering == points[0].numbering) {
        return false;
    }
    let mut sizes = std::collections::BTreeMap::<Numbering, Figure>::new();
    points.iter().for_each(|point| *sizes.entry(point.numbering).or_default() += point.figure());
    let fullest = sizes
        .iter()
        .max_by_key(|(numbering, size)| (size.total, size.covered, std::cmp::Reverse(**numbering)));
    let fullest = fullest.map(|(numbering, _)| *numbering);
    let mut kept = Vec::new();
    for line in points.chunk_by(|a, b| a.line == b.line) {
        let views = || line.chunk_by(|a, b| a.numbering == b.numbering);
        let Some(own) = views().find(|view| Some(view[0].numbering) == fullest) else { continue };
        let alike = views().filter(|view| count(view).total == count(own).total);
        let best =
            alike.max_by_key(|view| (count(view).covered, Some(view[0].numbering) == fullest));
        kept.extend_from_slice(best.unwrap_or(own));
    }
    *points = kept;
    true
}

/// Runs of uncovered lines, from instrumented lines in order. Only a covered line ends a run.
pub fn uncovered_ranges(lines: impl Iterator<Item = (u32, bool)>) -> Vec<(u32, u32)> {
    let (mut ranges, mut is_open): (Vec<(u32, u32)>, _) = (Vec::new(), false);
    for (number, is_covered) in lines {
        match ranges.last_mut() {
            _ if is_covered => {}
            Some(range) if is_open => range.1 = number,
            _ => ranges.push((number, number)),
        }
        is_open = !is_covered;
    }
    ranges
}
