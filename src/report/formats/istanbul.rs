//! Istanbul's `coverage-final.json` and `coverage-summary.json`, alone or inside `jest --json`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Format, Signature, stable_hash, stated};
use crate::coverage::{FileCoverage, Line, Metric, Numbering, Point};
use crate::diagnostic::Result;
use crate::report::count::{Count, line_number};
use crate::report::draft::Draft;
use crate::report::syntax::json::{self, List, Map, Whole};

pub const FORMAT: Format = Format {
    name: "Istanbul",
    signature: Signature::Json(&[
        &["*", "statementMap"],
        &["*", "fnMap"],
        &["*", "branchMap"],
        &["*", "data", "statementMap"],
        &["*", "lines", "pct"],
    ]),
    read: |input, draft| json::each(input, &["*"], |key, entry| add(key, entry, draft)),
};

pub const JEST: Format = Format {
    name: "Istanbul",
    signature: Signature::Json(&[
        &["numFailedTestSuites"],
        &["numTotalTestSuites"],
        &["coverageMap"],
    ]),
    read: |input, draft| {
        json::each(input, &["coverageMap", "*"], |key, entry| add(key, entry, draft))
    },
};

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    path: Option<String>,
    /// Some writers wrap the rest in this.
    data: Option<Box<Entry>>,
    statement_map: Map<Range>,
    fn_map: Map<Place>,
    branch_map: Map<Place>,
    s: Map<Count>,
    f: Map<Count>,
    b: Map<List<Count>>,
    /// solidity-coverage's own lines.
    l: Option<Map<Count>>,
    lines: Option<Total>,
    statements: Option<Total>,
    functions: Option<Total>,
    branches: Option<Total>,
}

#[derive(Deserialize, Default, Clone, Copy)]
#[serde(default)]
struct Range {
    start: Position,
    end: Position,
}

#[derive(Deserialize, Default, Clone, Copy)]
#[serde(default)]
struct Position {
    line: Option<Whole<u32>>,
    /// Source maps can make it negative, or too large for an integer.
    column: Option<Count>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Place {
    name: String,
    line: Option<Whole<u32>>,
    decl: Range,
    loc: Range,
}

#[derive(Deserialize)]
struct Total {
    covered: Whole<u64>,
    total: Whole<u64>,
}

fn first_known<const N: usize>(lines: [Option<Whole<u32>>; N]) -> u32 {
    lines.into_iter().flatten().next().map_or(0, |line| line.0)
}

fn add(key: &str, mut entry: Entry, draft: &Draft) -> Result<(), String> {
    // In a summary, this key is no file.
    if key == "total" && entry.lines.is_some() {
        return Ok(());
    }
    let entry = entry.data.take().map_or(entry, |inner| *inner);
    let mut file = FileCoverage::default();
    let totals = [
        (Metric::Lines, &entry.lines),
        (Metric::Statements, &entry.statements),
        (Metric::Symbols, &entry.functions),
        (Metric::Branches, &entry.branches),
    ];
    for (metric, total) in
        totals.into_iter().filter_map(|(metric, total)| Some((metric, total.as_ref()?)))
    {
        file.stated.set(metric, stated(total.covered.0, total.total.0)?);
    }
    if entry.path.is_none() && entry.s.0.is_empty() && entry.lines.is_none() {
        return Err(format!("`{key}` is not an Istanbul entry"));
    }
    let id = |id: &str| id.parse().unwrap_or_else(|_| stable_hash(id.as_bytes()) as u32);
    let unplaced = |id: &str| format!("the counter `{id}` of `{key}` has no place in its map");

    let statements = entry.statement_map.by_key();
    let (functions, branches) = (entry.fn_map.by_key(), entry.branch_map.by_key());
    let mut lines = BTreeMap::<u32, u64>::new();
    for (key, count) in entry.s.by_key() {
        let (line, hits) = (
            first_known([statements.get(key).ok_or_else(|| unplaced(key))?.start.line]),
            draft.hits(*count, 0),
        );
        file.statements.push(Point::new(Numbering::Istanbul, line, (id(key), 0), hits));
        lines.entry(line).and_modify(|most| *most = hits.max(*most)).or_insert(hits);
    }
    if let Some(own) = &entry.l {
        lines.clear();
        for (line, count) in &own.0 {
            let number = line_number(line.as_bytes());
            let number =
                number.ok_or_else(|| format!("`{line}` of `{key}` is not a line number"))?;
            lines.insert(number, draft.hits(*count, 0));
        }
    }
    file.lines = lines.into_iter().map(|(number, hits)| Line::new(number, hits)).collect();
    let mut called = Vec::new();
    for (key, count) in entry.f.by_key() {
        let place = functions.get(key).ok_or_else(|| unplaced(key))?;
        let column = place.decl.start.column.or(place.loc.start.column).unwrap_or_default();
        called.push(((column.hits, id(key)), place, draft.hits(*count, 0)));
    }
    // Namesakes on a line are told apart by their order on it.
    called.sort_by_key(|(order, ..)| *order);
    for (_, place, hits) in called {
        let line = first_known([place.decl.start.line, place.loc.start.line, place.line]);
        file.symbols.push(&place.name, line, first_known([place.loc.end.line]), hits);
    }
    file.symbols.rank_namesakes();
    for (key, counts) in entry.b.by_key() {
        let place = branches.get(key).ok_or_else(|| unplaced(key))?;
        let line = first_known([place.loc.start.line, place.line]);
        file.branches.extend((0..).zip(counts.iter()).map(|(index, count)| {
            Point::new(Numbering::Istanbul, line, (id(key), index), draft.hits(*count, 0))
        }));
    }
    draft.add(entry.path.as_deref().unwrap_or(key), &mut file);
    Ok(())
}
