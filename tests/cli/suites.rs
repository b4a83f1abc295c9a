//! `suites`: rules of their own, baselines, and the ways to weaken them.

use serde_json::{Value, json};

use crate::patch::source;
use crate::support::*;

const KINDS: &str = "suites: {unit: {reports: unit.info}, it: {reports: it.info}}\n";

/// Unit tests run the first half of `a.c`; integration tests all of it, and `b.c`.
fn project(policy: &str) -> Project {
    let project = Project::with(&[("a.c", &source(1..=10)), ("b.c", &source(11..=14))]);
    project.write(".gitignore", "*.info\n");
    project.write(".covkeeper.yml", policy);
    project.write("unit.info", ratio("a.c", 5, 10));
    project.write("it.info", ratio("a.c", 10, 10) + &ratio("b.c", 4, 4));
    project.commit();
    project
}

fn check(project: &Project, arguments: &[&str]) -> Value {
    let run = project.run(&[&["check", "--format", "json"], arguments].concat());
    assert!(run.code < 2, "{}", run.stderr);
    run.json()
}

#[test]
fn each_rule_is_judged_on_the_suites_that_it_names() {
    let project = project(&format!(
        "{KINDS}rules: [{{name: u, suites: unit, lines: 60}}, {{name: all, lines: 100}}, {{name: i, suites: [it], lines: 100}}]"
    ));
    let verdict = check(&project, &[]);
    let rules = verdict["rules"].as_array().unwrap().iter();
    let rules =
        Vec::from_iter(rules.map(|rule| format!("{} {}", rule["name"], figures(&rule["metrics"]))));
    assert_eq!(rules, [r#""u" lines 5/10"#, r#""all" lines 14/14"#, r#""i" lines 14/14"#]);
    assert_eq!(each(&verdict["findings"], "rule"), ["u"]);
    let head = project.git(&["rev-parse", "HEAD"]);
    assert_eq!(verdict["suites"][0], json!({"name": "unit", "status": "fresh", "commit": head}));
}

#[test]
fn a_waiver_that_one_suites_rule_uses_is_not_unused() {
    let project = project(&format!(
        "{KINDS}rules: [{{suites: unit, per: file, lines: 60}}, {{lines: 1}}]\nwaivers: [{{path: a.c, reason: r}}]"
    ));
    assert_eq!(each(&check(&project, &[])["findings"], "severity"), ["waived"]);
}

#[test]
fn a_named_report_belongs_to_the_suite_that_matches_it() {
    let project = project(&format!("{KINDS}rules: [{{suites: unit, lines: 60}}]"));
    project.write("other.info", ratio("a.c", 10, 10));
    let verdict = check(&project, &["./unit.info", "it.info", "other.info"]);
    assert_eq!(figures(&verdict["rules"][0]["metrics"]), "lines 5/10");
    project
        .run(&["check", "unit.info"])
        .exits(2)
        .says("the suite `it` has no report for `it.info`");
    assert_eq!(figures(&project.summary(&["unit.info"])["totals"]), "lines 5/10");
}

#[test]
fn mistakes_in_suites_are_named() {
    for (policy, message) in [
        (
            "suites: {unit: {reports: a}}\nrules: [{suites: units, lines: 1}]",
            "did you mean `unit`?",
        ),
        ("suites: {unit: {carry: true}}", "names no report"),
        ("suites: {'a b': {reports: a}}", "can't be a suite's name"),
        (
            "suites: {a: {reports: '*.info'}, b: {reports: it.info}}\nrules: [{lines: 1}]",
            "belongs to both `a` and `b`",
        ),
    ] {
        project(policy).run(&["check"]).exits(2).says(message);
    }
}

#[test]
fn a_loss_in_one_suite_shows_although_another_still_runs_the_line() {
    let project = project(&format!(
        "{KINDS}rules: [{{name: u, suites: unit, lines: {{max_lost: 0}}}}, {{lines: {{max_lost: 0}}}}]"
    ));
    project.run(&["baseline", "save"]).exits(0);
    assert_eq!(findings(&check(&project, &["--base", "HEAD"])), NONE);
    project.write("unit.info", ratio("a.c", 4, 10));
    let verdict = check(&project, &["--base", "HEAD"]);
    assert_eq!(
        (findings(&verdict), each(&verdict["findings"], "rule")),
        (vec!["coverage-lost".to_owned()], vec!["u".to_owned()])
    );
}

#[test]
fn a_baseline_from_before_the_suites_serves_where_only_one_measures_a_file() {
    let project = project("reports: [unit.info, it.info]\nrules: [{lines: 1}]");
    project.run(&["baseline", "save"]).exits(0);
    let rules = "rules: [{name: u, suites: unit, lines: {max_lost: 0}}, {name: i, suites: it, lines: {max_lost: 0}}, {name: all, lines: {max_lost: 0}}]";
    project.write(".covkeeper.yml", format!("{KINDS}{rules}\nwaivers: []"));
    project.write("it.info", ratio("a.c", 10, 10) + &ratio("b.c", 3, 4));
    let verdict = check(&project, &["--base", "HEAD"]);
    let mut found = verdict["findings"].as_array().unwrap().clone();
    found.retain(|finding| finding["code"] != "policy-weakened");
    let found = Vec::from_iter(found.iter().map(|own| format!("{} {}", own["rule"], own["code"])));
    assert_eq!(
        found,
        [r#""i" "coverage-lost""#, r#""all" "coverage-lost""#, r#""u" "baseline-missing""#]
    );
}

/// A key, a policy, and a policy that is looser in that key.
pub const LOOSER: [(&str, &str, &str); 8] = [
    (
        "suites.carry",
        "suites: {u: {reports: unit.info}}",
        "suites: {u: {reports: unit.info, carry: true}}",
    ),
    (
        "suites.inputs",
        "suites: {u: {reports: unit.info}}",
        "suites: {u: {reports: unit.info, inputs: a.c}}",
    ),
    (
        "suites.reports.path",
        "suites: {u: {reports: [unit.info, it.info]}}",
        "suites: {u: {reports: unit.info}}",
    ),
    (
        "suites.reports.root",
        "suites: {u: {reports: unit.info}}",
        "suites: {u: {reports: {path: unit.info, root: .}}}",
    ),
    (
        "suites.reports.remap",
        "suites: {u: {reports: unit.info}}",
        "suites: {u: {reports: {path: unit.info, remap: {/b/: ''}}}}",
    ),
    (
        "rules.suites",
        "KINDS rules: [{name: r, suites: unit, lines: 1}]",
        "KINDS rules: [{name: r, lines: 1}]",
    ),
    (
        "rules.suites",
        "KINDS rules: [{name: r, lines: 1}]",
        "KINDS rules: [{name: r, suites: unit, lines: 1}]",
    ),
    (
        "suites.reports.path",
        "reports: it.info\nsuites: {u: {reports: unit.info}}\nrules: [{suites: u, lines: 1}]",
        "suites: {u: {reports: [unit.info, it.info]}}\nrules: [{suites: u, lines: 1}]",
    ),
];

fn weakenings(before: &str, after: &str) -> Vec<String> {
    let project = project(&before.replace("KINDS ", KINDS));
    project.write(".covkeeper.yml", after.replace("KINDS ", KINDS));
    each(&check(&project, &["--base", "HEAD", "--min", "lines=1"])["findings"], "message")
}

#[test]
fn loosening_a_suite_is_reported() {
    for (key, strict, loose) in LOOSER {
        assert_eq!(weakenings(strict, loose).len(), 1, "{key}: {loose}");
    }
}

#[test]
fn tightening_renaming_or_introducing_a_suite_is_not() {
    for (before, after) in [
        (LOOSER[0].2, LOOSER[0].1),
        (LOOSER[1].2, LOOSER[1].1),
        ("reports: [unit.info, it.info]", "KINDS "),
        (
            "suites: {u: {reports: unit.info, carry: true}}\nrules: [{name: r, suites: u, lines: 1}]",
            "suites: {v: {reports: unit.info, carry: true}}\nrules: [{name: r, suites: v, lines: 1}]",
        ),
    ] {
        assert_eq!(weakenings(before, after), NONE, "{after}");
    }
}
