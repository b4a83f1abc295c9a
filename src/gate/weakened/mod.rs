//! `policy-weakened`: the ways in which the change loosens the policy that judges it.
//!
//! Every part of a policy is taken apart here without `..`, so a new key doesn't compile until it
//! says which direction is looser.

mod demand;
mod files;
mod rules;
mod suites;
mod types;

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use self::files::Files;
use self::rules::Rules;
use self::suites::Suites;
use super::code::Severity;
use super::evidence::Evidence;
use super::finding::{Finding, Place};
use super::problem::Problem;
use super::weakening::Weakening;
use crate::coverage::ExclusionKind;
use crate::policy::{
    BaselineLevels, Exclusions, Glob, LinePattern, MarkerUse, Overrides, Policy, ReportEntry,
    Waiver,
};
use crate::spelling::normalise;
use crate::symbol::{Candidate, Pattern};

pub fn check(old: &Policy, new: &Policy, evidence: &Evidence<'_>) -> Vec<Weakening> {
    let Policy {
        reports: _,
        suites: _,
        remap,
        types,
        exclude,
        rules: _,
        baseline,
        forbids_weakening,
        overrides,
        waivers,
        latin1: _,
    } = old;
    let files = Files::new(evidence, new);
    let suites = Suites::new(old, new, &files);
    let rules = &suites.old_rules();
    let new_rules = Rules::new(rules, &new.rules, &files);
    let mut found = Vec::new();
    for rule in rules {
        for loosening in new_rules.loosenings(rule) {
            found.push(Weakening::Rule { name: rule.name.clone(), loosening });
        }
    }
    found.extend(exclusions(exclude, &new.exclude, &files));
    found.extend(suites.weakenings());
    for ReportEntry { path, directions } in suites.reports_still_expected() {
        // A glob is no stand-in: it also matches once this report is missing.
        let mut successors =
            new.report_entries().filter(|entry| is_same_path(&entry.path, path)).peekable();
        if successors.peek().is_none() {
            found.push(Weakening::ReportDropped(path.clone()));
        } else if !successors.any(|entry| entry.directions == *directions) {
            found.push(Weakening::ReportMoved(path.clone()));
        }
    }
    // Either way, a remap can move files out of a rule or out of the project.
    let [before, after] =
        [remap, &new.remap].map(|all| Vec::from_iter(all.iter().map(ToString::to_string)));
    found.extend(added(&before, &after).cloned().map(Weakening::RemapAdded));
    found.extend(added(&after, &before).cloned().map(Weakening::RemapRemoved));
    found.extend(types::changes(types, old, new));
    let BaselineLevels { missing, stale, flaky } = baseline;
    if new.baseline.flaky > *flaky {
        found.push(Weakening::MoreFlaky { before: *flaky, after: new.baseline.flaky });
    }
    for (key, before, after) in
        [("missing", missing, new.baseline.missing), ("stale", stale, new.baseline.stale)]
    {
        if after < *before {
            found.push(Weakening::BaselineOnlyWarns(key));
        }
    }
    if *forbids_weakening && !new.forbids_weakening {
        found.push(Weakening::NoLongerForbidden);
    }
    let Overrides { label, trailer } = overrides;
    for (key, before, after) in
        [("label", label, &new.overrides.label), ("trailer", trailer, &new.overrides.trailer)]
    {
        if let Some(name) = after
            && before.as_ref().is_none_or(|old| old.to_lowercase() != name.to_lowercase())
        {
            found.push(Weakening::OverrideAllowed { key, name: name.clone() });
        }
    }
    let old_waivers = OldWaivers::new(waivers, &files);
    for waiver in new.waivers.iter().filter(|waiver| !waiver.has_expired(evidence.today)) {
        let old_rule = waiver.rule.as_deref().and_then(|name| new_rules.old_name(name));
        let candidates = old_waivers.may_be_as_wide(waiver, old_rule, &files);
        let mut wider =
            candidates.filter(|old| is_as_wide(old, waiver, old_rule, &files)).peekable();
        if wider.peek().is_none() {
            found.push(Weakening::WaiverAdded(Box::new(waiver.clone())));
        } else if !wider
            .any(|old| old.until.is_none_or(|day| waiver.until.is_some_and(|until| until <= day)))
        {
            found.push(Weakening::WaiverExtended(Box::new(waiver.clone())));
        }
    }
    found
}

/// The base's policy decides, or a change could allow its own weakening.
pub fn finding(weakening: Weakening, policy: &Policy, evidence: &Evidence<'_>) -> Finding {
    let deciding = evidence.base_policy.present().unwrap_or(policy);
    let severity = if deciding.forbids_weakening { Severity::Error } else { Severity::Warning };
    let place = weakening.path().map_or(Place::Everywhere, |path| Place::File(path.to_owned()));
    Finding { severity, ..Finding::warning(Problem::PolicyWeakened(weakening)).at(place) }
}

fn added<'a, T: Eq + Hash>(before: &'a [T], after: &'a [T]) -> impl Iterator<Item = &'a T> {
    let before: HashSet<&T> = before.iter().collect();
    after.iter().filter(move |item| !before.contains(item))
}

