//! Saving by compare-and-swap: a save that loses a race starts again from what the winner stored.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use super::{ROOT_FILE, SNAPSHOT_FILE, Store, Stored};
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
enum Place<'a> {
    Local,
    Remote(&'a Remote),
}

enum Attempt {
    Stored {
        object: String,
    },
    /// Another save was in the way.
    Contended(Error),
}

impl Store<'_> {
    /// `content` makes the bytes to store from the baseline that the commit has already, and is
    /// called again after each lost race. Returns the ref's name.
    pub fn save(
        &self,
        commit: &str,
        root: &str,
        push: bool,
        content: &dyn Fn(Option<&Stored>) -> Result<Vec<u8>>,
    ) -> Result<String> {
        let place = match (push, &self.history.remote) {
            (false, _) => Place::Local,
            (true, Some(remote)) => Place::Remote(remote),
            (true, None) => {
                return Err(
                    Error::new("there is no remote to push to").help("add one named `origin`")
                );
            }
        };
        let local_before = self.object_at(Place::Local, commit)?;
        let object = self.update(place, commit, &|old| {
            let existing = old.map(|object| self.read(commit, object)).transpose()?;
            self.write_objects(commit, root, &content(existing.as_ref())?)
        })?;
        if push {
            self.update(Place::Local, commit, &|old| {
                if old == local_before.as_deref() {
                    return Ok(object.clone());
                }
                // Another save in this clone came between, and only the remote knows which was last.
                let latest = self.object_at(place, commit)?.unwrap_or_else(|| object.clone());
                self.read(commit, &latest)?;
                Ok(latest)
            })?;
        }
        Ok(self.name_of(commit))
    }

    /// Points the ref at the object that `successor` makes of its present one, and returns that.
    fn update(
        &self,
        place: Place<'_>,
        commit: &str,
        successor: &dyn Fn(Option<&str>) -> Result<String>,
    ) -> Result<String> {
        let (deadline, mut pause) = (Instant::now() + PATIENCE, FIRST_PAUSE);
        loop {
            let old = self.object_at(place, commit)?;
            let attempt = successor(old.as_deref())
                .and_then(|new| self.swap(place, commit, old.as_deref(), new));
            let cause = match attempt {
                Ok(Attempt::Stored { object }) => return Ok(object),
                Ok(Attempt::Contended(cause)) => cause,
                Err(cause) if self.has_moved(place, commit, old.as_deref()) => cause,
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
    fn has_moved(&self, place: Place<'_>, commit: &str, old: Option<&str>) -> bool {
        !self.history.git.has_timed_out()
            && self.object_at(place, commit).is_ok_and(|now| now.as_deref() != old)
    }

    fn object_at(&self, place: Place<'_>, commit: &str) -> Result<Option<String>> {
        let mut listing = match place {
            Place::Local => self.local()?,
            Place::Remote(remote) => self.parse_listing(&remote.refs(&self.name_of(commit))?),
        };
        Ok(listing.remove(commit))
    }

    fn swap(
        &self,
        place: Place<'_>,
        commit: &str,
        old: Option<&str>,
        new: String,
    ) -> Result<Attempt> {
        // To git, an empty old value says that the ref must not exist.
        let (name, old) = (self.name_of(commit), old.unwrap_or(""));
        let reply = match place {
            Place::Local => self.history.git.run(&["update-ref", &name, &new, old], &[])?,
            Place::Remote(remote) => remote.push(
                &[&format!("--force-with-lease={name}:{old}")],
                &[&format!("{new}:{name}")],
            )?,
        };
        if reply.succeeded() {
            return Ok(Attempt::Stored { object: new });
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
    fn write_objects(&self, commit: &str, root: &str, snapshot: &[u8]) -> Result<String> {
        let mut git = self.history.git.clone();
        for (name, value) in [
            ("GIT_AUTHOR_NAME", "covkeeper"),
            ("GIT_COMMITTER_NAME", "covkeeper"),
            ("GIT_AUTHOR_EMAIL", ""),
            ("GIT_COMMITTER_EMAIL", ""),
        ] {
            git = git.with_variable(name, value);
        }
        let mut entries = String::new();
        for (name, content) in [(ROOT_FILE, root.as_bytes()), (SNAPSHOT_FILE, snapshot)] {
            let blob = git.feed(&["hash-object", "-w", "--no-filters", "--stdin"], content)?;
            entries += &format!("100644 blob {}\t{name}\n", trimmed(&blob));
        }
        let tree = trimmed(&git.feed(&["mktree"], entries.as_bytes())?);
        // Retention sorts on this; a commit's own date has only whole seconds.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let subject = format!("{now:020} coverage of {commit}");
        git.text(&["commit-tree", "--no-gpg-sign", "-m", &subject, &tree])
    }
}

fn is_contention(reply: &Reply) -> bool {
    CONTENTION.iter().any(|text| reply.mentions(text)) && !reply.mentions("Permission denied")
}
