//! The items of one measured file that the change adds or edits.

use super::shield::ItemPlace;
use super::span::{Span, SpanMaker};
use super::threshold::function_figure;
use crate::change::FileChange;
use crate::coverage::{Body, Figure, Figures, MeasuredFile, Metric};

pub struct TouchedFile<'a> {
    pub index: usize,
    pub file: &'a MeasuredFile,
    pub change: &'a FileChange,
    /// The functions whose body has new code.
    pub functions: Vec<(usize, Body)>,
    /// Only the metrics whose items the reports place on lines.
    pub figures: Figures,
    spans: SpanMaker<'a>,
}

#[derive(Clone, Copy)]
pub struct NewItem {
    pub place: ItemPlace,
    pub figure: Figure,
}

impl<'a> TouchedFile<'a> {
    pub fn new(index: usize, file: &'a MeasuredFile, change: &'a FileChange) -> Self {
        let bodies = file.bodies();
        let mut functions = Vec::new();
        for (at, body) in bodies.iter().enumerate() {
            let Some(body) = body.map(|body| own_code(file, at, body)) else { continue };
            if change.touches((body.first, body.last)) {
                functions.push((at, body));
            }
        }
        let places_functions = file.has_detail(Metric::Functions)
            && (bodies.is_empty() || bodies.iter().any(Option::is_some));
        let mut figures = Figures::default();
        for metric in Metric::ALL {
            let figure: Option<Figure> = if change.is_binary {
                None
            } else if !metric.counts_functions() {
                change
                    .new_code
                    .iter()
                    .map(|&(first, last)| file.figure_within(metric, first, last))
                    .sum()
            } else if places_functions {
                functions.iter().map(|&(at, _)| function_figure(file, at, None, metric)).sum()
            } else {
                None
            };
            figures.set(metric, figure);
        }
        let spans = SpanMaker::with_bodies(file, bodies);
        TouchedFile { index, file, change, functions, figures, spans }
    }

    /// In the order of their lines.
    pub fn items(&self, metric: Metric) -> Vec<NewItem> {
        let item = |line, function, figure| NewItem {
            place: ItemPlace { file: self.index, line, function },
            figure,
        };
        if self.figures.get(metric).is_none() {
            return Vec::new();
        }
        if metric.counts_functions() {
            let of_function = |&(at, body): &(usize, Body)| {
                Some(item(body.first, Some(at), function_figure(self.file, at, None, metric)?))
            };
            return self.functions.iter().filter_map(of_function).collect();
        }
        let lines = self.file.figures_by_line(metric).into_iter();
        lines
            .filter(|&(line, _)| self.change.touches((line, line)))
            .map(|(line, figure)| item(line, None, figure))
            .collect()
    }

    /// New lines that ran, but with a branch that wasn't taken.
    pub fn partial_lines(&self) -> Vec<Span> {
        if self.figures.get(Metric::Branches).is_none_or(|figure| figure.uncovered() == 0) {
            return Vec::new();
        }
        let lines = &self.file.data.lines;
        let mut is_fine = Vec::from_iter(lines.iter().map(|line| (line.number, true)));
        for NewItem { place, figure } in self.items(Metric::Branches) {
            let has_all_branches = figure.uncovered() == 0;
            match lines.binary_search_by_key(&place.line, |line| line.number) {
                Ok(at) => is_fine[at].1 = has_all_branches || lines[at].hits == 0,
                Err(_) => is_fine.push((place.line, has_all_branches)),
            }
        }
        is_fine.sort();
        self.spans.runs(&is_fine)
    }

    /// Where those of `items`, which are this file's, are uncovered.
    pub fn uncovered(&self, metric: Metric, items: &[NewItem]) -> Vec<Span> {
        let file = self.file;
        let missed = items.iter().filter(|item| item.figure.uncovered() > 0).map(|item| item.place);
        if metric.counts_functions() {
            let span = |place: ItemPlace| self.spans.span((place.line, place.line), place.function);
            return missed.map(span).collect();
        }
        let missed: Vec<u32> = missed.map(|place| place.line).collect();
        if missed.is_empty() {
            return Vec::new();
        }
        let lines = file.figures_by_line(metric).into_iter();
        let is_fine = lines.map(|(line, _)| (line, missed.binary_search(&line).is_err()));
        self.spans.runs(&Vec::from_iter(is_fine))
    }
}

/// A guessed body runs up to the next function; what follows its last code isn't its own.
fn own_code(file: &MeasuredFile, function: usize, body: Body) -> Body {
    if file.functions[function].end > 0 || body.uncertain {
        return body.certain();
    }
    let lines =
        &file.data.lines[..file.data.lines.partition_point(|line| line.number <= body.last)];
    Body { last: lines.last().map_or(body.first, |line| line.number.max(body.first)), ..body }
}
