//! Reads the measured files for the exclusions that are about their text.

use rayon::prelude::*;

use super::texts::Texts;
use super::workspace::Workspace;
use crate::coverage::{Coverage, ExclusionKind, MeasuredFile};
use crate::diagnostic::{Result, Warning, WarningCode};
use crate::gate;
use crate::policy::Exclusions;
use crate::source::{Scan, declares_test_module, modules_around};
use crate::wording::{counted, listed};

pub fn apply(
    coverage: &mut Coverage,
    exclusions: &Exclusions,
    texts: &Texts<'_>,
) -> Result<Option<Warning>> {
    if exclusions.tests {
        let is_test = |file: &MeasuredFile| is_test_module(&file.path, texts);
        let flags: Vec<bool> = coverage.files.par_iter().map(is_test).collect::<Result<_>>()?;
        let tests = Vec::from_iter((0..flags.len()).filter(|&at| flags[at]));
        coverage.remove_files(ExclusionKind::Tests, &tests);
    }
    let absent_path = |file: &mut MeasuredFile| {
        let path = file.path.clone();
        let Some(text) = texts.of(&path)? else { return Ok(Some(path)) };
        gate::exclude_in_source(file, &Scan::new(&path, &text), exclusions);
        Ok(None)
    };
    let wanted = coverage.files.par_iter_mut().with_min_len(16);
    let wanted = wanted.filter(|file| gate::may_exclude_in_source(exclusions, &file.path));
    let absent: Vec<Option<String>> = wanted.map(absent_path).collect::<Result<_>>()?;
    let absent: Vec<String> = absent.into_iter().flatten().collect();
    let Some(first) = absent.first() else { return Ok(None) };
    let message = format!(
        "`exclude` can't be applied to the text of {}, which the checkout lacks: {}",
        counted(absent.len(), "measured file"),
        listed(&absent, 2)
    );
    Ok(Some(Warning::new(WarningCode::SourceAbsent, message).at(first)))
}

/// Whether a Rust file is, or is inside, a module that its parent declares under `#[cfg(test)]`.
fn is_test_module(path: &str, texts: &Texts<'_>) -> Result<bool> {
    for (name, parents) in modules_around(path) {
        for parent in parents {
            if texts.of(&parent)?.is_some_and(|text| declares_test_module(&text, name)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

pub fn invalid_markers(coverage: &Coverage) -> impl Iterator<Item = Warning> {
    coverage.files.iter().flat_map(|file| {
        file.left_out.invalid_markers.iter().map(|marker| {
            Warning::new(WarningCode::MarkerInvalid, marker.message(&file.path)).at(&file.path)
        })
    })
}

/// Whether any of these files has a marker, and what is wrong with the invalid ones.
pub fn survey_markers(workspace: &Workspace, paths: &[&str]) -> Result<(bool, Vec<String>)> {
    let texts = Texts::today(workspace);
    let markers_of = |path: &&str| Ok(texts.of(path)?.map(|text| Scan::new(path, &text).markers()));
    let found: Vec<_> = paths.par_iter().map(markers_of).collect::<Result<_>>()?;
    let (mut has_any, mut invalid) = (false, Vec::new());
    for (path, markers) in paths.iter().zip(found) {
        let Some(markers) = markers else { continue };
        has_any |= !markers.marks.is_empty();
        invalid.extend(markers.invalid.iter().map(|marker| marker.message(path)));
    }
    Ok((has_any, invalid))
}
