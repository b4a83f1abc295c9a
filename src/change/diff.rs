//! A diff as it was read. Those of submodules join it before moved lines are looked for.

use std::collections::BTreeSet;

use super::file::FileChange;
use super::unshown::Unshown;

#[derive(Debug, Default)]
pub struct Diff {
    pub files: Vec<FileChange>,
    /// Those that were added or changed, and whose own files are not in the diff.
    pub submodules: Vec<Submodule>,
    pub unshown: Vec<Unshown>,
}

#[derive(Debug)]
pub struct Submodule {
    /// The same as `path`, unless it was renamed.
    pub old_path: String,
    pub path: String,
    /// `None` if the submodule is new.
    pub old_commit: Option<String>,
    pub commit: String,
}

impl Diff {
    /// Adds the diff that was made inside a submodule.
    pub fn include(&mut self, submodule: &Submodule, inner: Diff) {
        for file in inner.files {
            self.files.push(FileChange {
                old_path: file.old_path.map(|path| format!("{}/{path}", submodule.old_path)),
                path: file.path.map(|path| format!("{}/{path}", submodule.path)),
                ..file
            });
        }
        for Unshown { path, cause } in inner.unshown {
            self.unshown.push(Unshown { path: format!("{}/{path}", submodule.path), cause });
        }
    }

    /// Lists the old files that didn't change too, so that a rename of their directory takes them along.
    pub fn add_unchanged(&mut self, old_paths: Vec<String>) {
        let changed: BTreeSet<String> =
            self.files.iter().filter_map(|file| file.old_path.clone()).collect();
        for path in old_paths.into_iter().filter(|path| !changed.contains(path)) {
            let path = Some(path);
            self.files.push(FileChange { old_path: path.clone(), path, ..FileChange::default() });
        }
    }
}
