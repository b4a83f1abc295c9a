//! The policy's keys: what each is for, what it holds, and how it is written.
//!
//! Validation rejects any key that isn't here, and shows these examples in its errors.

use crate::coverage::Metric;

pub struct Key {
    pub name: &'static str,
    /// A right value.
    pub example: &'static str,
    pub about: &'static str,
    pub shape: Shape,
}

pub enum Shape {
    Version,
    Text,
    Flag,
    /// A whole number of at least this.
    Count(u64),
    Percent,
    Date,
    Choice(&'static [&'static str]),
    /// Any text to any text.
    Pairs,
    Fields(&'static [Key]),
    /// Any name to a mapping of these keys.
    Named(&'static [Key]),
    List(&'static Shape),
    Either(&'static [Shape]),
}

const fn key(name: &'static str, example: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, example, about, shape }
}

const TEXTS: Shape = Shape::Either(&[Shape::Text, Shape::List(&Shape::Text)]);
const LEVEL: Shape = Shape::Choice(&["error", "warning"]);
const LEVEL_OR_IGNORE: Shape = Shape::Choice(&["error", "warning", "ignore"]);
const METRICS: [&str; 7] =
    ["lines", "functions", "symbols", "branches", "mcdc", "regions", "statements"];

/// The findings that a waiver can shield.
const WAIVABLE_CODES: [&str; 13] = [
    "coverage-dropped",
    "coverage-lost",
    "baseline-missing",
    "below-threshold",
    "too-many-uncovered",
    "no-data",
    "rule-matches-nothing",
    "function-not-run",
    "function-not-found",
    "function-unknown",
    "file-not-measured",
    "code-not-measured",
    "marker-invalid",
];

const fn metric(metric: Metric, limits: &'static [Shape]) -> Key {
    key(metric.key(), "80", Shape::Either(limits), "A minimum percentage, or a mapping of limits.")
}

const MIN: Key = key("min", "80", Shape::Percent, "The lowest percentage that passes.");
const MAX_UNCOVERED: Key =
    key("max_uncovered", "120", Shape::Count(0), "How many items may be uncovered.");

pub const LIMITS: &[Key] = &[
    MIN,
    MAX_UNCOVERED,
    key(
        "max_drop",
        "0.5",
        Shape::Percent,
        "How many percentage points it may fall below the baseline.",
    ),
    key(
        "max_lost",
        "0",
        Shape::Count(0),
        "How many items that the change left alone may stop running.",
    ),
];
const RULE_LIMIT: &[Shape] = &[Shape::Percent, Shape::Fields(LIMITS)];
pub const BODY_LIMITS: &[Key] = &[MIN, MAX_UNCOVERED];
const BODY_LIMIT: &[Shape] = &[Shape::Percent, Shape::Fields(BODY_LIMITS)];

const BASE: Shape = Shape::Choice(&["base"]);
pub const PATCH_LIMITS: &[Key] = &[
    key(
        "min",
        "80",
        Shape::Either(&[Shape::Percent, BASE]),
        "The lowest percentage that passes; `base` is the baseline's, for all the rule's files.",
    ),
    key(
        "slack",
        "5",
        Shape::Percent,
        "With `min: base`, how many percentage points lower passes too.",
    ),
    MAX_UNCOVERED,
    key("grace", "2", Shape::Count(0), "`min` is met anyway when at most this many are uncovered."),
];
const PATCH_LIMIT: &[Shape] = &[Shape::Percent, BASE, Shape::Fields(PATCH_LIMITS)];

pub const PATCH: &[Key] = &[
    metric(Metric::Lines, PATCH_LIMIT),
    metric(Metric::Functions, PATCH_LIMIT),
    metric(Metric::Symbols, PATCH_LIMIT),
    metric(Metric::Branches, PATCH_LIMIT),
    metric(Metric::Mcdc, PATCH_LIMIT),
    metric(Metric::Statements, PATCH_LIMIT),
    key(
        "unmeasured",
        "error",
        LEVEL_OR_IGNORE,
        "What a changed source file in no report amounts to. Default: warning.",
    ),
    key(
        "unmeasured_code",
        "error",
        LEVEL_OR_IGNORE,
        "What new code that the build left out, as under a false `#ifdef`, amounts to. Default: as `unmeasured`.",
    ),
];

pub const BASELINE: &[Key] = &[
    key("missing", "error", LEVEL, "What finding no baseline amounts to. Default: warning."),
    key(
        "stale",
        "error",
        LEVEL,
        "What a regression against a baseline older than the base amounts to. Default: warning.",
    ),
    key(
        "flaky",
        "10",
        Shape::Count(0),
        "From how many stored baselines to learn which items are flaky. Default: 0.",
    ),
];

pub const REQUIREMENT: &[Key] = &[
    key(
        "function",
        "\"Cart::add(long, int)\"",
        Shape::Text,
        "The function, named as in the source. Required.",
    ),
    key(
        "match",
        "any",
        Shape::Choice(&["all", "any"]),
        "Whether all the matching functions must run (default) or any one.",
    ),
    key(
        "instances",
        "all",
        Shape::Choice(&["any", "all"]),
        "Whether any instance of a template is enough (default) or all must run.",
    ),
    key("min_hits", "10", Shape::Count(1), "How many times it must run. Default: 1."),
    metric(Metric::Lines, BODY_LIMIT),
    metric(Metric::Branches, BODY_LIMIT),
    metric(Metric::Mcdc, BODY_LIMIT),
    metric(Metric::Statements, BODY_LIMIT),
];
const REQUIRED: Shape = Shape::Either(&[Shape::Text, Shape::Fields(REQUIREMENT)]);

pub const RULE: &[Key] = &[
    key("name", "core", Shape::Text, "A unique name. Default: made from the paths."),
    key(
        "paths",
        "[\"src/**\", \"!src/gen/**\"]",
        TEXTS,
        "Globs from the root; `!` leaves files out. Default: everything.",
    ),
    key("suites", "[unit]", TEXTS, "Judge only these suites' reports. Default: all, merged."),
    key(
        "per",
        "directory",
        Shape::Choice(&["total", "directory", "owner", "file", "function"]),
        "The unit that each limit is judged on. Default: total.",
    ),
    key(
        "depth",
        "2",
        Shape::Count(1),
        "With `per: directory`, judge whole subtrees this far below the root.",
    ),
    metric(Metric::Lines, RULE_LIMIT),
    metric(Metric::Functions, RULE_LIMIT),
    metric(Metric::Symbols, RULE_LIMIT),
    metric(Metric::Branches, RULE_LIMIT),
    metric(Metric::Mcdc, RULE_LIMIT),
    metric(Metric::Regions, RULE_LIMIT),
    metric(Metric::Statements, RULE_LIMIT),
    key(
        "require",
        "[\"Cart::total\", \"Cart::add(long, int)\"]",
        Shape::Either(&[Shape::Text, Shape::List(&REQUIRED)]),
        "Functions that must run.",
    ),
    key(
        "unmeasured",
        "error",
        LEVEL_OR_IGNORE,
        "What a source file that is in no report amounts to. Default: ignore.",
    ),
    key(
        "unmeasured_code",
        "warning",
        LEVEL_OR_IGNORE,
        "What code that the build left out, as under a false `#ifdef`, amounts to. Default: ignore.",
    ),
    key("severity", "warning", LEVEL, "A warning never fails the gate. Default: error."),
    key("patch", "{lines: 100}", Shape::Fields(PATCH), "Limits on changed code under these paths."),
    key("optional", "true", Shape::Flag, "Whether the paths may match no measured file."),
    key("status", "true", Shape::Flag, "Whether to post it as the commit status `covkeeper/NAME`."),
];

pub const EXCLUDE: &[Key] = &[
    key("paths", "[\"third_party/**\"]", TEXTS, "Globs of files that no rule or total counts."),
    key(
        "functions",
        "[\"_GLOBAL__sub_I_*\"]",
        TEXTS,
        "Patterns of functions to leave out, with their lines and branches.",
    ),
    key(
        "exception_branches",
        "true",
        Shape::Flag,
        "Leave out the branches that only an exception takes.",
    ),
    key(
        "markers",
        "true",
        Shape::Either(&[Shape::Flag, Shape::Fields(MARKERS)]),
        "Leave out the code under comments such as `covkeeper: ignore` and `LCOV_EXCL_LINE`.",
    ),
    key("trivial", "true", Shape::Flag, "Leave out lines with no code, or only braces and `;`."),
    key("tests", "true", Shape::Flag, "Leave out test files, and Rust's `#[cfg(test)]` items."),
    key(
        "lines",
        "['\\bUNREACHABLE\\(']",
        TEXTS,
        "Leave out the source lines in which one of these regular expressions is found.",
    ),
    key(
        "branches",
        "['^\\s*assert\\(']",
        TEXTS,
        "Leave out the branches of the source lines in which one of these regular expressions is found.",
    ),
];

pub const MARKERS: &[Key] = &[key(
    "reason",
    "required",
    Shape::Choice(&["required", "optional"]),
    "Whether each marker must say why, as in `covkeeper: ignore -- cannot happen`.",
)];

pub const WAIVER: &[Key] = &[
    key(
        "function",
        "Cart::save",
        Shape::Text,
        "Shield findings about the functions that this pattern selects.",
    ),
    key(
        "path",
        "\"src/legacy/**\"",
        Shape::Text,
        "Shield findings about the files or directories that this glob matches.",
    ),
    key("rule", "core", Shape::Text, "Shield findings of the rule with this name."),
    key("metric", "branches", Shape::Choice(&METRICS), "Shield findings about this metric."),
    key(
        "code",
        "below-threshold",
        Shape::Choice(&WAIVABLE_CODES),
        "Shield findings with this code.",
    ),
    key(
        "reason",
        "Needs the file-system fixture",
        Shape::Text,
        "Why; shown wherever the finding is. Required.",
    ),
    key("until", "2027-03-01", Shape::Date, "The last day on which the waiver holds, in UTC."),
];

pub const REPORT: &[Key] = &[
    key("path", "artifacts/web/lcov.info", Shape::Text, "A file, a glob or a directory. Required."),
    key(
        "root",
        "packages/web",
        Shape::Text,
        "The directory that these reports' relative paths start in.",
    ),
    key(
        "remap",
        "{\"/usr/src/app/\": \"services/api/\"}",
        Shape::Pairs,
        "Prefixes to replace in these reports' paths.",
    ),
];
const REPORT_ENTRY: Shape = Shape::Either(&[Shape::Text, Shape::Fields(REPORT)]);

const REPORTS: Shape = Shape::Either(&[REPORT_ENTRY, Shape::List(&REPORT_ENTRY)]);

pub const SUITE: &[Key] = &[
    key("reports", "artifacts/web/lcov.info", REPORTS, "As the top-level key. Required."),
    key(
        "inputs",
        "[packages/web, package-lock.json]",
        TEXTS,
        "Globs of the files that its result depends on. Default: everything but documentation.",
    ),
    key(
        "carry",
        "true",
        Shape::Flag,
        "When its reports are absent, use those of an ancestor with the same inputs.",
    ),
];

pub const OVERRIDE: &[Key] = &[
    key("label", "coverage-reviewed", Shape::Text, "A label on the pull request."),
    key(
        "trailer",
        "Coverage-Override",
        Shape::Text,
        "The key of a trailer, with a reason, in one of its commits. It never lifts `policy-weakened`.",
    ),
];

pub const POLICY: &[Key] = &[
    key("version", "1", Shape::Version, "The policy language's version."),
    key(
        "reports",
        "[\"build/coverage/*.info\"]",
        REPORTS,
        "Reports to read when the command names none. Each entry must match.",
    ),
    key(
        "remap",
        "{\"/build/src/\": \"src/\"}",
        Shape::Pairs,
        "Prefixes to replace in the reports' paths.",
    ),
    key(
        "types",
        "{char_t: char}",
        Shape::Pairs,
        "What the typedefs in function patterns stand for, where the source doesn't say.",
    ),
    key(
        "exclude",
        "[\"third_party/**\"]",
        Shape::Either(&[TEXTS, Shape::Fields(EXCLUDE)]),
        "What no rule or total counts. A plain list means paths.",
    ),
    key(
        "rules",
        "[{paths: \"src/**\", lines: 80}]",
        Shape::List(&Shape::Fields(RULE)),
        "Limits and required functions by path. Each rule is judged on its own.",
    ),
    key("patch", "{lines: 90}", Shape::Fields(PATCH), "Limits on changed code anywhere."),
    key(
        "baseline",
        "{missing: error}",
        Shape::Fields(BASELINE),
        "How to treat a missing or stale baseline.",
    ),
    key(
        "weakening",
        "error",
        LEVEL,
        "What a change that loosens this policy amounts to. The base's policy decides. Default: warning.",
    ),
    key(
        "override",
        "{label: coverage-reviewed}",
        Shape::Fields(OVERRIDE),
        "What turns a pull request's errors into waived findings. The base's policy decides.",
    ),
    key(
        "waivers",
        "[{function: Cart::save, reason: Needs a fixture}]",
        Shape::List(&Shape::Fields(WAIVER)),
        "Findings to accept for a stated reason.",
    ),
    key(
        "suites",
        "{web: {reports: artifacts/web/lcov.info}}",
        Shape::Named(SUITE),
        "Tests that run apart, by name.",
    ),
];
