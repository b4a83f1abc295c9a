//! `policy-weakened`: the ways in which the change loosens the policy that judges it.

use super::{Code, Finding, Severity};
use crate::policy::{GlobIndex, Level, Limits, Per, Policy, Requirement, Rule, Waiver};

pub fn check(old: &Policy, new: &Policy, measured: &GlobIndex<'_>) -> Vec<Finding> {
    let mut changes: Vec<String> =
        old.rules.iter().flat_map(|rule| of_rule(rule, new, measured)).collect();
    let (before, after) = (&old.exclude, &new.exclude);
    changes.extend(
        added(&before.paths.positive, &after.paths.positive)
            .map(|glob| format!("`{}` is now excluded", glob.as_str())),
    );
    changes.extend(
        added(&after.paths.negative, &before.paths.negative)
            .map(|glob| format!("`{}` is now excluded", glob.as_str())),
    );
    changes.extend(
        added(&before.functions, &after.functions)
            .map(|pattern| format!("`{pattern}` is now excluded")),
    );
    changes.extend(
        (after.exception_branches && !before.exception_branches)
            .then(|| "exception branches are now excluded".to_owned()),
    );
    changes.extend(
        added(&new.reports, &old.reports)
            .map(|report| format!("the report `{report}` is no longer expected")),
    );
    changes.extend(
        added(&old.remap, &new.remap).map(|remap| {
            format!("the remap `{remap}` is added, which can move files out of a rule")
        }),
    );
    for (key, before, after) in [
        ("missing", old.baseline.missing, new.baseline.missing),
        ("stale", old.baseline.stale, new.baseline.stale),
    ] {
        changes.extend((after < before).then(|| format!("`baseline.{key}` now only warns")));
    }
    for waiver in &new.waivers {
        let mut same =
            old.waivers.iter().filter(|other| other.subject() == waiver.subject()).peekable();
        let verb = if same.peek().is_some() { "extended" } else { "added" };
        let lasts_as_long = |other: &Waiver| {
            other.until.is_none_or(|day| waiver.until.is_some_and(|until| until <= day))
        };
        changes.extend(
            (!same.any(lasts_as_long))
                .then(|| format!("a waiver for {} is {verb}", waiver.subject())),
        );
    }
    changes
        .into_iter()
        .map(|message| Finding::new(Code::PolicyWeakened, Severity::Warning, message))
        .collect()
}

fn added<'a, T: PartialEq>(before: &'a [T], after: &'a [T]) -> impl Iterator<Item = &'a T> {
    after.iter().filter(|item| !before.contains(item))
}

/// Renaming or reordering weakens nothing, so any rule with the name or the paths may stand in.
fn of_rule(old: &Rule, policy: &Policy, measured: &GlobIndex<'_>) -> Vec<String> {
    let successors =
        policy.rules.iter().filter(|rule| rule.name == old.name || rule.paths == old.paths);
    let successors =
        successors.map(|rule| (differences(old, rule, measured), rule.name != old.name));
    match successors.min_by_key(|(differences, is_renamed)| {
        (!differences.is_empty(), *is_renamed, differences.len())
    }) {
        Some((differences, _)) => {
            differences.into_iter().map(|text| format!("rule `{}`: {text}", old.name)).collect()
        }
        None => vec![format!("rule `{}` is removed", old.name)],
    }
}

fn differences(old: &Rule, new: &Rule, measured: &GlobIndex<'_>) -> Vec<String> {
    let mut found = looser_limits(&old.limits, &new.limits, "");
    let mut note = |is_so: bool, text: &str| found.extend(is_so.then(|| text.to_owned()));
    let fineness = |per: Per| match per {
        Per::Total => (0, 0),
        Per::Directory { depth } => (1, depth.unwrap_or(usize::MAX)),
        Per::File => (2, 0),
        Per::Function => (3, 0),
    };
    note(new.severity < old.severity, "it now only warns");
    note(new.optional && !old.optional, "it is now optional");
    note(fineness(new.per) < fineness(old.per), "it is judged on larger units");
    note(new.unmeasured < old.unmeasured, "`unmeasured` is relaxed");
    if let Some(before) = &old.patch {
        let after = new.patch.as_ref();
        note(
            after.is_some_and(|after| after.unmeasured < before.unmeasured),
            "`patch.unmeasured` is relaxed",
        );
        note(
            after.is_none() && before.limits.is_empty() && before.unmeasured == Some(Level::Error),
            "`patch` is removed",
        );
        found.extend(looser_limits(
            &before.limits,
            after.map_or(&[], |after| &after.limits),
            "patch ",
        ));
    }
    if old.paths != new.paths {
        let still = measured.covered_by(&new.paths);
        let left: Vec<_> = measured
            .covered_by(&old.paths)
            .into_iter()
            .filter(|at| still.binary_search(at).is_err())
            .map(|at| measured.paths()[at])
            .collect();
        found.extend(
            (!left.is_empty())
                .then(|| format!("it no longer covers {}", crate::wording::listed(&left, 2))),
        );
    }
    for required in &old.require {
        let successors = new.require.iter().filter(|other| other.pattern == required.pattern);
        let closest =
            successors.map(|other| looser_requirement(required, other)).min_by_key(Vec::len);
        found.extend(
            closest
                .unwrap_or_else(|| vec![format!("`{}` is no longer required", required.pattern)]),
        );
    }
    found
}

fn looser_requirement(old: &Requirement, new: &Requirement) -> Vec<String> {
    let name = format!("`{}` ", old.pattern);
    let mut found = looser_limits(&old.limits, &new.limits, &name);
    found.extend(
        (new.any_function && !old.any_function)
            .then(|| format!("{name}now needs only one match to run")),
    );
    found.extend(
        (old.all_instances && !new.all_instances)
            .then(|| format!("{name}now needs only one instance to run")),
    );
    found.extend(
        (new.min_hits < old.min_hits)
            .then(|| format!("{name}`min_hits` goes from {} to {}", old.min_hits, new.min_hits)),
    );
    found
}

fn looser_limits(old: &[Limits], new: &[Limits], prefix: &str) -> Vec<String> {
    fn looser<T: Ord + std::fmt::Display>(
        key: &str,
        before: Option<T>,
        after: Option<T>,
        is_floor: bool,
    ) -> Option<String> {
        match (before?, after) {
            (before, None) => Some(format!("`{key}` of {before} is removed")),
            (before, Some(after)) => (before != after && (after < before) == is_floor)
                .then(|| format!("`{key}` goes from {before} to {after}")),
        }
    }
    let of_metric = |before: &Limits| {
        let after = new
            .iter()
            .find(|limits| limits.metric == before.metric)
            .copied()
            .unwrap_or(Limits::none(before.metric));
        let changes = [
            looser("min", before.min, after.min, true),
            looser("max_uncovered", before.max_uncovered, after.max_uncovered, false),
            looser("max_drop", before.max_drop, after.max_drop, false),
            looser("max_lost", before.max_lost, after.max_lost, false),
            looser("grace", Some(before.grace), Some(after.grace), false),
        ];
        changes.into_iter().flatten().map(move |text| format!("{prefix}{} {text}", after.metric))
    };
    old.iter().flat_map(of_metric).collect()
}
