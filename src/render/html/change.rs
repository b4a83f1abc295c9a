//! The files of the change, and those outside it whose code stopped running.

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::Material;
use super::files::Columns;
use super::marks::Marks;
use crate::change::FileChange;
use crate::gate::{Code, exclusion_of};
use crate::render::published::Verdict;
use crate::source::is_test;

/// `None` if no change was read and nothing stopped running.
pub fn files(
    verdict: &Verdict,
    material: &Material<'_>,
    marks: &Marks<'_>,
    columns: &Columns,
) -> Option<Vec<Value>> {
    let patches: HashMap<&str, _> =
        verdict.patch_files.iter().map(|file| (&*file.path, &file.metrics)).collect();
    let change = material.evidence.change();
    let (mut files, mut listed) = (Vec::new(), HashSet::default());
    for file in change.iter().flat_map(|change| &change.files) {
        let Some(path) = file.path.as_deref().or(file.old_path.as_deref()) else { continue };
        listed.extend(file.path.as_deref());
        files.push(json!({
            "path": path,
            "status": status(file),
            "patch": patches.get(path).map(|figures| columns.cells(figures)),
            "aside": aside(file, material, marks),
        }));
    }
    for unshown in change.iter().flat_map(|change| &change.unshown) {
        let aside = "the diff doesn't show how";
        files.push(json!({"path": unshown.path, "status": "edited", "aside": aside}));
    }
    let mut regressed = Vec::from_iter(verdict.lost.iter().map(|span| &*span.path));
    for finding in &verdict.findings {
        if matches!(finding.code, Code::CoverageLost | Code::CoverageDropped) {
            regressed.extend(finding.spans.iter().map(|span| &*span.path).chain(finding.file()));
        }
    }
    for path in regressed.into_iter().chain(verdict.flaky.iter().map(|span| &*span.path)) {
        if listed.insert(path) {
            files.push(json!({"path": path, "status": "outside the change"}));
        }
    }
    (change.is_some() || !files.is_empty()).then_some(files)
}

fn status(file: &FileChange) -> String {
    match (&file.old_path, &file.path) {
        (None, _) => "added".to_owned(),
        (_, None) => "deleted".to_owned(),
        (Some(old), Some(new)) if old != new => format!("renamed from `{old}`"),
        _ => "edited".to_owned(),
    }
}

/// Why a file has no lines to show.
fn aside(file: &FileChange, material: &Material<'_>, marks: &Marks<'_>) -> Option<&'static str> {
    let path = file.path.as_deref().filter(|path| !marks.contains_key(path))?;
    Some(if file.is_binary {
        "the diff doesn't show how"
    } else if material.evidence.coverage.file(path).is_some() {
        "no new code"
    } else if exclusion_of(material.policy, path).is_some() {
        "excluded by the policy"
    } else if is_test(path) {
        "a test"
    } else {
        "in no report"
    })
}
