//! `rule-matches-nothing`: a glob that covers no measured file checks nothing.

use super::exclude::idle_exclusion;
use super::finding::Finding;
use super::problem::{IdleRule, Problem};
use super::scoped::ScopedRule;
use super::suggest::nearest_glob;
use super::unmeasured::Unmeasured;
use crate::diagnostic::Warning;
use crate::policy::{Glob, GlobIndex, Rule};

/// A suggestion reads every path. When hundreds of globs miss, they miss for one reason.
pub const MOST_SUGGESTED: usize = 20;

pub fn check(
    scoped: &ScopedRule<'_>,
    measured: &GlobIndex<'_>,
    suggestions_left: &mut usize,
) -> Vec<Finding> {
    let rule = scoped.rule;
    let finding = |idle| scoped.finding(Problem::RuleMatchesNothing(idle));
    if rule.optional {
        return Vec::new();
    }
    if rule.paths.positive.is_empty() && scoped.indexes.is_empty() {
        return vec![finding(IdleRule::AllExcluded)];
    }
    let is_idle = |glob: &&Glob| !measured.matching(glob).iter().any(|&file| scoped.covers(file));
    let idle = rule.paths.positive.iter().filter(is_idle);
    idle.map(|glob| finding(why_idle(glob, measured, suggestions_left))).collect()
}

fn why_idle(idle: &Glob, measured: &GlobIndex<'_>, suggestions_left: &mut usize) -> IdleRule {
    let glob = idle.as_str().to_owned();
    if !measured.matching(idle).is_empty() {
        return IdleRule::AllNegated { glob };
    }
    if *suggestions_left == 0 {
        return IdleRule::NoMatch { glob, meant: None };
    }
    *suggestions_left -= 1;
    match foreign_prefix(idle, measured) {
        Some(prefix) => IdleRule::ForeignPaths { glob, prefix },
        None => IdleRule::NoMatch { glob, meant: nearest_glob(idle, measured) },
    }
}

/// The absolute prefix under which the glob would match.
fn foreign_prefix(glob: &Glob, measured: &GlobIndex<'_>) -> Option<String> {
    let start =
        glob.as_str().split(['*', '?', '[', '{']).next().filter(|start| !start.is_empty())?;
    let absolute = measured.paths().iter().filter(|path| crate::spelling::is_absolute(path));
    let needle = format!("/{start}");
    absolute.filter_map(|path| Some(path[..=path.find(&needle)?].to_owned())).next()
}

pub fn idle_negations(
    rule: &Rule,
    measured: &GlobIndex<'_>,
    unmeasured: &Unmeasured<'_>,
    suggestions_left: &mut usize,
) -> Vec<Warning> {
    let is_idle = |glob: &&Glob| measured.matching(glob).is_empty() && !unmeasured.has_match(glob);
    let warning = |glob: &Glob| {
        let mut meant = None;
        if *suggestions_left > 0 {
            *suggestions_left -= 1;
            meant = nearest_glob(glob, measured).map(|meant| format!("!{meant}"));
        }
        idle_exclusion(&format!("!{}", glob.as_str()), "file", meant)
    };
    rule.paths.negative.iter().filter(is_idle).map(warning).collect()
}
