//! Which parts of the policy bear on one path or function.

use std::collections::BTreeSet;

use super::evidence::Evidence;
use super::finding::{Finding, FunctionId, Place};
use super::scoped::Unit;
use super::verdict::Verdict;
use crate::policy::{Glob, GlobIndex, Policy, Rule, Waiver};
use crate::source::is_test;

pub struct Bearing<'a> {
    /// Each rule that covers it, with its findings about it or about a unit that it is part of.
    pub rules: Vec<(&'a Rule, Vec<&'a Finding>)>,
    pub waivers: Vec<&'a Waiver>,
    /// Known only if a rule has `per: owner`.
    pub owners: BTreeSet<&'a str>,
}

/// Why a whole file is left out.
pub enum FileExclusion<'a> {
    Glob(&'a Glob),
    Test,
}

pub fn exclusion_of<'a>(policy: &'a Policy, path: &str) -> Option<FileExclusion<'a>> {
    let (index, globs) = (GlobIndex::new(vec![path]), &policy.exclude.paths);
    if !index.listed_by(globs).is_empty() {
        let glob = globs.positive.iter().find(|glob| !index.matching(glob).is_empty());
        return glob.map(FileExclusion::Glob);
    }
    (policy.exclude.tests && is_test(path)).then_some(FileExclusion::Test)
}

pub fn bearing<'a>(
    policy: &'a Policy,
    evidence: &'a Evidence<'_>,
    verdict: &'a Verdict,
    path: &str,
    function: Option<FunctionId>,
) -> Bearing<'a> {
    let (coverage, owners) = (&evidence.coverage, evidence.owners.present());
    let index = GlobIndex::new(vec![path]);
    let covering = policy.rules.iter().filter(|rule| !index.covered_by(&rule.paths).is_empty());
    let with_findings = |rule: &'a Rule| {
        let concerns = |finding: &&Finding| match &finding.place {
            Place::Function(own) if function.is_some() => Some(own.id) == function,
            Place::Everywhere => {
                finding.problem.metric().is_some() && finding.problem.unmatched_pattern().is_none()
            }
            place => Unit::holds(place, path, rule.per, owners) || place.path() == Some(path),
        };
        let own =
            verdict.findings.iter().filter(|finding| finding.rule.as_ref() == Some(&rule.name));
        (rule, own.filter(concerns).collect())
    };
    let rules: Vec<_> = covering.map(with_findings).collect();
    let files: Vec<usize> = coverage.paths().binary_search(&path).into_iter().collect();
    let applies = |waiver: &&Waiver| {
        let names_it = |pattern| {
            let selected = crate::coverage::select(
                &coverage.files,
                &[crate::coverage::Query { pattern, files: &files }],
            )
            .concat();
            selected
                .iter()
                .any(|one| function.is_none_or(|function| function == (one.file, one.function)))
        };
        waiver.path.as_ref().is_none_or(|glob| !index.matching(glob).is_empty())
            && waiver
                .rule
                .as_ref()
                .is_none_or(|name| rules.iter().any(|(rule, _)| rule.name == *name))
            && waiver.function.as_ref().is_none_or(names_it)
    };
    let owners = owners.into_iter().flat_map(|owners| owners.of(path)).collect();
    Bearing { waivers: policy.waivers.iter().filter(applies).collect(), rules, owners }
}

/// What bears on any of several files.
impl<'a> FromIterator<Bearing<'a>> for Bearing<'a> {
    fn from_iter<I: IntoIterator<Item = Bearing<'a>>>(all: I) -> Self {
        let mut sum = Bearing { rules: Vec::new(), waivers: Vec::new(), owners: BTreeSet::new() };
        for Bearing { rules, waivers, owners } in all {
            sum.owners.extend(owners);
            add_new(&mut sum.waivers, waivers);
            for (rule, findings) in rules {
                match sum.rules.iter_mut().find(|(known, _)| known.name == rule.name) {
                    Some((_, known)) => add_new(known, findings),
                    None => sum.rules.push((rule, findings)),
                }
            }
        }
        sum
    }
}

fn add_new<'a, T>(known: &mut Vec<&'a T>, mut more: Vec<&'a T>) {
    more.retain(|item| !known.iter().any(|other| std::ptr::eq(*item, *other)));
    known.append(&mut more);
}
