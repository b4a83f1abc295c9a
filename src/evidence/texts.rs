//! The text of measured files: today's, or as a baseline measured it.

use std::io::ErrorKind;

use super::workspace::{Workspace, from_here};
use crate::change::Change;
use crate::diagnostic::{Error, Result};
use crate::text::decode;

pub struct Texts<'a> {
    workspace: &'a Workspace,
    /// What happened since the version that is wanted.
    since: Option<&'a Change>,
}

impl<'a> Texts<'a> {
    pub fn today(workspace: &'a Workspace) -> Self {
        Texts { workspace, since: None }
    }

    /// Without a change, the sources are taken to be the same.
    pub fn before(workspace: &'a Workspace, since: Option<&'a Change>) -> Self {
        Texts { workspace, since }
    }

    /// `None` if the file is absent or binary, or is not what the change made.
    pub fn of(&self, path: &str) -> Result<Option<String>> {
        let Some(changed) = self.since.and_then(|change| change.of_old_path(path)) else {
            return Ok(read_source(self.workspace, path)?.map(|bytes| text_of(&bytes)));
        };
        let today = match &changed.path {
            _ if changed.is_binary => None,
            Some(path) => read_source(self.workspace, path)?,
            None => Some(Vec::new()),
        };
        Ok(today.and_then(|today| changed.undo(&today)).map(|bytes| text_of(&bytes)))
    }
}

/// `None` if it is absent, as in a job that has only the reports; or is not text that git shows.
pub fn read_source(workspace: &Workspace, path: &str) -> Result<Option<Vec<u8>>> {
    let full = workspace.checkout.root().join(path);
    // A submodule is a directory, and a pipe would never end.
    if full.metadata().is_ok_and(|file| !file.is_file()) {
        return Ok(None);
    }
    match std::fs::read(&full) {
        Ok(bytes) if memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_some() => Ok(None),
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause)
            if matches!(
                cause.kind(),
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
            ) =>
        {
            Ok(None)
        }
        Err(cause) => Err(Error::io("read the source file", &from_here(&full), &cause)),
    }
}

/// Also where a sparse checkout leaves it out, so that it is judged there as it is anywhere. A
/// partial clone may fetch each such file on its own.
pub fn read_tracked_source(workspace: &Workspace, path: &str) -> Result<Option<Vec<u8>>> {
    if workspace.checkout.root().join(path).symlink_metadata().is_ok() {
        return read_source(workspace, path);
    }
    workspace.checkout.sparse_file(path)
}

/// With `\n` for line ends.
pub fn text_of(bytes: &[u8]) -> String {
    let text = decode(bytes);
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text.to_owned() }
}
