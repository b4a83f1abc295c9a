//! Signs that the change and the reports are about different versions of the source.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::workspace::Workspace;
use crate::change::Change;
use crate::coverage::Coverage;
use crate::diagnostic::{Warning, WarningCode};
use crate::report::Source;
use crate::wording::listed;

/// A checkout or a copy writes its files in any order, within about this long.
const SAME_MOMENT: Duration = Duration::from_secs(2);

pub fn of_diff(
    workspace: &Workspace,
    coverage: &Coverage,
    diff: &Path,
    change: &Change,
) -> Option<Warning> {
    if change.files.is_empty() && change.unshown.is_empty() {
        let message =
            format!("`{}` is empty, so there is no changed code to judge", diff.display());
        return Some(Warning::new(WarningCode::EmptyDiff, message));
    }
    // One that was compared by tokens has already been read, and fits.
    for file in change.files.iter().filter(|file| !file.is_binary && file.comparison.is_none()) {
        let Some(path) = file.path.as_deref().filter(|path| coverage.file(path).is_some()) else {
            continue;
        };
        // A job may have only the reports and the diff.
        let Ok(text) = std::fs::read(workspace.checkout.root().join(path)) else { continue };
        if !text.is_empty() && file.undo(&text).is_none() {
            let message = format!(
                "`{path}` doesn't hold the lines that the diff adds to it: is the diff stale or reversed?"
            );
            return Some(Warning::new(WarningCode::DiffMismatch, message).at(path));
        }
    }
    None
}

/// On a pull request the commit is judged, but a build step may have rewritten its files.
pub fn of_checkout(workspace: &Workspace, coverage: &Coverage, change: &Change) -> Vec<Warning> {
    let by_lines = change.files.iter().filter(|file| file.is_edited() && file.comparison.is_none());
    let is_here = |path: &&str| coverage.file(path).is_some() && workspace.checkout.has_file(path);
    let warning = |path: &str| {
        let message = format!(
            "`{path}` on disk is not the text that the change makes, so it is judged by its lines"
        );
        Warning::new(WarningCode::SourceNotParsed, message).at(path)
    };
    by_lines.filter_map(|file| file.path.as_deref()).filter(is_here).map(warning).collect()
}

/// Lines added since the reports were made look like comments, and would pass any patch limit.
pub fn of_reports(
    workspace: &Workspace,
    coverage: &Coverage,
    sources: &[Source],
    change: &Change,
) -> Option<Warning> {
    let written = |source: &Source| match source {
        Source::File(path) => modified(path),
        Source::Site(directory) => modified(&directory.join("index.html")),
        Source::Stdin | Source::Bytes(..) => None,
    };
    let newest = sources.iter().map(written).collect::<Option<Vec<_>>>()?.into_iter().max()?;
    let is_newer = |path: &&str| {
        coverage.file(path).is_some()
            && modified(&workspace.checkout.root().join(path))
                .is_some_and(|time| time > newest + SAME_MOMENT)
    };
    let with_new_code = change.files.iter().filter(|file| !file.new_code.is_empty());
    let edited: Vec<&str> =
        with_new_code.filter_map(|file| file.path.as_deref()).filter(is_newer).collect();
    let first = *edited.first()?;
    let message = format!(
        "the reports are older than {}, so they may miss the changed code: run the tests again",
        listed(&edited, 2)
    );
    Some(Warning::new(WarningCode::ReportOutdated, message).at(first))
}

/// `None` for a pipe, which has no age.
fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok().filter(|file| file.is_file())?.modified().ok()
}
