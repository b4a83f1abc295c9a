//! Baselines in git: opaque bytes, one parentless commit each, at `refs/covkeeper/ID/COMMIT`.
//!
//! Every save has a ref of its own, and a ref appears only once its objects are complete. So saves
//! can't overwrite each other, and a killed one leaves nothing but unreachable objects.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use foldhash::HashMap;

use super::git::{Git, is_commit_id};
use super::history::History;
use super::remote::Remote;
use crate::diagnostic::{Error, Result};

const FILE: &str = "snapshot";
/// How many commits back a baseline is looked for.
const FARTHEST: u32 = 1000;

pub struct Store<'a> {
    history: &'a History,
    prefix: String,
}

pub struct Stored {
    pub commit: String,
    /// How many commits before the base.
    pub distance: u32,
    pub bytes: Vec<u8>,
}

/// The store's own commit for each commit that has a baseline.
type Listing = BTreeMap<String, String>;

/// `id` becomes part of a ref's name.
pub fn parse_baseline_id(id: &str) -> Result<String, String> {
    let is_valid = (1..=100).contains(&id.len())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
        && !id.starts_with('.')
        && !id.contains("..")
        && !id.ends_with(".lock");
    if is_valid {
        Ok(id.to_owned())
    } else {
        Err("use letters, digits, `-`, `_`, `+` and single dots, and don't end in `.lock`"
            .to_owned())
    }
}

impl<'a> Store<'a> {
    pub fn new(history: &'a History, id: &str) -> Self {
        Store { history, prefix: format!("refs/covkeeper/{id}/") }
    }

    fn listing(&self, text: &str) -> Listing {
        let entry = |line: &str| {
            let (object, name) = line.split_once('\t')?;
            Some((
                name.strip_prefix(&self.prefix).filter(|commit| is_commit_id(commit))?.to_owned(),
                object.to_owned(),
            ))
        };
        text.lines().filter_map(entry).collect()
    }

    pub fn local(&self) -> Result<Listing> {
        Ok(self.listing(&self.history.git.text(&[
            "for-each-ref",
            "--format=%(objectname)%09%(refname)",
            &self.prefix,
        ])?))
    }

    /// Empty without a remote.
    pub fn remote(&self) -> Result<Listing> {
        let Some(remote) = &self.history.remote else { return Ok(Listing::new()) };
        Ok(self.listing(&remote.git.text(&[
            "ls-remote",
            "--",
            &remote.name,
            &format!("{}*", self.prefix),
        ])?))
    }

