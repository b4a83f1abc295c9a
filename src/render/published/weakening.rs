//! The words for each way to loosen a policy.

use crate::gate::{Bound, LimitScope, Loosening, MarkerPlace, Weakening};
use crate::policy::Waiver;
use crate::wording::{line_ranges, listed};

pub fn sentence(weakening: &Weakening) -> String {
    match weakening {
        Weakening::Rule { name, loosening } => format!("rule `{name}`{}", of_rule(loosening)),
        Weakening::Excluded(text) => format!("`{text}` is now excluded"),
        Weakening::ExceptionBranchesExcluded => "exception branches are now excluded".to_owned(),
        Weakening::ExclusionSwitchedOn(kind) => format!("`exclude.{}` is switched on", kind.key()),
        Weakening::LinePatternAdded(kind, pattern) => {
            format!("`{pattern}` is added to `exclude.{}`", kind.key())
        }
        Weakening::RenamedToTest { old, new } => {
            format!("`{old}` becomes `{new}`, which is excluded as a test")
        }
        Weakening::ReasonsOptional => "markers no longer need a reason".to_owned(),
        Weakening::MarkerAdded(marker) => of_marker(marker, "is added, and takes out"),
        Weakening::MarkerWidened(marker) => of_marker(marker, "now also takes out"),
        Weakening::ReportDropped(report) => format!("the report `{report}` is no longer expected"),
        Weakening::ReportMoved(report) => format!(
            "the report `{report}` gets another `root` or `remap`, which can move files out of a rule"
        ),
        Weakening::SuiteCarried(suite) => format!("the suite `{suite}` may now be carried"),
        Weakening::InputsNarrowed { suite, paths } => {
            format!("the `inputs` of the suite `{suite}` no longer hold {}", listed(paths, 2))
        }
        Weakening::ReportJoinsSuite { report, suite } => {
            format!("the report `{report}` now counts toward the suite `{suite}`")
        }
        Weakening::MoreFlaky { before, after } => {
            format!("`baseline.flaky` goes from {before} to {after}")
        }
        Weakening::RemapAdded(remap) => {
            format!("the remap `{remap}` is added, which can move files out of a rule")
        }
        Weakening::RemapRemoved(remap) => {
            format!("the remap `{remap}` is removed, which can move files out of a rule")
        }
        Weakening::TypeChanged(name) => {
            format!(
                "`{name}` changes under `types`, which can make a pattern select another function"
            )
        }
        Weakening::BaselineOnlyWarns(key) => format!("`baseline.{key}` now only warns"),
        Weakening::NoLongerForbidden => "`weakening` now only warns".to_owned(),
        Weakening::OverrideAllowed { key, name } => {
            format!("the {key} `{name}` now overrides the gate")
        }
        Weakening::WaiverAdded(waiver) => format!("a waiver for {} is added", waiver.subject()),
        Weakening::WaiverExtended(waiver) => {
            format!("a waiver for {} is extended", waiver.subject())
        }
    }
}

fn of_marker(
    MarkerPlace { path, line, marker, reason, lines }: &MarkerPlace,
    verb: &str,
) -> String {
    let reason = reason.as_ref().map(|reason| format!("; its reason is `{reason}`"));
    let lines = line_ranges(&[*lines], 1);
    format!("`{path}:{line}`: `{marker}` {verb} code on {lines}{}", reason.unwrap_or_default())
}

