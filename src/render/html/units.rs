//! The files behind a finding that is about a total, a directory or an owner.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::Material;
use super::files::FileRows;
use super::findings::{Group, unit_of};
use crate::coverage::Metric;
use crate::gate::{View, files_by_unit};
use crate::policy::GlobIndex;

pub struct Unit<'a> {
    pub rule: &'a str,
    /// Its directory or owner, if it has one.
    pub name: Option<&'a str>,
    view: View<'a>,
    /// Sorted indexes into the view's files.
    indexes: Vec<usize>,
}

/// Sorted by rule and name. One with no file left is not among them.
pub fn of_findings<'a>(findings: &[Group<'a>], material: &Material<'a>) -> Vec<Unit<'a>> {
    let listed = findings.iter().flat_map(|group| &group.listed);
    let mut wanted = Vec::from_iter(listed.filter_map(|&finding| unit_of(finding)));
    wanted.sort_unstable();
    wanted.dedup();
    let rules: HashMap<&str, _> =
        material.policy.rules.iter().map(|rule| (&*rule.name, rule)).collect();
    let (mut units, mut paths) = (Vec::new(), HashMap::default());
    for of_rule in wanted.chunk_by(|a, b| a.0 == b.0) {
        let Some(&rule) = rules.get(of_rule[0].0) else { continue };
        let Some(view) = material.evidence.view_of(&rule.suites) else { continue };
        let measured =
            paths.entry(view.suites).or_insert_with(|| GlobIndex::new(view.coverage.paths()));
        let mut files = files_by_unit(rule, measured, material.evidence.owners.present());
        for &(rule, name) in of_rule {
            if let Some(indexes) = files.remove(&name) {
                units.push(Unit { rule, name, view, indexes });
            }
        }
    }
    units
}

/// For each set of suites that a unit is judged on, its files with the figures that it gives them.
pub fn suite_rows(units: &[Unit<'_>], rows: &FileRows<'_>) -> Vec<Value> {
    let views: BTreeMap<_, _> = units.iter().map(|unit| (unit.view.suites, unit.view)).collect();
    let named = views.into_values().filter(|view| !view.suites.is_empty());
    named.map(|view| json!([view.suites, rows.of(view.coverage, view.baseline)])).collect()
}

impl<'a> Unit<'a> {
    /// Its files that miss any of the metric, those that miss most first.
    pub fn worst_files(&self, metric: Metric) -> Vec<&'a str> {
        let mut files = Vec::new();
        for file in self.indexes.iter().map(|&at| &self.view.coverage.files[at]) {
            let missed = file.figures.get(metric).unwrap_or_default().uncovered();
            if missed > 0 {
                files.push((Reverse(missed), &*file.path));
            }
        }
        files.sort_unstable();
        files.into_iter().map(|(_, path)| path).collect()
    }

    /// Paths are sorted, so its files make few runs: each the first index and how many.
    pub fn to_json(&self) -> Value {
        let runs = self.indexes.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run.len()));
        let runs = Vec::from_iter(runs);
        json!({"rule": self.rule, "name": self.name, "suites": self.view.suites, "runs": runs})
    }
}
