//! Baselines in git: opaque bytes, one parentless commit each, at `refs/covkeeper/ID/COMMIT`.
//!
//! A ref appears only once its objects are complete, so a killed save leaves nothing but
//! unreachable objects. Saves of one commit share its ref, and take turns by compare-and-swap.

mod save;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;

use super::git::{Git, is_commit_id, trimmed};
use super::history::History;
use super::remote::Remote;
use super::tree::{self, Kind};
use crate::diagnostic::Result;

const SNAPSHOT_FILE: &str = "snapshot";
const ROOT_FILE: &str = "root";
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
    /// Empty if the ref holds no snapshot.
    pub bytes: Vec<u8>,
    /// The root that it was saved for, from the top level. Older baselines don't record it.
    pub root: Option<String>,
}

/// A commit that has a baseline.
pub struct Listed {
    pub commit: String,
    pub is_on_remote: bool,
    /// `None` if the commit is not in this clone.
    pub date: Option<String>,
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

    pub fn name_of(&self, commit: &str) -> String {
        format!("{}{commit}", self.prefix)
    }

    fn parse_listing(&self, text: &str) -> Listing {
        let mut listing = Listing::new();
        for line in text.lines() {
            if let Some((object, name)) = line.split_once('\t')
                && let Some(commit) = name.strip_prefix(&self.prefix)
                && is_commit_id(commit)
            {
                listing.insert(commit.to_owned(), object.to_owned());
            }
        }
        listing
    }

    fn local(&self) -> Result<Listing> {
        let query = ["for-each-ref", "--format=%(objectname)%09%(refname)", &self.prefix];
        Ok(self.parse_listing(&trimmed(&self.history.git.listing(&query)?)))
    }

    /// Empty without a remote.
    fn remote(&self) -> Result<Listing> {
        let Some(remote) = &self.history.remote else { return Ok(Listing::new()) };
        Ok(self.parse_listing(&remote.refs(&format!("{}*", self.prefix))?))
    }

    /// Here and on the remote, in the order of their ids.
    pub fn list(&self) -> Result<Vec<Listed>> {
        let (local, remote) = (self.local()?, self.remote()?);
        let commits: BTreeSet<&String> = local.keys().chain(remote.keys()).collect();
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let input: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
        let query = ["rev-list", "--no-walk", "--ignore-missing", "--format=%H%x09%cs", "--stdin"];
        let log = trimmed(&self.history.git.without_lazy_fetch().feed(&query, input.as_bytes())?);
        let dates: HashMap<&str, &str> =
            log.lines().filter_map(|line| line.split_once('\t')).collect();
        let listed = |commit: &String| Listed {
            commit: commit.clone(),
            is_on_remote: remote.contains_key(commit),
            date: dates.get(commit.as_str()).map(|&date| date.to_owned()),
        };
        Ok(commits.into_iter().map(listed).collect())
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
        let (Some(remote), true) = (&self.history.remote, on_remote) else {
            return Ok(local.len());
        };
        if self.remote()?.len() <= keep {
            return Ok(0);
        }
        let scratch = remote.scratch()?;
        scratch.fetch_commits(1, &[format!("+{0}*:{0}*", self.prefix)])?;
        let names = outdated(&scratch.git)?;
        for batch in names.chunks(100) {
            let batch: Vec<&str> = batch.iter().map(String::as_str).collect();
            remote.push(&["--delete"], &batch)?.output()?;
        }
        Ok(names.len())
    }

    /// The baseline of `base`, else of its nearest ancestor that has one.
    pub fn nearest(&self, base: &str) -> Result<Option<Stored>> {
        let mut listing = self.local()?;
        match self.remote() {
            Ok(remote) => listing.extend(remote),
            // The remote can have none that is nearer.
            Err(_) if listing.contains_key(base) => {}
            Err(unreachable) => return Err(unreachable),
        }
        if listing.is_empty() {
            return Ok(None);
        }
        let History { git, remote } = self.history;
        let mut found = nearest_in(git, base, &listing)?;
        if found.is_none()
            && let Some(remote) = remote
            && git.is_shallow()?
        {
            found = nearest_on_remote(remote, base, &listing)?;
        }
        let Some((commit, distance)) = found else { return Ok(None) };
        Ok(Some(Stored { distance, ..self.read(&commit, &listing[&commit])? }))
    }

    /// The baseline of `commit` that `object` holds, fetched if need be.
    fn read(&self, commit: &str, object: &str) -> Result<Stored> {
        let History { git, remote } = self.history;
        if let Some(remote) = remote
            && git.without_lazy_fetch().ask(&["cat-file", "-e", object])?.is_none()
        {
            remote.fetch(&["--no-filter"], object)?;
        }
        let mut stored =
            Stored { commit: commit.to_owned(), distance: 0, bytes: Vec::new(), root: None };
        let entries = match tree::entries(git, object, &[SNAPSHOT_FILE, ROOT_FILE]) {
            Ok(entries) => entries,
            Err(_) if !git.has_timed_out() && git.text(&["cat-file", "-t", object])? == "blob" => {
                return Ok(stored);
            }
            Err(cause) => return Err(cause),
        };
        for entry in entries.iter().filter(|entry| entry.kind == Kind::File) {
            let content = entry.read(git)?;
            if entry.path == SNAPSHOT_FILE {
                stored.bytes = content;
            } else {
                stored.root = Some(String::from_utf8_lossy(&content).into_owned());
            }
        }
        Ok(stored)
    }
}

/// For a shallow clone, which lacks the ancestors.
fn nearest_on_remote(
    remote: &Remote,
    base: &str,
    listing: &Listing,
) -> Result<Option<(String, u32)>> {
    let scratch = remote.scratch()?;
    for depth in [50, FARTHEST] {
        scratch.fetch_commits(depth, &[format!("+{base}:refs/base")])?;
        if let Some(found) = nearest_in(&scratch.git, base, listing)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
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
