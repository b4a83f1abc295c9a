//! Rules multiply what the reports hold, so small inputs can ask for a verdict that no memory holds.

use super::finding::Finding;
use super::scoped::ScopedRule;
use crate::coverage::Coverage;
use crate::diagnostic::{Error, Result};
use crate::policy::{GlobIndex, Policy, Rule};

pub const MOST_FINDINGS: usize = 250_000;
/// A file counts once for each rule or waiver that covers it.
const MOST_COVERED_FILES: usize = 20_000_000;

pub fn scoped_rules<'a>(
    policy: &'a Policy,
    coverage: &'a Coverage,
    measured: &GlobIndex<'_>,
) -> Result<Vec<ScopedRule<'a>>> {
    let mut covered = 0;
    let mut count = |files: usize| {
        covered += files;
        if covered > MOST_COVERED_FILES {
            return Err(Error::new(
                "the rules and waivers together cover more than 20 million files, which is the limit",
            )
            .help("narrow their paths, or join those that cover the same files"));
        }
        Ok(())
    };
    for glob in policy.waivers.iter().filter_map(|waiver| waiver.path.as_ref()) {
        count(measured.matching(glob).len())?;
    }
    let mut rules = Vec::new();
    for rule in &policy.rules {
        let indexes = measured.covered_by(&rule.paths);
        count(indexes.len())?;
        rules.push(ScopedRule { rule, coverage, indexes });
    }
    Ok(rules)
}

/// `latest` is the rule whose findings were added last.
pub fn check_findings(findings: &[Finding], latest: &Rule) -> Result<()> {
    if findings.len() > MOST_FINDINGS {
        return Err(Error::new(format!(
            "with the rule `{}` there are more than 250,000 findings, which is the limit",
            latest.name
        ))
        .help("narrow the rules' `paths`, or judge larger units with `per`"));
    }
    Ok(())
}
