//! `covkeeper functions`.

use clap::Args;
use rayon::prelude::*;

use super::options::{Input, ListFormat, SharedOptions};
use super::{console, progress};
use crate::coverage::{Coverage, Figure, Function, Query, select};
use crate::diagnostic::{Result, Warning, WarningCode};
use crate::evidence::{Extent, Measured, name_functions_under};
use crate::gate::similar_functions;
use crate::render::functions::{self, Listed};
use crate::render::json;
use crate::symbol::Pattern;
use crate::wording::counted;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Only the functions that this pattern selects, as it would in a policy
    #[arg(long = "match", value_name = "PATTERN", value_parser = Pattern::parse)]
    patterns: Vec<Pattern>,
    /// Only the functions that never ran
    #[arg(long)]
    uncovered: bool,
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: ListFormat,
}

pub fn run(shared: &SharedOptions, arguments: &Arguments) -> Result<()> {
    let workspace = shared.workspace()?.for_counting()?;
    let mut patterns = arguments.patterns.clone();
    workspace.inform(&mut patterns)?;
    let (reading, suites) = arguments.input.read(&workspace, Extent::JustNamed)?;
    let Measured { mut coverage, mut warnings, .. } = reading.measure()?;
    progress::during("Reading the sources", || {
        name_functions_under("", &workspace, &mut coverage)
    })?;
    let chosen =
        progress::during("Matching functions", || choose(&coverage, &patterns, &mut warnings));
    let unlisted: Figure = coverage.files.iter().map(|file| file.unlisted).sum();
    if unlisted.total > 0 {
        let message = format!(
            "the reports count {} that they don't name",
            counted(unlisted.total, "function")
        );
        warnings.push(Warning::new(WarningCode::FunctionsUnlisted, message));
    }
    let listed = chosen.par_iter().filter_map(|(file, function)| {
        let file = &coverage.files[*file];
        (!arguments.uncovered || function.hits == 0).then(|| Listed {
            file,
            function,
            name: function.name(&file.data),
        })
    });
    let listing = progress::during("Naming functions", || {
        let listed: Vec<_> = listed.collect();
        match arguments.format {
            ListFormat::Text => functions::text(&listed),
            ListFormat::Json => json::functions(&listed, &suites, &warnings),
        }
    });
    console::warnings(&warnings);
    match arguments.format {
        ListFormat::Text => console::print(&listing),
        ListFormat::Json => console::print_exactly(listing.as_bytes()),
    }
}

/// Each with its file's index: all functions, or those instances that any pattern selects.
fn choose(
    coverage: &Coverage,
    patterns: &[Pattern],
    warnings: &mut Vec<Warning>,
) -> Vec<(usize, Function)> {
    let files: Vec<usize> = (0..coverage.files.len()).collect();
    if patterns.is_empty() {
        return files
            .iter()
            .flat_map(|&file| {
                coverage.files[file].functions.iter().map(move |function| (file, function.clone()))
            })
            .collect();
    }
    let queries: Vec<_> = patterns.iter().map(|pattern| Query { pattern, files: &files }).collect();
    let selections = select(&coverage.files, &queries);
    for (pattern, _) in patterns.iter().zip(&selections).filter(|(_, selected)| selected.is_empty())
    {
        let advice = similar_functions(pattern, coverage.files.iter())
            .map(|text| format!("; {text}"))
            .unwrap_or_default();
        warnings.push(Warning::new(
            WarningCode::FunctionNotFound,
            format!("`{pattern}` selects no function{advice}"),
        ));
    }
    let mut chosen = selections.concat();
    chosen.sort_by_key(|one| (one.file, one.function));
    let by_function = chosen.chunk_by(|a, b| (a.file, a.function) == (b.file, b.function));
    let narrowed = by_function.map(|same| {
        let file = &coverage.files[same[0].file];
        let is_selected = |symbol: u32| same.iter().any(|one| one.symbols.contains(&symbol));
        (same[0].file, file.functions[same[0].function].with_only(&file.data, is_selected))
    });
    narrowed.collect()
}
