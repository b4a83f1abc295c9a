//! Signs that the change's files are in the reports under other paths, or that none of the reports
//! is this project's.

use std::io::ErrorKind;

use foldhash::{HashMap, HashSet};

use crate::change::Change;
use crate::coverage::{Coverage, Model, directory_of};
use crate::gate::UnplacedNamesake;
use crate::paths::{may_be, name_key};
use crate::repo::Checkout;
use crate::report::LeftOut;
use crate::spelling::is_absolute;

/// Whether any of the reports' files, or the directories of a genhtml index, is on disk.
pub fn has_checkout_file(checkout: &Checkout, model: &Model) -> bool {
    let is_here = |path: &str| !is_absolute(path) && checkout.root().join(path).exists();
    let paths = Vec::from_iter(model.keys());
    // A job without the sources would otherwise ask the disk about every file.
    let mut by_directory = paths.chunk_by(|a, b| directory_of(a) == directory_of(b));
    by_directory
        .any(|files| is_here(directory_of(files[0])) && files.iter().any(|path| is_here(path)))
}

/// For each file with new code that is in no report, a path of the reports that may be it.
pub fn namesakes(
    checkout: &Checkout,
    coverage: &Coverage,
    left_out: &[LeftOut],
    change: &Change,
) -> Vec<UnplacedNamesake> {
    let with_new_code = change
        .files
        .iter()
        .filter(|file| !file.new_code.is_empty())
        .filter_map(|file| file.path.as_deref());
    let mut unmeasured = HashMap::<String, Vec<&str>>::default();
    for path in with_new_code.filter(|path| coverage.file(path).is_none()) {
        unmeasured.entry(name_key(path)).or_default().push(path);
    }
    if unmeasured.is_empty() {
        return Vec::new();
    }
    let changed: HashSet<&str> =
        change.files.iter().filter_map(|file| file.path.as_deref()).collect();
    let kept = coverage
        .files
        .iter()
        .filter(|file| !changed.contains(&*file.path))
        .map(|file| (None, &file.path));
    let mut found = Vec::new();
    for (report, unplaced) in left_out.iter().map(|own| (Some(&own.report), &own.path)).chain(kept)
    {
        let Some(paths) = unmeasured.get_mut(&name_key(unplaced)) else { continue };
        for path in paths.extract_if(.., |path| {
            may_be(unplaced, path) && !is_another_file(checkout, unplaced, path)
        }) {
            found.push(UnplacedNamesake {
                changed: path.to_owned(),
                unplaced: unplaced.clone(),
                report: report.cloned(),
            });
        }
    }
    found
}

/// Whether `path` is a file in its own right, and no copy that a build made of `changed`.
/// A failure of git or of a read proves nothing, so it never makes the answer yes.
fn is_another_file(checkout: &Checkout, path: &str, changed: &str) -> bool {
    if checkout
        .tracked()
        .is_ok_and(|tracked| tracked.binary_search_by(|own| own.as_str().cmp(path)).is_ok())
    {
        return true;
    }
    let read = |path| std::fs::read(checkout.root().join(path));
    match (read(path), read(changed)) {
        // The copy may be from before the change, so most of its lines are enough.
        (Ok(copy), Ok(source)) => {
            let source: HashSet<&[u8]> = lines(&source).collect();
            lines(&copy).filter(|line| source.contains(line)).count() * 2 < lines(&copy).count()
        }
        // A job without the sources has none of the reports' relative paths on disk.
        (_, Err(cause)) if cause.kind() == ErrorKind::NotFound => !is_absolute(path),
        _ => false,
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| line.len() > 2)
}
