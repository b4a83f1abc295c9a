//! The remote: fetching single commits, and reading history without deepening the user's clone.

use base64::Engine;
use tempfile::TempDir;

use super::git::{Git, scratch_directory};
use super::reply::Reply;
use crate::diagnostic::Result;
use crate::spelling::without_verbatim;

/// `--progress` keeps a slow transfer within the time limit.
const FETCH: [&str; 7] = [
    "fetch",
    "--progress",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--refmap=",
];
const PUSH: [&str; 6] = [
    "push",
    "--progress",
    "--no-verify",
    "--no-follow-tags",
    "--no-signed",
    "--recurse-submodules=no",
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
    pub fn of(git: &Git, credentials: Option<&Credentials>) -> Result<Option<Remote>> {
        let names = git.text(&["remote"])?;
        let Some(name) = names.lines().find(|name| *name == "origin" || *name == names) else {
            return Ok(None);
        };
        let url = git.text(&["remote", "get-url", "--", name])?;
        let mut git = git
            .clone()
            // git's HTTP helper outlives a git that was given up, and must end by itself.
            .with_setting("http.lowSpeedLimit", "1")
            .with_setting("http.lowSpeedTime", (git.timeout().as_secs() + 5).to_string())
            // A small fetch is otherwise unpacked, which reports no progress into a pipe.
            .with_setting("fetch.unpackLimit", "1");
        if let Some(Credentials { server_url, token }) = credentials
            && url.starts_with(&format!("{server_url}/"))
            && !has_authorization(&git, &url)?
        {
            let secret = base64::prelude::BASE64_STANDARD.encode(format!("x-access-token:{token}"));
            git = git.with_setting(
                format!("http.{server_url}/.extraheader"),
                format!("Authorization: Basic {secret}"),
            );
        }
        Ok(Some(Remote { git, name: name.to_owned(), url }))
    }

    pub fn fetch(&self, options: &[&str], objects: &[&str]) -> Result<()> {
        self.git.bytes(&[&FETCH[..], options, &["--", &self.name], objects].concat()).map(drop)
    }

    pub fn push(&self, options: &[&str], refspecs: &[&str]) -> Result<Reply> {
        self.git.run(&[&PUSH[..], options, &["--", &self.name], refspecs].concat(), &[])
    }

    /// A line for each ref that matches: its object, a tab and its name.
    pub fn refs(&self, pattern: &str) -> Result<String> {
        self.git.text(&["ls-remote", "--", &self.name, pattern])
    }

    pub fn default_branch(&self) -> Result<Option<String>> {
        let listing = self.git.text(&["ls-remote", "--symref", "--", &self.name, "HEAD"])?;
        let Some(target) = listing.strip_prefix("ref: refs/heads/") else { return Ok(None) };
        Ok(target.split('\t').next().map(str::to_owned))
    }

    pub fn scratch(&self) -> Result<Scratch> {
        let directory = scratch_directory()?;
        let local = without_verbatim(self.git.directory()).join(&self.url);
        let url = if local.exists() { local.display().to_string() } else { self.url.clone() };
        let mut git = self
            .git
            .in_repository(directory.path(), directory.path())
            .with_setting("remote.origin.url", url);
        // actions/checkout keeps its credentials in the clone's own configuration.
        let wanted = r"^(http|credential|url|ssh|protocol)\.|^core\.(sshcommand|askpass)$";
        let query = ["config", "--local", "--includes", "-z", "--get-regexp", wanted];
        if let Some(settings) = self.git.ask(&query)? {
            for setting in settings.split_terminator('\0') {
                let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
                git = git.with_setting(key, value);
            }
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

/// As actions/checkout stores it. A server refuses a request that has two.
fn has_authorization(git: &Git, url: &str) -> Result<bool> {
    // That gives only the last of the address's headers, so all are searched as well.
    if git.ask(&["config", "--get-urlmatch", "http.extraheader", url])?.is_none() {
        return Ok(false);
    }
    let headers = git.ask(&["config", "--get-regexp", r"^http\..*extraheader$"])?;
    Ok(headers.is_some_and(|headers| headers.to_lowercase().contains(" authorization:")))
}

impl Scratch {
    /// Commits only, where the server can leave out the files.
    pub fn fetch_commits(&self, depth: u32, refspecs: &[String]) -> Result<()> {
        let depth = format!("--depth={depth}");
        let mut arguments = [&FETCH[..], &["--filter=tree:0", &depth, "--", "origin"]].concat();
        arguments.extend(refspecs.iter().map(String::as_str));
        self.git.bytes(&arguments).map(drop)
    }
}
