//! One self-contained page. The data is JSON, which its script only ever inserts as text.

mod bundle;
mod change;
mod files;
mod findings;
mod listing;
mod marks;
mod rules;
mod sources;
mod suites;
mod units;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use self::files::{Columns, FileRows};
use self::suites::SuiteRules;
use super::published::Verdict;
use super::{excluded, outline};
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
    /// A source file's text; `None` if the checkout lacks it.
    pub read: &'a dyn Fn(&str) -> Result<Option<String>>,
}

/// There is no material if the run could not decide.
pub fn page(verdict: &Verdict, material: Option<&Material<'_>>) -> String {
    let Some(material) = material else {
        return bundle::page(&json!({"error": verdict.error, "commit": verdict.commit}), &[]);
    };
    let coverage = &material.evidence.coverage;
    let baseline = material.evidence.baseline().map(|baseline| &baseline.coverage);
    let columns = Columns(outline::distinct_metrics(&verdict.totals));
    let findings = findings::select(verdict);
    let suite_rules = SuiteRules::new(verdict, material);
    let marks = marks::of_files(verdict, material.evidence, &suite_rules);
    let units = units::of_findings(&findings, material);
    let sources = sources::embed(&findings, &marks, &units, &suite_rules, material);
    let rows = FileRows::new(verdict, material.evidence, &columns);

    let mut notes = outline::change_notes(verdict);
    notes.extend(excluded::note(&verdict.excluded));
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
        "patchLimits": patch_limits(material.policy),
        "trend": trend(verdict, material, &columns),
        "warnings": verdict.warnings,
        "notes": notes,
        "groups": findings.iter().map(findings::Group::to_json).collect::<Vec<_>>(),
        "rules": rules::rows(verdict, material.policy),
        "suites": verdict.suites,
        "change": change::files(verdict, material, &marks, &columns),
        "marks": marks.iter().map(|(path, own)| (path, marks::runs(own))).collect::<Vec<_>>(),
        "files": rows.of(coverage, baseline),
        "formerFiles": rows.former(coverage, baseline),
        "directoryFindings": files::directory_findings(verdict),
        "units": units.iter().map(units::Unit::to_json).collect::<Vec<_>>(),
        "suiteFiles": units::suite_rows(&units, &rows),
        "unmeasuredFiles": rows.unmeasured(verdict),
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

/// The keys of the metrics that some rule limits in new code.
fn patch_limits(policy: &Policy) -> BTreeSet<&'static str> {
    let patches = policy.rules.iter().filter_map(|rule| rule.patch.as_ref());
    patches.flat_map(|patch| &patch.limits).map(|limits| limits.metric.key()).collect()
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
