//! The files through which a step talks to GitHub's runner. None of this needs a token.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, Result};
use crate::forge::variables::variable;

/// The runner drops a step's summary above 1 MiB.
const LARGEST_SUMMARY: u64 = 1_000_000;

fn append(name: &str, text: &str) -> Result<()> {
    let Some(path) = variable(name) else { return Ok(()) };
    let file = std::fs::OpenOptions::new().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|cause| Error::io("write", Path::new(&path), &cause))
}

/// How many more bytes the step's summary can take.
pub fn summary_room() -> usize {
    let used = variable("GITHUB_STEP_SUMMARY").and_then(|path| std::fs::metadata(path).ok());
    LARGEST_SUMMARY.saturating_sub(used.map_or(0, |file| file.len())) as usize
}

pub fn append_summary(markdown: &str) -> Result<()> {
    append("GITHUB_STEP_SUMMARY", &format!("{markdown}\n"))
}

pub fn set_outputs(outputs: &[(&str, String)]) -> Result<()> {
    // A line break in a value would start another output.
    let line =
        |(name, value): &(&str, String)| format!("{name}={}\n", value.replace(['\r', '\n'], " "));
    append("GITHUB_OUTPUT", &outputs.iter().map(line).collect::<String>())
}

/// A new directory that outlives this process and that the runner clears after the job.
pub fn temporary_directory() -> Result<PathBuf> {
    let parent = variable("RUNNER_TEMP").map_or_else(std::env::temp_dir, PathBuf::from);
    let made = tempfile::Builder::new().prefix("covkeeper-").tempdir_in(&parent);
    made.map(|directory| directory.keep()).map_err(|cause| Error::io("write in", &parent, &cause))
}
