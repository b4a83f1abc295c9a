//! The rows of the page's lists of files and functions. Rows are arrays, because there are so many.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::coverage::{Coverage, Figures, MeasuredFile, Metric};
use crate::gate::{Evidence, Severity};
use crate::render::function_name;
use crate::render::published::Verdict;
use crate::wording::abridged;

const MOST_FUNCTIONS: usize = 20_000;
const LONGEST_NAME: usize = 300;

/// The metrics that the page shows.
pub struct Columns(pub Vec<Metric>);

impl Columns {
    pub fn describe(&self) -> Vec<Value> {
        self.0.iter().map(|own| json!({"key": own.key(), "heading": own.heading()})).collect()
    }

    /// For each column, `[covered, total]` or nothing.
    pub fn cells(&self, figures: &Figures) -> Vec<Option<[u64; 2]>> {
        let cell = |&metric| figures.get(metric).map(|own| [own.covered, own.total]);
        self.0.iter().map(cell).collect()
    }
}

pub struct FileRows<'a> {
    columns: &'a Columns,
    /// By today's path, the other one that a file had in the baseline.
    old_paths: HashMap<&'a str, &'a str>,
    /// By path, the gravest of all findings that point into it, listed or not, and their number.
    findings: HashMap<&'a str, (Severity, usize)>,
}

impl<'a> FileRows<'a> {
    pub fn new(verdict: &'a Verdict, evidence: &'a Evidence<'_>, columns: &'a Columns) -> Self {
        let mut old_paths = HashMap::default();
        for file in evidence.change_since_baseline().into_iter().flat_map(|change| &change.files) {
            if let (Some(old), Some(new)) = (file.old_path.as_deref(), file.path.as_deref())
                && old != new
            {
                old_paths.insert(new, old);
            }
        }
        let mut findings = HashMap::default();
        for finding in &verdict.findings {
            let paths = finding.spans.iter().map(|span| &*span.path).chain(finding.file());
            for path in BTreeSet::from_iter(paths) {
                // The gravest come first.
                findings.entry(path).or_insert((finding.severity, 0)).1 += 1;
            }
        }
        FileRows { columns, old_paths, findings }
    }

    /// Each is a path, its figures, its figures in the baseline, whether those are only totals,
    /// the path that it was renamed from, and its findings.
    pub fn of(&self, coverage: &Coverage, baseline: Option<&Coverage>) -> Vec<Value> {
        let row = |file: &MeasuredFile| {
            let old_path = self.old_paths.get(&*file.path).copied();
            let before = baseline.and_then(|own| own.file(old_path.unwrap_or(&file.path)));
            json!([
                file.path,
                self.columns.cells(&file.figures),
                before.map(|before| self.columns.cells(&before.figures)),
                has_only_totals(file),
                old_path,
                self.findings.get(&*file.path),
            ])
        };
        coverage.files.iter().map(row).collect()
    }

    /// Each is a path and its findings.
    pub fn unmeasured(&self, verdict: &Verdict) -> Vec<Value> {
        let paths = verdict.unmeasured_files.iter();
        paths.map(|path| json!([path, self.findings.get(&**path)])).collect()
    }

    /// The baseline's files that are no longer at their paths. They count toward what their
    /// directories were.
    pub fn former(&self, coverage: &Coverage, baseline: Option<&Coverage>) -> Vec<Value> {
        let is_former = |path| coverage.file(path).is_none() || self.old_paths.contains_key(path);
        let files = baseline.iter().flat_map(|baseline| &baseline.files);
        let former = files.filter(|file| is_former(&*file.path));
        former.map(|file| json!([file.path, self.columns.cells(&file.figures)])).collect()
    }
}

/// Each is a directory and a severity.
pub fn directory_findings(verdict: &Verdict) -> BTreeSet<(&str, Severity)> {
    let findings = verdict.findings.iter().filter(|finding| finding.directory);
    findings.filter_map(|own| Some((own.path.as_deref()?, own.severity))).collect()
}

pub fn has_only_totals(file: &MeasuredFile) -> bool {
    let mut by_line = [Metric::Lines, Metric::Branches, Metric::Statements].into_iter();
    file.data.stated.iter().next().is_some() && !by_line.any(|own| file.data.has_items(own))
}

/// Each is a name, a file's index, a line and the hits. Of too many, those that never ran stay.
pub fn functions(coverage: &Coverage) -> Vec<Value> {
    let mut all = Vec::new();
    for (at, file) in coverage.files.iter().enumerate() {
        all.extend(file.functions.iter().map(|function| (at, function)));
    }
    all.sort_by_key(|(_, function)| function.hits > 0);
    all.truncate(MOST_FUNCTIONS);
    all.par_iter()
        .map(|&(at, function)| {
            let name = function_name::listed(&function.name(&coverage.files[at].data));
            json!([abridged(&name, LONGEST_NAME), at, function.line, function.hits])
        })
        .collect()
}
