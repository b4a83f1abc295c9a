//! Writes a tracefile that genhtml 1.x and 2.x both accept.

use std::io::{self, Write};

use crate::coverage::{Coverage, FileCoverage, MeasuredFile, Metric, Model};
use crate::diagnostic::Warning;
use crate::wording::listed;

/// What the model holds and a tracefile can't, or genhtml won't read from one.
pub fn lost(model: &Model) -> impl Iterator<Item = Warning> {
    [metrics_without_records(model), files_without_lines(model)]
        .into_iter()
        .flatten()
        .chain(
            [Metric::Lines, Metric::Functions, Metric::Branches, Metric::Mcdc]
                .into_iter()
                .filter_map(|metric| files_without_data(model, metric)),
        )
        .map(|message| Warning::new("not-written", message))
}

/// A tracefile measures a metric for all its files or for none.
fn files_without_data(model: &Model, metric: Metric) -> Option<String> {
    let unmeasured = model.iter().filter(|(_, file)| !file.measured.contains(metric));
    let paths: Vec<_> = unmeasured.map(|(path, _)| path).collect();
    (1..model.len()).contains(&paths.len()).then(|| {
        format!(
            "no report measures `{}` for {}, and in LCOV that reads as 0/0, which passes; \
             `--format snapshot` keeps the difference",
            metric.key(),
            listed(&paths, 2)
        )
    })
}

fn files_without_lines(model: &Model) -> Option<String> {
    let has_only_totals =
        |file: &FileCoverage| file.lines.is_empty() && file.stated.get(Metric::Lines).is_some();
    let paths: Vec<_> =
        model.iter().filter(|(_, file)| has_only_totals(file)).map(|(path, _)| path).collect();
    (!paths.is_empty()).then(|| {
        format!(
            "the reports give only totals for {}, which genhtml will leave out",
            listed(&paths, 2)
        )
    })
}

fn metrics_without_records(model: &Model) -> Option<String> {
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
    (!metrics.is_empty()).then_some(message)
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
    data.lines.iter().try_for_each(|line| writeln!(out, "DA:{},{}", line.number, line.hits))?;
    totals(out, Metric::Lines, "L")?;
    writeln!(out, "end_of_record")
}