    /// Returns the ref's name.
    pub fn save(&self, commit: &str, bytes: &[u8], push: bool) -> Result<String> {
        let mut git = self.history.git.clone();
        for (name, value) in [
            ("GIT_AUTHOR_NAME", "covkeeper"),
            ("GIT_COMMITTER_NAME", "covkeeper"),
            ("GIT_AUTHOR_EMAIL", ""),
            ("GIT_COMMITTER_EMAIL", ""),
        ] {
            git = git.with_variable(name, value);
        }
        let id = |output: Vec<u8>| String::from_utf8_lossy(&output).trim().to_owned();
        let blob = id(git.feed(&["hash-object", "-w", "--no-filters", "--stdin"], bytes)?);
        let tree = id(git.feed(&["mktree"], format!("100644 blob {blob}\t{FILE}\n").as_bytes())?);
        // Retention sorts on this; a commit's own date has only whole seconds.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let object = git.text(&[
            "commit-tree",
            "--no-gpg-sign",
            "-m",
            &format!("{now:020} coverage of {commit}"),
            &tree,
        ])?;
        let name = format!("{}{commit}", self.prefix);
        retried(|| git.bytes(&["update-ref", &name, &object]))?;
        if push {
            let remote = self.history.remote.as_ref().ok_or_else(|| {
                Error::new("there is no remote to push to").help("add one named `origin`")
            })?;
            // Forced, because a second run on one commit replaces only its own earlier save.
            retried(|| push_refs(remote, &[format!("+{object}:{name}")])).map_err(|cause| {
                cause.help(
                    "the push needs write access; in a workflow, `permissions: contents: write`",
                )
            })?;
        }
        Ok(name)
    }

    /// Deletes all but the `keep` most recently saved; returns how many went.
    pub fn prune(&self, keep: usize, on_remote: bool) -> Result<usize> {
        let outdated = |git: &Git| -> Result<Vec<String>> {
            let names = git.text(&[
                "for-each-ref",
                "--sort=-subject",
                "--format=%(refname)",
                &self.prefix,
            ])?;
            Ok(names.lines().skip(keep).map(str::to_owned).collect())
        };
        let local = outdated(&self.history.git)?;
        let commands: String = local.iter().map(|name| format!("delete {name}\n")).collect();
        self.history.git.feed(&["update-ref", "--stdin"], commands.as_bytes())?;
        let Some(remote) = self.history.remote.as_ref().filter(|_| on_remote) else {
            return Ok(local.len());
        };
        if self.remote()?.len() <= keep {
            return Ok(0);
        }
        let scratch = remote.scratch()?;
        scratch.fetch_commits(1, &[&format!("+{0}*:{0}*", self.prefix)])?;
        let deletions: Vec<String> =
            outdated(&scratch.git)?.iter().map(|name| format!(":{name}")).collect();
        deletions.chunks(100).try_for_each(|some| push_refs(remote, some).map(drop))?;
        Ok(deletions.len())
    }

    /// The baseline of `base`, else of its nearest ancestor that has one.
    pub fn nearest(&self, base: &str) -> Result<Option<Stored>> {
        let mut listing = self.local()?;
        match self.remote() {
            Ok(remote) => listing.extend(remote),
            Err(unreachable) if listing.is_empty() => return Err(unreachable),
            Err(_) => {}
        }
        let History { git, remote } = self.history;
        let mut found = nearest_in(git, base, &listing)?;
        if let Some(remote) =
            remote.as_ref().filter(|_| found.is_none() && !listing.is_empty() && git.is_shallow())
        {
            let scratch = remote.scratch()?;
            for depth in [50, FARTHEST] {
                if found.is_none() {
                    scratch.fetch_commits(depth, &[&format!("+{base}:refs/base")])?;
                    found = nearest_in(&scratch.git, base, &listing)?;
                }
            }
        }
        let Some((commit, distance)) = found else { return Ok(None) };
        let object = &listing[&commit];
        if let Some(remote) = remote.as_ref().filter(|_| git.commit(object).is_none()) {
            remote.fetch(None, object)?;
        }
        // Anything else under our prefix is refused by name when it is read as a snapshot.
        let bytes =
            git.bytes(&["cat-file", "blob", &format!("{object}:{FILE}")]).unwrap_or_default();
        Ok(Some(Stored { commit, distance, bytes }))
    }

    pub fn name_of(&self, commit: &str) -> String {
        format!("{}{commit}", self.prefix)
    }
}

fn push_refs(remote: &Remote, refspecs: &[String]) -> Result<Vec<u8>> {
    let push = [
        "push",
        "--quiet",
        "--no-verify",
        "--no-follow-tags",
        "--no-signed",
        "--recurse-submodules=no",
        "--",
        &remote.name,
    ];
    remote
        .git
        .bytes(&push.into_iter().chain(refspecs.iter().map(String::as_str)).collect::<Vec<_>>())
}

/// Two saves may want the same lock for a moment.
fn retried<T>(attempt: impl Fn() -> Result<T>) -> Result<T> {
    [100, 700].into_iter().fold(attempt(), |outcome, pause| {
        outcome.or_else(|_| {
            std::thread::sleep(Duration::from_millis(pause));
            attempt()
        })
    })
}

/// Breadth first, so that the distance is the fewest steps from `base`.
fn nearest_in(git: &Git, base: &str, listing: &Listing) -> Result<Option<(String, u32)>> {
    let graph =
        git.text(&["rev-list", "--parents", &format!("--max-count={FARTHEST}"), base, "--"])?;
    let mut parents: HashMap<&str, &str> =
        graph.lines().map(|line| line.split_once(' ').unwrap_or((line, ""))).collect();
    let mut queue = VecDeque::from([(base, 0)]);
    while let Some((commit, distance)) = queue.pop_front() {
        if listing.contains_key(commit) {
            return Ok(Some((commit.to_owned(), distance)));
        }
        queue.extend(
            parents
                .remove(commit)
                .unwrap_or("")
                .split_whitespace()
                .map(|parent| (parent, distance + 1)),
        );
    }
    Ok(None)
}
