//! Writes a tracefile that genhtml 1.x and 2.x both accept.

use std::io::{self, Write};

use crate::coverage::{Coverage, MeasuredFile, Metric, Model};
use crate::diagnostic::Warning;
use crate::wording::listed;

/// What the model holds and a tracefile can't.
pub fn lost(model: &Model) -> Option<Warning> {
    let has = |metric| model.values().any(|file| file.measured.contains(metric));
    let metrics: Vec<_> = [Metric::Regions, Metric::Statements]
        .into_iter()
        .filter(|&metric| has(metric))
        .map(Metric::key)
        .collect();
    let message = format!(
        "LCOV has no place for {}; `--format snapshot` keeps everything",
        listed(&metrics, 2)
    );
    (!metrics.is_empty()).then(|| Warning::new("not-written", message))
}

pub fn write(model: Model, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "TN:")?;
    Coverage::new(model).files.iter().try_for_each(|file| section(file, out))?;
    out.flush()
}

fn one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}

fn section(file: &MeasuredFile, out: &mut dyn Write) -> io::Result<()> {
    let data = &file.data;
    let totals = |out: &mut dyn Write, metric, tag| {
        file.figures.get(metric).map_or(Ok(()), |figure| {
            writeln!(out, "{tag}F:{}\n{tag}H:{}", figure.total, figure.covered)
        })
    };
    writeln!(out, "SF:{}", one_line(&file.path))?;
    // Listing only some would make them pass for all. End lines are left out: lcov 1.x misreads them.
    let functions = file.functions.iter().filter(|_| file.has_detail(Metric::Symbols));
    let symbols =
        functions.flat_map(|function| function.symbols(data).map(|symbol| (function.line, symbol)));
    symbols
        .clone()
        .try_for_each(|(line, symbol)| writeln!(out, "FN:{line},{}", one_line(symbol.name)))?;
    symbols.clone().try_for_each(|(_, symbol)| {
        writeln!(out, "FNDA:{},{}", symbol.hits, one_line(symbol.name))
    })?;
    totals(out, Metric::Symbols, "FN")?;
    for branch in &data.branches {
        let kind = if branch.exception { "e" } else { "" };
        writeln!(
            out,
            "BRDA:{},{kind}{},{},{}",
            branch.line, branch.group, branch.index, branch.hits
        )?;
    }
    totals(out, Metric::Branches, "BR")?;
    for point in &data.mcdc {
        let (sense, index) = (if point.index % 2 == 0 { 't' } else { 'f' }, point.index / 2);
        writeln!(
            out,
            "MCDC:{},{},{sense},{},{index},{index}",
            point.line, point.group, point.hits
        )?;
    }
    totals(out, Metric::Mcdc, "MC")?;
    data.lines.iter().try_for_each(|line| writeln!(out, "DA:{},{}", line.number, line.hits))?;
    totals(out, Metric::Lines, "L")?;
    writeln!(out, "end_of_record")
}
