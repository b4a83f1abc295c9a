//! The things that can be counted.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    Lines,
    Functions,
    Symbols,
    Branches,
    Mcdc,
    Regions,
    Statements,
}

impl Metric {
    pub const ALL: [Metric; 7] = [
        Metric::Lines,
        Metric::Functions,
        Metric::Symbols,
        Metric::Branches,
        Metric::Mcdc,
        Metric::Regions,
        Metric::Statements,
    ];

    /// Its name in policies, flags and JSON; its table heading; and what one item is called.
    const fn names(self) -> [&'static str; 3] {
        match self {
            Metric::Lines => ["lines", "Lines", "line"],
            Metric::Functions => ["functions", "Functions", "function"],
            Metric::Symbols => ["symbols", "Symbols", "symbol"],
            Metric::Branches => ["branches", "Branches", "branch"],
            Metric::Mcdc => ["mcdc", "MC/DC", "MC/DC condition"],
            Metric::Regions => ["regions", "Regions", "region"],
            Metric::Statements => ["statements", "Statements", "statement"],
        }
    }

    pub const fn key(self) -> &'static str {
        self.names()[0]
    }

    pub const fn heading(self) -> &'static str {
        self.names()[1]
    }

    pub const fn noun(self) -> &'static str {
        self.names()[2]
    }

    /// Whether its items are whole functions, and not parts of a line.
    pub fn counts_functions(self) -> bool {
        matches!(self, Metric::Functions | Metric::Symbols)
    }

    pub fn from_key(key: &str) -> Option<Metric> {
        Metric::ALL.into_iter().find(|metric| metric.key() == key)
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.key())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MetricSet(pub u8);

impl MetricSet {
    pub fn insert(&mut self, metric: Metric) {
        self.0 |= 1 << metric as u8;
    }

    pub fn remove(&mut self, metric: Metric) {
        self.0 &= !(1 << metric as u8);
    }

    pub fn contains(self, metric: Metric) -> bool {
        self.0 & 1 << metric as u8 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Metric> {
        Metric::ALL.into_iter().filter(move |metric| self.contains(*metric))
    }
}

impl std::ops::BitOrAssign for MetricSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
