//! The policy that the same command would have used before the change.

use std::path::{Path, PathBuf};

use super::change::RawChange;
use super::repository::Repository;
use super::workspace::read_policy;
use crate::diagnostic::{Error, Result};
use crate::policy::{self, DEFAULT_PATHS, Policy};
use crate::spelling::normalise;

/// `None` if there was none, or it was the same.
pub fn find(repository: &Repository<'_>, found: &RawChange) -> Result<Option<Policy>> {
    let workspace = repository.workspace;
    let before = BeforeChange::new(repository, found);
    let directory = before.directory;
    let mut candidates: Vec<String> =
        DEFAULT_PATHS.iter().map(|name| format!("{}{name}", found.prefix)).collect();
    if let Some(named) = &workspace.settings.policy {
        let Some(path) = before.path_of(named) else { return Ok(None) };
        let renamed_from = found.change.of_path(&path).and_then(|file| file.old_path.clone());
        // A new file succeeds a default policy that the change deletes; one that stays is another gate's.
        candidates.retain(|default| !directory.join(default).exists());
        candidates.insert(0, renamed_from.unwrap_or(path));
    }
    for path in candidates {
        let Some(bytes) = before.file(&path)? else { continue };
        if workspace.policy_file.as_ref().is_some_and(|file| file.bytes == bytes) {
            return Ok(None);
        }
        // The command line is no part of the change, so it holds for both.
        return Ok(Some(workspace.settings.add_to(policy::parse(&path, &bytes)?)));
    }
    Ok(None)
}

/// Whether the change itself puts the policy where it is.
pub fn is_added(repository: &Repository<'_>, found: &RawChange) -> bool {
    let before = BeforeChange::new(repository, found);
    let path = repository.workspace.policy_path().and_then(|path| before.path_of(path));
    path.is_some_and(|path| found.change.of_path(&path).is_some_and(|own| own.old_path != own.path))
}

struct BeforeChange<'a> {
    repository: &'a Repository<'a>,
    found: &'a RawChange,
    /// What the change's paths are relative to.
    directory: &'a Path,
}

impl<'a> BeforeChange<'a> {
    fn new(repository: &'a Repository<'a>, found: &'a RawChange) -> Self {
        let root = repository.workspace.checkout.root();
        let directory = root.ancestors().nth(found.prefix.matches('/').count()).unwrap_or(root);
        BeforeChange { repository, found, directory }
    }

    /// `None` for a file that the change can't hold: a pipe, or one outside the repository.
    fn path_of(&self, file: &Path) -> Option<String> {
        let absolute = std::path::absolute(file).ok()?;
        // The name on disk, which may have another letter case. A link keeps its own name.
        let resolved: PathBuf = match absolute.canonicalize() {
            Ok(on_disk) if !absolute.is_symlink() => on_disk,
            _ => absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?),
        };
        Some(normalise(&resolved.strip_prefix(self.directory).ok()?.to_string_lossy()))
    }

    fn file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match &self.found.base {
            Some(base) => self.repository.history()?.file_at(base, path),
            None => self.undone(path),
        }
    }

    /// A diff file has no base to ask, so its edits are taken back.
    fn undone(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let change = &self.found.change;
        let unshown = || Error::new(format!("the diff doesn't show how `{path}` changed"));
        if let Some(edit) = change.of_old_path(path) {
            let now = match &edit.path {
                Some(path) => read_policy(&self.directory.join(path))?,
                None => Vec::new(),
            };
            return match edit.undo(&now) {
                Some(text) if !edit.is_binary => Ok(Some(text)),
                _ => Err(unshown()),
            };
        }
        if change.unshown.iter().any(|own| own.path == path) {
            return Err(unshown());
        }
        let file = self.directory.join(path);
        if change.of_path(path).is_some() || !file.exists() {
            return Ok(None);
        }
        let target =
            file.canonicalize().map_err(|cause| Error::io("read the policy", &file, &cause))?;
        match self.path_of(&target) {
            Some(target) if target != path => self.undone(&target),
            _ => read_policy(&file).map(Some),
        }
    }
}