/// Something that a waiver names, and that any narrower one must name too.
#[derive(PartialEq, Eq, Hash)]
enum Subject<'a> {
    Function(&'a str),
    Glob(&'a Glob),
    File(usize),
    Rule(&'a str),
    Anything,
}

/// The old policy's waivers by their subjects, so that a new one is compared with only a few.
struct OldWaivers<'a>(HashMap<Subject<'a>, Vec<&'a Waiver>>);

impl<'a> OldWaivers<'a> {
    fn new(waivers: &'a [Waiver], files: &Files<'_>) -> Self {
        let mut by_subject = HashMap::<_, Vec<_>>::default();
        for waiver in waivers {
            let mut subjects = Vec::from_iter(
                waiver.function.as_ref().map(Pattern::as_str).map(Subject::Function),
            );
            if waiver.function.as_ref().is_none_or(has_wildcard) {
                if let Some(glob) = &waiver.path {
                    subjects.push(Subject::Glob(glob));
                    subjects.extend(files.formerly_matching(glob).into_iter().map(Subject::File));
                } else {
                    subjects.push(waiver.rule.as_deref().map_or(Subject::Anything, Subject::Rule));
                }
            }
            for subject in subjects {
                by_subject.entry(subject).or_default().push(waiver);
            }
        }
        OldWaivers(by_subject)
    }

    /// `rule` is the earlier name of the one that `new` names.
    fn may_be_as_wide(
        &self,
        new: &'a Waiver,
        rule: Option<&'a str>,
        files: &Files<'_>,
    ) -> impl Iterator<Item = &'a Waiver> {
        let first_file = new.path.as_ref().and_then(|glob| files.matching(glob).first().copied());
        let subjects = [
            new.function.as_ref().map(Pattern::as_str).map(Subject::Function),
            new.path.as_ref().map(Subject::Glob),
            first_file.map(Subject::File),
            rule.map(Subject::Rule),
            Some(Subject::Anything),
        ];
        subjects.into_iter().filter_map(|subject| self.0.get(&subject?)).flatten().copied()
    }
}

fn has_wildcard(pattern: &Pattern) -> bool {
    pattern.as_str().contains('*')
}

fn is_same_path(a: &str, b: &str) -> bool {
    a == b || normalise(&format!("{a}/")) == normalise(&format!("{b}/"))
}

/// Whether `new` is `old`, or one name that a wildcard of `old` matched.
fn selects_all(old: &Pattern, new: &Pattern) -> bool {
    let is_plain_name = |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_narrower = has_wildcard(old) && is_plain_name(new.as_str());
    old == new || is_narrower && old.fit(&Candidate::new(new.as_str())).is_some()
}

fn exclusions(old: &Exclusions, new: &Exclusions, files: &Files<'_>) -> Vec<Weakening> {
    let Exclusions {
        paths,
        functions,
        exception_branches,
        markers,
        trivial,
        tests,
        lines,
        branches,
    } = old;
    let mut found = Vec::new();
    if !new.paths.positive.is_empty() {
        let newly_excluded = files.newly_listed(paths, &new.paths);
        for glob in added(&paths.positive, &new.paths.positive)
            .chain(added(&new.paths.negative, &paths.negative))
        {
            // A glob that matches nothing yet is for files to come.
            let matching = files.matching(glob);
            if matching.is_empty() || matching.iter().any(|file| newly_excluded.contains(file)) {
                found.push(Weakening::Excluded(glob.as_str().to_owned()));
            }
        }
    }
    let wildcards: Vec<_> = functions.iter().filter(|old| has_wildcard(old)).collect();
    for pattern in added(functions, &new.functions) {
        if !wildcards.iter().any(|old| selects_all(old, pattern)) {
            found.push(Weakening::Excluded(pattern.to_string()));
        }
    }
    if new.exception_branches && !exception_branches {
        found.push(Weakening::ExceptionBranchesExcluded);
    }
    let switches = [
        (ExclusionKind::Markers, markers.is_on(), new.markers.is_on()),
        (ExclusionKind::Trivial, *trivial, new.trivial),
        (ExclusionKind::Tests, *tests, new.tests),
    ];
    for (kind, was_on, is_on) in switches {
        if is_on && !was_on {
            found.push(Weakening::ExclusionSwitchedOn(kind));
        }
    }
    if (*markers, new.markers) == (MarkerUse::WithReason, MarkerUse::Honoured) {
        found.push(Weakening::ReasonsOptional);
    }
    let [old_lines, old_branches, new_lines, new_branches] =
        [lines, branches, &new.lines, &new.branches]
            .map(|patterns| Vec::from_iter(patterns.iter().map(LinePattern::as_str)));
    // A pattern under `lines` took the branches too.
    let old_branches = [old_branches, old_lines.clone()].concat();
    for (kind, before, after) in [
        (ExclusionKind::Lines, old_lines, new_lines),
        (ExclusionKind::Branches, old_branches, new_branches),
    ] {
        let patterns = added(&before, &after);
        found.extend(patterns.map(|&text| Weakening::LinePatternAdded(kind, text.to_owned())));
    }
    found
}

/// Whether `old` shields all that `new` does. `new_rule` is the earlier name of the one that `new` names.
fn is_as_wide(old: &Waiver, new: &Waiver, new_rule: Option<&str>, files: &Files<'_>) -> bool {
    let Waiver { function, path, rule, metric, code, reason: _, until: _ } = old;
    // Only a waiver with a code shields the findings which say that nothing was checked.
    let is_ordinary =
        |code: &String| !super::waiver::ONLY_BY_CODE.iter().any(|own| own.name() == *code);
    let is_within =
        |old: &Glob| new.path.as_ref().is_some_and(|new| new == old || files.is_within(new, old));
    function
        .as_ref()
        .is_none_or(|old| new.function.as_ref().is_some_and(|new| selects_all(old, new)))
        && path.as_ref().is_none_or(is_within)
        && (rule.is_none() || rule.as_deref() == new_rule)
        && (metric.is_none() || *metric == new.metric)
        && (*code == new.code || code.is_none() && new.code.as_ref().is_some_and(is_ordinary))
}
