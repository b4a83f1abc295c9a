//! What a missing or an older baseline costs, as it did on Codecov.

use super::notes::{NoteKind, Notes};
use super::statuses::{Kind, Status};
use super::survey::percent_of;

const STALE: &str = "  # If the base has none, an older commit's decides, as on Codecov. Others' changes are then in
  # the comparison too; `warning` lets such a change pass.
  stale: error
";

pub fn text(statuses: &[Status<'_>], notes: &mut Notes<'_>) -> String {
    let mut text = String::new();
    if let Some(line) = line_that_fails_without_one(statuses, notes) {
        text += &format!("  missing: error # line {line}: without a baseline, fail\n");
    }
    if statuses.iter().any(|status| status.can_fail() && compares(status)) {
        text += STALE;
    }
    if text.is_empty() {
        return text;
    }
    format!("\n# The stored coverage that a change is compared with.\nbaseline:\n{text}")
}

fn compares(status: &Status<'_>) -> bool {
    status.kind == Kind::Changes || status.get("target").and_then(percent_of).is_none()
}

fn line_that_fails_without_one(statuses: &[Status<'_>], notes: &mut Notes<'_>) -> Option<usize> {
    let mut line = None;
    for status in statuses {
        let Some(item) = status.get("if_not_found") else { continue };
        let message = if !status.can_fail() {
            "`if_not_found` had no effect, since an `informational` status always passes"
        } else if !compares(status) {
            "`if_not_found`: a fixed target needs no baseline, and is always judged"
        } else if matches!(item.text().as_deref(), Some("failure" | "error")) {
            line = Some(item.line);
            "`if_not_found` becomes `baseline.missing`, which holds for every rule"
        } else {
            "`if_not_found`: a missing baseline is a warning, unless `baseline.missing` says otherwise"
        };
        notes.add(NoteKind::ReadsDifferently, item.line, message.to_owned());
    }
    line
}
