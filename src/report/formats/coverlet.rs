//! coverlet's own JSON: modules, their source files, classes and methods, each an object by name.
//!
//! `Modules` in coverlet's `CoverageResult.cs` defines it.

use serde::Deserialize;

use super::{Format, Signature, dotnet};
use crate::coverage::{FileCoverage, Line, Numbering, Point};
use crate::report::count::{Count, line_number};
use crate::report::draft::Draft;
use crate::report::syntax::json::{self, List, Map, Whole};

pub const FORMAT: Format = Format {
    name: "coverlet JSON",
    signature: Signature::Json(&[
        &["*.dll", "*", "*", "*", "Lines"],
        &["*.exe", "*", "*", "*", "Lines"],
    ]),
    read: |input, draft| json::each(input, &["*", "*"], |path, classes| add(path, &classes, draft)),
};

type Class = Map<Method>;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Method {
    lines: Map<Count>,
    #[serde(default)]
    branches: List<Branch>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Branch {
    line: Whole<u32>,
    hits: Count,
}

fn add(path: &str, classes: &Map<Class>, draft: &Draft) -> Result<(), String> {
    let mut file = FileCoverage::default();
    for (signature, method) in classes.0.iter().flat_map(|(_, class)| &class.0) {
        add_method(signature, method, &mut file, draft)?;
    }
    draft.add(path, &mut file);
    Ok(())
}

fn add_method(
    signature: &str,
    method: &Method,
    file: &mut FileCoverage,
    draft: &Draft,
) -> Result<(), String> {
    let mut lines = Vec::new();
    for (key, count) in &method.lines.0 {
        let number = line_number(key.as_bytes())
            .ok_or_else(|| format!("`{key}` in `{signature}` is not a line number"))?;
        if dotnet::is_source_line(number) {
            lines.push(Line::new(number, draft.hits(*count, 0)));
        }
    }
    lines.sort_by_key(|line| line.number);
    if let (Some(first), Some(last)) = (lines.first(), lines.last()) {
        // coverlet counts no calls. It takes a method to have run if any of its lines did.
        let any_ran = lines.iter().any(|line| line.hits > 0);
        let calls = first.hits.max(any_ran.into());
        file.symbols.push(dotnet::method_name(signature), first.number, last.number, calls);
    }
    file.lines.append(&mut lines);

    let identity = dotnet::method_identity(signature);
    let branches = method.branches.iter().filter(|branch| dotnet::is_source_line(branch.line.0));
    for (position, branch) in (0..).zip(branches) {
        let hits = draft.hits(branch.hits, 0);
        file.branches.push(Point::new(
            Numbering::Offset,
            branch.line.0,
            (identity, position),
            hits,
        ));
    }
    Ok(())
}
