//! `rule-matches-nothing`: a glob that covers no measured file checks nothing.

use super::exclude::idle_exclusion;
use super::suggest::nearest_glob;
use super::unmeasured::Unmeasured;
use super::{Code, Finding, Scoped};
use crate::diagnostic::Warning;
use crate::policy::{Glob, GlobIndex, Rule};

/// A suggestion reads every path. When hundreds of globs miss, they miss for one reason.
pub const MOST_SUGGESTED: usize = 20;

pub fn check(
    scoped: &Scoped<'_>,
    measured: &GlobIndex<'_>,
    suggestions_left: &mut usize,
) -> Vec<Finding> {
    let rule = scoped.rule;
    if rule.optional {
        return Vec::new();
    }
    if rule.paths.positive.is_empty() && scoped.indexes.is_empty() {
        let message = "no measured file is left after the exclusions".to_owned();
        return vec![scoped.finding(Code::RuleMatchesNothing, message)];
    }
    let is_idle = |glob: &&Glob| {
        !measured.matching(glob).iter().any(|index| scoped.indexes.binary_search(index).is_ok())
    };
    let finding = |glob: &Glob| {
        let text = glob.as_str();
        if !measured.matching(glob).is_empty() {
            let message =
                format!("the rule's `!` globs leave out every file that `{text}` matches");
            return scoped.finding(Code::RuleMatchesNothing, message);
        }
        let may_suggest =
            suggestions_left.checked_sub(1).map(|left| *suggestions_left = left).is_some();
        let remap = may_suggest.then(|| foreign_prefix(glob, measured)).flatten();
        let advice = remap.map(|prefix| format!("; the reports' paths are not in this checkout: run there, or add `--remap {prefix}=`"));
        let meant =
            (may_suggest && advice.is_none()).then(|| nearest_glob(glob, measured)).flatten();
        let message = format!("`{text}` matches no measured file{}", advice.unwrap_or_default());
        Finding {
            suggestions: meant.into_iter().collect(),
            ..scoped.finding(Code::RuleMatchesNothing, message)
        }
    };
    rule.paths.positive.iter().filter(is_idle).map(finding).collect()
}

/// The absolute prefix under which the glob would match.
fn foreign_prefix(glob: &Glob, measured: &GlobIndex<'_>) -> Option<String> {
    let start =
        glob.as_str().split(['*', '?', '[', '{']).next().filter(|start| !start.is_empty())?;
    let absolute = measured.paths().iter().filter(|path| crate::repo::is_absolute(path));
    let needle = format!("/{start}");
    absolute.filter_map(|path| Some(path[..=path.find(&needle)?].to_owned())).next()
}

pub fn idle_negations(
    rule: &Rule,
    measured: &GlobIndex<'_>,
    unmeasured: &Unmeasured<'_>,
) -> Vec<Warning> {
    let is_idle = |glob: &&Glob| measured.matching(glob).is_empty() && !unmeasured.has_match(glob);
    let warning = |glob: &Glob| {
        let meant = nearest_glob(glob, measured).map(|meant| format!("!{meant}"));
        idle_exclusion(&format!("!{}", glob.as_str()), "file", meant)
    };
    rule.paths.negative.iter().filter(is_idle).map(warning).collect()
}
