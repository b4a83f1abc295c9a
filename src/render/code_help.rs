//! What each finding code means, and what to do about it, for hosts that show that beside an alert.

use crate::gate::Code;

pub fn meaning_and_remedy(code: Code) -> (&'static str, &'static str) {
    match code {
        Code::BelowThreshold => (
            "Coverage is below the policy's minimum.",
            "Add tests that run as many more items as the message names.",
        ),
        Code::TooManyUncovered => (
            "More items are uncovered than the policy allows.",
            "Add tests that run as many more items as the message names.",
        ),
        Code::NoData => (
            "The reports lack the metric or the detail that a check needs.",
            "Switch the metric on in the coverage tool, or use a fuller report.",
        ),
        Code::RuleMatchesNothing => (
            "A rule's glob matches no measured file.",
            "Correct the glob, or give the rule `optional: true`.",
        ),
        Code::FunctionNotRun => {
            ("A required function ran too seldom.", "Add a test that calls it.")
        }
        Code::FunctionNotFound => (
            "No function in the reports matches a required pattern.",
            "Look up its name with `covkeeper functions`, or build it into the tests.",
        ),
        Code::FunctionUnknown => (
            "A required function may be among those that a report doesn't name.",
            "Use the full report.",
        ),
        Code::CoverageDropped => (
            "Coverage fell against the baseline by more than the policy allows.",
            "Add tests that run as many more items as the message names.",
        ),
        Code::CoverageLost => (
            "Code that the change left alone no longer runs.",
            "Restore the tests that ran it, or remove it if it is now unused.",
        ),
        Code::FileNotMeasured => (
            "A source file is in no report.",
            "Build it into the tests, or exclude it in the policy.",
        ),
        Code::CodeNotMeasured => (
            "No report measures a function or a conditionally compiled block.",
            "Use it in a test, or add the report of a build that compiles it.",
        ),
        Code::MarkerInvalid => (
            "An exclusion marker is not closed, lacks a reason or is misspelt.",
            "Close its region, or add `-- why` after it.",
        ),
        Code::BaselineMissing => (
            "There is no baseline to compare with.",
            "Run `covkeeper baseline save --push` on the default branch.",
        ),
        Code::PolicyWeakened => (
            "The change loosens the policy that judges it.",
            "Undo that, or have a maintainer accept it.",
        ),
        Code::WaiverExpired => {
            ("A waiver's last day has passed.", "Mend what it shielded and remove it, or renew it.")
        }
        Code::WaiverUnused => ("A waiver shields nothing.", "Remove it."),
        Code::Unknown => ("A later covkeeper made this finding.", "Upgrade covkeeper."),
    }
}
