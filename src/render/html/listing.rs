//! One file's source with what the reports say of its lines: whole, or in excerpts.

use serde_json::{Value, json};

use crate::coverage::{
    ExclusionKind, Items, Line, LineSet, MeasuredFile, Metric, Numbering, Point, uncovered_ranges,
};
use crate::render::excluded;
use crate::wording::abridged;

const CONTEXT: u32 = 4;
/// Of each place in an excerpt that has no room for all of it.
const MOST_LINES: u32 = 40;
const LONGEST_EXCERPT_LINE: usize = 300;
/// For such an excerpt of a file in which nothing points at a line.
const MOST_GAPS: usize = 3;

pub struct Listing<'a> {
    pub path: &'a str,
    pub file: Option<&'a MeasuredFile>,
    /// `None` if the checkout lacks it.
    pub text: Option<&'a str>,
    /// Why there is no text, although the checkout has the file.
    pub unread: Option<String>,
    pub suite_gaps: Vec<Value>,
}

impl Listing<'_> {
    pub fn whole(&self) -> String {
        let blocks = Vec::from_iter(self.text.map(|text| (1, text.to_owned())));
        self.to_json(&blocks, None).to_string()
    }

    /// The lines around `places` and around every gap. Past `bytes`, other gaps go first, and then
    /// all but the start of each place.
    pub fn excerpt(&self, places: &[(u32, u32)], bytes: usize) -> String {
        let mut gaps = self.gaps();
        if gaps.is_empty() && places.is_empty() {
            gaps.push((1, MOST_LINES));
        }
        let needed = if places.is_empty() { &gaps[..gaps.len().min(MOST_GAPS)] } else { places };
        for wanted in [&[places, &gaps].concat(), needed] {
            let excerpt = self.around(wanted, u32::MAX);
            if excerpt.len() <= bytes {
                return excerpt;
            }
        }
        self.around(needed, MOST_LINES)
    }

    /// At most `most` lines of each place.
    fn around(&self, places: &[(u32, u32)], most: u32) -> String {
        let shown = LineSet::of(places.iter().map(|&(first, last)| {
            let last = last.min(first.saturating_add(most - 1));
            (first.saturating_sub(CONTEXT), last.saturating_add(CONTEXT))
        }));
        let lines = (1..).zip(self.text.unwrap_or_default().lines());
        let lines = Vec::from_iter(lines.filter(|&(number, _)| shown.contains(number)));
        let mut blocks = Vec::new();
        for block in lines.chunk_by(|a, b| a.0 + 1 == b.0) {
            let texts = block.iter().map(|(_, text)| abridged(text, LONGEST_EXCERPT_LINE) + "\n");
            blocks.push((block[0].0, texts.collect()));
        }
        self.to_json(&blocks, Some(&shown)).to_string()
    }

    /// The runs of lines that never ran, and then those that ran in part.
    fn gaps(&self) -> Vec<(u32, u32)> {
        let Some(file) = self.file else { return Vec::new() };
        let mut gaps = Vec::new();
        for metric in [Metric::Lines, Metric::Statements, Metric::Branches, Metric::Mcdc] {
            let lines = file.figures_by_line(metric).into_iter();
            let lines = lines.map(|(line, figure)| (line, figure.uncovered() == 0));
            if metric == Metric::Lines {
                gaps.extend(uncovered_ranges(lines));
            } else {
                gaps.extend(lines.filter(|(_, is_fine)| !is_fine).map(|(line, _)| (line, line)));
            }
        }
        gaps
    }

    /// `blocks` are pieces of the text, each with the number of its first line.
    fn to_json(&self, blocks: &[(u32, String)], shown: Option<&LineSet>) -> Value {
        let is_shown = |line| shown.is_none_or(|shown| shown.contains(line));
        let mut listing = json!({
            "path": self.path,
            "blocks": blocks,
            "isExcerpt": shown.is_some(),
            "hasText": self.text.is_some(),
        });
        if let Some(cause) = &self.unread {
            listing["unread"] = json!(cause);
        }
        if !self.suite_gaps.is_empty() {
            listing["suiteGaps"] = json!(self.suite_gaps);
        }
        if let Some(file) = self.file {
            let lines = file.data.lines.iter().filter(|line| is_shown(line.number));
            listing["hits"] = lines.map(|&Line { number, hits }| json!([number, hits])).collect();
            if shown.is_some() {
                let missed = file.data.lines.iter().filter(|line| line.hits == 0);
                listing["hiddenMisses"] =
                    missed.filter(|line| !is_shown(line.number)).count().into();
            }
            listing["parts"] = parts(file, &is_shown).into();
            listing["exclusions"] = exclusions(file).into();
            listing["excludedLines"] =
                file.left_out.lines.iter().copied().filter(|&line| is_shown(line)).collect();
        }
        listing
    }
}

/// The branches, conditions and statements of each line on which one of them didn't run.
fn parts(file: &MeasuredFile, is_shown: &dyn Fn(u32) -> bool) -> Vec<Value> {
    let data = &file.data;
    let mut parts = Vec::new();
    for (metric, points) in [
        (Metric::Branches, &data.branches),
        (Metric::Mcdc, &data.mcdc),
        (Metric::Statements, &data.statements),
    ] {
        for same in points.chunk_by(|a, b| a.line == b.line) {
            let line = same[0].line;
            let never_ran = file
                .figure_within(Metric::Lines, line, line)
                .is_some_and(|own| own.uncovered() > 0);
            if never_ran || !is_shown(line) || same.iter().all(|point| point.hits > 0) {
                continue;
            }
            let items = same.iter().zip(1..).map(|(own, at)| (label(metric, own, at), own.hits));
            parts.push(json!({
                "line": line,
                "heading": metric.heading(),
                "figure": [same.iter().filter(|point| point.hits > 0).count(), same.len()],
                "items": same[0].numbering.has_identity().then(|| items.collect::<Vec<_>>()),
            }));
        }
    }
    parts
}

/// `position` is its place on the line.
fn label(metric: Metric, point: &Point, position: usize) -> String {
    match metric {
        Metric::Mcdc if point.numbering == Numbering::Lcov => {
            let sense = if point.index.is_multiple_of(2) { "true" } else { "false" };
            format!("condition {} {sense}", point.index / 2 + 1)
        }
        Metric::Mcdc => format!("outcome {position}"),
        _ if point.exception => format!("branch {position} (exception)"),
        _ => format!("{} {position}", metric.noun()),
    }
}

/// Each with the line to say it at, and the lines that it takes whole.
fn exclusions(file: &MeasuredFile) -> Vec<Value> {
    let mut exclusions = Vec::new();
    for (kind, own) in &file.left_out.omissions {
        if *kind != ExclusionKind::Trivial {
            let text = excluded::omission(*kind, own);
            let end = (own.items == Items::All).then_some(own.lines.1);
            exclusions.push(json!({"line": own.lines.0, "end": end, "text": text}));
        }
    }
    for function in &file.excluded {
        if file.exclusion_of(function) == ExclusionKind::Functions {
            let text = format!("`{}`, by `exclude.functions`", function.name(&file.data));
            let end = function.end.max(function.line);
            exclusions.push(json!({"line": function.line, "end": end, "text": text}));
        }
    }
    exclusions
}
