//! The repository's commits: which are here, and how they are related.

use super::git::{Git, identifies, is_commit_id};
use super::remote::{Credentials, Remote};
use crate::diagnostic::{Error, Result};

pub const DEEPER_CHECKOUT: &str =
    "check out with `fetch-depth: 0`, or name the change with `--base REV` or `--diff FILE`";

pub struct History {
    /// At the top level. It has the remote's credentials, since a partial clone fetches as it reads.
    pub(super) git: Git,
    pub(super) remote: Option<Remote>,
}

impl History {
    pub(super) fn open(git: Git, credentials: Option<&Credentials>) -> Result<History> {
        Ok(match Remote::of(&git, credentials)? {
            Some(remote) => History { git: remote.git.clone(), remote: Some(remote) },
            None => History { git, remote: None },
        })
    }

    /// The history of the submodule that is checked out at `path`.
    pub(super) fn submodule(&self, path: &str) -> Result<History> {
        let directory = self.git.directory().join(path);
        let git_directory = directory.join(".git");
        if !git_directory.exists() {
            return Err(Error::new(format!("the submodule `{path}` is not checked out"))
                .help("run `git submodule update --init --recursive`"));
        }
        History::open(self.git.in_repository(&directory, &git_directory), None)
    }

    /// The full id of a commit; `None` if this clone knows of none by that name.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        self.git.commit(revision)
    }

    pub(super) fn checked_out(&self) -> Result<String> {
        self.commit("HEAD")?
            .ok_or_else(|| Error::new("the repository has no commit yet").help("commit first"))
    }

    /// Fetches a commit that isn't here: alone into a shallow clone, but never making one shallow.
    pub fn ensure(&self, commit: &str) -> Result<String> {
        if let Some(id) = self.commit(commit)? {
            return Ok(id);
        }
        let absent = |reason: &str| {
            Error::new(format!("the commit {commit} is not in this clone, {reason}"))
                .help(DEEPER_CHECKOUT)
        };
        let Some(remote) = &self.remote else { return Err(absent("which has no remote")) };
        if !is_commit_id(commit) {
            return Err(absent("and only a full commit id can be fetched"));
        }
        let options: &[&str] = if self.git.is_shallow()? { &["--depth=1"] } else { &[] };
        remote.fetch(options, &[commit]).map_err(|cause| cause.help(DEEPER_CHECKOUT))?;
        Ok(commit.to_ascii_lowercase())
    }

    /// Read from the commit itself, because a shallow clone hides them everywhere else.
    pub fn parents(&self) -> Result<Vec<String>> {
        self.parents_of("HEAD")
    }

    pub fn parents_of(&self, commit: &str) -> Result<Vec<String>> {
        let commit = self.git.text(&["cat-file", "commit", commit])?;
        let header = commit.lines().take_while(|line| !line.is_empty());
        Ok(header.filter_map(|line| line.strip_prefix("parent ")).map(str::to_owned).collect())
    }

    /// Whether `HEAD` is that commit or descends from it.
    pub fn contains(&self, head: &str) -> Result<bool> {
        Ok(self.contained_commit(head)?.is_some())
    }

    /// Whether `HEAD` is on a branch that was fetched.
    pub fn is_on_remote_branch(&self) -> Result<bool> {
        let branch =
            self.git.text(&["for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes"])?;
        Ok(!branch.is_empty())
    }

    /// The full id of a commit that `HEAD` is or descends from.
    pub(super) fn contained_commit(&self, id: &str) -> Result<Option<String>> {
        let current = self.checked_out()?;
        if identifies(id, &current) {
            return Ok(Some(current));
        }
        if let Some(parent) = self.parents()?.into_iter().find(|parent| identifies(id, parent)) {
            return Ok(Some(parent));
        }
        let Some(commit) = self.commit(id)? else { return Ok(None) };
        let is_ancestor =
            self.git.ask(&["merge-base", "--is-ancestor", &commit, "HEAD"])?.is_some();
        Ok(is_ancestor.then_some(commit))
    }

    pub fn merge_base(&self, revision: &str) -> Result<String> {
        let (commit, parents) = rayon::join(|| self.commit(revision), || self.parents());
        let commit = commit?.ok_or_else(|| {
            Error::new(format!("the base `{revision}` is not a commit of this clone"))
                .help("check its spelling, or fetch it first; in a workflow, check out with `fetch-depth: 0`")
        })?;
        if parents?.first() == Some(&commit) {
            return Ok(commit);
        }
        self.git.ask(&["merge-base", "HEAD", &commit])?.ok_or_else(|| {
            Error::new(format!("`{revision}` and HEAD have no common ancestor in this clone"))
                .help("run `git fetch --unshallow`; in a workflow, check out with `fetch-depth: 0`")
        })
    }

    /// The committer's, in ISO 8601.
    pub fn date_of(&self, commit: &str) -> Result<String> {
        let log = self.git.text(&["rev-list", "--max-count=1", "--format=%cI", commit, "--"])?;
        Ok(log.lines().last().unwrap_or("").to_owned())
    }

    /// `HEAD` and its ancestors, each before its parents; `None` if this clone lacks some.
    pub fn ancestry(&self) -> Result<Option<Vec<String>>> {
        if self.git.is_shallow()? {
            return Ok(None);
        }
        let commits = self.git.text(&["rev-list", "--date-order", &self.checked_out()?, "--"])?;
        Ok(Some(commits.lines().map(str::to_owned).collect()))
    }

    /// How many commits `to` has that `from` lacks.
    pub fn distance(&self, from: &str, to: &str) -> Result<u32> {
        let range = format!("{from}..{to}");
        let count = self.git.text(&["rev-list", "--count", "--end-of-options", &range, "--"])?;
        count.parse().map_err(|_| {
            Error::new(format!("`git rev-list {range}` answered `{count}`, which is not a count"))
                .help("check that the `git` on PATH is the real one")
        })
    }

    /// From the top level, with both sides of a rename. A submodule is one path.
    pub fn changed_paths(&self, from: &str, to: &str) -> Result<Vec<String>> {
        let options = ["-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none"];
        self.git
            .names(&[&["diff-tree"], &options[..], &["--end-of-options", from, to, "--"]].concat())
    }

    /// The remote's; `None` if there is no remote, or it names none.
    pub fn default_branch(&self) -> Result<Option<String>> {
        match &self.remote {
            Some(remote) => remote.default_branch(),
            None => Ok(None),
        }
    }
}
