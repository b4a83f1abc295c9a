//! Runs the `git` program, under a time limit.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::process::{self, Limits};
use super::reply::Reply;
use crate::diagnostic::{Error, Result};
use crate::spelling::without_verbatim;
use crate::text::decode;
use crate::wording::abridged;

const TIMEOUT_VARIABLE: &str = "COVKEEPER_GIT_TIMEOUT";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(100);
const REMOTE_COMMANDS: [&str; 3] = ["fetch", "push", "ls-remote"];
/// git sets these for a hook, and they would lead any call back to the hook's repository.
const REPOSITORY_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

#[derive(Clone)]
pub struct Git {
    directory: PathBuf,
    /// Passed in the environment, because a command line would show credentials to other users.
    settings: Vec<(String, String)>,
    /// `None` unsets a variable.
    variables: Vec<(&'static str, Option<OsString>)>,
    timeout: Duration,
    /// Shared by all copies, so that a run waits for a silent remote only once.
    first_timeout: Arc<OnceLock<Error>>,
}

impl Git {
    pub fn at(directory: &Path) -> Result<Self> {
        Ok(Git {
            directory: directory.to_owned(),
            settings: Vec::new(),
            variables: Vec::new(),
            timeout: configured_timeout()?,
            first_timeout: Arc::default(),
        })
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    pub fn has_timed_out(&self) -> bool {
        self.first_timeout.get().is_some()
    }

    pub fn with_setting(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.push((key.into(), value.into()));
        self
    }

    pub fn with_variable(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, Some(value.into())));
        self
    }

    /// For asking what is here, which a partial clone would otherwise answer by fetching it.
    pub fn without_lazy_fetch(&self) -> Self {
        self.clone().with_variable("GIT_NO_LAZY_FETCH", "1")
    }

    /// The same settings, elsewhere in the same repository.
    pub fn in_directory(&self, directory: &Path) -> Self {
        Git { directory: directory.to_owned(), ..self.clone() }
    }

    /// The same settings, for another repository.
    pub fn in_repository(&self, directory: &Path, git_directory: &Path) -> Self {
        let mut git = self.in_directory(directory);
        git.variables.extend(REPOSITORY_VARIABLES.map(|name| (name, None)));
        git.with_variable("GIT_DIR", without_verbatim(git_directory))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(arguments).current_dir(&self.directory);
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("LC_ALL", "C"),
        ]);
        if self.has_timed_out() {
            command.env("GIT_NO_LAZY_FETCH", "1");
        }
        // As git passes `-c` on. `GIT_CONFIG_COUNT` would do, but git 2.30 ignores it in silence.
        let mut settings = std::env::var_os("GIT_CONFIG_PARAMETERS").unwrap_or_default();
        for (key, value) in &self.settings {
            let [key, value] = [key, value].map(|text| text.replace('\'', r"'\''"));
            let gap = if settings.is_empty() { "" } else { " " };
            let equals = if key.contains('=') { "'='" } else { "=" };
            settings.push(format!("{gap}'{key}{equals}{value}'"));
        }
        if !settings.is_empty() {
            command.env("GIT_CONFIG_PARAMETERS", settings);
        }
        command
    }

    /// An error only if git could not be run or was given up; the reply says how it ended.
    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Reply> {
        let is_from_remote = REMOTE_COMMANDS.contains(&arguments[0]);
        if is_from_remote && let Some(error) = self.first_timeout.get() {
            return Err(error.clone());
        }
        let words: Vec<_> =
            arguments.iter().copied().filter(|word| !word.starts_with('-')).collect();
        let command = format!("git {}", abridged(&words.join(" "), 120));
        let limits = Limits { silence: self.timeout, needs_warnings: !is_from_remote };
        match process::run(&mut self.command(arguments), input, &limits) {
            Ok(Some(finished)) => Ok(Reply { command, is_from_remote, finished }),
            Ok(None) => Err(self.timed_out(&command)),
            Err(cause) => {
                let help = match cause.kind() {
                    ErrorKind::OutOfMemory | ErrorKind::WouldBlock => {
                        "raise the limit on memory or on processes, which `ulimit -a` shows"
                    }
                    _ => "install git and put it on PATH",
                };
                Err(Error::new(format!("cannot run git: {cause}")).help(help))
            }
        }
    }

    fn timed_out(&self, command: &str) -> Error {
        let error = Error::new(format!(
            "`{command}` was given up after {} s without progress, the limit that {TIMEOUT_VARIABLE} sets",
            self.timeout.as_secs()
        ))
        .help(format!("run again; if git is only slow, set {TIMEOUT_VARIABLE} to more seconds"));
        self.first_timeout.get_or_init(|| error.clone());
        error
    }

    /// Its standard output; on failure, an error with the command and what git said.
    pub fn feed(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        self.run(arguments, input)?.output()
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.feed(arguments, &[])
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(trimmed(&self.bytes(arguments)?))
    }

    /// For a command that says no by exiting with 1.
    pub fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        Ok(self.run(arguments, &[])?.answer()?.as_deref().map(trimmed))
    }

    /// For a command that lists files or refs, and only warns of those that it can't read.
    pub fn listing(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.run(arguments, &[])?.whole_output()
    }

    /// The names in the output of a command that was given `-z`.
    pub fn names(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let listing = self.listing(arguments)?;
        let names = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| decode(name).into_owned()).collect())
    }

    /// The full id of a commit; `None` if this clone knows of none by that name.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let git = self.without_lazy_fetch();
        let resolve =
            |name| git.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
        let peeled = format!("{revision}^{{commit}}");
        let commit = resolve(&peeled)?;
        if commit.is_some() || is_commit_id(revision) {
            return Ok(commit);
        }
        // git also says no for a ref whose object is lost, and for a HEAD whose branch is damaged.
        if let Some(object) = resolve(revision)? {
            git.bytes(&["cat-file", "-t", &object])?;
        } else if revision == "HEAD" {
            git.bytes(&["symbolic-ref", "HEAD"])?;
        }
        Ok(None)
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.text(&["rev-parse", "--is-shallow-repository"])? == "true")
    }
}

fn configured_timeout() -> Result<Duration> {
    let value = std::env::var_os(TIMEOUT_VARIABLE).unwrap_or_default();
    if value.is_empty() {
        return Ok(DEFAULT_TIMEOUT);
    }
    let value = value.to_string_lossy();
    match value.parse::<u32>() {
        Ok(seconds @ 1..) => Ok(Duration::from_secs(seconds.into())),
        _ => Err(Error::new(format!("{TIMEOUT_VARIABLE} is `{value}`, which is not a time limit"))
            .help("give a whole number of seconds above 0, such as `300`")),
    }
}

pub fn trimmed(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim().to_owned()
}

pub fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether `id`, which may be abbreviated, is that of `commit`.
pub fn identifies(id: &str, commit: &str) -> bool {
    id.len() >= 7 && commit.get(..id.len()).is_some_and(|start| start.eq_ignore_ascii_case(id))
}

pub fn scratch_directory() -> Result<tempfile::TempDir> {
    tempfile::Builder::new()
        .prefix("covkeeper-")
        .tempdir()
        .map_err(|cause| Error::io("write in", &std::env::temp_dir(), &cause))
}
