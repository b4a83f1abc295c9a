//! The table of rules: for each check of a rule, its figure beside its target.

use foldhash::HashMap;
use serde_json::{Value, json};

use crate::coverage::{Figure, Figures};
use crate::policy::{self, Limits, Policy};
use crate::render::outline;
use crate::render::published::{Rule, Verdict, base_less};
use crate::wording::number;

/// The gravest first.
pub fn rows(verdict: &Verdict, policy: &Policy) -> Vec<Value> {
    let written: HashMap<&str, _> = policy.rules.iter().map(|rule| (&*rule.name, rule)).collect();
    let mut results = Vec::from_iter(&verdict.rules);
    results.sort_by_key(|rule| rule.status);
    let row = |result: &Rule| {
        json!({
            "name": result.name,
            "status": result.status,
            "paths": result.paths,
            "suites": result.suites,
            "checks": written.get(&*result.name).map_or(Vec::new(), |rule| checks(rule, result)),
        })
    };
    results.into_iter().map(row).collect()
}

fn checks(rule: &policy::Rule, result: &Rule) -> Vec<Value> {
    let mut checks = Vec::new();
    for limits in &rule.limits {
        let of = |figures: Figures| figures.get(limits.metric);
        let (now, before) = (of(result.metrics), result.baseline.and_then(of));
        checks.push(check(limits.metric.heading(), &target(rule, result, limits), now, before));
    }
    for limits in rule.patch.iter().flat_map(|patch| &patch.limits) {
        let now = result.patch.and_then(|patch| patch.get(limits.metric));
        let name = format!("{} in new code", limits.metric.heading());
        checks.push(check(&name, &target(rule, result, limits), now, None));
    }
    if !rule.require.is_empty() {
        checks.push(check("Required functions", "all run", result.required, None));
    }
    if rule.unmeasured.is_some() || rule.unmeasured_code.is_some() || checks.is_empty() {
        checks.push(check("Unmeasured code", "none", None, None));
    }
    checks
}

fn check(name: &str, target: &str, now: Option<Figure>, before: Option<Figure>) -> Value {
    let [now, before] = [now, before].map(|own| own.map(|own| [own.covered, own.total]));
    json!({"name": name, "target": target, "now": now, "before": before})
}

fn target(rule: &policy::Rule, result: &Rule, limits: &Limits) -> String {
    let mut parts = Vec::new();
    parts.extend(limits.min.map(|min| format!("at least {min}")));
    if let Some(slack) = limits.below_base {
        let base = result.baseline.and_then(|figures| figures.get(limits.metric));
        let base = base.map_or("figure".to_owned(), Figure::rate);
        parts.push(format!("at least {}", base_less(&format!("the base's {base}"), slack)));
    }
    if limits.grace > 0 {
        parts.push(format!("unless at most {} uncovered", number(limits.grace)));
    }
    parts.extend(limits.max_uncovered.map(|most| format!("at most {} uncovered", number(most))));
    parts.extend(limits.max_drop.map(|most| format!("a drop of at most {most}")));
    parts.extend(limits.max_lost.map(|most| format!("at most {} lost", number(most))));
    if rule.per != policy::Per::Total {
        parts.push(outline::unit(rule.per).to_owned());
    }
    parts.join(", ")
}
