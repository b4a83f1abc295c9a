//! Which of a commit's ancestors have a baseline, also in a clone that lacks its history.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Listing, Store};
use crate::diagnostic::Result;
use crate::repo::git::Git;

/// How many commits back a baseline is looked for.
const FARTHEST: u32 = 1000;

#[derive(Clone)]
pub struct Ancestor {
    pub commit: String,
    /// The fewest steps from where the search began.
    pub distance: u32,
    /// The store's own commit.
    pub(super) object: String,
}

/// Each commit's parents.
type Graph = HashMap<String, Vec<String>>;

impl Store<'_> {
    /// The nearest `most` that have a baseline, from `start` itself on, nearest first.
    pub fn ancestors(&self, start: &str, most: usize) -> Result<Vec<Ancestor>> {
        let listing = self.listing_for(start)?;
        if listing.is_empty() {
            return Ok(Vec::new());
        }
        let git = &self.history.git;
        let mut graph = graph_of(git, &[start])?;
        let wanted = most.min(listing.len());
        let mut found = nearest_in(&graph, start, &listing, most);
        if found.len() == wanted || !git.is_shallow()? {
            return Ok(found);
        }
        // A shallow clone hides its oldest commits' parents, but the commits themselves name them.
        let mut beyond = Vec::new();
        for (commit, parents) in graph.iter_mut().filter(|(_, parents)| parents.is_empty()) {
            *parents = self.history.parents_of(commit)?;
            beyond.extend(parents.iter().cloned());
        }
        found = nearest_in(&graph, start, &listing, most);
        let Some(remote) = &self.history.remote else { return Ok(found) };
        if found.len() == wanted || beyond.is_empty() {
            return Ok(found);
        }
        beyond.sort_unstable();
        beyond.dedup();
        let scratch = remote.scratch()?;
        let refspecs = Vec::from_iter(beyond.iter().map(|id| format!("+{id}:refs/beyond/{id}")));
        for depth in [100, FARTHEST] {
            scratch.fetch_commits(depth, &refspecs)?;
            let older =
                graph_of(&scratch.git, &beyond.iter().map(String::as_str).collect::<Vec<_>>())?;
            graph.extend(older);
            found = nearest_in(&graph, start, &listing, most);
            if !found.is_empty() {
                break;
            }
        }
        Ok(found)
    }
}

fn graph_of(git: &Git, tips: &[&str]) -> Result<Graph> {
    let limit = format!("--max-count={FARTHEST}");
    let text = git.text(&[&["rev-list", "--parents", &limit], tips, &["--"]].concat())?;
    let node = |line: &str| {
        let mut ids = line.split(' ').map(str::to_owned);
        Some((ids.next()?, ids.collect()))
    };
    Ok(text.lines().filter_map(node).collect())
}

/// Breadth first, so that each distance is the fewest steps.
fn nearest_in(graph: &Graph, start: &str, listing: &Listing, most: usize) -> Vec<Ancestor> {
    let (mut found, mut seen) = (Vec::new(), foldhash::HashSet::default());
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((commit, distance)) = queue.pop_front().filter(|_| found.len() < most) {
        if !seen.insert(commit) {
            continue;
        }
        if let Some(object) = listing.get(commit) {
            found.push(Ancestor { commit: commit.to_owned(), distance, object: object.clone() });
        }
        let parents = graph.get(commit).into_iter().flatten();
        queue.extend(parents.map(|parent| (parent.as_str(), distance + 1)));
    }
    found
}
