//! One self-contained page. The data is JSON, which its script only ever inserts as text.

mod bundle;
mod change;
mod files;
mod findings;
mod listing;
mod marks;
mod rules;
mod sources;

use serde_json::{Value, json};

use self::files::Columns;
use super::outline;
use super::published::Verdict;
use crate::coverage::Coverage;
use crate::diagnostic::Result;
use crate::gate::{Code, Evidence, Severity};
use crate::policy::Policy;
use crate::report::Measurement;

const MOST_COMMITS: usize = 100;

/// What the page shows besides the verdict.
pub struct Material<'a> {
    pub policy: &'a Policy,
    pub evidence: &'a Evidence<'a>,
    /// Newest first.
    pub history: &'a Result<Vec<Measurement>>,
    /// A source file's text, if it can be read.
    pub read: &'a dyn Fn(&str) -> Option<String>,
}

/// There is no material if the run could not decide.
pub fn page(verdict: &Verdict, material: Option<&Material<'_>>) -> String {
    let Some(material) = material else {
        return bundle::page(&json!({"error": verdict.error, "commit": verdict.commit}), &[]);
    };
    let (coverage, baseline) = (&material.evidence.coverage, baseline(material));
    let columns = Columns(outline::distinct_metrics(&verdict.totals));
    let findings = findings::select(verdict);
    let marks = marks::of_files(verdict, material);
    let sources = sources::embed(&findings, &marks, material);

    let mut notes = outline::change_notes(verdict);
    notes.extend(outline::uncounted_notes(verdict));
    notes.extend(sources.note(coverage));
    if let Err(error) = material.history {
        notes.push(format!("The trend could not be read: {}", error.cause()));
    }
    let data = json!({
        "passed": verdict.passed,
        "outcome": outline::outcome(verdict),
        "override": outline::override_note(verdict),
        "waysThrough": ways_through(verdict),
        "commit": verdict.commit,
        "command": verdict.command,
        "metrics": columns.describe(),
        "totals": columns.cells(&verdict.totals),
        "baseline": verdict.baseline.as_ref().map(|own| columns.cells(&own.totals)),
        "patch": verdict.patch.as_ref().map(|patch| columns.cells(patch)),
        "trend": trend(verdict, material, &columns),
        "warnings": verdict.warnings,
        "notes": notes,
        "groups": findings.iter().map(findings::Group::to_json).collect::<Vec<_>>(),
        "rules": rules::rows(verdict, material.policy),
        "suites": verdict.suites,
        "change": change::files(verdict, material, &marks, &columns),
        "marks": marks.iter().map(|(path, own)| (path, marks::runs(own))).collect::<Vec<_>>(),
        "files": files::rows(coverage, baseline, &columns),
        "formerFiles": files::former_rows(coverage, baseline, &columns),
        "functions": files::functions(coverage),
        "functionCount": coverage.files.iter().map(|file| file.functions.len()).sum::<usize>(),
    });
    bundle::page(&data, &sources.listings)
}

/// What would let a failure merge, other than more tests.
fn ways_through(verdict: &Verdict) -> Option<String> {
    let mut errors = verdict.with_severity(Severity::Error);
    if errors.any(|finding| finding.code == Code::PolicyWeakened) {
        return Some(outline::after_weakening(verdict));
    }
    outline::possible_override_note(verdict).filter(|_| !verdict.passed)
}

fn baseline<'a>(material: &Material<'a>) -> Option<&'a Coverage> {
    material.evidence.baseline().map(|baseline| &baseline.coverage)
}

/// Oldest first. This run's own figures take the place of any that its commit has stored.
fn trend(verdict: &Verdict, material: &Material<'_>, columns: &Columns) -> Vec<Value> {
    let mut points = Vec::new();
    let stored = material.history.iter().flatten();
    for own in stored.filter(|own| Some(&own.commit) != verdict.commit.as_ref()).take(MOST_COMMITS)
    {
        let figures = columns.cells(&own.totals());
        points.push(json!({"commit": own.commit, "date": own.date, "figures": figures}));
    }
    points.reverse();
    points
}
