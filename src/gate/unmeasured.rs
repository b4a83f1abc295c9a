//! `unmeasured`: source files that no report measures, and that no percentage therefore counts.

use foldhash::HashSet;

use super::evidence::Evidence;
use super::finding::{Finding, Place};
use super::problem::Problem;
use super::scoped::ScopedRule;
use crate::coverage::{Coverage, MeasuredFile};
use crate::diagnostic::Result;
use crate::policy::{Glob, GlobIndex, Policy, Rule};
use crate::source::{extension, is_stub, is_test, is_tool_script, kind_of};

/// Files with code that are not excluded, are in a language that the reports measure, and in no report.
pub struct Unmeasured<'a>(GlobIndex<'a>);

impl<'a> Unmeasured<'a> {
    pub fn among(
        paths: impl Iterator<Item = &'a str>,
        policy: &Policy,
        coverage: &Coverage,
        evidence: &Evidence<'_>,
    ) -> Self {
        let outlines = evidence.outlines.present();
        let extensions: HashSet<&str> =
            coverage.files.iter().filter_map(|file| extension(&file.path)).collect();
        let has_code = |path: &&str| match outlines.and_then(|outlines| outlines.get(*path)) {
            Some(outline) if outline.is_parsed => outline.has_statements(),
            // Unread, it may be a header of declarations; only its extension speaks for it.
            _ => {
                coverage.file(path).is_none()
                    && extension(path).is_some_and(|own| extensions.contains(own))
            }
        };
        let paths = paths.filter(|path| !is_tool_script(path, |own| evidence.is_tracked(own)));
        Unmeasured(GlobIndex::new(
            suspects(paths, policy, coverage).into_iter().filter(has_code).collect(),
        ))
    }

    pub fn paths(&self) -> Vec<String> {
        self.0.paths().iter().map(|&path| path.to_owned()).collect()
    }

    pub fn has_match(&self, glob: &Glob) -> bool {
        !self.0.matching(glob).is_empty()
    }

    pub fn under(&self, rule: &Rule) -> Vec<&'a str> {
        self.0.covered_by(&rule.paths).into_iter().map(|index| self.0.paths()[index]).collect()
    }
}

/// Those that are unmeasured if they have code, sorted.
fn suspects<'a>(
    paths: impl Iterator<Item = &'a str>,
    policy: &Policy,
    coverage: &Coverage,
) -> Vec<&'a str> {
    let kinds: HashSet<_> = coverage.files.iter().filter_map(|file| kind_of(&file.path)).collect();
    let is_empty = |file: &MeasuredFile| {
        file.figures.iter().all(|(_, figure)| figure.total == 0) && file.left_out.figures.is_empty()
    };
    let is_missing = |path: &&str| {
        kind_of(path).is_some_and(|kind| kinds.contains(&kind))
            && coverage.file(path).is_none_or(is_empty)
            && !is_test(path)
            && !coverage.is_test_module(path)
            && !is_stub(path)
    };
    let mut missing: Vec<&str> = paths.filter(is_missing).collect();
    missing.sort_unstable();
    let missing = GlobIndex::new(missing);
    let excluded = policy.exclude.files_among(&missing);
    let kept = missing
        .paths()
        .iter()
        .enumerate()
        .filter(|(index, _)| excluded.binary_search(index).is_err());
    kept.map(|(_, path)| *path).collect()
}

/// The files that must be parsed for `unmeasured` and `unmeasured_code` in the rules of these suites.
pub fn sources_needed<'a>(
    policy: &Policy,
    suites: &[String],
    coverage: &'a Coverage,
    tracked: impl FnOnce() -> Result<&'a [String]>,
) -> Result<Vec<&'a str>> {
    let rules = || policy.rules.iter().filter(|rule| rule.suites == suites);
    let mut needed = Vec::new();
    let mut add = |paths: Vec<&'a str>, asks: fn(&Rule) -> bool| {
        let index = GlobIndex::new(paths);
        let mut is_needed = vec![false; index.paths().len()];
        for rule in rules().filter(|rule| asks(rule)) {
            index.covered_by(&rule.paths).into_iter().for_each(|at| is_needed[at] = true);
        }
        needed.extend(
            index
                .paths()
                .iter()
                .zip(is_needed)
                .filter(|(_, is_needed)| *is_needed)
                .map(|(path, _)| *path),
        );
    };
    if rules().any(|rule| rule.unmeasured.is_some()) {
        add(suspects(tracked()?.iter().map(String::as_str), policy, coverage), |rule| {
            rule.unmeasured.is_some()
        });
    }
    if rules().any(|rule| rule.unmeasured_code.is_some()) {
        add(coverage.paths(), |rule| rule.unmeasured_code.is_some());
    }
    Ok(needed)
}

pub fn check(scoped: &ScopedRule<'_>, missing: &[&str]) -> Vec<Finding> {
    let Some(level) = scoped.rule.unmeasured else { return Vec::new() };
    let finding = |path: &&str| {
        scoped.finding_up_to(level, Problem::FileNotMeasured).at(Place::File((*path).to_owned()))
    };
    missing.iter().map(finding).collect()
}
