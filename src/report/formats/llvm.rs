//! `llvm-cov export`, versions 1 to 3, as LLVM's `CoverageExporterJson.cpp` writes it.

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::{self, Deserializer};

use super::{Format, Signature, stable_hash, stated};
use crate::coverage::{Figures, FileCoverage, Line, Metric, Numbering, Point};
use crate::diagnostic::Result;
use crate::report::count::Count;
use crate::report::draft::Draft;
use crate::report::input::Input;
use crate::report::syntax::json::{self, First, Handler, List, Place, Row, Whole};

pub const FORMAT: Format = Format {
    name: "llvm-cov JSON",
    // Its `type` comes last, after all the data.
    signature: Signature::Json(&[
        &["data", "[]", "files", "[]", "branches"],
        &["data", "[]", "files", "[]", "expansions"],
        &["data", "[]", "files", "[]", "segments"],
        &["data", "[]", "files", "[]", "summary"],
        &["data", "[]", "functions", "[]", "filenames"],
        &["data", "[]", "totals", "instantiations"],
    ]),
    read,
};

const FILE: Place = &["data", "[]", "files", "[]"];
const FUNCTION: Place = &["data", "[]", "functions", "[]"];

#[derive(Deserialize)]
struct File {
    filename: String,
    /// Line, column, count, has count, is region entry, is gap. Absent from a summary.
    segments: Option<List<Row<6>>>,
    /// Start and end, then the true and false counts.
    branches: Option<List<Row<7>>>,
    #[serde(default)]
    expansions: List<Expansion>,
    #[serde(default)]
    summary: Summary,
}

#[derive(Deserialize, Default)]
struct Summary {
    lines: Option<Total>,
    functions: Option<Total>,
    instantiations: Option<Total>,
    branches: Option<Total>,
    regions: Option<Total>,
    mcdc: Option<Total>,
}

#[derive(Deserialize)]
struct Expansion {
    source_region: Row<3>,
    #[serde(default)]
    branches: List<Row<7>>,
}

#[derive(Deserialize)]
struct Total {
    count: Whole<u64>,
    covered: Whole<u64>,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    count: Count,
    filenames: List<String>,
    /// Start and end, count, and the index of the file. The first is the whole body.
    regions: First<Row<7>>,
}

struct Export<'a> {
    draft: &'a Draft,
    /// Each file's function totals.
    totals: Vec<(String, Figures)>,
    functions: HashMap<String, FileCoverage>,
}

fn number(count: Count) -> Result<u32, String> {
    u32::try_from(count.hits)
        .ok()
        .filter(|_| !count.repaired)
        .ok_or_else(|| "a line or column is out of range".to_owned())
}

fn read(input: Input, draft: &Draft) -> Result<()> {
    let mut export = Export { draft, totals: Vec::new(), functions: HashMap::default() };
    json::read(input, &[FILE, FUNCTION], &mut export)?;
    let Export { totals, mut functions, .. } = export;
    // `functions` also lists those of files that the export was told to ignore.
    for (path, totals) in totals {
        draft.add(
            &path,
            &mut functions.remove(&path).unwrap_or_else(|| FileCoverage::of_totals(totals)),
        );
    }
    Ok(())
}

impl Handler for Export<'_> {
    fn take<'de, D: Deserializer<'de>>(
        &mut self,
        place: Place,
        _: &[String],
        value: D,
    ) -> Result<(), D::Error> {
        if place == FUNCTION {
            return self.add_function(Function::deserialize(value)?).map_err(de::Error::custom);
        }
        let totals = read_file(File::deserialize(value)?, self.draft).map_err(de::Error::custom)?;
        self.totals.push(totals);
        Ok(())
    }
}

impl Export<'_> {
    fn add_function(&mut self, mut function: Function) -> Result<(), String> {
        let Some(Row([start, _, end, _, _, file, _])) = function.regions.0 else { return Ok(()) };
        let (start, end) = (number(start)?, number(end)?);
        // Some are in no file.
        if let Some(path) = function.filenames.0.get_mut(file.hits as usize) {
            let symbols = &mut self.functions.entry(std::mem::take(path)).or_default().symbols;
            symbols.push(&function.name, start, end, self.draft.hits(function.count, 0));
        }
        Ok(())
    }
}

/// Returns the file's function totals, which stand in only if the export has no functions.
fn read_file(source: File, draft: &Draft) -> Result<(String, Figures), String> {
    let summary = &source.summary;
    let total = |total: &Option<Total>| {
        total.as_ref().map(|total| stated(total.covered.0, total.count.0)).transpose()
    };
    let branches = source.branches.as_deref().unwrap_or_default();
    let mut file = FileCoverage::default();
    file.branches.reserve(2 * branches.len());
    file.stated.set(Metric::Regions, total(&summary.regions)?);
    file.stated.set(Metric::Mcdc, total(&summary.mcdc)?);
    match &source.segments {
        Some(segments) => file.lines = lines(segments, draft)?,
        None => file.stated.set(Metric::Lines, total(&summary.lines)?),
    }
    if source.branches.is_none() {
        file.stated.set(Metric::Branches, total(&summary.branches)?);
    }
    // A macro's branches are counted where it is used.
    let expanded = source.expansions.iter().flat_map(|own| {
        own.branches.iter().map(|branch| ([own.source_region.0[0], own.source_region.0[1]], branch))
    });
    for ([line, column], branch) in
        branches.iter().map(|branch| ([branch.0[0], branch.0[1]], branch)).chain(expanded)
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
    let functions = [
        (Metric::Functions, total(&summary.functions)?),
        (Metric::Symbols, total(&summary.instantiations)?),
    ];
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
