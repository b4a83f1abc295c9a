//! Counts and percentages. Comparisons use integers; only display rounds, and it rounds down.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Metric, MetricSet};
use crate::wording::number;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figure {
    pub covered: u64,
    pub total: u64,
}

impl Figure {
    pub fn new(covered: u64, total: u64) -> Self {
        Figure { covered, total }
    }

    pub fn of_one(covered: bool) -> Self {
        Figure::new(u64::from(covered), 1)
    }

    pub fn uncovered(self) -> u64 {
        self.total.saturating_sub(self.covered)
    }

    /// How many more items must be covered to reach `minimum`.
    pub fn needed_for(self, minimum: Percent) -> u64 {
        let required = (u128::from(self.total) * u128::from(minimum.0)).div_ceil(10_000);
        (required as u64).saturating_sub(self.covered)
    }

    /// Rounded down to hundredths; `None` when there is nothing to count.
    pub fn percent(self) -> Option<Percent> {
        let covered = u128::from(self.covered.min(self.total));
        (covered * 10_000).checked_div(u128::from(self.total)).map(|value| Percent(value as u16))
    }

    /// `79.9%`, or `n/a`.
    pub fn rate(self) -> String {
        self.percent().map_or("n/a".to_owned(), |p| format!("{}.{}%", p.0 / 100, p.0 % 100 / 10))
    }

    /// `15,999/20,000`.
    pub fn counts(self) -> String {
        format!("{}/{}", number(self.covered), number(self.total))
    }

    /// The most that two unrelated totals for the same code prove.
    pub fn at_least(self, other: Figure) -> Figure {
        Figure::new(self.covered.max(other.covered), self.total.max(other.total))
    }

    /// What is left of a total once the `listed` items are taken out.
    pub fn without(self, listed: Figure) -> Figure {
        let total = self.total.saturating_sub(listed.total);
        Figure::new(self.covered.saturating_sub(listed.covered).min(total), total)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({})", self.rate(), self.counts())
    }
}

impl AddAssign for Figure {
    fn add_assign(&mut self, other: Figure) {
        self.covered = self.covered.saturating_add(other.covered);
        self.total = self.total.saturating_add(other.total);
    }
}

impl Sum for Figure {
    fn sum<I: Iterator<Item = Figure>>(figures: I) -> Figure {
        figures.fold(Figure::default(), |mut sum, figure| {
            sum += figure;
            sum
        })
    }
}

/// A figure for each measured metric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    /// Zero for the others. Every file holds several of these, and options would add half.
    figures: [Figure; Metric::ALL.len()],
    measured: MetricSet,
}

impl Figures {
    pub fn get(&self, metric: Metric) -> Option<Figure> {
        self.measured.contains(metric).then_some(self.figures[metric as usize])
    }

    pub fn set(&mut self, metric: Metric, figure: impl Into<Option<Figure>>) {
        let figure = figure.into();
        self.figures[metric as usize] = figure.unwrap_or_default();
        match figure {
            Some(_) => self.measured.insert(metric),
            None => self.measured.remove(metric),
        }
    }

    pub fn add(&mut self, metric: Metric, figure: Figure) {
        self.figures[metric as usize] += figure;
        self.measured.insert(metric);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Metric, Figure)> + '_ {
        Metric::ALL.into_iter().filter_map(|metric| Some((metric, self.get(metric)?)))
    }
}

impl AddAssign<&Figures> for Figures {
    fn add_assign(&mut self, other: &Figures) {
        other.iter().for_each(|(metric, figure)| self.add(metric, figure));
    }
}

impl<'a> Sum<&'a Figures> for Figures {
    fn sum<I: Iterator<Item = &'a Figures>>(all: I) -> Figures {
        let mut sum = Figures::default();
        all.for_each(|figures| sum += figures);
        sum
    }
}

impl FromIterator<(Metric, Figure)> for Figures {
    fn from_iter<I: IntoIterator<Item = (Metric, Figure)>>(pairs: I) -> Figures {
        let mut figures = Figures::default();
        pairs.into_iter().for_each(|(metric, figure)| figures.add(metric, figure));
        figures
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Figures {
    /// Skips the metrics of later releases.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let named = BTreeMap::<String, Figure>::deserialize(deserializer)?;
        Ok(named
            .iter()
            .filter_map(|(key, figure)| Some((Metric::from_key(key)?, *figure)))
            .collect())
    }
}

/// A percentage in hundredths, from 0 to 10,000.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Percent(pub u16);

impl Percent {
    /// Reads `80`, `79.5` or `80%`. The error says what is wrong.
    pub fn parse(text: &str) -> Result<Percent, String> {
        let digits = text.trim().trim_end_matches('%').trim_end();
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let fraction = fraction.trim_end_matches('0');
        let is_digits = |part: &str| part.bytes().all(|b| b.is_ascii_digit());
        if whole.is_empty() || !is_digits(whole) || !is_digits(fraction) {
            return Err(format!("`{text}` is not a percentage from 0 to 100"));
        }
        if fraction.len() > 2 {
            return Err(format!("`{text}` has more than two decimals"));
        }
        let hundredths = format!("{whole}{fraction:0<2}").parse().ok().filter(|&n| n <= 10_000);
        hundredths.map(Percent).ok_or_else(|| format!("`{text}` is above 100%"))
    }

    /// As `parse`, but refuses a bare `0.8`: as a floor it would let nearly anything pass.
    pub fn parse_minimum(text: &str) -> Result<Percent, String> {
        let percent = Percent::parse(text)?;
        if (1..100).contains(&percent.0) && !text.contains('%') {
            let meant = percent.0;
            return Err(format!(
                "`{text}` looks like a ratio: write `{meant}`, or `{text}%` if you mean that"
            ));
        }
        Ok(percent)
    }

    pub fn to_json(self) -> serde_json::Number {
        let whole = self.0.is_multiple_of(100).then(|| (self.0 / 100).into());
        whole
            .or_else(|| serde_json::Number::from_f64(f64::from(self.0) / 100.0))
            .unwrap_or(0.into())
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}%", self.to_json())
    }
}
