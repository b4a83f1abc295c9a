//! Saving by compare-and-swap: a save that loses a race starts again from what the winner stored.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Contents, ROOT_FILE, SNAPSHOT_FILE, SUITE_PREFIX, Store, Stored};
use crate::diagnostic::{Error, Result};
use crate::repo::git::trimmed;
use crate::repo::remote::Remote;
use crate::repo::reply::Reply;

/// How long a save goes on trying while others are in its way.
const PATIENCE: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// How git and its servers say that another writer holds the ref, or has just moved it.
const CONTENTION: [&str; 4] =
    [".lock': File exists", "cannot lock references", "failed to lock", "(stale info)"];

/// Where the ref is.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Local,
    Remote(&'a Remote),
}

pub struct SavedRef {
    pub name: String,
    pub(super) object: String,
}

enum Attempt {
    Done {
        object: Option<String>,
    },
    /// Another save was in the way.
    Contended(Error),
}

impl Store<'_> {
    /// `contents` makes what to store from the baseline that the commit has already, and is called
    /// again after each lost race.
    pub fn save(
        &self,
        commit: &str,
        root: &str,
        push: bool,
        contents: &dyn Fn(Option<&Stored>) -> Result<Contents>,
    ) -> Result<SavedRef> {
        let (place, name) = (self.place(push)?, self.name_of(commit));
        let local_before = self.object_at(Place::Local, &name)?;
        let object = self.update(place, &name, &|old| {
            let existing = old.map(|object| self.read(commit, object)).transpose()?;
            self.write_objects(commit, root, &contents(existing.as_ref())?).map(Some)
        })?;
        let object = object.expect("a baseline always has a successor");
        if push {
            self.update(Place::Local, &name, &|old| {
                if old == local_before.as_deref() {
                    return Ok(Some(object.clone()));
                }
                // Another save in this clone came between, and only the remote knows which was last.
                let latest = self.object_at(place, &name)?.unwrap_or_else(|| object.clone());
                self.read(commit, &latest)?;
                Ok(Some(latest))
            })?;
        }
        Ok(SavedRef { name, object })
    }

    pub(super) fn place(&self, push: bool) -> Result<Place<'_>> {
        match (push, &self.history.remote) {
            (false, _) => Ok(Place::Local),
            (true, Some(remote)) => Ok(Place::Remote(remote)),
            (true, None) => {
                Err(Error::new("there is no remote to push to").help("add one named `origin`"))
            }
        }
    }

    /// Points the ref at the object that `successor` makes of its present one, if any, and returns that.
    pub(super) fn update(
        &self,
        place: Place<'_>,
        name: &str,
        successor: &dyn Fn(Option<&str>) -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        let (deadline, mut pause) = (Instant::now() + PATIENCE, FIRST_PAUSE);
        loop {
            let old = self.object_at(place, name)?;
            let attempt = successor(old.as_deref()).and_then(|new| match new {
                Some(new) => self.swap(place, name, old.as_deref(), new),
                None => Ok(Attempt::Done { object: None }),
            });
            let cause = match attempt {
                Ok(Attempt::Done { object }) => return Ok(object),
                Ok(Attempt::Contended(cause)) => cause,
                Err(cause) if self.has_moved(place, name, old.as_deref()) => cause,
                Err(cause) => return Err(cause),
            };
            if Instant::now() >= deadline {
                return Err(cause.help(
                    "the ref stayed busy for a minute: save again; if no other save is running, delete the lock file that git names",
                ));
            }
            std::thread::sleep(pause.mul_f64(0.5 + fastrand::f64()));
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Servers word a lost race as they like, but it always shows in the ref.
    /// Where that can't be read, the failure that led here stands.
    fn has_moved(&self, place: Place<'_>, name: &str, old: Option<&str>) -> bool {
        !self.history.git.has_timed_out()
            && self.object_at(place, name).is_ok_and(|now| now.as_deref() != old)
    }

    pub(super) fn object_at(&self, place: Place<'_>, name: &str) -> Result<Option<String>> {
        let refs = match place {
            Place::Local => self.local_refs(name)?,
            Place::Remote(remote) => remote.refs(name)?,
        };
        let mut refs = refs.lines().filter_map(|line| line.split_once('\t'));
        Ok(refs.find(|(_, own)| *own == name).map(|(object, _)| object.to_owned()))
    }

    fn swap(
        &self,
        place: Place<'_>,
        name: &str,
        old: Option<&str>,
        new: String,
    ) -> Result<Attempt> {
        // To git, an empty old value says that the ref must not exist.
        let old = old.unwrap_or("");
        let reply = match place {
            Place::Local => self.history.git.run(&["update-ref", name, &new, old], &[])?,
            Place::Remote(remote) => remote.push(
                &[&format!("--force-with-lease={name}:{old}")],
                &[&format!("{new}:{name}")],
            )?,
        };
        if reply.succeeded() {
            return Ok(Attempt::Done { object: Some(new) });
        }
        if is_contention(&reply) {
            return Ok(Attempt::Contended(reply.error()));
        }
        Err(match place {
            Place::Local => reply.error(),
            Place::Remote(_) => reply
                .error()
                .help("the push needs write access; in a workflow, `permissions: contents: write`"),
        })
    }

    /// Returns the store's own commit.
    fn write_objects(&self, commit: &str, root: &str, contents: &Contents) -> Result<String> {
        let mut files = vec![(ROOT_FILE.to_owned(), self.write_blob(root.as_bytes())?)];
        for (suite, snapshot) in &contents.snapshots {
            let name = match suite {
                Some(name) => {
                    format!("{SUITE_PREFIX}{}", utf8_percent_encode(name, NON_ALPHANUMERIC))
                }
                None => SNAPSHOT_FILE.to_owned(),
            };
            files.push((name, self.write_blob(snapshot)?));
        }
        // Retention sorts on this; a commit's own date has only whole seconds.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let message = format!("{now:020} coverage of {commit}\n\n{}", contents.manifest);
        self.write_commit(&files, message.trim_end())
    }

    pub(super) fn write_blob(&self, content: &[u8]) -> Result<String> {
        let arguments = ["hash-object", "-w", "--no-filters", "--stdin"];
        Ok(trimmed(&self.history.git.feed(&arguments, content)?))
    }

    /// A parentless one, of files given by name and blob.
    pub(super) fn write_commit(&self, files: &[(String, String)], message: &str) -> Result<String> {
        let mut git = self.history.git.clone();
        for (name, value) in [
            ("GIT_AUTHOR_NAME", "covkeeper"),
            ("GIT_COMMITTER_NAME", "covkeeper"),
            ("GIT_AUTHOR_EMAIL", ""),
            ("GIT_COMMITTER_EMAIL", ""),
        ] {
            git = git.with_variable(name, value);
        }
        let entries = files.iter().map(|(name, blob)| format!("100644 blob {blob}\t{name}\n"));
        let tree = trimmed(&git.feed(&["mktree"], entries.collect::<String>().as_bytes())?);
        let message = format!("{message}\n");
        Ok(trimmed(&git.feed(&["commit-tree", "--no-gpg-sign", &tree], message.as_bytes())?))
    }
}

fn is_contention(reply: &Reply) -> bool {
    CONTENTION.iter().any(|text| reply.mentions(text)) && !reply.mentions("Permission denied")
}
