//! Every key that Codecov accepts, and what becomes of those that aren't translated.
//!
//! <https://docs.codecov.com/docs/codecovyml-reference>

use Shape::{Any, Choice, Count, Fields, Flag, List, Named, Percent, Switch, Target, Text};

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    /// Why it has no equivalent. Absent if it is translated, or its own keys say.
    pub dropped: Option<&'static str>,
}

pub enum Shape {
    Any,
    Flag,
    Count,
    Text,
    Percent,
    /// A percentage, or `auto`.
    Target,
    Choice(&'static [&'static str]),
    List(&'static Shape),
    /// The keys of all these tables.
    Fields(&'static [&'static [Key]]),
    Named(&'static Shape),
    /// Or else a boolean.
    Switch(&'static Shape),
}

const fn kept(name: &'static str, shape: Shape) -> Key {
    Key { name, shape, dropped: None }
}

const fn dropped(name: &'static str, shape: Shape, why: &'static str) -> Key {
    Key { name, shape, dropped: Some(why) }
}

const SERVICE: &str = "there is no service to configure";
const FEATURE: &str = "covkeeper has no such feature";
const DISPLAY: &str = "it changed only how figures were shown, and covkeeper compares exact counts";
const TIMING: &str = "the gate is a step of your workflow, and runs when its job does";
const COMMENT: &str = "there is one comment, with one layout, which is edited in place";
const NO_EFFECT: &str = "it had no bearing on Codecov's verdict either";
const ABSENT: &str = "a report that is missing and can't be carried stops the gate with exit 2";
const UPLOADS: &str = "nothing is counted or waited for; run the gate after all the tests, and name each report under `reports` or `suites`, so that a missing one is exit 2";
const PRODUCER: &str =
    "reports count as their producer wrote them, and branches never lower `lines`";

const TEXTS: Shape = List(&Text);
const OUTCOME: Shape = Choice(&["success", "failure", "error", "ignore"]);
const BEHAVIOUR: Shape = Choice(&["include", "exclude", "pass"]);

const CODECOV: &[Key] = &[
    dropped("url", Text, SERVICE),
    dropped("token", Text, "no token is needed, so revoke this one"),
    dropped("slug", Text, SERVICE),
    dropped("bot", Text, "the comment's author is the owner of the action's `token`"),
    dropped("branch", Text, "baselines are saved on the repository's default branch"),
    dropped("ci", Any, TIMING),
    dropped("assume_all_flags", Flag, NO_EFFECT),
    dropped(
        "strict_yaml_branch",
        Text,
        "`weakening: error` keeps a change from loosening the policy",
    ),
    dropped(
        "max_report_age",
        Any,
        "a report is judged by whether it fits the sources, not by its age",
    ),
    dropped("disable_default_path_fixes", Flag, "paths that no `remap` fits are always inferred"),
    dropped("require_ci_to_pass", Flag, TIMING),
    dropped("allow_coverage_offsets", Flag, "lines are always followed through the change"),
    dropped("allow_pseudo_compare", Flag, "the nearest stored baseline is always used"),
    dropped("archive", Any, SERVICE),
    dropped("ui", Any, SERVICE),
    kept("notify", Fields(&[NOTIFY])),
];

const NOTIFY: &[Key] = &[
    dropped("after_n_builds", Count, UPLOADS),
    dropped("countdown", Count, TIMING),
    dropped("delay", Count, TIMING),
    dropped("wait_for_ci", Flag, TIMING),
    dropped("require_ci_to_pass", Flag, TIMING),
    dropped("manual_trigger", Flag, TIMING),
    dropped("notify_error", Flag, "a run that can't decide always says so"),
];

const ANY_STATUS: &[Key] = &[
    kept("enabled", Flag),
    kept("informational", Flag),
    kept("if_not_found", OUTCOME),
    dropped("base", Choice(&["parent", "pr", "auto"]), "the base is always the pull request's"),
    dropped("branches", TEXTS, "a rule holds on every branch that the workflow runs on"),
    dropped("only_pulls", Flag, "on a push, a fixed floor is judged too, and the rest is skipped"),
    dropped("if_ci_failed", OUTCOME, TIMING),
    dropped("if_no_uploads", OUTCOME, ABSENT),
    dropped("measurement", Text, NO_EFFECT),
    dropped("disable_approx", Flag, NO_EFFECT),
    dropped("skip_if_assumes", Flag, NO_EFFECT),
    dropped("removed_code_behavior", Any, "deleting code never fails `max_drop`"),
];
const LIMITS: &[Key] = &[kept("target", Target), kept("threshold", Percent)];
const UPLOAD_BEHAVIOURS: &[Key] = &[
    dropped("carryforward_behavior", BEHAVIOUR, "a carried suite is judged like a fresh one"),
    dropped("flag_coverage_not_uploaded_behavior", BEHAVIOUR, ABSENT),
];
const PATHS: &[Key] = &[kept("paths", TEXTS)];
const OWN_STATUS: &[Key] = &[kept("flags", TEXTS), dropped("include_changes", Target, NO_EFFECT)];
const LISTED_STATUS: &[Key] =
    &[kept("name_prefix", Text), kept("type", Choice(&["project", "patch", "changes"]))];

const STATUSES: Shape =
    Switch(&Named(&Switch(&Fields(&[ANY_STATUS, LIMITS, UPLOAD_BEHAVIOURS, PATHS, OWN_STATUS]))));
const STATUS: &[Key] = &[
    kept("project", STATUSES),
    kept("patch", STATUSES),
    kept("changes", STATUSES),
    kept("default_rules", Fields(&[UPLOAD_BEHAVIOURS])),
    dropped("no_upload_behavior", Choice(&["pass", "fail"]), ABSENT),
];

const COVERAGE: &[Key] = &[
    dropped("precision", Count, DISPLAY),
    dropped("round", Choice(&["down", "up", "nearest"]), DISPLAY),
    dropped("range", Any, DISPLAY),
    dropped("notify", Any, "for chat and webhooks, use the action's outputs in a later step"),
    kept("status", Switch(&Fields(&[STATUS]))),
];

const PARSER: &[Key] = &[
    dropped("partials_as_hits", Flag, PRODUCER),
    dropped("enable_partials", Flag, PRODUCER),
    dropped("handle_missing_conditions", Flag, PRODUCER),
    dropped("include_full_missed_files", Flag, PRODUCER),
    dropped("branch_detection", Any, PRODUCER),
];

const ANY_FLAG: &[Key] = &[
    kept("carryforward", Flag),
    kept("paths", TEXTS),
    kept("ignore", TEXTS),
    dropped(
        "carryforward_mode",
        Choice(&["all", "labels"]),
        "a suite is carried whole or not at all",
    ),
    dropped("after_n_builds", Count, UPLOADS),
];
const OWN_FLAG: &[Key] = &[
    dropped(
        "joined",
        Flag,
        "every suite counts toward the totals; give a rule `suites` to leave one out",
    ),
    dropped("required", Flag, ABSENT),
    dropped("assume", Any, NO_EFFECT),
];
const MANAGED_FLAG: &[Key] = &[kept(
    "statuses",
    List(&Fields(&[ANY_STATUS, LIMITS, UPLOAD_BEHAVIOURS, PATHS, LISTED_STATUS])),
)];
const NAME: &[Key] = &[kept("name", Text)];
const FLAG_MANAGEMENT: &[Key] = &[
    kept("default_rules", Fields(&[ANY_FLAG, MANAGED_FLAG])),
    kept("individual_flags", List(&Fields(&[ANY_FLAG, MANAGED_FLAG, NAME]))),
];

const ANY_COMPONENT: &[Key] = &[
    kept("statuses", List(&Fields(&[ANY_STATUS, LIMITS, LISTED_STATUS]))),
    kept("flag_regexes", TEXTS),
    kept("paths", TEXTS),
];
const OWN_COMPONENT: &[Key] = &[kept("component_id", Text), kept("name", Text)];
const COMPONENT_MANAGEMENT: &[Key] = &[
    kept("default_rules", Fields(&[ANY_COMPONENT])),
    kept("individual_components", List(&Fields(&[ANY_COMPONENT, OWN_COMPONENT]))),
];

const COMMENT_KEYS: &[Key] = &[
    kept("require_changes", Any),
    dropped("layout", Text, COMMENT),
    dropped("behavior", Choice(&["default", "once", "new", "spammy"]), COMMENT),
    dropped("require_base", Flag, COMMENT),
    dropped("require_head", Flag, COMMENT),
    dropped("show_critical_paths", Flag, COMMENT),
    dropped("show_carryforward_flags", Flag, "carried suites are always named"),
    dropped("hide_comment_details", Flag, COMMENT),
    dropped("hide_project_coverage", Flag, COMMENT),
    dropped("branches", TEXTS, "set the action's `comment` from an expression"),
    dropped("paths", TEXTS, COMMENT),
    dropped("flags", TEXTS, COMMENT),
    dropped("after_n_builds", Count, UPLOADS),
    dropped("require_bundle_changes", Any, FEATURE),
    dropped("bundle_change_threshold", Any, FEATURE),
];

/// These may also stand under `coverage`.
const MOVABLE: &[Key] = &[
    kept("ignore", TEXTS),
    kept("fixes", TEXTS),
    kept("flags", Named(&Fields(&[ANY_FLAG, OWN_FLAG]))),
    kept("parsers", Named(&Fields(&[PARSER]))),
];

const TOP: &[Key] = &[
    kept("codecov", Fields(&[CODECOV])),
    kept("coverage", Fields(&[COVERAGE, MOVABLE])),
    kept("flag_management", Fields(&[FLAG_MANAGEMENT])),
    kept("component_management", Fields(&[COMPONENT_MANAGEMENT])),
    kept("comment", Switch(&Fields(&[COMMENT_KEYS]))),
    kept("github_checks", Switch(&Fields(&[&[kept("annotations", Flag)]]))),
    dropped("cli", Any, SERVICE),
    dropped("beta_groups", Any, SERVICE),
    dropped("slack_app", Any, FEATURE),
    dropped("profiling", Any, FEATURE),
    dropped("bundle_analysis", Any, FEATURE),
    dropped("test_analytics", Any, FEATURE),
    dropped("ai_pr_review", Any, FEATURE),
];

pub const FILE: Shape = Fields(&[TOP, MOVABLE]);
