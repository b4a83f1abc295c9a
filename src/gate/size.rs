//! Rules multiply what the reports hold, so small inputs can ask for a verdict that no memory holds.

use super::owners::Owners;
use super::scoped::ScopedRule;
use super::suites::View;
use crate::coverage::{MeasuredFile, Query, Selected, select_at_most};
use crate::diagnostic::{Error, Result};
use crate::policy::{GlobIndex, Policy, Rule};

pub const MOST_FINDINGS: usize = 250_000;
/// A file counts once for each rule or waiver that covers it.
const MOST_COVERED_FILES: usize = 20_000_000;
/// A symbol counts once for each pattern that names it.
const MOST_REQUIRED_SYMBOLS: usize = 1_000_000;
/// The same for exclusions and for waivers, which may well name every symbol once besides.
const MOST_REPEATED_SYMBOLS: usize = 1_000_000;

pub fn scoped_rules<'a>(
    policy: &'a Policy,
    View { suites, coverage, .. }: View<'a>,
    measured: &GlobIndex<'_>,
    owners: Option<&'a Owners>,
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
    for rule in policy.rules.iter().filter(|rule| rule.suites == suites) {
        let indexes = measured.covered_by(&rule.paths);
        count(indexes.len())?;
        rules.push(ScopedRule { rule, coverage, indexes, owners });
    }
    Ok(rules)
}

pub fn required_functions(
    files: &[MeasuredFile],
    queries: &[Query<'_>],
) -> Result<Vec<Vec<Selected>>> {
    select_at_most(MOST_REQUIRED_SYMBOLS, files, queries).ok_or_else(|| {
        Error::new(
            "the `require` patterns together name more than 1 million symbols, which is the limit",
        )
        .help("narrow the patterns, or use `per: function` with `functions: 100`")
    })
}

/// `key` is where the patterns stand: a key of the policy, or its file.
pub fn named_functions(
    key: &str,
    files: &[MeasuredFile],
    queries: &[Query<'_>],
) -> Result<Vec<Vec<Selected>>> {
    let symbols: usize = files.iter().map(|file| file.data.symbols.len()).sum();
    select_at_most(symbols + MOST_REPEATED_SYMBOLS, files, queries).ok_or_else(|| {
        Error::new(format!(
            "the patterns in `{key}` name the same symbols again more than 1 million times, which is the limit"
        ))
        .help("narrow the patterns, drop those that repeat another, or give each waiver a `path`")
    })
}

/// `latest` is the rule whose findings were counted last.
pub fn check_findings(findings: usize, latest: &Rule) -> Result<()> {
    if findings > MOST_FINDINGS {
        return Err(Error::new(format!(
            "with the rule `{}` there are more than 250,000 findings, which is the limit",
            latest.name
        ))
        .help("narrow the rules' `paths`, or judge larger units with `per`"));
    }
    Ok(())
}
