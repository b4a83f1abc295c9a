//! The tightest limits that today's coverage meets with a margin against noise.

use foldhash::HashMap;

use crate::coverage::{Figure, Metric, Percent};
use crate::diagnostic::{Error, Result};
use crate::gate::{Evidence, judge};
use crate::policy::{self, Edit, Limits, Policy, Rule};

pub struct Ratcheted {
    /// The policy's text, with nothing but numbers changed.
    pub text: String,
    pub edits: Vec<Edit>,
    /// Such limits stay as they are.
    pub misses_a_limit: bool,
}

/// `text` is the policy's, and `name` its file's.
pub fn ratchet(
    name: &str,
    text: &str,
    policy: &Policy,
    evidence: &Evidence<'_>,
) -> Result<Ratcheted> {
    let (text, edits) = policy::with_limits(text, policy, &tightened(policy, evidence)?);
    let before = judge(policy, evidence)?.findings;
    if !edits.is_empty()
        && judge(&policy::parse(name, text.as_bytes())?, evidence)?.findings.len() > before.len()
    {
        return Err(Error::new(format!(
            "{name}: tightening a number that rules share through `<<` would fail one of them"
        ))
        .help("give each rule its own limits"));
    }
    let misses_a_limit = before.iter().any(|finding| finding.problem.shortfall().is_some());
    Ok(Ratcheted { text, edits, misses_a_limit })
}

/// A whole percentage, one to two points below the figure.
pub fn floor_under(figure: Figure) -> Option<Percent> {
    Some(Percent((figure.percent()?.0 / 100).saturating_sub(1) * 100))
}

/// For each rule, limits that are its own or tighter. Waived and failing limits stay as they are.
fn tightened(policy: &Policy, evidence: &Evidence<'_>) -> Result<Vec<Vec<Limits>>> {
    // Asking for 100% makes every unit with anything uncovered report its figure.
    let probe = |rule: &Rule| {
        let limits = rule
            .limits
            .iter()
            .map(|limits| Limits::minimum(limits.metric, Percent(10_000)))
            .collect();
        Rule {
            limits,
            require: Vec::new(),
            patch: None,
            unmeasured: None,
            unmeasured_code: None,
            ..rule.clone()
        }
    };
    let verdict = judge(
        &Policy { rules: policy.rules.iter().map(probe).collect(), ..Policy::default() },
        evidence,
    )?;
    // `None` for a unit without data.
    let mut short_units = HashMap::<(&str, Metric), Vec<Option<Figure>>>::default();
    for finding in &verdict.findings {
        if let (Some(rule), Some(metric)) = (&finding.rule, finding.problem.metric()) {
            short_units
                .entry((rule, metric))
                .or_default()
                .push(finding.problem.shortfall().map(|gap| gap.figure));
        }
    }
    let mut all = Vec::new();
    for (rule, result) in policy.rules.iter().zip(&verdict.rules) {
        let tighten = |limits: &Limits| {
            let total = result.figures.get(limits.metric).filter(|total| total.total > 0)?;
            let units: Vec<Figure> = match short_units.get(&(&*rule.name, limits.metric)) {
                Some(units) => units.iter().copied().collect::<Option<_>>()?,
                None => vec![total],
            };
            let floor = units.iter().filter_map(|unit| floor_under(*unit)).min()?;
            let ceiling =
                units.iter().map(|unit| unit.uncovered().saturating_add(unit.total / 100)).max()?;
            Some(Limits {
                min: limits.min.map(|min| min.max(floor)),
                max_uncovered: limits.max_uncovered.map(|most| most.min(ceiling)),
                ..*limits
            })
        };
        all.push(rule.limits.iter().map(|limits| tighten(limits).unwrap_or(*limits)).collect());
    }
    Ok(all)
}
