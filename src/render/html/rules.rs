//! The table of rules: for each check of a rule, its figure beside its target.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde::Serialize;
use serde_json::{Value, json};

use crate::coverage::{Figure, Figures};
use crate::gate::{Code, Scope, Severity, Status};
use crate::policy::{self, Limits, Per, Policy};
use crate::render::outline;
use crate::render::published::{Finding, Rule, Verdict, base_less};
use crate::wording::{counted, number};

#[derive(Default, Serialize)]
struct Check {
    name: String,
    target: String,
    now: Option<[u64; 2]>,
    before: Option<[u64; 2]>,
    /// What the target is about, where that is not the figure.
    counts: Vec<String>,
    /// Of its gravest finding.
    severity: Option<Severity>,
}

/// The gravest first.
pub fn rows(verdict: &Verdict, policy: &Policy) -> Vec<Value> {
    let written: HashMap<&str, _> = policy.rules.iter().map(|rule| (&*rule.name, rule)).collect();
    let mut by_rule = HashMap::<_, Vec<&Finding>>::default();
    for finding in &verdict.findings {
        by_rule.entry(finding.rule.as_deref()).or_default().push(finding);
    }
    let mut results = Vec::from_iter(&verdict.rules);
    results.sort_by_key(|rule| rule.status);
    let row = |result: &Rule| {
        let findings = by_rule.get(&Some(&*result.name)).map_or(&[][..], Vec::as_slice);
        let rule = written.get(&*result.name);
        json!({
            "name": result.name,
            "status": status(result, findings),
            "paths": result.paths,
            "suites": result.suites,
            "checks": rule.map_or(Vec::new(), |rule| checks(rule, result, findings)),
        })
    };
    results.into_iter().map(row).collect()
}

/// A rule that passed only by a waiver or an override says so.
fn status(result: &Rule, findings: &[&Finding]) -> Value {
    if result.status != Status::Passed || findings.is_empty() {
        json!(result.status)
    } else if findings.iter().any(|finding| finding.overridden) {
        json!("overridden")
    } else {
        json!("waived")
    }
}

fn checks(rule: &policy::Rule, result: &Rule, findings: &[&Finding]) -> Vec<Check> {
    let (of_patch, of_all): (Vec<_>, Vec<_>) =
        findings.iter().copied().partition(|finding| finding.scope == Scope::Patch);
    let mut checks = Vec::new();
    for limits in &rule.limits {
        let of = |figures: Figures| figures.get(limits.metric).map(cell);
        checks.push(Check {
            now: of(result.metrics),
            before: result.baseline.and_then(of),
            ..of_limits(rule, result, limits, &of_all)
        });
    }
    for limits in rule.patch.iter().flat_map(|patch| &patch.limits) {
        let mut check = of_limits(rule, result, limits, &of_patch);
        check.name += " in new code";
        check.now = result.patch.and_then(|patch| patch.get(limits.metric)).map(cell);
        checks.push(check);
    }
    if !rule.require.is_empty() {
        let codes = [Code::FunctionNotRun, Code::FunctionNotFound, Code::FunctionUnknown];
        let now = result.required.map(cell);
        checks.push(Check { now, ..of_codes("Required functions", "all run", &codes, &of_all) });
    }
    if rule.unmeasured.is_some() {
        let check = of_codes("Unmeasured files", "none", &[Code::FileNotMeasured], &of_all);
        checks.push(check.counting(Some(result.unmeasured), "file"));
    }
    if rule.unmeasured_code.is_some() {
        let regions = of_all.iter().filter(|own| own.code == Code::CodeNotMeasured).count();
        let check = of_codes("Unmeasured code", "none", &[Code::CodeNotMeasured], &of_all);
        checks.push(check.counting(Some(regions), "place"));
    }
    let Some(patch) = &rule.patch else { return checks };
    let details = result.patch.map(|_| result.patch_details);
    if patch.unmeasured.is_some() {
        let check =
            of_codes("Unmeasured changed files", "none", &[Code::FileNotMeasured], &of_patch);
        checks.push(check.counting(details.map(|own| own.unmeasured_files), "file"));
    }
    if patch.unmeasured_code.is_some() {
        let check = of_codes("Unmeasured new code", "none", &[Code::CodeNotMeasured], &of_patch);
        checks.push(check.counting(details.map(|own| own.unmeasured_regions), "place"));
    }
    checks
}

impl Check {
    /// There is no count if the check was skipped.
    fn counting(mut self, count: Option<usize>, noun: &str) -> Self {
        self.counts.extend(count.map(|count| counted(count, noun)));
        self
    }
}

fn cell(figure: Figure) -> [u64; 2] {
    [figure.covered, figure.total]
}

fn of_codes(name: &str, target: &str, codes: &[Code], findings: &[&Finding]) -> Check {
    let own = findings.iter().filter(|finding| codes.contains(&finding.code));
    Check {
        name: name.to_owned(),
        target: target.to_owned(),
        severity: own.map(|finding| finding.severity).min(),
        ..Check::default()
    }
}

fn of_limits(rule: &policy::Rule, result: &Rule, limits: &Limits, findings: &[&Finding]) -> Check {
    let own = Vec::from_iter(findings.iter().filter(|own| own.metric == Some(limits.metric)));
    let missed = own.iter().filter(|finding| finding.needed.is_some());
    let mut counts = Vec::new();
    if let Some(noun) = unit_noun(rule.per) {
        let units = missed.map(|own| (&own.path, &own.owner, own.line, &own.function));
        let count = BTreeSet::from_iter(units).len();
        if count > 0 {
            counts.push(format!("missed by {}", counted(count, noun)));
        }
    } else {
        for finding in missed.filter(|finding| finding.code == Code::CoverageLost) {
            let lost = finding.needed.unwrap_or(0) + limits.max_lost.unwrap_or(0);
            counts.push(format!("{} lost", number(lost)));
        }
    }
    Check {
        name: limits.metric.heading().to_owned(),
        target: target(rule, result, limits),
        counts,
        severity: own.iter().map(|finding| finding.severity).min(),
        ..Check::default()
    }
}

fn unit_noun(per: Per) -> Option<&'static str> {
    match per {
        Per::Total => None,
        Per::Directory { .. } => Some("directory"),
        Per::Owner => Some("owner"),
        Per::File => Some("file"),
        Per::Function => Some("function"),
    }
}

fn target(rule: &policy::Rule, result: &Rule, limits: &Limits) -> String {
    let mut parts = Vec::new();
    parts.extend(limits.min.map(|min| format!("at least {min}")));
    if let Some(slack) = limits.below_base {
        let base = result.patch_details.base.and_then(|figures| figures.get(limits.metric));
        let base = base.map_or("figure".to_owned(), Figure::rate);
        parts.push(format!("at least {}", base_less(&format!("the base's {base}"), slack)));
    }
    if limits.grace > 0 {
        parts.push(format!("unless at most {} uncovered", number(limits.grace)));
    }
    parts.extend(limits.max_uncovered.map(|most| format!("at most {} uncovered", number(most))));
    parts.extend(limits.max_drop.map(|most| match most.0 {
        0 => "no drop".to_owned(),
        100 => "a drop of at most 1 point".to_owned(),
        _ => format!("a drop of at most {} points", most.to_json()),
    }));
    parts.extend(limits.max_lost.map(|most| format!("at most {} lost", number(most))));
    if rule.per != Per::Total {
        parts.push(outline::unit(rule.per).to_owned());
    }
    parts.join(", ")
}
