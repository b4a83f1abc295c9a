//! `covkeeper history`: figures over time.

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::columns::{Row, table};
use super::json::{Streamed, document};
use super::outline::{delta, distinct_metrics};
use super::published::{Directory, SCHEMA};
use super::terminal::{FAINT, STRONG, paint, printable, tail};
use crate::coverage::{Figure, Figures, Metric};
use crate::report::Measurement;
use crate::wording::counted;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MOST_BARS: usize = 30;
const LONGEST_LABEL: usize = 30;
const MOST_COMMITS: usize = 10;
/// A smaller movement doesn't fill the height, or noise would look like a collapse.
const LEAST_RANGE: u32 = 100;

/// `history` is newest first.
pub fn json(history: &[Measurement]) -> String {
    #[derive(Serialize)]
    struct History<C> {
        schema: u32,
        commits: C,
    }
    #[derive(Serialize)]
    struct Commit<'a> {
        commit: &'a str,
        date: &'a str,
        totals: Figures,
        directories: Vec<Directory>,
    }
    let directory = |(path, metrics): (&String, &Figures)| Directory {
        path: path.clone(),
        metrics: *metrics,
        baseline: None,
    };
    let commits = || {
        history.iter().map(|own| Commit {
            commit: &own.commit,
            date: &own.date,
            totals: own.totals(),
            directories: own.directories.iter().map(directory).collect(),
        })
    };
    document(&History { schema: SCHEMA, commits: Streamed(commits) })
}

/// `history` is newest first.
pub fn text(history: &[Measurement], width: usize) -> String {
    let (Some(newest), Some(oldest)) = (history.first(), history.last()) else {
        return String::new();
    };
    let metrics = distinct_metrics(&newest.totals());
    let metric = metrics.first().copied().unwrap_or(Metric::Lines);
    let title = format!(
        "{} over {}, from {} to {}",
        metric.heading(),
        counted(history.len(), "commit"),
        day(oldest),
        day(newest)
    );
    let labels = newest.directories.keys().map(|path| printable(path).width());
    let label_width = labels.max().unwrap_or(0).clamp("Total".len(), LONGEST_LABEL);
    let trend = |label: &str, series: Vec<Figures>| {
        let label = tail(&printable(label), label_width);
        let padding = " ".repeat(label_width.saturating_sub(label.width()));
        let rate = series[0].get(metric).map(Figure::rate).unwrap_or_default();
        let first = series.iter().rfind(|figures| figures.get(metric).is_some());
        let change = delta(&series[0], first, metric).unwrap_or_default();
        format!("{label}{padding}  {rate:>6}  {change:>6}  {}\n", sparkline(&series, metric))
    };
    let mut out = format!("{}\n", paint(STRONG, printable(&title)));
    for path in newest.directories.keys() {
        out += &trend(
            path,
            history
                .iter()
                .map(|own| own.directories.get(path).copied().unwrap_or_default())
                .collect(),
        );
    }
    out += &trend("Total", history.iter().map(Measurement::totals).collect());

    let mut rows = vec![Row::Heading("Commit")];
    for (at, own) in history.iter().enumerate().take(MOST_COMMITS) {
        let label = format!("{}  {}", own.commit.chars().take(7).collect::<String>(), day(own));
        let before = history.get(at + 1).map(Measurement::totals);
        rows.push(Row::Figures { mark: None, label, figures: own.totals(), before });
    }
    out += &format!("\n{}", table(&rows, &metrics, width, false));
    if history.len() > MOST_COMMITS {
        let rest = counted(history.len() - MOST_COMMITS, "older commit");
        out += &format!("{}\n", paint(FAINT, format!("… and {rest}; `--format json` lists all")));
    }
    out
}

fn day(measurement: &Measurement) -> &str {
    measurement.date.split('T').next().unwrap_or("")
}

/// Oldest first. Of more commits than bars, evenly spaced ones are shown, with both ends.
fn sparkline(newest_first: &[Figures], metric: Metric) -> String {
    let (last, bars) = (newest_first.len() - 1, newest_first.len().min(MOST_BARS));
    let shown = (0..bars).map(|bar| &newest_first[last - bar * last / (bars - 1).max(1)]);
    let percents: Vec<Option<u32>> =
        Vec::from_iter(shown.map(|figures| Some(figures.get(metric)?.percent()?.0.into())));
    let known = || percents.iter().flatten().copied();
    let lowest = known().min().unwrap_or(0);
    let range = (known().max().unwrap_or(0) - lowest).max(LEAST_RANGE);
    let bar = |percent: u32| {
        BARS[((percent - lowest) * (BARS.len() as u32 - 1)).div_ceil(range) as usize]
    };
    percents.iter().map(|percent| percent.map_or(' ', bar)).collect()
}
