//! What the HTML page shows beyond the evidence. Nothing here bears on the verdict.

use std::io::ErrorKind;
use std::path::Path;

use super::history::history;
use super::workspace::Workspace;
use crate::diagnostic::{Error, Result};
use crate::forge::CiRun;
use crate::gate::Evidence;
use crate::report::Measurement;

const LARGEST_SOURCE_MIB: u64 = 32;

/// Newest first; none where there is no commit.
pub fn trend(
    workspace: &Workspace,
    evidence: &Evidence<'_>,
    ci: Option<&CiRun>,
    id: &str,
) -> Result<Vec<Measurement>> {
    if workspace.checkout.top().is_none() || evidence.commit.present().is_none() {
        return Ok(Vec::new());
    }
    history(workspace, ci, id)
}

/// `None` if there is no such file. A report can name any path, so only files that really lie under
/// the root are shown.
pub fn shown_source(workspace: &Workspace, path: &str) -> Result<Option<String>> {
    let unreadable = |cause| Error::io("read", Path::new(path), &cause);
    let root = workspace.checkout.root();
    let file = match root.join(path).canonicalize() {
        Ok(file) => file,
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Err(cause) => return Err(unreadable(cause)),
    };
    if !file.starts_with(root) || file.starts_with(root.join(".git")) {
        return Err(Error::new(format!("`{path}` leads out of the project's sources")));
    }
    let metadata = file.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::new(format!("`{path}` is not a regular file")));
    }
    if metadata.len() > LARGEST_SOURCE_MIB << 20 {
        return Err(Error::new(format!("`{path}` is larger than {LARGEST_SOURCE_MIB} MiB")));
    }
    let bytes = std::fs::read(file).map_err(unreadable)?;
    let text = crate::text::decode_file(&bytes);
    // Compilers take a lone carriage return for a line's end.
    Ok(Some(if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") }))
}
