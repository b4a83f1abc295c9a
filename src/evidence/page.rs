//! What the HTML page shows beyond the evidence. Nothing here bears on the verdict.

use super::history::history;
use super::workspace::Workspace;
use crate::diagnostic::Result;
use crate::forge::CiRun;
use crate::gate::Evidence;
use crate::report::Measurement;

const LARGEST_SOURCE: u64 = 32 << 20;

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

/// A report can name any path; only files that really lie under the root are shown.
pub fn shown_source(workspace: &Workspace, path: &str) -> Option<String> {
    let root = workspace.checkout.root();
    let file = root.join(path).canonicalize().ok()?;
    if !file.starts_with(root) || file.starts_with(root.join(".git")) {
        return None;
    }
    file.metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST_SOURCE)?;
    Some(crate::text::decode_file(&std::fs::read(file).ok()?).into_owned())
}