/// What follows the rule's name.
fn of_rule(loosening: &Loosening) -> String {
    let clause = match loosening {
        Loosening::Removed => return " is removed".to_owned(),
        Loosening::OnlyWarns => "it now only warns".to_owned(),
        Loosening::NoStatus => "it no longer has a commit status".to_owned(),
        Loosening::Optional => "it is now optional".to_owned(),
        Loosening::MoreSuites => "other suites' tests now count toward it".to_owned(),
        Loosening::LargerUnits => "it is judged on larger units".to_owned(),
        Loosening::SmallerUnits => {
            "it is judged on smaller units, each with the whole allowance".to_owned()
        }
        Loosening::OnlyFunctions => "code outside functions is no longer judged".to_owned(),
        Loosening::FilesDropped(paths) => format!("it no longer covers {}", listed(paths, 2)),
        Loosening::Diluted => {
            "it meets its floor only with the files that are added to it".to_owned()
        }
        Loosening::UnmeasuredRelaxed { in_patch: false } => "`unmeasured` is relaxed".to_owned(),
        Loosening::UnmeasuredRelaxed { in_patch: true } => {
            "`patch.unmeasured` is relaxed".to_owned()
        }
        Loosening::UnmeasuredCodeRelaxed { in_patch: false } => {
            "`unmeasured_code` is relaxed".to_owned()
        }
        Loosening::UnmeasuredCodeRelaxed { in_patch: true } => {
            "`patch.unmeasured_code` is relaxed".to_owned()
        }
        Loosening::Limit { scope, metric, key, before, after } => {
            let scope = match scope {
                LimitScope::Rule => String::new(),
                LimitScope::Patch => "patch ".to_owned(),
                LimitScope::Function { pattern } => format!("`{pattern}` "),
            };
            match after {
                Some(after) => format!(
                    "{scope}{metric} `{key}` goes from {} to {}",
                    bound(before),
                    bound(after)
                ),
                None => format!("{scope}{metric} `{key}` of {} is removed", bound(before)),
            }
        }
        Loosening::NotRequired { pattern } => format!("`{pattern}` is no longer required"),
        Loosening::AnyMatchIsEnough { pattern } => {
            format!("`{pattern}` now needs only one match to run")
        }
        Loosening::AnyInstanceIsEnough { pattern } => {
            format!("`{pattern}` now needs only one instance to run")
        }
        Loosening::FewerHits { pattern, before, after } => {
            format!("`{pattern}` `min_hits` goes from {before} to {after}")
        }
    };
    format!(": {clause}")
}

fn bound(bound: &Bound) -> String {
    match bound {
        Bound::Percent(percent) => percent.to_string(),
        Bound::BelowBase(slack) => super::base_less("the base's", *slack),
        Bound::Count(count) => count.to_string(),
    }
}

/// See `sentence::subject`.
pub fn subject(weakening: &Weakening) -> Option<String> {
    match weakening {
        Weakening::Rule { name: text, .. }
        | Weakening::Excluded(text)
        | Weakening::RenamedToTest { old: text, .. }
        | Weakening::LinePatternAdded(_, text)
        | Weakening::ReportDropped(text)
        | Weakening::ReportMoved(text)
        | Weakening::TypeChanged(text)
        | Weakening::SuiteCarried(text)
        | Weakening::InputsNarrowed { suite: text, .. }
        | Weakening::ReportJoinsSuite { report: text, .. }
        | Weakening::RemapAdded(text)
        | Weakening::RemapRemoved(text) => Some(text.clone()),
        Weakening::ExceptionBranchesExcluded => None,
        Weakening::ExclusionSwitchedOn(kind) => Some(format!("exclude.{}", kind.key())),
        Weakening::MoreFlaky { .. } => Some("baseline.flaky".to_owned()),
        Weakening::ReasonsOptional => Some("exclude.markers.reason".to_owned()),
        Weakening::MarkerAdded(own) | Weakening::MarkerWidened(own) => Some(own.marker.clone()),
        Weakening::BaselineOnlyWarns(key) => Some(format!("baseline.{key}")),
        Weakening::OverrideAllowed { key, .. } => Some(format!("override.{key}")),
        Weakening::NoLongerForbidden => Some("weakening".to_owned()),
        Weakening::WaiverAdded(waiver) | Weakening::WaiverExtended(waiver) => {
            waiver_subject(waiver)
        }
    }
}

pub fn waiver_subject(waiver: &Waiver) -> Option<String> {
    let function = waiver.function.as_ref().map(ToString::to_string);
    let path = waiver.path.as_ref().map(|glob| glob.as_str().to_owned());
    function.or(path).or(waiver.rule.clone()).or(waiver.code.clone())
}
