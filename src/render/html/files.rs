//! The rows of the page's lists of files and functions. Rows are arrays, because there are so many.

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::coverage::{Coverage, Figures, MeasuredFile, Metric};
use crate::render::function_name;
use crate::wording::abridged;

const MOST_FUNCTIONS: usize = 20_000;
const LONGEST_NAME: usize = 300;

/// The metrics that the page shows.
pub struct Columns(pub Vec<Metric>);

impl Columns {
    pub fn describe(&self) -> Vec<Value> {
        self.0.iter().map(|own| json!({"key": own.key(), "heading": own.heading()})).collect()
    }

    /// For each column, `[covered, total]` or nothing.
    pub fn cells(&self, figures: &Figures) -> Vec<Option<[u64; 2]>> {
        let cell = |&metric| figures.get(metric).map(|own| [own.covered, own.total]);
        self.0.iter().map(cell).collect()
    }
}

/// Each is a path, its figures, its figures in the baseline, and whether those are only totals.
pub fn rows(coverage: &Coverage, baseline: Option<&Coverage>, columns: &Columns) -> Vec<Value> {
    let row = |file: &MeasuredFile| {
        let before = baseline.and_then(|baseline| baseline.file(&file.path));
        let before = before.map(|before| columns.cells(&before.figures));
        json!([file.path, columns.cells(&file.figures), before, has_only_totals(file)])
    };
    coverage.files.iter().map(row).collect()
}

/// The baseline's other files, which count toward what their directories were.
pub fn former_rows(
    coverage: &Coverage,
    baseline: Option<&Coverage>,
    columns: &Columns,
) -> Vec<Value> {
    let files = baseline.iter().flat_map(|baseline| &baseline.files);
    let former = files.filter(|file| coverage.file(&file.path).is_none());
    former.map(|file| json!([file.path, columns.cells(&file.figures)])).collect()
}

pub fn has_only_totals(file: &MeasuredFile) -> bool {
    let mut by_line = [Metric::Lines, Metric::Branches, Metric::Statements].into_iter();
    file.data.stated.iter().next().is_some() && !by_line.any(|own| file.data.has_items(own))
}

/// Each is a name, a file's index, a line and the hits. Of too many, those that never ran stay.
pub fn functions(coverage: &Coverage) -> Vec<Value> {
    let mut all = Vec::new();
    for (at, file) in coverage.files.iter().enumerate() {
        all.extend(file.functions.iter().map(|function| (at, function)));
    }
    all.sort_by_key(|(_, function)| function.hits > 0);
    all.truncate(MOST_FUNCTIONS);
    all.par_iter()
        .map(|&(at, function)| {
            let name = function_name::listed(&function.name(&coverage.files[at].data));
            json!([abridged(&name, LONGEST_NAME), at, function.line, function.hits])
        })
        .collect()
}
