//! Signs that the change and the reports are about different versions of the source.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::change::Finder;
use crate::change::Change;
use crate::diagnostic::Warning;
use crate::forge::{self, Proposal};
use crate::report::Source;
use crate::wording::listed;

/// A checkout or a copy writes its files in any order, within about this long.
const SAME_MOMENT: Duration = Duration::from_secs(2);

pub fn about_diff(finder: &Finder<'_>, diff: &Path, change: &Change) -> Option<Warning> {
    if change.files.is_empty() {
        let message =
            format!("`{}` is empty, so there is no changed code to judge", diff.display());
        return Some(Warning::new("empty-diff", message));
    }
    let path = change.files.iter().filter(|file| !file.is_binary).find_map(|file| {
        let path = file.path.as_deref().filter(|path| finder.coverage.file(path).is_some())?;
        let text = std::fs::read(finder.checkout.root().join(path)).ok()?;
        (!text.is_empty() && file.undo(&text).is_none()).then_some(path)
    })?;
    let message = format!(
        "`{path}` doesn't hold the lines that the diff adds to it: is the diff stale or reversed?"
    );
    Some(Warning::new("diff-mismatch", message).at(path))
}

/// Lines added since the reports were made look like comments, and would pass any patch limit.
///
/// Only on a local run: in CI, file times say when files were checked out or downloaded.
pub fn about_age(finder: &Finder<'_>, sources: &[Source], change: &Change) -> Option<Warning> {
    if !matches!(forge::proposal(finder.github), Proposal::Local) {
        return None;
    }
    let written = |source: &Source| match source {
        Source::File(path) => modified(path),
        Source::Site(directory) => modified(&directory.join("index.html")),
        Source::Stdin | Source::Bytes(..) => None,
    };
    let newest = sources.iter().map(written).collect::<Option<Vec<_>>>()?.into_iter().max()?;
    let with_new_code = change.files.iter().filter(|file| !file.new_code.is_empty());
    let edited: Vec<&str> = with_new_code
        .filter_map(|file| file.path.as_deref())
        .filter(|path| finder.coverage.file(path).is_some())
        .filter(|path| {
            modified(&finder.checkout.root().join(path)).is_some_and(|time| {
                time.duration_since(newest).is_ok_and(|later| later > SAME_MOMENT)
            })
        })
        .collect();
    let first = *edited.first()?;
    let message = format!(
        "the reports are older than {}, so they may miss the changed code: run the tests again",
        listed(&edited, 2)
    );
    Some(Warning::new("report-outdated", message).at(first))
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok().filter(|file| file.is_file())?.modified().ok()
}
