//! `llvm-cov export`, versions 1 to 3, as LLVM's `CoverageExporterJson.cpp` writes it.

use std::ops::Range;

use foldhash::HashMap;
use serde::Deserialize;

use super::{Format, contains, stable_hash, stated};
use crate::coverage::{Figures, FileCoverage, Line, Metric, Numbering, Point};
use crate::diagnostic::Result;
use crate::report::count::Count;
use crate::report::draft::Draft;
use crate::report::input::Input;
use crate::report::syntax::json::{self, First, FromEntry, Json, Row, later_rows, plain_rows};

pub const FORMAT: Format = Format { name: "llvm-cov JSON", detect, read };

fn detect(head: &[u8]) -> bool {
    let has_files = || {
        contains(head, "\"data\"")
            && ["\"branches\"", "\"expansions\"", "\"segments\"", "\"filename"]
                .iter()
                .any(|key| contains(head, key))
    };
    json::is_object(head)
        && (contains(head, "llvm.coverage.json")
            || has_files() && (contains(head, "\"files\"") || contains(head, "\"regions\"")))
}

#[derive(Deserialize)]
struct File {
    filename: String,
    /// Line, column, count, has count, is region entry, is gap. Absent from a summary.
    segments: Option<Vec<Row<6>>>,
    /// Start and end, then the true and false counts.
    branches: Option<Vec<Row<7>>>,
    #[serde(default)]
    expansions: Vec<Expansion>,
    #[serde(default)]
    summary: HashMap<String, Total>,
}

/// A `File` whose two large arrays are lifted out before serde sees the rest.
struct QuickFile(File);

impl FromEntry for QuickFile {
    fn from_entry(text: &[u8]) -> serde_json::Result<Self> {
        fn lift<const N: usize>(text: &[u8], key: &[u8]) -> Option<(Vec<Row<N>>, Range<usize>)> {
            let start = memchr::memmem::find(text, key)? + key.len();
            // Expansions have branches of their own.
            let is_nested =
                key.starts_with(b"\"branches") && contains(&text[..start], "\"expansions\":[{");
            let (rows, length) = plain_rows(&text[start..]).filter(|_| !is_nested)?;
            Some((rows, start + 1..start + length - 1))
        }
        let (segments, first) = lift(text, b"\"segments\":").unzip();
        let (branches, second) = lift(text, b"\"branches\":").unzip();
        let file: File = serde_json::from_slice(&without(text, [first, second]))?;
        Ok(QuickFile(File {
            segments: segments.or(file.segments),
            branches: branches.or(file.branches),
            ..file
        }))
    }
}

#[derive(Deserialize)]
struct Expansion {
    source_region: Row<3>,
    #[serde(default)]
    branches: Vec<Row<7>>,
}

#[derive(Deserialize)]
struct Total {
    count: u64,
    covered: u64,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    count: Count,
    filenames: Vec<String>,
    /// Start and end, count, and the index of the file. The first is the whole body.
    regions: First<Row<7>>,
}

/// A `Function` without the rows that only repeat its file's, which are most of its text.
struct QuickFunction(Function);

impl FromEntry for QuickFunction {
    fn from_entry(text: &[u8]) -> serde_json::Result<Self> {
        let unread = |key: &[u8]| {
            let start = memchr::memmem::find(text, key)? + key.len();
            later_rows(&text[start..]).map(|rows| start + rows.start..start + rows.end)
        };
        let rest = without(text, [unread(b"\"branches\":"), unread(b"\"regions\":")]);
        // An error's place is right only in the whole text.
        serde_json::from_slice(&rest).or_else(|_| serde_json::from_slice(text)).map(QuickFunction)
    }
}

fn without(text: &[u8], places: [Option<Range<usize>>; 2]) -> Vec<u8> {
    let mut places = places.map(Option::unwrap_or_default);
    places.sort_by_key(|place| place.start);
    let [first, second] = places;
    [&text[..first.start], &text[first.end..second.start], &text[second.end..]].concat()
}

struct Placed {
    path: String,
    name: String,
    start: u32,
    end: u32,
    hits: u64,
}

fn number(count: Count) -> Result<u32, String> {
    u32::try_from(count.hits)
        .ok()
        .filter(|_| !count.repaired)
        .ok_or_else(|| "a line or column is out of range".to_owned())
}

