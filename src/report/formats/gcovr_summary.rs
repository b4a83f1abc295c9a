//! `gcovr --json-summary`: totals for each file.

use serde::Deserialize;

use super::{Format, Signature, stated};
use crate::coverage::{FileCoverage, Metric};
use crate::report::draft::Draft;
use crate::report::syntax::json::{self, Whole};

pub const FORMAT: Format = Format {
    name: "gcovr summaries",
    signature: Signature::Json(&[
        &["gcovr/summary_format_version"],
        &["files", "[]", "line_total"],
    ]),
    read: |input, draft| json::each(input, &["files", "[]"], |_, source| add(source, draft)),
};

#[derive(Deserialize)]
struct File {
    filename: String,
    line_covered: Option<Whole<u64>>,
    line_total: Option<Whole<u64>>,
    function_covered: Option<Whole<u64>>,
    function_total: Option<Whole<u64>>,
    branch_covered: Option<Whole<u64>>,
    branch_total: Option<Whole<u64>>,
    condition_covered: Option<Whole<u64>>,
    condition_total: Option<Whole<u64>>,
}

fn add(source: File, draft: &Draft) -> Result<(), String> {
    let mut file = FileCoverage::default();
    for (metric, covered, total) in [
        (Metric::Lines, source.line_covered, source.line_total),
        (Metric::Symbols, source.function_covered, source.function_total),
        (Metric::Branches, source.branch_covered, source.branch_total),
        (Metric::Mcdc, source.condition_covered, source.condition_total),
    ] {
        if let (Some(Whole(covered)), Some(Whole(total))) = (covered, total) {
            file.stated.set(metric, stated(covered, total)?);
        }
    }
    draft.add(&source.filename, &mut file);
    Ok(())
}
