//! Reads the measured files for the exclusions that are about their text.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::texts::Texts;
use super::workspace::Workspace;
use crate::coverage::{Coverage, ExclusionKind, MeasuredFile};
use crate::diagnostic::{Result, Warning, WarningCode};
use crate::gate;
use crate::policy::Exclusions;
use crate::source::{Scan, declared_modules, modules_around};
use crate::wording::{counted, listed};

pub fn apply(
    coverage: &mut Coverage,
    exclusions: &Exclusions,
    texts: &Texts<'_>,
) -> Result<Option<Warning>> {
    if exclusions.tests {
        let modules = test_modules(coverage, texts)?;
        coverage.test_modules = modules.iter().map(|&at| coverage.files[at].path.clone()).collect();
        coverage.remove_files(ExclusionKind::Tests, &modules);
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

/// The indexes of the Rust files that are, or are inside, a module that only tests compile. Every
/// declaration must say so: a library and a binary may share a file, and a module may have a stand-in.
fn test_modules(coverage: &Coverage, texts: &Texts<'_>) -> Result<Vec<usize>> {
    let around: Vec<_> = coverage.files.iter().map(|file| modules_around(&file.path)).collect();
    let parents: HashSet<&String> =
        around.iter().flatten().flat_map(|(_, parents)| parents).collect();
    let read = |path: &String| {
        Result::Ok(texts.of(path)?.map(|text| declared_modules(path, &text)).unwrap_or_default())
    };
    let read: Vec<Result<_>> =
        Vec::from_iter(parents).into_par_iter().map(|path| Ok((path, read(path)?))).collect();
    let declared: HashMap<_, _> = read.into_iter().collect::<Result<_>>()?;
    let is_for_tests = |(name, parents): &(&str, [String; 4])| {
        let all = parents.iter().flat_map(|parent| &declared[parent]);
        let mut own = all.filter(|(own, _)| own == name).peekable();
        own.peek().is_some() && own.all(|(_, is_test)| *is_test)
    };
    Ok((0..around.len()).filter(|&at| around[at].iter().any(is_for_tests)).collect())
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
