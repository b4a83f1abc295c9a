//! Which commit statuses are owed when a run can't decide, even because of its policy.

use std::path::{Path, PathBuf};

use super::workspace::read_policy;
use crate::forge::CiRun;
use crate::policy::{self, DEFAULT_PATHS};
use crate::repo::Checkout;

/// The run has failed already and said why, so what can't be read here is only left out.
pub fn rules_with_status(run: &CiRun, root: Option<&Path>, named: Option<&Path>) -> Vec<String> {
    let Ok(checkout) = Checkout::open(root).or_else(|_| Checkout::open(None)) else {
        return Vec::new();
    };
    let paths: Vec<PathBuf> = match named {
        Some(path) => vec![path.to_owned()],
        None => DEFAULT_PATHS.iter().map(|name| checkout.root().join(name)).collect(),
    };
    let Some(path) = paths.iter().find(|path| path.is_file()) else { return Vec::new() };
    if let Some(names) = read_policy(path).ok().and_then(|own| policy::rules_with_status(&own)) {
        return names;
    }
    in_first_parent(run, &checkout, path).unwrap_or_default()
}

/// On a pull request, that is the base.
fn in_first_parent(run: &CiRun, checkout: &Checkout, path: &Path) -> Option<Vec<String>> {
    let credentials = run.workflow.as_ref().and_then(|workflow| workflow.credentials());
    let history = checkout.history(credentials.as_ref()).ok()?;
    let parent = history.ensure(history.parents().ok()?.first()?).ok()?;
    policy::rules_with_status(&history.file_at(&parent, &checkout.below_top(path)?).ok()??)
}
