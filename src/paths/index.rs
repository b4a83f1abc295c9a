//! The checkout's files, indexed as they are asked for, and shared by all the reports of a run.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;

use super::tree::{Entry, Tree};
use crate::diagnostic::{Error, Result};
use crate::spelling::{file_name, is_absolute, join};

/// What can't be read counts as empty here, so no answer holds until the failures are checked.
pub struct Index<'a> {
    pub tree: &'a dyn Tree,
    directories: RwLock<HashMap<String, Option<Arc<Directory>>>>,
    top: OnceLock<Arc<Directory>>,
    tracked_by_name: OnceLock<ByName<'a>>,
    untracked_by_name: OnceLock<ByName<'a>>,
    disk_failure: OnceLock<Error>,
    git_failure: OnceLock<Error>,
}

struct Directory {
    /// Its path without symbolic links.
    real: String,
    entries: HashMap<String, Entry>,
    /// `None` where several entries differ only in case.
    by_lower_case: OnceLock<HashMap<String, Option<String>>>,
}

impl Directory {
    /// Its one entry that has this name, in any case.
    fn spelling_of<'n>(&'n self, name: &'n str) -> Option<&'n str> {
        if self.entries.contains_key(name) {
            return Some(name);
        }
        self.by_lower_case.get_or_init(|| by_lower_case(self)).get(&name.to_lowercase())?.as_deref()
    }
}

/// Each name's files, sorted from their ends, so that those with one ending are together.
type ByName<'a> = HashMap<&'a str, Vec<&'a str>>;

fn by_name(paths: &[String]) -> ByName<'_> {
    let mut index = ByName::default();
    for path in paths {
        index.entry(file_name(path)).or_default().push(path);
    }
    for files in index.values_mut() {
        files.sort_unstable_by(|a, b| a.rsplit('/').cmp(b.rsplit('/')));
    }
    index
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn first_name(path: &str) -> &str {
    &path[..path.bytes().position(|byte| byte == b'/').unwrap_or(path.len())]
}

fn is_inside(path: &str) -> bool {
    !is_absolute(path) && !path.starts_with("../")
}

impl<'a> Index<'a> {
    pub fn new(tree: &'a dyn Tree) -> Self {
        let (directories, top, tracked_by_name, untracked_by_name, disk_failure, git_failure) =
            Default::default();
        Index {
            tree,
            directories,
            top,
            tracked_by_name,
            untracked_by_name,
            disk_failure,
            git_failure,
        }
    }

    pub fn check_disk(&self) -> Result<()> {
        self.disk_failure.get().cloned().map_or(Ok(()), Err)
    }

    pub fn check_git(&self) -> Result<()> {
        self.git_failure.get().cloned().map_or(Ok(()), Err)
    }

    fn listing(&self, listed: Result<&'a [String]>) -> &'a [String] {
        listed.unwrap_or_else(|error| {
            self.git_failure.get_or_init(|| error);
            &[]
        })
    }

    fn noting_failure<T: Default>(&self, read: Result<T>) -> T {
        read.unwrap_or_else(|error| {
            self.disk_failure.get_or_init(|| error);
            T::default()
        })
    }

    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.noting_failure(self.tree.read(path))
    }

    /// Most guesses at a path are wrong from their first name on, and this needs no lock.
    fn top(&self) -> &Arc<Directory> {
        self.top.get_or_init(|| self.listed(String::new()))
    }

    fn listed(&self, real: String) -> Arc<Directory> {
        let entries = self.noting_failure(self.tree.entries(&real)).into_iter().collect();
        Arc::new(Directory { real, entries, by_lower_case: OnceLock::new() })
    }

    fn directory(&self, path: &str) -> Option<Arc<Directory>> {
        if path.is_empty() {
            return Some(self.top().clone());
        }
        if let Some(known) =
            self.directories.read().unwrap_or_else(PoisonError::into_inner).get(path)
        {
            return known.clone();
        }
        // From the top down, so that a path of any depth costs no stack and stops where the disk does.
        let mut directory = self.top().clone();
        for end in
            path.match_indices('/').map(|(at, _)| at).chain([path.len()]).filter(|&end| end > 0)
        {
            let (parent, name) = (directory, file_name(&path[..end]));
            directory = self.remembered(&path[..end], || {
                let entry = parent.entries.get(name).filter(|entry| entry.is_directory)?;
                Some(entry.target.clone().unwrap_or_else(|| join(&parent.real, name)))
            })?;
        }
        Some(directory)
    }

