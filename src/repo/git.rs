//! Runs the `git` program.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::diagnostic::{Error, Result};
use crate::text::decode;
use crate::wording::abridged;

#[derive(Clone)]
pub struct Git {
    directory: PathBuf,
    /// Passed in the environment, because a command line would show credentials to other users.
    settings: Vec<(String, String)>,
    variables: Vec<(&'static str, OsString)>,
}

impl Git {
    pub fn at(directory: &Path) -> Self {
        Git { directory: directory.to_owned(), settings: Vec::new(), variables: Vec::new() }
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    pub fn with_setting(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.push((key.into(), value.into()));
        self
    }

    pub fn with_variable(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    /// The same settings, for a bare repository.
    pub fn in_bare(&self, directory: &Path) -> Self {
        Git { directory: directory.to_owned(), ..self.clone() }.with_variable("GIT_DIR", directory)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(arguments).current_dir(&self.directory).envs(self.variables.iter().cloned());
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("LC_ALL", "C"),
        ]);
        let inherited: usize = std::env::var("GIT_CONFIG_COUNT")
            .ok()
            .and_then(|count| count.parse().ok())
            .unwrap_or(0);
        for (index, (key, value)) in (inherited..).zip(&self.settings) {
            command
                .env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.env("GIT_CONFIG_COUNT", (inherited + self.settings.len()).to_string());
        command
    }

    /// Its standard output; on failure, an error with the command and what git said.
    pub fn feed(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let missing = |cause| {
            Error::new(format!("cannot run git: {cause}")).help("install git and put it on PATH")
        };
        let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
        let mut child = self
            .command(arguments)
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(missing)?;
        let output = std::thread::scope(|scope| {
            // A git that stops reading reports its own error.
            let _writer = child
                .stdin
                .take()
                .map(|mut stdin| scope.spawn(move || stdin.write_all(input).ok()));
            child.wait_with_output()
        });
        let output = output.map_err(missing)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let said: Vec<_> = said.split_whitespace().map(without_credentials).collect();
        let command: Vec<_> =
            arguments.iter().copied().filter(|word| !word.starts_with('-')).collect();
        Err(Error::new(format!(
            "`git {}` failed: {}",
            abridged(&command.join(" "), 120),
            abridged(&said.join(" "), 300)
        )))
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.feed(arguments, &[])
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim().to_owned())
    }

    /// The names in the output of a command that was given `-z`.
    pub fn names(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let listing = self.bytes(arguments)?;
        Ok(listing
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty())
            .map(|name| decode(name).into_owned())
            .collect())
    }

    /// The full id of a commit that is here.
    pub fn commit(&self, revision: &str) -> Option<String> {
        self.text(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
        .ok()
    }

    pub fn is_shallow(&self) -> bool {
        self.text(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }
}

fn without_credentials(word: &str) -> String {
    match word.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)))
    {
        Some((scheme, rest)) => format!("{scheme}://{rest}"),
        None => word.to_owned(),
    }
}

pub fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn scratch_directory() -> Result<tempfile::TempDir> {
    tempfile::Builder::new()
        .prefix("covkeeper-")
        .tempdir()
        .map_err(|cause| Error::io("write in", &std::env::temp_dir(), &cause))
}
