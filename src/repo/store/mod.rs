//! Baselines in git: opaque bytes, one parentless commit each, at `refs/covkeeper/ID/COMMIT`.
//!
//! A ref appears only once its objects are complete, so a killed save leaves nothing but
//! unreachable objects. Saves of one commit share its ref, and take turns by compare-and-swap.

mod ancestors;
mod read;
mod save;
mod series;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use super::git::{Git, is_commit_id, trimmed};
use super::history::History;
use crate::diagnostic::Result;

pub use ancestors::Ancestor;
pub use save::SavedRef;
pub use series::Addition;

const SNAPSHOT_FILE: &str = "snapshot";
const ROOT_FILE: &str = "root";
const SUITE_PREFIX: &str = "suite-";

pub struct Store<'a> {
    history: &'a History,
    id: String,
    prefix: String,
    /// Here and on the remote, as they were first seen. Saves look afresh.
    listings: OnceCell<(Listing, Result<Listing>)>,
}

pub struct Stored {
    pub commit: String,
    /// How many commits before the base.
    pub distance: u32,
    pub contents: Contents,
    /// The root that it was saved for, from the top level. Older baselines don't record it.
    pub root: Option<String>,
}

#[derive(Clone, Default)]
pub struct Contents {
    /// By suite; `None` for the reports of no suite. Empty if the ref holds no baseline.
    pub snapshots: BTreeMap<Option<String>, Arc<[u8]>>,
    /// Kept in the commit's message, so that it can be fetched without the snapshots.
    pub manifest: String,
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
        let prefix = format!("refs/covkeeper/{id}/");
        Store { history, id: id.to_owned(), prefix, listings: OnceCell::new() }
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

    /// A line for each ref at or under `name`: its object, a tab and its name.
    fn local_refs(&self, name: &str) -> Result<String> {
        let query = ["for-each-ref", "--format=%(objectname)%09%(refname)", name];
        Ok(trimmed(&self.history.git.listing(&query)?))
    }

    fn local(&self) -> Result<Listing> {
        Ok(self.parse_listing(&self.local_refs(&self.prefix)?))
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

    /// The baselines among which those of `start` and its ancestors are looked for.
    fn listing_for(&self, start: &str) -> Result<Listing> {
        if self.listings.get().is_none() {
            _ = self.listings.set((self.local()?, self.remote()));
        }
        let (mut listing, remote) = self.listings.get().cloned().expect("it was just set");
        match remote {
            Ok(remote) => listing.extend(remote),
            // The remote can have none that is nearer.
            Err(_) if listing.contains_key(start) => {}
            Err(unreachable) => return Err(unreachable),
        }
        Ok(listing)
    }
}
