//! Finds the commit that a change starts from, and produces the diff.

use super::git::{Git, scratch_directory};
use super::remote::Remote;
use crate::change::Change;
use crate::diagnostic::{Error, Result};

const DEEPER_CHECKOUT: &str =
    "check out with `fetch-depth: 0`, or name the change with `--base REV` or `--diff FILE`";

/// Everything that a user's configuration could otherwise change about the output.
const DIFF: [&str; 15] = [
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--find-renames",
    "-l20000",
    "--unified=0",
    "--diff-algorithm=myers",
    "--indent-heuristic",
    "--ignore-submodules=all",
    "--ignore-cr-at-eol",
    "-O/dev/null",
];

pub struct History {
    /// At the top level.
    pub git: Git,
    pub remote: Option<Remote>,
}

/// What a diff ends at.
#[derive(Clone, Copy)]
pub enum Tip<'a> {
    Commit(&'a str),
    /// With those untracked files that the test accepts.
    WorkingTree(&'a (dyn Fn(&str) -> bool + Sync)),
}

impl History {
    /// Makes sure that the commit is here, fetching it if need be.
    pub fn ensure(&self, commit: &str) -> Result<String> {
        match (self.git.commit(commit), &self.remote) {
            (Some(id), _) => Ok(id),
            (None, Some(remote)) => remote
                .ensure(commit)
                .map(|()| commit.to_owned())
                .map_err(|cause| cause.help(DEEPER_CHECKOUT)),
            (None, None) => Err(Error::new(format!(
                "the commit {commit} is not in this clone, which has no remote"
            ))
            .help(DEEPER_CHECKOUT)),
        }
    }

    /// Read from the commit itself, because a shallow clone hides them everywhere else.
    pub fn parents(&self) -> Result<Vec<String>> {
        let commit = self.git.text(&["cat-file", "commit", "HEAD"])?;
        let header = commit.lines().take_while(|line| !line.is_empty());
        Ok(header.filter_map(|line| line.strip_prefix("parent ")).map(str::to_owned).collect())
    }

    pub fn merge_base(&self, revision: &str) -> Result<String> {
        let commit = self.git.commit(revision).ok_or_else(|| {
            Error::new(format!("the base `{revision}` is not a commit of this clone"))
                .help("check its spelling, or fetch it first; in a workflow, check out with `fetch-depth: 0`")
        })?;
        if self.parents()?.first() == Some(&commit) {
            return Ok(commit);
        }
        self.git.text(&["merge-base", "HEAD", &commit]).map_err(|_| {
            Error::new(format!("`{revision}` and HEAD have no common ancestor in this clone"))
                .help("run `git fetch --unshallow`; in a workflow, check out with `fetch-depth: 0`")
        })
    }

    /// `recorded` is the base commit that the event names, which may lag behind `branch`.
    pub fn pull_request_base(
        &self,
        head: Option<&str>,
        branch: Option<&str>,
        recorded: Option<&str>,
    ) -> Result<String> {
        let current = self.git.text(&["rev-parse", "HEAD"])?;
        if let [first, second] = &self.parents()?[..]
            && head.is_none_or(|head| head == second)
        {
            return self.ensure(first);
        }
        let head = head.unwrap_or(&current);
        if head != current
            && self
                .git
                .bytes(&["merge-base", "--is-ancestor", "--end-of-options", head, "HEAD"])
                .is_err()
        {
            return Err(Error::new(format!("the checkout ({current}) is neither the pull request's head nor its merge"))
                .help("let actions/checkout choose the commit under a `pull_request` event, or pass `--base REV`"));
        }
        let tracking = branch
            .zip(self.remote.as_ref())
            .map(|(branch, remote)| format!("refs/remotes/{}/{branch}", remote.name));
        let tracking = tracking.and_then(|name| self.git.commit(&name));
        let known: Vec<String> = tracking
            .iter()
            .cloned()
            .chain(recorded.and_then(|commit| self.git.commit(commit)))
            .collect();
        let here = || {
            self.git.text(
                &[vec!["merge-base", "HEAD"], known.iter().map(String::as_str).collect()].concat(),
            )
        };
        match &self.remote {
            Some(remote) if tracking.is_none() || self.git.is_shallow() => {
                let found = remote_merge_base(remote, head, branch, recorded)
                    .and_then(|base| self.ensure(&base));
                found.or_else(|error| here().map_err(|_| error.help(DEEPER_CHECKOUT)))
            }
            _ => here().map_err(|_| {
                Error::new("the pull request's base is not in this clone").help(DEEPER_CHECKOUT)
            }),
        }
    }

    /// With paths relative to the top level.
    pub fn diff(&self, base: &str, tip: Tip<'_>) -> Result<Change> {
        let mut git = self.git.clone().with_setting("diff.autoRefreshIndex", "false");
        let (_scratch, mut revisions) = (scratch_directory()?, vec![base]);
        match tip {
            Tip::Commit(commit) => revisions.push(commit),
            Tip::WorkingTree(is_wanted) => {
                git = with_untracked(git, is_wanted, &_scratch.path().join("index"))?
            }
        }
        let parse = |diff: &[u8]| {
            Change::parse(diff)
                .map_err(|cause| Error::new(format!("cannot read git's diff: {cause}")))
        };
        let mut diff = git.bytes(&[&DIFF[..], &revisions, &["--"]].concat())?;
        let change = parse(&diff)?;
        // `.gitattributes` can declare a source file binary, which would hide its changed lines.
        let hidden = change.files.iter().filter(|file| {
            file.is_binary && file.path.as_ref().is_some_and(|path| is_text(&git, path))
        });
        let hidden: Vec<&str> = hidden
            .flat_map(|file| [&file.old_path, &file.path])
            .flatten()
            .map(String::as_str)
            .collect();
        if hidden.is_empty() {
            return Ok(change);
        }
        for paths in hidden.chunks(200) {
            diff.extend(git.bytes(&[&DIFF[..], &["--text"], &revisions, &["--"], paths].concat())?);
        }
        parse(&diff)
    }
}

fn is_text(git: &Git, path: &str) -> bool {
    use std::io::Read;
    let mut start = Vec::new();
    let read = std::fs::File::open(git.directory().join(path))
        .and_then(|file| file.take(8000).read_to_end(&mut start));
    read.is_ok()
        && (start.iter().filter(|&&byte| byte == 0).count() < 4
            || encoding_rs::Encoding::for_bom(&start).is_some())
}

/// Announces untracked files in a copy of the index, so that git can also pair them as renames.
fn with_untracked(
    git: Git,
    is_wanted: &(dyn Fn(&str) -> bool + Sync),
    copy: &std::path::Path,
) -> Result<Git> {
    let git = git.with_setting("core.excludesFile", "").with_setting("core.ignoreStat", "false");
    let listing = git.bytes(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    let names = listing
        .split_inclusive(|&byte| byte == 0)
        .filter(|name| is_wanted(&crate::text::decode(&name[..name.len() - 1])));
    let names: Vec<u8> = names.flatten().copied().collect();
    // `assume-unchanged` would hide edits; `ls-files -v` marks it in lower case.
    let marked = git.bytes(&["ls-files", "-z", "-v"])?;
    let assumed: Vec<u8> = marked
        .split_inclusive(|&byte| byte == 0)
        .filter_map(|entry| entry.strip_prefix(b"h "))
        .flatten()
        .copied()
        .collect();
    if names.is_empty() && assumed.is_empty() {
        return Ok(git);
    }
    let index = git.directory().join(git.text(&["rev-parse", "--git-path", "index"])?);
    // git trusts an entry's recorded time only if it is older than the index itself.
    let copied = std::fs::copy(&index, copy).and_then(|_| {
        std::fs::File::options().write(true).open(copy)?.set_modified(index.metadata()?.modified()?)
    });
    copied.map_err(|cause| Error::io("copy", &index, &cause))?;
    let git = git.with_variable("GIT_INDEX_FILE", copy).with_setting("core.splitIndex", "false");
    git.feed(&["update-index", "--no-assume-unchanged", "-z", "--stdin"], &assumed)?;
    if !names.is_empty() {
        git.feed(
            &["add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"],
            &names,
        )?;
    }
    Ok(git)
}

fn remote_merge_base(
    remote: &Remote,
    head: &str,
    branch: Option<&str>,
    recorded: Option<&str>,
) -> Result<String> {
    let base = branch.map(|branch| format!("refs/heads/{branch}")).or(recorded.map(str::to_owned));
    let base = base.ok_or_else(|| Error::new("the event names no base for the pull request"))?;
    let scratch = remote.scratch()?;
    for depth in [100, 2000, i32::MAX as u32] {
        scratch.fetch_commits(
            depth,
            &[&format!("+{head}:refs/head"), &format!("+{base}:refs/base")],
        )?;
        if let Ok(found) = scratch.git.text(&["merge-base", "refs/head", "refs/base"]) {
            return Ok(found);
        }
    }
    Err(Error::new("the pull request and its base have no common ancestor"))
}
