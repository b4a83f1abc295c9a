//! What the files under the root hold, by git's own hashes.

use std::path::Path;

use foldhash::HashSet;

use super::checkout::Checkout;
use super::git::{Git, trimmed};
use super::history::History;
use crate::diagnostic::{Error, Result};

const SUBMODULE: &str = "160000";

pub struct WorkFile {
    pub path: String,
    /// `None` while it is not known to be what git's index has.
    pub id: Option<String>,
    pub is_untracked: bool,
}

impl Checkout {
    /// The files that exist and are not ignored, sorted. A submodule is one.
    pub fn work_files(&self) -> Result<Vec<WorkFile>> {
        work_files(self.git()?)
    }

    /// The ids that these files would have if they were committed.
    pub fn hash(&self, paths: &[&str]) -> Result<Vec<String>> {
        hash(self.git()?, paths)
    }
}

impl History {
    /// The paths and ids of a commit's files under `prefix`, which is empty or ends in `/`.
    pub fn files_at(&self, commit: &str, prefix: &str) -> Result<Vec<(String, String)>> {
        let lines = self.git.names(&["ls-tree", "-r", "-z", "--", commit])?;
        let file = |line: &String| {
            let (fields, path) = line.split_once('\t')?;
            Some((path.strip_prefix(prefix)?.to_owned(), fields.split(' ').nth(2)?.to_owned()))
        };
        let mut files: Vec<_> = lines.iter().filter_map(file).collect();
        files.sort_unstable();
        Ok(files)
    }
}

fn work_files(git: &Git) -> Result<Vec<WorkFile>> {
    const CHANGED: [&str; 5] =
        ["diff-files", "-z", "--name-only", "--relative", "--ignore-submodules=none"];
    // Each of these waits for the disk in its own way.
    let (staged, changed, untracked) = std::thread::scope(|scope| {
        let changed = scope.spawn(|| git.names(&CHANGED));
        let others =
            scope.spawn(|| git.names(&["ls-files", "-z", "--others", "--exclude-standard"]));
        let staged = git.names(&["ls-files", "-z", "--stage", "-v"]);
        let [changed, others] = [changed, others].map(|own| own.join().expect("git only fails"));
        (staged, changed, others)
    });
    let changed: HashSet<String> = changed?.into_iter().collect();
    let mut files = Vec::new();
    for line in staged? {
        let Some((tag, mode, id, path)) = index_entry(&line) else {
            return Err(Error::new(format!("`git ls-files` answered `{line}`, which is no entry"))
                .help("check that the `git` on PATH is the real one"));
        };
        // git doesn't look at what it was told to assume unchanged, or to skip.
        let is_doubted = changed.contains(path) || tag != "H";
        let exists = !is_doubted || git.directory().join(path).symlink_metadata().is_ok();
        let is_sparse = tag.eq_ignore_ascii_case("S") && !exists;
        if exists || is_sparse {
            let is_unborn = mode == SUBMODULE && !git.directory().join(path).join(".git").exists();
            let is_known = !is_doubted || is_sparse || is_unborn;
            let id = is_known.then(|| id.to_owned());
            files.push(WorkFile { path: path.to_owned(), id, is_untracked: false });
        }
    }
    for path in untracked? {
        let path = path.trim_end_matches('/').to_owned();
        files.push(WorkFile { path, id: None, is_untracked: true });
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    Ok(files)
}

/// From `TAG MODE ID STAGE\tPATH`.
fn index_entry(line: &str) -> Option<(&str, &str, &str, &str)> {
    let (fields, path) = line.split_once('\t')?;
    let mut fields = fields.split(' ');
    Some((fields.next()?, fields.next()?, fields.next()?, path))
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
    for batch in plain.chunks(200) {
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
        format!("{} {}\0", file.id.clone().or_else(|| hashed.next()).unwrap_or_default(), file.path)
    };
    hash_bytes(&git, files.iter().map(line).collect::<String>().as_bytes())
}
