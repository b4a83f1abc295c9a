//! `gcov --json-format` (GCC 9 and later), and gcovr's JSON, which follows it.

use serde::Deserialize;

use super::{Format, contains};
use crate::coverage::{FileCoverage, Line, Numbering, Point};
use crate::diagnostic::Result;
use crate::report::count::Count;
use crate::report::draft::Draft;
use crate::report::input::Input;
use crate::report::syntax::json::{self, Json};
use crate::spelling::is_absolute;

pub const FORMAT: Format = Format {
    name: "gcov and gcovr JSON",
    detect: |head| {
        json::is_object(head)
            && [
                "\"gcc_version\"",
                "\"gcovr/format_version\"",
                "\"line_number\"",
                "\"blocks_executed\"",
            ]
            .iter()
            .any(|key| contains(head, key))
    },
    read,
};

#[derive(Deserialize)]
struct File {
    file: String,
    #[serde(default)]
    lines: Vec<SourceLine>,
    #[serde(default)]
    functions: Vec<Function>,
}

#[derive(Deserialize)]
struct SourceLine {
    line_number: u32,
    count: Count,
    #[serde(default)]
    branches: Vec<Branch>,
    #[serde(default)]
    conditions: Vec<Conditions>,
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
    count: u8,
    covered: u8,
    #[serde(default)]
    not_covered_true: Vec<u8>,
    #[serde(default)]
    not_covered_false: Vec<u8>,
    #[serde(default, rename = "gcovr/excluded")]
    excluded: bool,
}

#[derive(Deserialize)]
struct Function {
    name: Option<String>,
    demangled_name: Option<String>,
    #[serde(default, alias = "lineno")]
    start_line: u32,
    #[serde(default)]
    end_line: u32,
    /// gcovr's start and end, as `line:column`.
    #[serde(default)]
    pos: Vec<String>,
    execution_count: Option<Count>,
    #[serde(default, rename = "gcovr/excluded")]
    excluded: bool,
}

fn read(input: Input, draft: &Draft) -> Result<()> {
    let (mut directory, mut files_came_first) = (None, false);
    Json::read(input, |json, key| match key {
        "current_working_directory" => {
            json.value().map(|own: String| match std::mem::take(&mut files_came_first) {
                true => draft.add_root(&own),
                false => directory = Some(own),
            })
        }
        "files" => {
            // Older GCCs write the keys in any order; the directory then serves as a source root.
            let directory = directory.take();
            files_came_first = directory.is_none();
            json.each(|_, source: File| {
                let path = directory
                    .as_ref()
                    .filter(|_| !is_absolute(&source.file.replace('\\', "/")))
                    .map(|own| format!("{own}/{}", source.file));
                draft.add(path.as_ref().unwrap_or(&source.file), &mut convert(&source, draft));
                Ok(())
            })
        }
        _ => json.skip(),
    })
}

fn convert(source: &File, draft: &Draft) -> FileCoverage {
    let mut file = FileCoverage::default();
    for line in source.lines.iter().filter(|line| !line.excluded && !line.noncode) {
        let number = line.line_number;
        file.lines.push(Line::new(number, draft.hits(line.count, 0)));
        for (index, branch) in (0..).zip(&line.branches).filter(|(_, branch)| !branch.excluded) {
            let point =
                Point::new(Numbering::Position, number, (0, index), draft.hits(branch.count, 0));
            file.branches.push(Point { exception: branch.throw, ..point });
        }
        let outcomes = line
            .conditions
            .iter()
            .filter(|own| !own.excluded)
            .flat_map(|own| (0..own.count).map(move |outcome| own.is_covered(outcome)));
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
                .binary_search_by_key(&function.start_line, |line| line.number)
                .map_or(0, |at| file.lines[at].hits)
        };
        let hits = function.execution_count.map_or_else(of_line, |count| draft.hits(count, 0));
        let end = function
            .pos
            .get(1)
            .and_then(|end| end.split(':').next()?.parse().ok())
            .unwrap_or(function.end_line);
        name.into_iter().for_each(|name| file.symbols.push(name, function.start_line, end, hits));
    }
    file
}

impl Conditions {
    fn is_covered(&self, outcome: u8) -> bool {
        let missed = if outcome.is_multiple_of(2) {
            &self.not_covered_true
        } else {
            &self.not_covered_false
        };
        let lists_all = self.not_covered_true.len() + self.not_covered_false.len()
            == usize::from(self.count.saturating_sub(self.covered));
        if lists_all { !missed.contains(&(outcome / 2)) } else { outcome < self.covered }
    }
}
