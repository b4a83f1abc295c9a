//! Finds the reports that don't fit a changed file. Merging may hide one, so suspects are read again.

use super::sources::ChangedSource;
use super::workspace::Workspace;
use crate::coverage::Coverage;
use crate::gate::{self, StaleReport};
use crate::report::{Purpose, Source};
use crate::source::is_generator_input;

pub fn find(
    workspace: &Workspace,
    reports: &[Source],
    coverage: &Coverage,
    changed: &[ChangedSource],
) -> Vec<StaleReport> {
    if let [only] = reports {
        return misfits(Some(only), coverage, changed);
    }
    let in_merged = misfits(None, coverage, changed);
    let may_hide = |source: &ChangedSource| {
        coverage.file(&source.path).is_some_and(|file| gate::may_hide_misfit(file, &source.new))
    };
    if in_merged.is_empty() && !changed.iter().any(may_hide) {
        return in_merged;
    }
    let mut found = Vec::new();
    for report in reports.iter().filter(|report| can_be_read_again(report)) {
        // All were read together; alone, one is refused only for having no file of the project.
        if let Ok(mut loaded) = workspace.load(std::slice::from_ref(report), Purpose::Judging) {
            let own = changed.iter().filter(|source| coverage.file(&source.path).is_some());
            let model = own.filter_map(|source| loaded.model.remove_entry(&source.path)).collect();
            found.extend(misfits(Some(report), &Coverage::new(model), changed));
        }
    }
    if found.is_empty() { in_merged } else { found }
}

fn can_be_read_again(report: &Source) -> bool {
    match report {
        Source::File(path) => path.is_file(),
        Source::Site(_) | Source::Bytes(..) => true,
        Source::Stdin => false,
    }
}

pub fn misfits(
    report: Option<&Source>,
    coverage: &Coverage,
    changed: &[ChangedSource],
) -> Vec<StaleReport> {
    let stale = |ChangedSource { path, old, new, .. }: &ChangedSource| {
        Some(StaleReport {
            misfit: gate::misfit(coverage.file(path)?, old, new)?,
            report: report.map(Source::name),
            path: path.clone(),
            is_generator_input: is_generator_input(path) || new.is_renumbered,
        })
    };
    changed.iter().filter_map(stale).collect()
}
