//! `exclude`: the view of the model that rules and totals are counted on.

use super::evidence::Piece;
use super::paths::MOST_SUGGESTED;
use super::size;
use super::suggest::nearest_glob;
use crate::coverage::{Coverage, ExclusionKind, Model, Query};
use crate::diagnostic::{Result, Warning, WarningCode};
use crate::policy::{Exclusions, GlobIndex};
use crate::source::is_test;

/// `tracked` is asked for only if a glob matches no measured file.
pub fn exclude_files<'a>(
    model: Model,
    exclusions: &Exclusions,
    tracked: impl FnOnce() -> Piece<&'a [String]>,
) -> (Coverage, Vec<Warning>) {
    let measured = GlobIndex::new(model.keys().map(String::as_str).collect());
    let mut idle: Vec<_> = exclusions
        .paths
        .positive
        .iter()
        .filter(|glob| measured.matching(glob).is_empty())
        .collect();
    if !idle.is_empty() {
        match tracked().present() {
            Some(tracked) => {
                let tracked = GlobIndex::new(tracked.iter().map(String::as_str).collect());
                idle.retain(|glob| tracked.matching(glob).is_empty());
            }
            // They may well match files that are in no report.
            None => idle.clear(),
        }
    }
    let mut warnings = Vec::new();
    for glob in idle {
        let meant =
            if warnings.len() < MOST_SUGGESTED { nearest_glob(glob, &measured) } else { None };
        warnings.push(idle_exclusion(glob.as_str(), "file", meant));
    }

    let by_glob = measured.listed_by(&exclusions.paths);

    let mut coverage = Coverage::new(model);
    coverage.remove_files(ExclusionKind::Paths, &by_glob);
    if exclusions.tests {
        let tests = (0..coverage.files.len()).filter(|&at| is_test(&coverage.files[at].path));
        coverage.remove_files(ExclusionKind::Tests, &tests.collect::<Vec<_>>());
    }
    (coverage, warnings)
}

pub fn exclude_within_files(
    coverage: &mut Coverage,
    exclusions: &Exclusions,
) -> Result<Vec<Warning>> {
    let mut warnings = exclude_functions(coverage, exclusions)?;
    if exclusions.exception_branches {
        let marks_any = |coverage: &Coverage, marked: bool| {
            coverage
                .files
                .iter()
                .flat_map(|file| &file.data.branches)
                .any(|branch| branch.exception == marked)
        };
        if marks_any(coverage, false) && !marks_any(coverage, true) {
            let message = "`exclude.exception_branches` removes nothing: the reports mark no branch as an exception's (lcov does from 2.0)";
            warnings.push(Warning::new(WarningCode::ExclusionMatchesNothing, message));
        }
        coverage.files.iter_mut().for_each(|file| file.remove_exception_branches());
    }
    warnings.extend(coverage.warnings());
    Ok(warnings)
}

pub fn idle_exclusion(text: &str, what: &str, meant: Option<String>) -> Warning {
    let advice = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
    Warning::new(
        WarningCode::ExclusionMatchesNothing,
        format!("the exclusion `{text}` matches no {what}{advice}"),
    )
}

fn exclude_functions(coverage: &mut Coverage, exclusions: &Exclusions) -> Result<Vec<Warning>> {
    let files: Vec<usize> = (0..coverage.files.len()).collect();
    let queries: Vec<_> =
        exclusions.functions.iter().map(|pattern| Query { pattern, files: &files }).collect();
    let selections = size::named_functions("exclude.functions", &coverage.files, &queries)?;
    let idle =
        exclusions.functions.iter().zip(&selections).filter(|(_, selected)| selected.is_empty());
    let warnings =
        idle.map(|(pattern, _)| idle_exclusion(pattern.as_str(), "function", None)).collect();

    let mut selected: Vec<_> = selections.into_iter().flatten().collect();
    selected.sort_by_key(|selected| (selected.file, selected.function));
    for in_file in selected.chunk_by(|a, b| a.file == b.file) {
        let file = &mut coverage.files[in_file[0].file];
        let mut whole = Vec::new();
        for same in in_file.chunk_by(|a, b| a.function == b.function) {
            let function = &mut file.functions[same[0].function];
            if function.has_end_from_source(&file.data) && !same.iter().any(|own| own.is_by_source)
            {
                function.end = 0;
            }
            let symbols: Vec<u32> =
                same.iter().flat_map(|selected| selected.symbols.clone()).collect();
            // One instance of a template shares its lines with the others, so only its symbols go.
            if !file.remove_some_symbols(same[0].function, &symbols) {
                whole.push(same[0].function);
            }
        }
        file.remove_functions(&whole);
    }
    Ok(warnings)
}
