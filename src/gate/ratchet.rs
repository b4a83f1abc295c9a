//! The tightest limits that today's coverage meets with a margin against noise.

use super::{Code, Evidence, judge};
use crate::coverage::{Figure, Metric, Percent};
use crate::policy::{Limits, Policy, Rule};

/// A whole percentage, one to two points below the figure.
pub fn floor_under(figure: Figure) -> Option<Percent> {
    Some(Percent((figure.percent()?.0 / 100).saturating_sub(1) * 100))
}

/// For each rule, limits that are its own or tighter. Waived and failing limits stay as they are.
pub fn tightened(policy: &Policy, evidence: &Evidence<'_>) -> Vec<Vec<Limits>> {
    // Asking for 100% makes every unit with anything uncovered report its figure.
    let probe = |rule: &Rule| {
        let limits = rule
            .limits
            .iter()
            .map(|limits| Limits::minimum(limits.metric, Percent(10_000)))
            .collect();
        Rule { limits, require: Vec::new(), patch: None, unmeasured: None, ..rule.clone() }
    };
    let verdict = judge(
        &Policy { rules: policy.rules.iter().map(probe).collect(), ..Policy::default() },
        evidence,
    );
    let mut short = foldhash::HashMap::<(&str, Metric), Vec<Option<Figure>>>::default();
    for finding in
        verdict.findings.iter().filter(|finding| finding.code != Code::RuleMatchesNothing)
    {
        finding
            .rule
            .as_deref()
            .zip(finding.metric)
            .into_iter()
            .for_each(|key| short.entry(key).or_default().push(finding.figure()));
    }
    let of_rule = |(rule, result): (&Rule, &super::RuleResult)| {
        let tighten = |limits: &Limits| {
            let total = result.metrics.get(limits.metric).filter(|total| total.total > 0)?;
            let units = short
                .get(&(&*rule.name, limits.metric))
                .map_or(Some(vec![total]), |units| units.iter().copied().collect())?;
            let floor = units.iter().filter_map(|unit| floor_under(*unit)).min()?;
            let ceiling =
                units.iter().map(|unit| unit.uncovered().saturating_add(unit.total / 100)).max()?;
            Some(Limits {
                min: limits.min.map(|min| min.max(floor)),
                max_uncovered: limits.max_uncovered.map(|most| most.min(ceiling)),
                ..*limits
            })
        };
        rule.limits.iter().map(|limits| tighten(limits).unwrap_or(*limits)).collect()
    };
    policy.rules.iter().zip(&verdict.rules).map(of_rule).collect()
}
