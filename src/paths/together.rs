//! What only several reports together show about their paths.

use foldhash::HashMap;

use crate::diagnostic::{Error, Result, Warning, WarningCode};

/// How sure one report's place is.
#[derive(Default)]
pub struct Standing {
    pub report: String,
    /// Whether it could be placed in the checkout at all.
    pub is_matched: bool,
    /// If not, one of its paths.
    pub unmatched_path: Option<String>,
    pub warning: Option<Warning>,
    /// Its one file is as likely a dependency's as the project's: the error if others are sure.
    pub doubt: Option<Error>,
    pub by_default: Option<AtRootByDefault>,
    /// It has files of a Go module that isn't here: the error if no report has any other.
    pub foreign_module: Option<Error>,
}

/// The report would fit other directories as well as it does the root.
pub struct AtRootByDefault {
    /// With the last line that it measures in each.
    pub files: Vec<(String, u32)>,
    pub other_places: usize,
    pub ambiguity: Error,
}

pub fn check_together(reports: &[&Standing]) -> Result<Vec<Warning>> {
    if reports.iter().any(|report| report.is_matched && report.doubt.is_none())
        && let Some(doubt) = reports.iter().find_map(|report| report.doubt.clone())
    {
        return Err(doubt);
    }
    // Two of them on one file are shards only if they agree on it, and can't each be another's.
    let mut last_lines = HashMap::<&str, u32>::default();
    for report in reports.iter().filter_map(|report| report.by_default.as_ref()) {
        for (file, last_line) in &report.files {
            let known = last_lines.insert(file, *last_line);
            if known.is_some_and(|known| known != *last_line || report.other_places > 1) {
                return Err(report.ambiguity.clone());
            }
        }
    }
    let mut warnings = Vec::new();
    if reports.iter().any(|report| report.is_matched) {
        for Standing { report, unmatched_path, .. } in reports {
            let Some(path) = unmatched_path else { continue };
            let message = format!(
                "{report}: none of its files, such as `{path}`, is in the checkout, so its paths stay as written: \
                 if they are the project's, give its entry in `reports` a `root` or a `remap`"
            );
            warnings.push(Warning::new(WarningCode::ReportUnmatched, message).at(report));
        }
    }
    Ok(warnings)
}
