//! Rules that name suites. They are judged on fewer reports than the page's counts come from.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::Material;
use crate::coverage::{MeasuredFile, Metric, uncovered_ranges};
use crate::gate::View;
use crate::policy::{GlobIndex, Rule};
use crate::render::published::{Finding, Verdict};

pub struct SuiteRules<'a> {
    /// By the rule's name.
    views: HashMap<&'a str, (&'a Rule, View<'a>)>,
    /// By the rule's name, the metrics in which it has findings that point at no lines.
    unplaced: BTreeMap<&'a str, Vec<Metric>>,
}

impl<'a> SuiteRules<'a> {
    pub fn new(verdict: &'a Verdict, material: &Material<'a>) -> Self {
        let mut views = HashMap::default();
        for rule in material.policy.rules.iter().filter(|rule| !rule.suites.is_empty()) {
            if let Some(view) = material.evidence.view_of(&rule.suites) {
                views.insert(&*rule.name, (rule, view));
            }
        }
        let mut unplaced = BTreeMap::<_, Vec<_>>::new();
        for finding in verdict.findings.iter().filter(|finding| finding.spans.is_empty()) {
            let (Some(rule), Some(metric)) = (finding.rule.as_deref(), finding.metric) else {
                continue;
            };
            if views.contains_key(rule) && !unplaced.entry(rule).or_default().contains(&metric) {
                unplaced.entry(rule).or_default().push(metric);
            }
        }
        SuiteRules { views, unplaced }
    }

    /// `None` if it was judged on all reports.
    pub fn view_of(&self, finding: &Finding) -> Option<View<'a>> {
        self.views.get(finding.rule.as_deref()?).map(|&(_, view)| view)
    }

    /// The runs of lines that count against such a rule although other suites ran them.
    pub fn gaps_in(&self, file: &MeasuredFile) -> Vec<Value> {
        let mut gaps = Vec::new();
        for (name, metrics) in &self.unplaced {
            let (rule, view) = self.views[name];
            let Some(own) = view.coverage.file(&file.path) else { continue };
            if GlobIndex::new(vec![&*file.path]).covered_by(&rule.paths).is_empty() {
                continue;
            }
            for &metric in metrics {
                let lines = own.figures_by_line(metric).into_iter().map(|(line, figure)| {
                    let in_all = file.figure_within(metric, line, line).unwrap_or_default();
                    (line, figure.uncovered() == 0 || figure.covered >= in_all.covered)
                });
                for (line, end) in uncovered_ranges(lines) {
                    let heading = metric.heading();
                    gaps.push(json!({"line": line, "end": end, "rule": name, "heading": heading}));
                }
            }
        }
        gaps
    }
}
