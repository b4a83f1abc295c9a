//! Reads the sources whose functions the reports lack, or give made-up names.

use rayon::prelude::*;

use super::texts::Texts;
use super::workspace::Workspace;
use crate::coverage::{Coverage, MeasuredFile};
use crate::diagnostic::{Result, Warning, WarningCode};
use crate::gate::{self, Evidence, FilesToName, Verdict};
use crate::source::definitions;
use crate::wording::{counted, listed};

pub(super) fn name(
    coverage: &mut Coverage,
    wanted: &FilesToName,
    texts: &Texts<'_>,
) -> Result<Option<Warning>> {
    if wanted.files.is_empty() {
        return Ok(None);
    }
    let name_in = |(_, file): (usize, &mut MeasuredFile)| {
        if let Some(found) = texts.of(&file.path)?.and_then(|text| definitions(&file.path, &text)) {
            gate::name_functions(file, &found, wanted.are_counted);
        }
        Ok(())
    };
    let files = coverage.files.par_iter_mut().enumerate();
    let files = files.filter(|(at, _)| wanted.files.binary_search(at).is_ok());
    files.map(name_in).collect::<Vec<Result<()>>>().into_iter().collect::<Result<()>>()?;

    let files = || wanted.files.iter().map(|&at| &coverage.files[at]);
    let unread: Vec<&str> =
        files().filter(|file| file.lacks_functions()).map(|file| &*file.path).collect();
    // With no source at all, the figure is the reports' own.
    if !wanted.are_counted || unread.is_empty() || !files().any(|file| file.has_source_functions) {
        return Ok(None);
    }
    let message = format!(
        "`functions` leaves out {}, whose source is absent or can't be parsed: {}",
        counted(unread.len(), "file"),
        listed(&unread, 2)
    );
    Ok(Some(Warning::new(WarningCode::FunctionsUnlisted, message).at(unread[0])))
}

/// For an output that lists every function at or under a path, which is empty for the root.
pub fn name_functions_under(
    path: &str,
    workspace: &Workspace,
    coverage: &mut Coverage,
) -> Result<()> {
    name(coverage, &FilesToName::under(path, coverage), &Texts::today(workspace)).map(drop)
}

/// Only a verdict shows which files' functions it would mention, so it may be made twice.
pub fn judge_with_names(
    workspace: &Workspace,
    evidence: &mut Evidence<'_>,
    shows_every_function: bool,
) -> Result<Verdict> {
    let wanted = if shows_every_function {
        FilesToName::under("", &evidence.coverage)
    } else {
        let verdict = gate::judge(&workspace.policy, evidence)?;
        let wanted = FilesToName::for_verdict(&workspace.policy, evidence, &verdict);
        if wanted.files.is_empty() {
            return Ok(verdict);
        }
        wanted
    };
    if let Err(error) = name(&mut evidence.coverage, &wanted, &Texts::today(workspace)) {
        let message = format!(
            "going on without some functions' names, which the policy doesn't need: {}",
            error.cause()
        );
        evidence.warnings.push(Warning::new(WarningCode::CheckoutUnavailable, message));
    }
    gate::judge(&workspace.policy, evidence)
}
