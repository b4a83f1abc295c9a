//! `unmeasured`: source files that no report mentions, and that no percentage therefore counts.

use foldhash::HashSet;

use super::finding::{Finding, Place};
use super::problem::Problem;
use super::scoped::ScopedRule;
use crate::coverage::Coverage;
use crate::policy::{Glob, GlobIndex, Policy, Rule};

/// Files that are tracked, not excluded, of a kind that the reports measure, and in no report.
pub struct Unmeasured<'a>(GlobIndex<'a>);

pub fn extension(path: &str) -> Option<&str> {
    let mark = path.bytes().rposition(|byte| matches!(byte, b'.' | b'/'))?;
    path[mark..].strip_prefix('.')
}

impl<'a> Unmeasured<'a> {
    pub fn among(
        paths: impl Iterator<Item = &'a str>,
        policy: &Policy,
        coverage: &Coverage,
    ) -> Self {
        let measured = coverage.paths();
        let extensions: HashSet<&str> =
            measured.iter().filter_map(|path| extension(path)).collect();
        let is_missing = |path: &&str| {
            extension(path).is_some_and(|own| extensions.contains(own))
                && measured.binary_search(path).is_err()
        };
        let mut missing: Vec<&str> = paths.filter(is_missing).collect();
        missing.sort_unstable();
        let missing = GlobIndex::new(missing);
        let excluded = missing.listed_by(&policy.exclude.paths);
        let kept = missing
            .paths()
            .iter()
            .enumerate()
            .filter(|(index, _)| excluded.binary_search(index).is_err());
        Unmeasured(GlobIndex::new(kept.map(|(_, path)| *path).collect()))
    }

    pub fn count(&self) -> usize {
        self.0.paths().len()
    }

    pub fn has_match(&self, glob: &Glob) -> bool {
        !self.0.matching(glob).is_empty()
    }

    pub fn under(&self, rule: &Rule) -> Vec<&'a str> {
        self.0.covered_by(&rule.paths).into_iter().map(|index| self.0.paths()[index]).collect()
    }
}

pub fn check(scoped: &ScopedRule<'_>, missing: &[&str]) -> Vec<Finding> {
    let Some(level) = scoped.rule.unmeasured else { return Vec::new() };
    let finding = |path: &&str| {
        scoped.finding_up_to(level, Problem::FileNotMeasured).at(Place::File((*path).to_owned()))
    };
    missing.iter().map(finding).collect()
}
