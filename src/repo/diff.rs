//! Has git produce the change, and follows it into submodules.

use super::git::{Git, scratch_directory};
use super::history::History;
use crate::change::{Change, Diff, Submodule, Unshown};
use crate::diagnostic::{Error, Result};

/// Everything that a user's configuration could otherwise change about the output.
const DIFF: [&str; 16] = [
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
    "--ignore-submodules=none",
    "--submodule=short",
    "--ignore-cr-at-eol",
    "-O/dev/null",
];

/// What a diff ends at.
#[derive(Clone, Copy)]
pub enum Tip<'a> {
    Commit(&'a str),
    /// With those untracked files that the test accepts.
    WorkingTree(&'a (dyn Fn(&str) -> bool + Sync)),
}

impl History {
    /// With paths relative to the top level.
    pub fn diff(&self, base: &str, tip: Tip<'_>) -> Result<Change> {
        Ok(Change::from(self.diff_with_submodules(base, tip)?))
    }

    fn diff_with_submodules(&self, base: &str, tip: Tip<'_>) -> Result<Diff> {
        let git = self.git.clone().with_setting("diff.autoRefreshIndex", "false");
        let mut diff = match tip {
            Tip::Commit(commit) => own_diff(&git, &[base, commit])?,
            Tip::WorkingTree(is_wanted) => {
                let scratch = scratch_directory()?;
                own_diff(&with_untracked(git, is_wanted, &scratch.path().join("index"))?, &[base])?
            }
        };
        let mut submodules = std::mem::take(&mut diff.submodules);
        submodules.extend(self.take_renamed_submodules(base, &mut diff)?);
        for submodule in submodules {
            match self.diff_inside(&submodule, tip) {
                Ok(inner) => diff.include(&submodule, inner),
                Err(error) => diff.unshown.push(unshown(submodule, &error)),
            }
        }
        Ok(diff)
    }

    /// In a diff, a submodule that is only renamed looks like a file.
    fn take_renamed_submodules(&self, base: &str, diff: &mut Diff) -> Result<Vec<Submodule>> {
        let mut submodules = Vec::new();
        for file in &diff.files {
            if let (Some(old_path), Some(path)) = (&file.old_path, &file.path)
                && old_path != path
                && self.git.directory().join(path).is_dir()
                && let Some(commit) = self.submodule_commit(base, old_path)?
            {
                submodules.push(Submodule {
                    old_path: old_path.clone(),
                    path: path.clone(),
                    old_commit: Some(commit.clone()),
                    commit,
                });
            }
        }
        diff.files
            .retain(|file| !submodules.iter().any(|own| file.path.as_ref() == Some(&own.path)));
        Ok(submodules)
    }

    /// With paths relative to the submodule.
    fn diff_inside(&self, submodule: &Submodule, tip: Tip<'_>) -> Result<Diff> {
        let history = self.submodule(&submodule.path)?;
        let base = match &submodule.old_commit {
            Some(commit) => history.ensure(commit)?,
            None => history.git.text(&["hash-object", "-t", "tree", "--stdin"])?,
        };
        let mut diff = match tip {
            Tip::Commit(_) => {
                let commit = history.ensure(&submodule.commit)?;
                history.diff_with_submodules(&base, Tip::Commit(&commit))?
            }
            Tip::WorkingTree(is_wanted) => {
                let is_wanted = |path: &str| is_wanted(&format!("{}/{path}", submodule.path));
                history.diff_with_submodules(&base, Tip::WorkingTree(&is_wanted))?
            }
        };
        if submodule.old_path != submodule.path {
            diff.add_unchanged(history.git.names(&[
                "ls-tree",
                "-r",
                "-z",
                "--name-only",
                &base,
            ])?);
        }
        Ok(diff)
    }
}

fn unshown(submodule: Submodule, error: &Error) -> Unshown {
    let causes: Vec<&str> = error.problems.iter().map(|problem| problem.message.as_str()).collect();
    let cause = format!(
        "it is a submodule whose change can't be read ({}); check it out with its history, as with \
         `git submodule update --init --recursive`",
        causes.join("; ")
    );
    Unshown { path: submodule.path, cause }
}

/// Of one repository, with its submodules unopened.
fn own_diff(git: &Git, revisions: &[&str]) -> Result<Diff> {
    let parse = |text: &[u8]| {
        Diff::parse(text).map_err(|cause| {
            Error::new(format!("cannot read git's diff: {cause}"))
                .help("resolve any merge conflict, or pass the change as `--diff FILE`")
        })
    };
    let mut text = git.bytes(&[&DIFF[..], revisions, &["--"]].concat())?;
    let diff = parse(&text)?;
    // `.gitattributes` can declare a source file binary, which would hide its changed lines.
    let mut hidden: Vec<&str> = Vec::new();
    for file in diff.files.iter().filter(|file| file.is_binary) {
        if let Some(path) = &file.path
            && is_text(git, path)
        {
            hidden.extend(file.old_path.as_deref());
            hidden.push(path);
        }
    }
    if hidden.is_empty() {
        return Ok(diff);
    }
    for paths in hidden.chunks(200) {
        text.extend(git.bytes(&[&DIFF[..], &["--text"], revisions, &["--"], paths].concat())?);
    }
    parse(&text)
}

/// A file that can't be read stays binary, so all of it counts as changed.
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
    let (listing, marked) = rayon::join(
        || git.listing(&["ls-files", "-z", "--others", "--exclude-standard"]),
        || git.bytes(&["ls-files", "-z", "-v"]),
    );
    let (listing, marked) = (listing?, marked?);
    // A name that ends in `/` is another repository.
    let names: Vec<&[u8]> = listing
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty() && !name.ends_with(b"/"))
        .filter(|name| is_wanted(&crate::text::decode(name)))
        .collect();
    // `assume-unchanged` would hide edits; `ls-files -v` marks it in lower case.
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
        // As `git add --intent-to-add`, which would compare every file with every name. An entry
        // without a time is never taken to be current, so the diff reads the file itself.
        let entry = format!("100644 {}\t", git.text(&["hash-object", "--stdin"])?);
        let entries: Vec<_> =
            names.iter().flat_map(|name| [entry.as_bytes(), name, b"\0"]).collect();
        git.feed(&["update-index", "-z", "--index-info"], &entries.concat())?;
    }
    Ok(git)
}
