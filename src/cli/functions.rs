//! `covkeeper functions`.

use clap::Args;
use rayon::prelude::*;

use super::workspace::{Reports, SharedOptions, Workspace};
use super::{ListFormat, console};
use crate::coverage::{Coverage, Figure, Query, select};
use crate::diagnostic::{Result, Warning};
use crate::gate::similar_functions;
use crate::render::functions::{self, Listed};
use crate::render::json;
use crate::symbol::Pattern;
use crate::wording::{counted, listed};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    reports: Reports,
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
    let (coverage, mut warnings) = Workspace::open(shared)?.coverage(&arguments.reports)?;
    let chosen = choose(&coverage, &arguments.patterns, &mut warnings);
    let unlisted: Figure = coverage.files.iter().map(|file| file.unlisted).sum();
    if unlisted.total > 0 {
        let message = format!(
            "the reports count {} that they don't name",
            counted(unlisted.total, "function")
        );
        warnings.push(Warning::new("functions-unlisted", message));
    }
    let listed = chosen.into_par_iter().filter_map(|(file, function)| {
        let (file, function) = (&coverage.files[file], &coverage.files[file].functions[function]);
        (!arguments.uncovered || function.hits == 0).then(|| Listed {
            file,
            function,
            name: function.name(&file.data),
        })
    });
    let listed: Vec<_> = listed.collect();
    console::warnings(&warnings);
    match arguments.format {
        ListFormat::Text => console::print(&functions::text(&listed)),
        ListFormat::Json => console::print_exactly(json::functions(&listed, &warnings).as_bytes()),
    }
}

/// File and function indexes: all of them, or those that any pattern selects.
fn choose(
    coverage: &Coverage,
    patterns: &[Pattern],
    warnings: &mut Vec<Warning>,
) -> Vec<(usize, usize)> {
    let files: Vec<usize> = (0..coverage.files.len()).collect();
    if patterns.is_empty() {
        return files
            .iter()
            .flat_map(|&file| (0..coverage.files[file].functions.len()).map(move |at| (file, at)))
            .collect();
    }
    let queries: Vec<_> = patterns.iter().map(|pattern| Query { pattern, files: &files }).collect();
    let selections = select(&coverage.files, &queries);
    for (pattern, _) in patterns.iter().zip(&selections).filter(|(_, selected)| selected.is_empty())
    {
        let similar = similar_functions(pattern, coverage.files.iter());
        let advice = if similar.is_empty() {
            String::new()
        } else {
            format!("; the nearest: {}", listed(&similar, 10))
        };
        warnings.push(Warning::new(
            "function-not-found",
            format!("`{pattern}` selects no function{advice}"),
        ));
    }
    let mut chosen: Vec<_> =
        selections.iter().flatten().map(|one| (one.file, one.function)).collect();
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}
