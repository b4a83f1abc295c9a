//! The remote: fetching single commits, and reading history without deepening the user's clone.

use base64::Engine;
use tempfile::TempDir;

use super::git::{Git, is_commit_id, scratch_directory};
use crate::diagnostic::{Error, Result};

const FETCH: [&str; 7] = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--refmap=",
];

/// A CI job's token, for a checkout that kept no credentials.
pub struct Credentials {
    pub server_url: String,
    pub token: String,
}

pub struct Remote {
    /// With what it takes to reach the remote.
    pub git: Git,
    pub name: String,
    url: String,
}

/// A temporary bare repository with the same remote.
pub struct Scratch {
    pub git: Git,
    _directory: TempDir,
}

impl Remote {
    /// `origin`, or the only remote.
    pub fn of(git: &Git, credentials: Option<&Credentials>) -> Option<Remote> {
        let names = git.text(&["remote"]).ok()?;
        let name = names.lines().find(|name| *name == "origin" || *name == names)?.to_owned();
        let url = git.text(&["remote", "get-url", "--", &name]).ok()?;
        // A stalled transfer must not hold the job until its time runs out.
        let mut git = git
            .clone()
            .with_setting("http.lowSpeedLimit", "1")
            .with_setting("http.lowSpeedTime", "60");
        if let Some(Credentials { server_url, token }) = credentials
            && url.starts_with(&format!("{server_url}/"))
            && git.text(&["config", "--get-urlmatch", "http.extraheader", &url]).is_err()
        {
            let secret = base64::prelude::BASE64_STANDARD.encode(format!("x-access-token:{token}"));
            git = git.with_setting(
                format!("http.{server_url}/.extraheader"),
                format!("Authorization: Basic {secret}"),
            );
        }
        Some(Remote { git, name, url })
    }

    /// Fetches a commit that isn't here: alone into a shallow clone, but never making one shallow.
    pub fn ensure(&self, commit: &str) -> Result<()> {
        if !is_commit_id(commit) {
            return Err(Error::new(format!("`{commit}` is not a commit id")));
        }
        match self.git.commit(commit) {
            Some(_) => Ok(()),
            None => self.fetch(self.git.is_shallow().then_some("--depth=1"), commit),
        }
    }

    pub fn fetch(&self, option: Option<&str>, what: &str) -> Result<()> {
        self.git
            .bytes(&[&FETCH[..], option.as_slice(), &["--", &self.name, what]].concat())
            .map(drop)
    }

    pub fn default_branch(&self) -> Option<String> {
        let listing = self.git.text(&["ls-remote", "--symref", "--", &self.name, "HEAD"]).ok()?;
        Some(listing.strip_prefix("ref: refs/heads/")?.split('\t').next()?.to_owned())
    }

    pub fn scratch(&self) -> Result<Scratch> {
        let directory = scratch_directory()?;
        let local = self.git.directory().join(&self.url);
        let url = if local.exists() { local.display().to_string() } else { self.url.clone() };
        let mut git = self.git.in_bare(directory.path()).with_setting("remote.origin.url", url);
        // actions/checkout keeps its credentials in the clone's own configuration.
        let wanted = r"^(http|credential|url|ssh|protocol)\.|^core\.(sshcommand|askpass)$";
        for setting in self
            .git
            .names(&["config", "--local", "--includes", "-z", "--get-regexp", wanted])
            .unwrap_or_default()
        {
            let (key, value) = setting.split_once('\n').unwrap_or((&setting, "true"));
            git = git.with_setting(key, value);
        }
        let format = self.git.text(&["rev-parse", "--show-object-format"])?;
        git.bytes(&[
            "init",
            "--quiet",
            "--bare",
            "--template=",
            &format!("--object-format={format}"),
        ])?;
        Ok(Scratch { git, _directory: directory })
    }
}

impl Scratch {
    /// Commits only, where the server can leave out the files.
    pub fn fetch_commits(&self, depth: u32, refspecs: &[&str]) -> Result<()> {
        let options = ["--filter=tree:0", &format!("--depth={depth}"), "--", "origin"];
        self.git.bytes(&[&FETCH[..], &options, refspecs].concat()).map(drop)
    }
}
