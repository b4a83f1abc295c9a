//! The JSON that Coveralls' API takes, from gcovr, grcov, goveralls, coveralls-python and others.
//!
//! <https://docs.coveralls.io/api-jobs-endpoint> defines it. grcov's `coveralls+` adds functions.

use serde::Deserialize;

use super::{Format, Signature};
use crate::coverage::{FileCoverage, Line, Numbering, Point};
use crate::report::count::Count;
use crate::report::draft::Draft;
use crate::report::syntax::json::{self, List, Whole};

pub const FORMAT: Format = Format {
    name: "Coveralls JSON",
    signature: Signature::Json(&[&["source_files", "[]", "coverage"]]),
    read: |input, draft| {
        json::each(input, &["source_files", "[]"], |_, source| add(&source, draft))
    },
};

#[derive(Deserialize)]
struct File {
    name: String,
    /// From line 1; `null` where there is no code.
    coverage: List<Option<Count>>,
    /// Line, block, branch and hits, for one branch after another.
    branches: Option<List<Count>>,
    functions: Option<List<Function>>,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    start: Whole<u32>,
    exec: Count,
}

fn add(source: &File, draft: &Draft) -> Result<(), String> {
    let mut file = FileCoverage::default();
    for (number, count) in (1..).zip(source.coverage.iter()) {
        file.lines.extend(count.map(|count| Line::new(number, draft.hits(count, 0))));
    }
    // A line takes two bytes here, so a modest report could claim gigabytes.
    draft.expand(file.lines.len() as u64, 0)?;

    let malformed = || {
        format!("the branches of `{}` are not fours of line, block, branch and hits", source.name)
    };
    let number = |field: Count| match u32::try_from(field.hits) {
        Ok(number) if !field.repaired => Ok(number),
        _ => Err(malformed()),
    };
    for fields in source.branches.as_deref().unwrap_or_default().chunks(4) {
        let &[line, block, branch, count] = fields else { return Err(malformed()) };
        let id = (number(block)?, number(branch)?);
        file.branches.push(Point::new(
            Numbering::Coveralls,
            number(line)?,
            id,
            draft.hits(count, 0),
        ));
    }
    for function in source.functions.as_deref().unwrap_or_default() {
        file.symbols.push(&function.name, function.start.0, 0, draft.hits(function.exec, 0));
    }
    draft.add(&source.name, &mut file);
    Ok(())
}
