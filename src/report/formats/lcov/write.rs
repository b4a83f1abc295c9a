//! Writes a tracefile that genhtml 1.x and 2.x both accept.

use std::io::{self, Write};

use crate::coverage::{Coverage, FileCoverage, Line, MeasuredFile, Metric, Model};
use crate::diagnostic::{Warning, WarningCode};
use crate::wording::listed;

/// What the model holds and a tracefile can't, or genhtml won't read from one.
pub fn lost(model: &Model) -> Vec<Warning> {
    let is_measured = |metric: &Metric| model.values().any(|file| file.measured.contains(*metric));
    let files = |test: &dyn Fn(&FileCoverage) -> bool| {
        let paths: Vec<_> =
            model.iter().filter(|(_, file)| test(file)).map(|(path, _)| path).collect();
        (!paths.is_empty()).then(|| listed(&paths, 2))
    };
    let mut losses = Vec::new();
    let metrics: Vec<_> = [Metric::Regions, Metric::Statements]
        .into_iter()
        .filter(is_measured)
        .map(Metric::key)
        .collect();
    if !metrics.is_empty() {
        losses.push(format!("LCOV has no place for {}", listed(&metrics, 2)));
    }
    if let Some(files) =
        files(&|file| file.lines.is_empty() && file.stated.get(Metric::Lines).is_some())
    {
        losses.push(format!(
            "the reports give only totals for {files}, which genhtml will leave out"
        ));
    }
    if let Some(files) = files(&|file| {
        file.stated_for(Metric::Symbols).is_some() && !file.detailed.contains(Metric::Symbols)
    }) {
        losses.push(format!(
            "the reports don't name every symbol of {files}, so LCOV gets only their number"
        ));
    }
    // A tracefile measures a metric for all its files or for none.
    for metric in [Metric::Lines, Metric::Functions, Metric::Branches, Metric::Mcdc]
        .into_iter()
        .filter(is_measured)
    {
        losses.extend(files(&|file| !file.measured.contains(metric)).map(|files| {
            format!(
                "no report measures `{}` for {files}, and in LCOV that reads as 0/0, which passes",
                metric.key()
            )
        }));
    }
    if let Some(last) = losses.last_mut() {
        last.push_str("; `--format snapshot` keeps everything");
    }
    losses.into_iter().map(|loss| Warning::new(WarningCode::NotWritten, loss)).collect()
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
    let symbols: Vec<_> = functions
        .flat_map(|function| {
            function.distinct_symbols(data).into_iter().map(|symbol| (function.line, symbol))
        })
        .collect();
    for (line, symbol) in &symbols {
        writeln!(out, "FN:{line},{}", one_line(symbol.name))?;
    }
    for (_, symbol) in &symbols {
        writeln!(out, "FNDA:{},{}", symbol.hits, one_line(symbol.name))?;
    }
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
    data.lines.iter().try_for_each(|&Line { number, hits }| writeln!(out, "DA:{number},{hits}"))?;
    totals(out, Metric::Lines, "L")?;
    writeln!(out, "end_of_record")
}
