//! What a git call gave back: an answer, a "no", or a failure in git's own words.

use super::process::Finished;
use crate::diagnostic::{Error, Result};
use crate::wording::abridged;

const PROGRESS: [&str; 10] = [
    "Enumerating objects:",
    "Counting objects:",
    "Compressing objects:",
    "Writing objects:",
    "Receiving objects:",
    "Unpacking objects:",
    "Resolving deltas:",
    "Checking connectivity",
    "Delta compression ",
    "Total ",
];

/// With these, git leaves something out of its answer and still succeeds.
const OMISSIONS: [&str; 2] = ["warning: ignoring broken ref", "warning: could not open directory"];

pub const REMOTE_HELP: &str = "check that the remote can be reached, and with which credentials, as with `git ls-remote`; then run again";

pub struct Reply {
    /// As an error names it.
    pub command: String,
    pub is_from_remote: bool,
    pub finished: Finished,
}

impl Reply {
    pub fn succeeded(&self) -> bool {
        self.finished.status.success()
    }

    /// Whether git's standard error has this text.
    pub fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(&self.finished.stderr, text.as_bytes()).is_some()
    }

    pub fn output(self) -> Result<Vec<u8>> {
        if self.succeeded() { Ok(self.finished.stdout) } else { Err(self.error()) }
    }

    /// The output of a listing, from which nothing may be left out.
    pub fn whole_output(self) -> Result<Vec<u8>> {
        if self.omits_something() { Err(self.error()) } else { self.output() }
    }

    /// `None` if git says no: exit 1, which it also gives for a damaged object, and no complaint.
    pub fn answer(self) -> Result<Option<Vec<u8>>> {
        let complains =
            self.mentions("error:") || self.mentions("fatal:") || self.omits_something();
        // An old git asks a partial clone's remote for an object, whatever it is told.
        let remote_lacks_it = self.mentions("not our ref");
        if self.finished.status.code() == Some(1) && (!complains || remote_lacks_it) {
            return Ok(None);
        }
        self.output().map(Some)
    }

    fn omits_something(&self) -> bool {
        OMISSIONS.iter().any(|warning| self.mentions(warning))
    }

    pub fn error(&self) -> Error {
        let mut cause = cause(&self.finished.stderr);
        if cause.is_empty() {
            cause = self.finished.status.to_string();
        }
        Error::new(format!("`{}` failed: {cause}", self.command)).help(self.help())
    }

    fn help(&self) -> &'static str {
        if self.mentions("safe.directory") {
            "if you trust this checkout, add it to `safe.directory` as git says"
        } else if self.is_from_remote || self.mentions("promisor remote") {
            REMOTE_HELP
        } else if self.mentions("Permission denied") {
            "give this user access to it, or have git ignore it; then run again"
        } else {
            "mend what git reports and run again; `git fsck` finds damage, and a fresh clone cures it"
        }
    }
}

/// Standard error on one line, without progress reports and credentials.
fn cause(stderr: &[u8]) -> String {
    let stderr = String::from_utf8_lossy(stderr);
    let lines = stderr.split(['\r', '\n']).filter_map(without_progress);
    let words: Vec<_> = lines.flat_map(str::split_whitespace).map(without_credentials).collect();
    abridged(&words.join(" "), 800).to_string()
}

/// An error can break into the middle of a progress line.
fn without_progress(line: &str) -> Option<&str> {
    let text = line.strip_prefix("remote: ").unwrap_or(line);
    if !text.contains("% (") && !PROGRESS.iter().any(|start| text.starts_with(start)) {
        return Some(line);
    }
    Some(&line[line.find("error:").or(line.find("fatal:"))?..])
}

fn without_credentials(word: &str) -> String {
    if let Some((scheme, address)) = word.split_once("://")
        && let Some((_credentials, rest)) = address.rsplit_once('@')
    {
        return format!("{scheme}://{rest}");
    }
    word.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_has_neither_progress_nor_credentials() {
        let stderr = "remote: Enumerating objects: 3, done.\nReceiving objects:  33% (1/3)\r\
            Receiving objects:  66% (2/3)fatal: early EOF\nfatal: no 'https://me:secret@host/x'\r\n";
        assert_eq!(cause(stderr.as_bytes()), "fatal: early EOF fatal: no 'https://host/x'");
    }
}
