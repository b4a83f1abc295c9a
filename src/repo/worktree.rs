//! What the repository's files hold, by git's own hashes. Paths are from the root, so those outside
//! it start with `../`.

use std::path::Path;

use foldhash::HashMap;

use super::checkout::Checkout;
use super::git::{Git, trimmed};
use super::history::History;
use crate::diagnostic::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    File,
    Executable,
    Link,
    Submodule,
}

pub struct WorkFile {
    pub path: String,
    pub mode: Mode,
    /// `None` while it is not known to be what git's index has.
    pub id: Option<String>,
    pub is_untracked: bool,
}

impl Mode {
    fn parse(octal: &str) -> Mode {
        match octal {
            "100755" => Mode::Executable,
            "120000" => Mode::Link,
            "160000" => Mode::Submodule,
            _ => Mode::File,
        }
    }

    fn on_disk(path: &Path) -> Mode {
        match path.symlink_metadata() {
            Ok(file) if file.is_symlink() => Mode::Link,
            Ok(file) if file.is_dir() => Mode::Submodule,
            #[cfg(unix)]
            Ok(file) if std::os::unix::fs::MetadataExt::mode(&file) & 0o100 != 0 => {
                Mode::Executable
            }
            // Hashing one that can't be read says why.
            _ => Mode::File,
        }
    }

    /// What stands for a file in a comparison: its id, and whether it may be run.
    pub fn fingerprint(self, id: &str) -> String {
        if self == Mode::Executable { format!("{id}+x") } else { id.to_owned() }
    }
}

impl Checkout {
    /// The files that exist and are not ignored, sorted. A submodule is one.
    pub fn work_files(&self) -> Result<Vec<WorkFile>> {
        let mut files = work_files(&self.git()?.in_directory(self.top().unwrap_or(self.root())))?;
        if let Some(root) = self.below_top(self.root()) {
            files.iter_mut().for_each(|file| file.path = from_root(&root, &file.path));
            files.sort_by(|a, b| a.path.cmp(&b.path));
        }
        Ok(files)
    }

    /// The ids that these files would have if they were committed.
    pub fn hash(&self, paths: &[&str]) -> Result<Vec<String>> {
        hash(self.git()?, paths)
    }

    /// Where a symbolic link leads, if that exists and is in the repository.
    pub fn link_target(&self, link: &str) -> Option<String> {
        let from_top = self.below_top(&self.root().join(link))?;
        Some(from_root(&self.below_top(self.root()).unwrap_or_default(), &from_top))
    }
}

impl History {
    /// The paths and fingerprints of a commit's files, sorted. `root` is from the top level.
    pub fn files_at(&self, commit: &str, root: &str) -> Result<Vec<(String, String)>> {
        let mut files = Vec::new();
        for line in self.git.names(&["ls-tree", "-r", "-z", "--", commit])? {
            let ([mode, _, id], path) = entry(&line)?;
            files.push((from_root(root, path), Mode::parse(mode).fingerprint(id)));
        }
        files.sort_unstable();
        Ok(files)
    }
}

/// Both are from the top level.
fn from_root(root: &str, path: &str) -> String {
    let steps = Vec::from_iter(root.split('/').filter(|step| !step.is_empty()));
    let shared = steps.iter().zip(path.split('/')).take_while(|(a, b)| *a == b).count();
    let rest = path.split('/').skip(shared);
    std::iter::repeat_n("..", steps.len() - shared).chain(rest).collect::<Vec<_>>().join("/")
}

/// The first three fields and the path of a line of `ls-tree` or `ls-files`.
fn entry(line: &str) -> Result<([&str; 3], &str)> {
    let parse = || {
        let (fields, path) = line.split_once('\t')?;
        let mut fields = fields.split(' ');
        Some(([fields.next()?, fields.next()?, fields.next()?], path))
    };
    parse().ok_or_else(|| {
        Error::new(format!("git listed `{line}`, which is no file's entry"))
            .help("check that the `git` on PATH is the real one")
    })
}

