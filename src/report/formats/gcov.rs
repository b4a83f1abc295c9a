//! `gcov --json-format` (GCC 9 and later), and gcovr's JSON, which follows it.

use serde::Deserialize;
use serde::de::{self, Deserializer};

use super::{Format, Signature};
use crate::coverage::{FileCoverage, Line, Numbering, Point};
use crate::diagnostic::Result;
use crate::report::count::Count;
use crate::report::draft::Draft;
use crate::report::syntax::json::{self, Handler, List, Place, Whole};
use crate::spelling::is_absolute;

pub const FORMAT: Format = Format {
    name: "gcov and gcovr JSON",
    signature: Signature::Json(&[
        &["gcc_version"],
        &["gcovr/format_version"],
        &["files", "[]", "lines", "[]", "line_number"],
        &["files", "[]", "functions", "[]", "blocks_executed"],
    ]),
    read: |input, draft| {
        json::read(
            input,
            &[DIRECTORY, FILES],
            &mut Gcov { draft, directory: None, files_came_first: false },
        )
    },
};

const DIRECTORY: Place = &["current_working_directory"];
const FILES: Place = &["files", "[]"];

#[derive(Deserialize)]
struct File {
    file: String,
    #[serde(default)]
    lines: List<SourceLine>,
    #[serde(default)]
    functions: List<Function>,
}

#[derive(Deserialize)]
struct SourceLine {
    line_number: Whole<u32>,
    count: Count,
    #[serde(default)]
    branches: List<Branch>,
    #[serde(default)]
    conditions: List<Conditions>,
    #[serde(default, rename = "gcovr/excluded")]
    excluded: bool,
    #[serde(default, rename = "gcovr/noncode")]
    noncode: bool,
}

#[derive(Deserialize)]
struct Branch {
    count: Count,
    #[serde(default)]
    throw: bool,
    #[serde(default, rename = "gcovr/excluded")]
    excluded: bool,
}

#[derive(Deserialize)]
struct Conditions {
    /// Two for each condition.
    count: Whole<u8>,
    covered: Whole<u8>,
    #[serde(default)]
    not_covered_true: List<Whole<u8>>,
    #[serde(default)]
    not_covered_false: List<Whole<u8>>,
    #[serde(default, rename = "gcovr/excluded")]
    excluded: bool,
}

#[derive(Deserialize)]
struct Function {
    name: Option<String>,
    demangled_name: Option<String>,
    #[serde(default, alias = "lineno")]
    start_line: Whole<u32>,
    #[serde(default)]
    end_line: Whole<u32>,
    /// gcovr's start and end, as `line:column`.
    #[serde(default)]
    pos: List<String>,
    execution_count: Option<Count>,
    #[serde(default, rename = "gcovr/excluded")]
    excluded: bool,
}

struct Gcov<'a> {
    draft: &'a Draft,
    /// The current document's, once it has come.
    directory: Option<String>,
    /// Older GCCs write the keys in any order; the directory then serves as a source root.
    files_came_first: bool,
}

impl Handler for Gcov<'_> {
    fn start_document(&mut self) {
        (self.directory, self.files_came_first) = (None, false);
    }

    fn take<'de, D: Deserializer<'de>>(
        &mut self,
        place: Place,
        _: &[String],
        value: D,
    ) -> Result<(), D::Error> {
        if place == DIRECTORY {
            let directory = String::deserialize(value)?;
            if self.files_came_first {
                self.draft.add_root(&directory);
            }
            self.directory = Some(directory);
            return Ok(());
        }
        self.files_came_first = self.directory.is_none();
        let source = File::deserialize(value)?;
        let mut file = convert(&source, self.draft).map_err(de::Error::custom)?;
        match &self.directory {
            Some(directory) if !is_absolute(&source.file.replace('\\', "/")) => {
                self.draft.add(&format!("{directory}/{}", source.file), &mut file);
            }
            _ => self.draft.add(&source.file, &mut file),
        }
        Ok(())
    }
}

fn convert(source: &File, draft: &Draft) -> Result<FileCoverage, String> {
    let mut file = FileCoverage::default();
    for line in source.lines.iter().filter(|line| !line.excluded && !line.noncode) {
        let number = line.line_number.0;
        file.lines.push(Line::new(number, draft.hits(line.count, 0)));
        for (index, branch) in
            (0..).zip(line.branches.iter()).filter(|(_, branch)| !branch.excluded)
        {
            let point =
                Point::new(Numbering::Position, number, (0, index), draft.hits(branch.count, 0));
            file.branches.push(Point { exception: branch.throw, ..point });
        }
        line.conditions.iter().try_for_each(|own| draft.expand(own.count.0.into(), 8))?;
        let outcomes = line
            .conditions
            .iter()
            .filter(|own| !own.excluded)
            .flat_map(|own| (0..own.count.0).map(move |outcome| own.is_covered(outcome)));
        file.mcdc.extend((0..).zip(outcomes).map(|(index, covered)| {
            Point::new(Numbering::Position, number, (0, index), covered.into())
        }));
    }
    file.compact();
    for function in source.functions.iter().filter(|function| !function.excluded) {
        let name = function
            .name
            .as_ref()
            .or(function.demangled_name.as_ref())
            .filter(|name| *name != "<unknown function>");
        let of_line = || {
            file.lines
                .binary_search_by_key(&function.start_line.0, |line| line.number)
                .map_or(0, |at| file.lines[at].hits)
        };
        let hits = function.execution_count.map_or_else(of_line, |count| draft.hits(count, 0));
        let end = function
            .pos
            .get(1)
            .and_then(|end| end.split(':').next()?.parse().ok())
            .unwrap_or(function.end_line.0);
        name.into_iter().for_each(|name| file.symbols.push(name, function.start_line.0, end, hits));
    }
    Ok(file)
}

impl Conditions {
    fn is_covered(&self, outcome: u8) -> bool {
        let missed = if outcome.is_multiple_of(2) {
            &self.not_covered_true
        } else {
            &self.not_covered_false
        };
        let lists_all = self.not_covered_true.len() + self.not_covered_false.len()
            == usize::from(self.count.0.saturating_sub(self.covered.0));
        if lists_all { !missed.contains(&Whole(outcome / 2)) } else { outcome < self.covered.0 }
    }
}
