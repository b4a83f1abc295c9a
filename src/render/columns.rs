//! A terminal table of labelled rows with a column for each metric.

use anstyle::Style;
use comfy_table::{CellAlignment, Table, presets};
use unicode_width::UnicodeWidthStr;

use super::outline::delta;
use super::terminal::{FAINT, STRONG, paint, printable, tail};
use crate::coverage::{Figures, Metric};

/// A label is cut no shorter than this; the counts are dropped instead.
const NARROWEST_LABEL: usize = 28;

#[expect(clippy::large_enum_variant, reason = "nearly every row is the large one")]
pub enum Row {
    /// Starts a section, with the metrics' headings beside it.
    Heading(&'static str),
    Figures {
        mark: Option<(char, Style)>,
        label: String,
        figures: Figures,
        /// The baseline's, for a column of changes in the first metric.
        before: Option<Figures>,
    },
    /// Spans the table.
    Note(String),
}

impl Row {
    pub fn plain(label: impl Into<String>, figures: Figures) -> Row {
        Row::Figures { mark: None, label: label.into(), figures, before: None }
    }

    fn label(&self) -> Option<String> {
        match self {
            Row::Heading(title) => Some((*title).to_owned()),
            Row::Figures { label, .. } => Some(printable(label).into_owned()),
            Row::Note(_) => None,
        }
    }

    fn delta(&self, metric: Metric) -> String {
        match self {
            Row::Figures { figures, before, .. } => {
                delta(figures, before.as_ref(), metric).unwrap_or_default()
            }
            _ => "+/-".to_owned(),
        }
    }

    fn figures(&self) -> Option<&Figures> {
        if let Row::Figures { figures, .. } = self { Some(figures) } else { None }
    }
}

/// With `may_cut`, long labels lose their start to keep the table within `width`.
pub fn table(rows: &[Row], metrics: &[Metric], width: usize, may_cut: bool) -> String {
    let indent =
        2 * usize::from(rows.iter().any(|row| matches!(row, Row::Figures { mark: Some(_), .. })));
    let longest_label =
        indent + rows.iter().filter_map(Row::label).map(|label| label.width()).max().unwrap_or(0);
    let longest_counts = |metric: &Metric| {
        rows.iter()
            .filter_map(|row| row.figures()?.get(*metric))
            .map(|figure| figure.counts().len())
            .max()
            .unwrap_or(0)
    };
    let mut counts: Vec<usize> = metrics.iter().map(longest_counts).collect();
    let compared = metrics
        .first()
        .filter(|_| rows.iter().any(|row| matches!(row, Row::Figures { before: Some(_), .. })));
    let used = |counts: &[usize]| -> usize {
        let column = |(metric, counts): (&Metric, &usize)| {
            2 + metric.heading().len().max(6 + counts + usize::from(*counts > 0))
        };
        metrics.iter().zip(counts).map(column).sum::<usize>()
            + compared.map_or(0, |_| "  +100.0".len())
    };
    let wanted = if may_cut {
        longest_label.min(NARROWEST_LABEL)
    } else {
        longest_label.min(NARROWEST_LABEL + 12)
    };
    for at in (0..counts.len()).rev() {
        if wanted + used(&counts) > width {
            counts[at] = 0;
        }
    }
    let room =
        if may_cut { width.saturating_sub(used(&counts)).max(NARROWEST_LABEL) } else { usize::MAX };

    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    for (row, label) in rows.iter().filter_map(|row| Some((row, row.label()?))) {
        let cell = |(metric, counts): (&Metric, &usize)| match row
            .figures()
            .map(|figures| figures.get(*metric))
        {
            None => metric.heading().to_owned(),
            Some(None) => "-".to_owned(),
            Some(Some(figure)) if *counts == 0 => figure.rate(),
            Some(Some(figure)) => format!("{} {:>counts$}", figure.rate(), figure.counts()),
        };
        let label = if row.figures().is_some() {
            format!("{:indent$}{}", "", tail(&label, room - indent))
        } else {
            label
        };
        let mut cells: Vec<_> =
            std::iter::once(label).chain(metrics.iter().zip(&counts).map(cell)).collect();
        compared.into_iter().for_each(|metric| cells.insert(2, row.delta(*metric)));
        table.add_row(cells);
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        column.set_cell_alignment(if index == 0 {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    let mut lines = table.lines();
    let mut next = move || lines.next().unwrap_or_default().trim_end().to_owned();
    let styled = |row: &Row| match row {
        Row::Heading(_) => paint(STRONG, next()),
        Row::Figures { mark: Some((mark, style)), .. } => paint(*style, mark) + &next()[1..],
        Row::Figures { .. } => next(),
        Row::Note(text) if text.is_empty() => String::new(),
        Row::Note(text) => paint(FAINT, format!("{:indent$}{text}", "")),
    };
    rows.iter().map(styled).map(|line| line + "\n").collect()
}