/// `git` is at the top level.
fn work_files(git: &Git) -> Result<Vec<WorkFile>> {
    // Each waits for the disk in its own way.
    let (tracked, untracked) = both(
        || tracked_files(git),
        || git.names(&["ls-files", "-z", "--others", "--exclude-standard"]),
    );
    let mut files = tracked?;
    for path in untracked? {
        let path = path.trim_end_matches('/').to_owned();
        let mode = Mode::on_disk(&git.directory().join(&path));
        files.push(WorkFile { path, mode, id: None, is_untracked: true });
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    Ok(files)
}

fn tracked_files(git: &Git) -> Result<Vec<WorkFile>> {
    let (staged, changed) = both(
        || git.names(&["ls-files", "-z", "--stage", "-v"]),
        || git.names(&["diff-files", "-z", "--raw", "--ignore-submodules=none"]),
    );
    let changed = changed?;
    // Each is `:OLD NEW …`, and then its path.
    let new_modes: HashMap<&str, &str> = changed
        .chunks_exact(2)
        .map(|pair| (&*pair[1], pair[0].split(' ').nth(1).unwrap_or("")))
        .collect();
    let mut files = Vec::new();
    for line in staged? {
        let ([tag, mode, id], path) = entry(&line)?;
        let new_mode = new_modes.get(path).copied();
        let mode = Mode::parse(new_mode.unwrap_or(mode));
        // git doesn't look at what it was told to assume unchanged, or to skip.
        let is_doubted = new_mode.is_some() || tag != "H";
        let exists = !is_doubted || git.directory().join(path).symlink_metadata().is_ok();
        let is_sparse = tag.eq_ignore_ascii_case("S") && !exists;
        if exists || is_sparse {
            let is_empty =
                mode == Mode::Submodule && !git.directory().join(path).join(".git").exists();
            let id = (!is_doubted || is_sparse || is_empty).then(|| id.to_owned());
            files.push(WorkFile { path: path.to_owned(), mode, id, is_untracked: false });
        }
    }
    Ok(files)
}

/// On threads of their own, since rayon has only as many as there are cores.
fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().expect("git only fails"))
    })
}

fn hash(git: &Git, paths: &[&str]) -> Result<Vec<String>> {
    let (mut ids, mut plain) = (Vec::new(), Vec::new());
    for (at, path) in paths.iter().enumerate() {
        let full = git.directory().join(path);
        let kind = full.symlink_metadata().map_err(|cause| Error::io("read", &full, &cause))?;
        ids.push(if kind.is_symlink() {
            let target = full.read_link().map_err(|cause| Error::io("read", &full, &cause))?;
            hash_bytes(git, target.as_os_str().as_encoded_bytes())?
        } else if kind.is_dir() {
            hash_repository(git, &full)?
        } else {
            plain.push(at);
            String::new()
        });
    }
    // As arguments, since `--stdin-paths` takes them from the top level and unquotes them.
    // A hundred fit in Windows' command line.
    for batch in plain.chunks(100) {
        let mut arguments = vec!["hash-object", "--"];
        arguments.extend(batch.iter().map(|&at| paths[at]));
        for (&at, id) in batch.iter().zip(git.text(&arguments)?.lines()) {
            id.clone_into(&mut ids[at]);
        }
    }
    Ok(ids)
}

fn hash_bytes(git: &Git, bytes: &[u8]) -> Result<String> {
    Ok(trimmed(&git.feed(&["hash-object", "--no-filters", "--stdin"], bytes)?))
}

/// A submodule's commit; with uncommitted changes, a hash of all its files.
fn hash_repository(outer: &Git, directory: &Path) -> Result<String> {
    let git_directory = directory.join(".git");
    // A directory has taken a file's place, and its own files are listed as untracked.
    if !git_directory.exists() {
        return Ok("directory".to_owned());
    }
    let git = outer.in_repository(directory, &git_directory);
    if let Some(commit) = git.commit("HEAD")?
        && git.bytes(&["status", "--porcelain", "--untracked-files=normal"])?.is_empty()
    {
        return Ok(commit);
    }
    let files = work_files(&git)?;
    let unknown = files.iter().filter(|file| file.id.is_none()).map(|file| &*file.path);
    let mut hashed = hash(&git, &unknown.collect::<Vec<_>>())?.into_iter();
    let line = |file: &WorkFile| {
        let id = file.id.clone().or_else(|| hashed.next()).unwrap_or_default();
        format!("{} {}\0", file.mode.fingerprint(&id), file.path)
    };
    hash_bytes(&git, files.iter().map(line).collect::<String>().as_bytes())
}