    fn remembered(
        &self,
        path: &str,
        real: impl FnOnce() -> Option<String>,
    ) -> Option<Arc<Directory>> {
        if let Some(known) =
            self.directories.read().unwrap_or_else(PoisonError::into_inner).get(path)
        {
            return known.clone();
        }
        let directory = real().map(|real| self.listed(real));
        self.directories
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(path.to_owned(), directory.clone());
        directory
    }

    pub fn is_on_disk(&self, path: &str) -> bool {
        if !self.top().entries.contains_key(first_name(path)) {
            return false;
        }
        let (directory, name) = split(path);
        is_inside(path)
            && self
                .directory(directory)
                .is_some_and(|own| own.entries.get(name).is_some_and(|entry| !entry.is_directory))
    }

    pub fn is_tracked(&self, path: &str) -> bool {
        self.listing(self.tree.tracked())
            .binary_search_by(|tracked| tracked.as_str().cmp(path))
            .is_ok()
    }

    /// Git lists a submodule that isn't checked out as if it were a file.
    pub fn is_in_submodule(&self, path: &str) -> bool {
        path.match_indices('/').any(|(end, _)| self.is_tracked(&path[..end]))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.is_on_disk(path) || is_inside(path) && self.is_tracked(path)
    }

    pub fn has_directory(&self, path: &str) -> bool {
        if !is_inside(path) {
            return false;
        }
        let (parent, name) = split(path);
        let is_listed =
            |own: Arc<Directory>| own.entries.get(name).is_some_and(|entry| entry.is_directory);
        if path.is_empty() || self.directory(parent).is_some_and(is_listed) {
            return true;
        }
        !self.tracked_under(path).is_empty()
    }

    /// For a directory below the root.
    pub fn tracked_under(&self, directory: &str) -> &'a [String] {
        let (tracked, start) = (self.listing(self.tree.tracked()), format!("{directory}/"));
        let rest = &tracked[tracked.partition_point(|file| *file < start)..];
        &rest[..rest.partition_point(|file| file.starts_with(&start))]
    }

    /// The file's own path, if `path` reaches it through a symbolic link.
    pub fn behind_link(&self, path: &str) -> Option<String> {
        let (parent, name) = split(path);
        let directory = self.directory(parent).filter(|_| is_inside(path))?;
        match &directory.entries.get(name)?.target {
            Some(target) => Some(target.clone()),
            None if directory.real != parent => Some(join(&directory.real, name)),
            None => None,
        }
    }

    /// The one file that a disk which ignores case would open for `path`.
    pub fn in_any_case(&self, path: &str) -> Option<String> {
        let mut found = self.top().spelling_of(first_name(path))?.to_owned();
        for name in path.split('/').skip(1) {
            found = join(&found, self.directory(&found)?.spelling_of(name)?);
        }
        self.is_on_disk(&found).then_some(found)
    }

    /// The tracked files that end in these whole components; if none has the name, the untracked.
    pub fn files_ending(&self, ending: &str) -> &[&'a str] {
        match self.tracked_ending(file_name(ending)) {
            [] => self.untracked_ending(ending),
            _ => self.tracked_ending(ending),
        }
    }

    pub fn tracked_ending(&self, ending: &str) -> &[&'a str] {
        with_ending(
            self.tracked_by_name.get_or_init(|| by_name(self.listing(self.tree.tracked()))),
            ending,
        )
    }

    pub fn untracked_ending(&self, ending: &str) -> &[&'a str] {
        with_ending(
            self.untracked_by_name.get_or_init(|| by_name(self.listing(self.tree.untracked()))),
            ending,
        )
    }

    /// False only if the file is known to be too short. llvm-cov writes one record just past the end.
    pub fn has_room_for(&self, path: &str, last_line: u32) -> bool {
        if last_line == 0 {
            return true;
        }
        let Some(text) = self.read(path).filter(|text| !text.is_empty()) else { return true };
        let ends = |mark| memchr::memchr_iter(mark, &text).count();
        ends(b'\n').max(ends(b'\r')) + 1 >= last_line as usize
    }
}

fn with_ending<'i, 'a>(index: &'i ByName<'a>, ending: &str) -> &'i [&'a str] {
    let Some(files) = index.get(file_name(ending)) else { return &[] };
    let depth = ending.split('/').count();
    let order = |file: &&str| file.rsplit('/').take(depth).cmp(ending.rsplit('/'));
    &files[files.partition_point(|file| order(file).is_lt())
        ..files.partition_point(|file| order(file).is_le())]
}

fn by_lower_case(directory: &Directory) -> HashMap<String, Option<String>> {
    let mut names = HashMap::default();
    for name in directory.entries.keys() {
        names
            .entry(name.to_lowercase())
            .and_modify(|only| *only = None)
            .or_insert(Some(name.clone()));
    }
    names
}
