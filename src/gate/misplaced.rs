//! A change can't be judged on reports that may have its files under other paths.

use super::evidence::{Evidence, UnplacedNamesake};
use crate::change::Change;
use crate::diagnostic::{Error, Result};
use crate::paths::shared_ending;
use crate::policy::{GlobIndex, Policy};

pub fn refuse(policy: &Policy, evidence: &Evidence<'_>, change: &Change) -> Result<()> {
    let mut rules = policy.rules.iter().filter(|rule| rule.needs_change()).peekable();
    if rules.peek().is_none() {
        return Ok(());
    }
    for namesake in &evidence.unplaced_namesakes {
        let changed = GlobIndex::new(vec![&namesake.changed]);
        let is_excluded = !policy.exclude.files_among(&changed).is_empty();
        if !is_excluded && rules.clone().any(|rule| !changed.covered_by(&rule.paths).is_empty()) {
            return Err(under_another_path(namesake));
        }
    }
    let coverage = &evidence.coverage;
    let is_known = |path: &&str| evidence.is_tracked(path) || change.of_old_path(path).is_some();
    let has_changed_file = || {
        change
            .files
            .iter()
            .filter_map(|file| file.path.as_deref())
            .any(|path| coverage.file(path).is_some())
    };
    if let Some(example) = coverage.files.first()
        && !evidence.has_checkout_file
        && !coverage.paths().iter().any(is_known)
        && !has_changed_file()
    {
        let message = format!(
            "no report has a file of the checkout or of the change; they have paths like `{}`",
            example.path
        );
        return Err(Error::new(message).help("check that they are this project's; if so, give their entries in `reports` a `root` or a `remap`"));
    }
    Ok(())
}

fn under_another_path(UnplacedNamesake { changed, unplaced, report }: &UnplacedNamesake) -> Error {
    let report = report.as_ref().map_or("a report".to_owned(), |name| format!("`{name}`"));
    // The directories above what they share; the whole paths if they share only the name.
    let shared = shared_ending(changed, unplaced);
    let (from, to) =
        match (&unplaced[..unplaced.len() - shared], &changed[..changed.len() - shared]) {
            ("", _) => (&**unplaced, &**changed),
            directories => directories,
        };
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    Error::new(format!("`{changed}` changed and is in no report, but {report} has `{unplaced}`, which may be it")).help(format!(
        "if it is, add `remap: {{{}: {}}}` to that report's entry in the policy; if not, build the file into the tests, or exclude it",
        quoted(from),
        quoted(to)
    ))
}
