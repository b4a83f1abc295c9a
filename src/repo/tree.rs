//! Files as a commit has them.
//!
//! A file is looked up in its tree before it is read, so that one that can't be read is never
//! taken for one that isn't there.

use super::git::Git;
use super::history::History;
use crate::diagnostic::{Error, Result};
use crate::spelling::{is_absolute, join};
use crate::text::{decode, split_once};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    File,
    Directory,
    Link,
    Submodule,
}

pub struct Entry {
    pub path: String,
    pub kind: Kind,
    pub object: String,
}

impl Entry {
    /// From `MODE TYPE OBJECT\tPATH`.
    fn parse(line: &str) -> Option<Entry> {
        let (fields, path) = line.split_once('\t')?;
        let kind = match fields.split(' ').next()? {
            "040000" => Kind::Directory,
            "120000" => Kind::Link,
            "160000" => Kind::Submodule,
            _ => Kind::File,
        };
        Some(Entry { path: path.to_owned(), kind, object: fields.split(' ').nth(2)?.to_owned() })
    }

    pub fn read(&self, git: &Git) -> Result<Vec<u8>> {
        git.bytes(&["cat-file", "blob", &self.object])
    }
}

/// Those of `paths` that the commit has, and the directories above them.
pub fn entries(git: &Git, commit: &str, paths: &[&str]) -> Result<Vec<Entry>> {
    parse_entries(&git.names(&[&["ls-tree", "-z", "-t", "--", commit], paths].concat())?)
}

/// Those at the commit's top level.
pub fn top_entries(git: &Git, commit: &str) -> Result<Vec<Entry>> {
    parse_entries(&git.names(&["ls-tree", "-z", "--", commit])?)
}

/// Their contents, by one run of git.
pub fn read_objects(git: &Git, objects: &[&str]) -> Result<Vec<Vec<u8>>> {
    if objects.is_empty() {
        return Ok(Vec::new());
    }
    let input: String = objects.iter().map(|object| format!("{object}\n")).collect();
    let output = git.feed(&["cat-file", "--batch=%(objectsize)"], input.as_bytes())?;
    let mut rest = &output[..];
    let mut next = || {
        let (size, after) = split_once(rest, b'\n')?;
        let (content, after) = after.split_at_checked(decode(size).parse().ok()?)?;
        rest = after.get(1..)?;
        Some(content.to_vec())
    };
    let read = |object: &&str| match next() {
        Some(content) => Ok(content),
        // Asked for one object, git says what is wrong with it.
        None => git.bytes(&["cat-file", "-p", object]).and_then(|_| {
            Err(Error::new(format!("`git cat-file --batch` did not give the object {object}")))
        }),
    };
    objects.iter().map(read).collect()
}

fn parse_entries(lines: &[String]) -> Result<Vec<Entry>> {
    let parse = |line: &String| {
        Entry::parse(line).ok_or_else(|| {
            Error::new(format!("`git ls-tree` answered `{line}`, which is not a tree's entry"))
                .help("check that the `git` on PATH is the real one")
        })
    };
    lines.iter().map(parse).collect()
}

impl History {
    /// `None` if the commit has no such file. Symbolic links and submodules are followed.
    pub fn file_at(&self, commit: &str, path_from_top: &str) -> Result<Option<Vec<u8>>> {
        let unreadable = |reason: &str| {
            Error::new(format!("cannot read `{path_from_top}` at {commit}: {reason}"))
                .help("commit the file itself, or a link to a file of the repository")
        };
        let mut path = path_from_top.to_owned();
        for _ in 0..MOST_LINKS {
            let Some(entry) = self.first_non_directory(commit, &path)? else { return Ok(None) };
            let below = &path[entry.path.len()..];
            match (entry.kind, below.strip_prefix('/')) {
                (Kind::File, None) => return entry.read(&self.git).map(Some),
                (Kind::Submodule, Some(inner_path)) => {
                    let submodule = self.submodule(&entry.path)?;
                    return submodule.file_at(&submodule.ensure(&entry.object)?, inner_path);
                }
                (Kind::Link, _) => {
                    let target = decode(&entry.read(&self.git)?).into_owned();
                    let directory = entry.path.rsplit_once('/').map_or(".", |(above, _)| above);
                    path = join(directory, &format!("{target}{below}"));
                    if is_absolute(&target) || path == ".." || path.starts_with("../") {
                        return Err(unreadable("it links to a file outside the repository"));
                    }
                }
                _ => return Ok(None),
            }
        }
        Err(unreadable("its symbolic links form a loop"))
    }

    /// On the way down to `path`, or at it.
    fn first_non_directory(&self, commit: &str, path: &str) -> Result<Option<Entry>> {
        if path.is_empty() {
            return Ok(None);
        }
        let mut steps: Vec<&str> = path.match_indices('/').map(|(at, _)| &path[..at]).collect();
        steps.push(path);
        let mut entries = entries(&self.git, commit, &steps)?.into_iter();
        Ok(entries.find(|entry| entry.kind != Kind::Directory && steps.contains(&&*entry.path)))
    }

    /// The commit that `commit` records for a submodule, if `path` is one.
    pub(super) fn submodule_commit(&self, commit: &str, path: &str) -> Result<Option<String>> {
        let mut entries = entries(&self.git, commit, &[path])?.into_iter();
        Ok(entries.find(|entry| entry.kind == Kind::Submodule).map(|entry| entry.object))
    }
}