fn read(input: Input, draft: &Draft) -> Result<()> {
    let mut totals: Vec<(String, Figures)> = Vec::new();
    let mut functions = HashMap::<String, FileCoverage>::default();
    let mut add_function = |placed: Option<Placed>| {
        if let Some(Placed { path, name, start, end, hits }) = placed {
            functions.entry(path).or_default().symbols.push(&name, start, end, hits);
        }
    };
    let mut part = |json: &mut Json, key: &str| match key {
        "files" => {
            json.entries(|_, QuickFile(file)| read_file(file, draft), |own| totals.push(own))
        }
        "functions" => {
            json.entries(|_, QuickFunction(function)| place(function, draft), &mut add_function)
        }
        _ => json.skip(),
    };
    Json::read(input, |json, key| {
        if key == "data" { json.array(|json| json.object(&mut part)) } else { json.skip() }
    })?;
    // `functions` also lists those of files that the export was told to ignore.
    for (path, totals) in totals {
        draft.add(
            &path,
            &mut functions.remove(&path).unwrap_or_else(|| FileCoverage::of_totals(totals)),
        );
    }
    Ok(())
}

/// `None` for a function that is in no file.
fn place(mut function: Function, draft: &Draft) -> Result<Option<Placed>, String> {
    let Some(Row([start, _, end, _, _, file, _])) = function.regions.0 else { return Ok(None) };
    let (start, end) = (number(start)?, number(end)?);
    Ok(function.filenames.get_mut(file.hits as usize).map(|path| Placed {
        path: std::mem::take(path),
        name: function.name,
        start,
        end,
        hits: draft.hits(function.count, 0),
    }))
}

/// Returns the file's function totals, which stand in only if the export has no functions.
fn read_file(source: File, draft: &Draft) -> Result<(String, Figures), String> {
    let total = |key: &str| {
        source.summary.get(key).map(|total| stated(total.covered, total.count)).transpose()
    };
    let mut file = FileCoverage::default();
    file.branches.reserve(2 * source.branches.as_ref().map_or(0, Vec::len));
    file.stated.set(Metric::Regions, total("regions")?);
    file.stated.set(Metric::Mcdc, total("mcdc")?);
    match &source.segments {
        Some(segments) => file.lines = lines(segments, draft)?,
        None => file.stated.set(Metric::Lines, total("lines")?),
    }
    if source.branches.is_none() {
        file.stated.set(Metric::Branches, total("branches")?);
    }
    // A macro's branches are counted where it is used.
    let expanded = source.expansions.iter().flat_map(|own| {
        own.branches.iter().map(|branch| ([own.source_region.0[0], own.source_region.0[1]], branch))
    });
    for ([line, column], branch) in source
        .branches
        .iter()
        .flatten()
        .map(|branch| ([branch.0[0], branch.0[1]], branch))
        .chain(expanded)
    {
        let (line, column, [start, from, end, to, yes, no, _]) =
            (number(line)?, number(column)?, branch.0);
        let extent = [
            from.hits,
            end.hits.wrapping_sub(start.hits),
            to.hits,
            start.hits.wrapping_sub(line.into()),
        ]
        .map(|value| value as u8);
        let index = u32::from(stable_hash(&extent) as u16) << 1;
        file.branches.extend([(0, yes), (1, no)].map(|(side, count)| {
            Point::new(Numbering::Source, line, (column, index | side), draft.hits(count, 0))
        }));
    }
    draft.add(&source.filename, &mut file);
    let functions =
        [(Metric::Functions, total("functions")?), (Metric::Symbols, total("instantiations")?)];
    Ok((
        source.filename,
        functions.into_iter().filter_map(|(metric, figure)| Some((metric, figure?))).collect(),
    ))
}

/// As LLVM's `LineCoverageStats` derives them.
fn lines(segments: &[Row<6>], draft: &Draft) -> Result<Vec<Line>, String> {
    let [has_count, is_entry, is_gap] =
        [3, 4, 5].map(|at| move |segment: &Row<6>| segment.0[at].hits != 0);
    let (mut lines, mut carried, mut previous): (_, Option<u64>, u32) =
        (Vec::with_capacity(segments.len()), None, 0);
    for on_line in segments.chunk_by(|a, b| a.0[0].hits == b.0[0].hits) {
        let line = number(on_line[0].0[0])?;
        if let Some(hits) = carried.filter(|_| line > previous) {
            draft.expand((line - previous - 1).into(), 16)?;
            lines.extend((previous + 1..line).map(|number| Line::new(number, hits)));
        }
        let counted_entries =
            || on_line.iter().filter(|segment| has_count(segment) && is_entry(segment));
        let starts = counted_entries()
            .filter(|segment| !is_gap(segment))
            .map(|segment| draft.hits(segment.0[2], 0));
        let is_skipped = !has_count(&on_line[0]) && is_entry(&on_line[0]);
        let hits = starts
            .chain(carried)
            .max()
            .filter(|_| !is_skipped || counted_entries().next().is_some());
        lines.extend(hits.map(|hits| Line::new(line, hits)));
        (carried, previous) = (
            on_line.last().filter(|last| has_count(last)).map(|last| draft.hits(last.0[2], 0)),
            line,
        );
    }
    Ok(lines)
}
