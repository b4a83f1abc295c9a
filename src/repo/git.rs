//! Runs the `git` program.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::diagnostic::{Error, Result};
use crate::wording::abridged;

#[derive(Clone, Debug)]
pub struct Git {
    directory: PathBuf,
}

impl Git {
    pub fn at(directory: &Path) -> Self {
        Git { directory: directory.to_owned() }
    }

    pub fn command<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Command {
        let mut command = Command::new("git");
        command.args(arguments).current_dir(&self.directory).stdin(Stdio::null());
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0").env("LC_ALL", "C");
        command
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        run(&mut self.command(arguments))
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim().to_owned())
    }

    /// The paths that `ls-files` prints, relative to the directory.
    pub fn files(&self, options: &[&str]) -> Result<Vec<String>> {
        let listing = self.bytes(&[&["ls-files", "-z"], options].concat())?;
        let names = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| crate::text::decode(name).into_owned()).collect())
    }
}

/// Its standard output; on failure, an error with the command and what git said.
pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|cause| {
        Error::new(format!("cannot run git: {cause}")).help("install git and put it on PATH")
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let arguments: Vec<_> = command.get_args().map(OsStr::to_string_lossy).collect();
    let said = String::from_utf8_lossy(&output.stderr);
    let said = said.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>();
    Err(Error::new(format!(
        "`git {}` failed: {}",
        abridged(&arguments.join(" "), 120),
        abridged(&said.join(" "), 400)
    )))
}
