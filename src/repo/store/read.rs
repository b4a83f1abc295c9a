//! Reading baselines, which are fetched if need be.

use std::collections::BTreeMap;
use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::ancestors::Ancestor;
use super::{Contents, ROOT_FILE, SNAPSHOT_FILE, SUITE_PREFIX, Store, Stored};
use crate::diagnostic::Result;
use crate::repo::git::Git;
use crate::repo::tree::{self, Kind};

impl Store<'_> {
    /// The baseline of `base`, else of its nearest ancestor that has one.
    pub fn nearest(&self, base: &str) -> Result<Option<Stored>> {
        self.ancestors(base, 1)?.first().map(|ancestor| self.stored(ancestor)).transpose()
    }

    pub fn stored(&self, ancestor: &Ancestor) -> Result<Stored> {
        Ok(Stored { distance: ancestor.distance, ..self.read(&ancestor.commit, &ancestor.object)? })
    }

    /// In one request, so that `stored` then needs none.
    pub fn fetch(&self, ancestors: &[Ancestor]) -> Result<()> {
        self.fetch_objects(&ancestors.iter().map(|own| &*own.object).collect::<Vec<_>>())
    }

    pub(super) fn fetch_objects(&self, objects: &[&str]) -> Result<()> {
        let Some(remote) = &self.history.remote else { return Ok(()) };
        let absent = self.absent(objects)?;
        if absent.is_empty() { Ok(()) } else { remote.fetch(&["--no-filter"], &absent) }
    }

    fn absent<'o>(&self, objects: &[&'o str]) -> Result<Vec<&'o str>> {
        let git = self.history.git.without_lazy_fetch();
        let mut absent = Vec::new();
        for object in objects {
            if git.ask(&["cat-file", "-e", object])?.is_none() {
                absent.push(*object);
            }
        }
        Ok(absent)
    }

    /// Each one's manifest, without the cost of fetching its snapshots.
    pub fn manifests(&self, ancestors: &[Ancestor]) -> Result<Vec<String>> {
        let objects: Vec<&str> = ancestors.iter().map(|own| &*own.object).collect();
        let absent = self.absent(&objects)?;
        let here = Vec::from_iter(objects.iter().copied().filter(|own| !absent.contains(own)));
        let mut manifests = manifests_in(&self.history.git, &here)?;
        if let Some(remote) = self.history.remote.as_ref().filter(|_| !absent.is_empty()) {
            let scratch = remote.scratch()?;
            let refspecs = absent.iter().map(|id| format!("+{id}:refs/stored/{id}"));
            scratch.fetch_commits(1, &refspecs.collect::<Vec<_>>())?;
            manifests.extend(manifests_in(&scratch.git, &absent)?);
        }
        Ok(objects
            .iter()
            .map(|object| manifests.get(object).cloned().unwrap_or_default())
            .collect())
    }

    /// The baseline of `commit` that `object` holds.
    pub(super) fn read(&self, commit: &str, object: &str) -> Result<Stored> {
        let git = &self.history.git;
        self.fetch_objects(&[object])?;
        let mut stored = Stored {
            commit: commit.to_owned(),
            distance: 0,
            root: None,
            contents: Contents::default(),
        };
        let mut entries = match tree::top_entries(git, object) {
            Ok(entries) => entries,
            Err(_) if !git.has_timed_out() && git.text(&["cat-file", "-t", object])? == "blob" => {
                return Ok(stored);
            }
            Err(cause) => return Err(cause),
        };
        entries.retain(|entry| entry.kind == Kind::File);
        let mut objects: Vec<&str> = entries.iter().map(|entry| &*entry.object).collect();
        objects.push(object);
        let mut contents = tree::read_objects(git, &objects)?;
        stored.contents.manifest = manifest_of(&contents.pop().unwrap_or_default());
        for (entry, content) in entries.iter().zip(contents) {
            if entry.path == ROOT_FILE {
                stored.root = Some(String::from_utf8_lossy(&content).into_owned());
            } else if entry.path == SNAPSHOT_FILE {
                stored.contents.snapshots.insert(None, Arc::from(content));
            } else if let Some(name) = entry.path.strip_prefix(SUITE_PREFIX) {
                let name = percent_decode_str(name).decode_utf8_lossy().into_owned();
                stored.contents.snapshots.insert(Some(name), Arc::from(content));
            }
        }
        Ok(stored)
    }
}

fn manifests_in<'o>(git: &Git, objects: &[&'o str]) -> Result<BTreeMap<&'o str, String>> {
    let commits = tree::read_objects(git, objects)?;
    Ok(objects.iter().copied().zip(commits.iter().map(|commit| manifest_of(commit))).collect())
}

/// What follows the commit's header and its subject.
fn manifest_of(commit: &[u8]) -> String {
    String::from_utf8_lossy(commit).splitn(3, "\n\n").nth(2).unwrap_or("").trim().to_owned()
}
