//! `min: base`: new code is held to the baseline's percentage.

use serde_json::Value;

use crate::patch::source;
use crate::support::*;

/// The base has `src` at 2/3 and `lib` at 1/7. The change adds `path`, with `covered` of 6 lines run.
fn changed(path: &str, covered: u32) -> Project {
    let old = [ratio("src/a.c", 2, 3), ratio("lib/b.c", 1, 7)].concat();
    let project = Project::with(&[(".gitignore", "*.info\n.covkeeper.yml\n"), ("c.info", &old)]);
    project.write("src/a.c", source(0..3));
    project.write("lib/b.c", source(10..17));
    project.commit();
    project.run(&["baseline", "save", "c.info"]).exits(0);
    project.write(path, source(20..26));
    project.write("c.info", old + &ratio(path, covered, 6));
    project.commit();
    project
}

fn judged(project: &Project, policy: &str) -> Value {
    project.judge(policy, &["c.info", "--base", "HEAD~1"])
}

#[test]
fn the_floor_is_the_baselines_exact_figure_for_the_rules_files_less_the_slack() {
    let rule = |limit| format!("rules: [{{paths: src, per: file, patch: {{lines: {limit}}}}}]");
    assert_eq!(findings(&judged(&changed("src/new.c", 4), &rule("base"))), NONE);
    let project = changed("src/new.c", 3);
    for (limit, needed) in [
        ("base", vec!["1"]),
        ("{min: base, slack: 16.66}", vec!["1"]),
        ("{min: base, slack: 16.67}", vec![]),
        ("{min: base, grace: 3}", vec![]),
    ] {
        assert_eq!(each(&judged(&project, &rule(limit))["findings"], "needed"), needed, "{limit}");
    }
    assert_eq!(findings(&judged(&project, "patch: {lines: base}")), NONE);
    let finding = &judged(&project, &rule("{min: base, slack: 5}"))["findings"][0];
    assert_eq!(finding["limit"], 61.66);
    assert_eq!(
        finding["cause"],
        "changed code in `src/new.c`: lines at 50.0% (3/6), below 61.66%, which is the base's 66.6% (2/3) less 5 points"
    );
}

#[test]
fn a_rule_for_all_new_code_takes_the_whole_baselines_figure() {
    let verdict = judged(&changed("web/new.c", 1), "rules: [{paths: web, patch: {lines: base}}]");
    assert_eq!(each(&verdict["findings"], "limit"), ["30"]);
}

#[test]
fn without_the_baseline_or_its_part_the_finding_is_baseline_missing() {
    let project = changed("src/new.c", 0);
    let policy = "rules: [{paths: src, patch: {lines: base}}]\nbaseline: {missing: error}";
    project.write("lib.info", ratio("lib/b.c", 1, 7));
    project.write("functions.info", "SF:src/a.c\nFN:1,f\nFNDA:1,f\nend_of_record\n");
    for more in
        [["--baseline-id", "other"], ["--baseline", "lib.info"], ["--baseline", "functions.info"]]
    {
        let verdict = project.judge(policy, &[&["c.info", "--base", "HEAD~1"], &more[..]].concat());
        assert_eq!(findings(&verdict), ["baseline-missing"], "{more:?}");
        assert_eq!(verdict["passed"], false);
    }
    assert_eq!(findings(&project.judge(policy, &["c.info"])), NONE, "there is no change to judge");
    project.git(&["remote", "add", "origin", "../gone.git"]);
    project.run(&["check", "c.info", "--base", "HEAD~1", "--baseline-id", "other"]).exits(2);
}

#[test]
fn a_change_with_no_new_code_for_the_rule_needs_no_baseline() {
    let project = changed("lib/new.c", 0);
    project.write("lib.info", ratio("lib/b.c", 1, 7));
    project.write("functions.info", "SF:src/a.c\nFN:1,f\nFNDA:1,f\nend_of_record\n");
    let judged = |limits: &str, more: [&str; 2]| {
        let policy = format!("rules: [{{paths: src, {limits}}}]\nbaseline: {{missing: error}}");
        findings(&project.judge(&policy, &[&["c.info", "--base", "HEAD~1"], &more[..]].concat()))
    };
    let none_stored = ["--baseline-id", "other"];
    for more in [none_stored, ["--baseline", "lib.info"], ["--baseline", "functions.info"]] {
        assert_eq!(judged("patch: {lines: base}", more), NONE, "{more:?}");
        assert_eq!(
            judged("patch: {lines: base}, lines: {max_drop: 0}", more),
            ["baseline-missing"]
        );
    }
    project.write("src/unbuilt.c", "int next(int a) {\n  return a + 1;\n}\n");
    project.git(&["add", "src/unbuilt.c"]);
    let strict = "patch: {lines: base, unmeasured: error}";
    assert_eq!(judged(strict, none_stored), ["file-not-measured src/unbuilt.c"]);
}

#[test]
fn untested_new_code_fails_against_a_stale_baseline_too() {
    let project = changed("src/new.c", 0);
    project.git(&["reset", "-q", "HEAD~1"]);
    project.write("build.sh", "make\n");
    project.git(&["add", "build.sh"]);
    project.git(&["commit", "-qm", "Another's change"]);
    project.commit();
    let verdict = judged(&project, "patch: {lines: base}");
    assert_eq!(verdict["baseline"]["distance"], 1);
    assert_eq!(each(&verdict["findings"], "severity"), ["error"]);
}

#[test]
fn explain_shows_it_and_ratchet_leaves_it_alone() {
    let project = changed("src/new.c", 6);
    let policy =
        |floor| format!("rules: [{{lines: {floor}, patch: {{lines: {{min: base, slack: 1}}}}}}]");
    project.write(".covkeeper.yml", policy(1) + "\nreports: c.info");
    project
        .run(&["explain", "src/a.c"])
        .exits(0)
        .prints("new lines at least the base's less 1 point");
    project.run(&["ratchet"]).exits(0);
    assert_eq!(project.read(".covkeeper.yml"), policy(55) + "\nreports: c.info");
}

#[test]
fn base_and_slack_are_refused_where_they_would_do_nothing() {
    for (policy, message) in [
        ("rules: [{lines: {min: base}}]", "write `max_drop: 0`"),
        ("rules: [{require: [{function: f, lines: base}]}]", "only under `patch`"),
        ("patch: {lines: {min: 80, slack: 5}}", "`slack` needs `min: base`"),
        ("patch: {lines: {min: base, slack: -1}}", "not a percentage"),
    ] {
        Project::with(&[(".covkeeper.yml", policy)]).run(&["validate"]).exits(2).says(message);
    }
}
