//! Istanbul's `coverage-final.json` and `coverage-summary.json`, alone or inside `jest --json`.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::{Format, contains, stable_hash, stated};
use crate::coverage::{FileCoverage, Line, Metric, Numbering, Point};
use crate::diagnostic::Result;
use crate::report::count::Count;
use crate::report::draft::Draft;
use crate::report::input::Input;
use crate::report::syntax::json::{self, Json};

pub const FORMAT: Format = Format { name: "Istanbul", detect, read };

fn is_jest(head: &[u8]) -> bool {
    contains(head, "\"numFailedTestSuites\"")
        || contains(head, "\"numTotalTestSuites\"")
        || contains(head, "\"coverageMap\"")
}

fn detect(head: &[u8]) -> bool {
    let is_summary = contains(head, "\"pct\"") && contains(head, "\"covered\"");
    json::is_object(head)
        && (is_jest(head)
            || is_summary
            || ["\"statementMap\"", "\"fnMap\"", "\"branchMap\""]
                .iter()
                .any(|key| contains(head, key)))
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    path: Option<String>,
    /// Some writers wrap the rest in this.
    data: Option<Box<Entry>>,
    statement_map: HashMap<String, Range>,
    fn_map: HashMap<String, Place>,
    branch_map: HashMap<String, Place>,
    s: HashMap<String, Count>,
    f: HashMap<String, Count>,
    b: HashMap<String, Vec<Count>>,
    /// solidity-coverage's own lines.
    l: Option<HashMap<u32, Count>>,
    lines: Option<Value>,
    statements: Option<Value>,
    functions: Option<Value>,
    branches: Option<Value>,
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
    line: Option<u32>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Place {
    name: String,
    line: Option<u32>,
    decl: Range,
    loc: Range,
}

fn read(input: Input, draft: &Draft) -> Result<()> {
    let is_wrapped = is_jest(input.head());
    let add = |key: &str, entry| add(key, entry, draft);
    if is_wrapped {
        return Json::read(
            input,
            |json, key| if key == "coverageMap" { json.each(add) } else { json.skip() },
        );
    }
    Json::read_entries(input, add)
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
        let count = |key: &str| {
            total[key].as_u64().ok_or(format!("the {metric} summary has no `{key}` count"))
        };
        file.stated.set(metric, stated(count("covered")?, count("total")?)?);
    }
    if entry.path.is_none() && entry.s.is_empty() && entry.lines.is_none() {
        return Err(format!("`{key}` is not an Istanbul entry"));
    }
    let id = |id: &str| id.parse().unwrap_or_else(|_| stable_hash(id.as_bytes()) as u32);
    let unplaced = |id: &str| format!("the counter `{id}` of `{key}` has no place in its map");

    let mut lines = BTreeMap::<u32, u64>::new();
    for (key, count) in &entry.s {
        let (line, hits) = (
            entry.statement_map.get(key).ok_or_else(|| unplaced(key))?.start.line.unwrap_or(0),
            draft.hits(*count, 0),
        );
        file.statements.push(Point::new(Numbering::Istanbul, line, (id(key), 0), hits));
        lines.entry(line).and_modify(|most| *most = hits.max(*most)).or_insert(hits);
    }
    if let Some(own) = &entry.l {
        lines = own.iter().map(|(line, count)| (*line, draft.hits(*count, 0))).collect();
    }
    file.lines = lines.into_iter().map(|(number, hits)| Line::new(number, hits)).collect();
    for (key, count) in &entry.f {
        let place = entry.fn_map.get(key).ok_or_else(|| unplaced(key))?;
        let line = place.decl.start.line.or(place.loc.start.line).or(place.line).unwrap_or(0);
        file.symbols.push(
            &place.name,
            line,
            place.loc.end.line.unwrap_or(0),
            draft.hits(*count, 0),
        );
    }
    for (key, counts) in &entry.b {
        let place = entry.branch_map.get(key).ok_or_else(|| unplaced(key))?;
        let line = place.loc.start.line.or(place.line).unwrap_or(0);
        file.branches.extend((0..).zip(counts).map(|(index, count)| {
            Point::new(Numbering::Istanbul, line, (id(key), index), draft.hits(*count, 0))
        }));
    }
    draft.add(entry.path.as_deref().unwrap_or(key), &mut file);
    Ok(())
}
