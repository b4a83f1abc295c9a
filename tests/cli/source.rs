//! New code by tokens, and old code followed through a refactoring.

use serde_json::{Value, json};

use crate::support::*;

pub const PATCH: &str = "patch: {lines: 100}\n";
const NO_LOSS: &str = "rules: [{lines: {max_lost: 0}}]\n";

/// `before` is committed with the policy, and `after` is written over it.
pub fn changed(policy: &str, before: &[(&str, &str)], after: &[(&str, &str)]) -> Project {
    let project = Project::with(before);
    project.write(".covkeeper.yml", policy);
    project.write(".gitignore", "*.info\n");
    project.commit();
    after.iter().for_each(|(path, text)| project.write(path, text));
    project
}

/// An LCOV section of the lines that ran and those that didn't.
pub fn measured(path: &str, ran: &[u32], missed: &[u32]) -> String {
    let with_hits = |lines: &[u32], hits| Vec::from_iter(lines.iter().map(|&line| (line, hits)));
    let mut lines = [with_hits(ran, 1), with_hits(missed, 0)].concat();
    lines.sort_unstable();
    section(path, &lines)
}

pub fn verdict(project: &Project, report: &str) -> Value {
    verdict_with(project, report, &["--base", "HEAD"])
}

fn verdict_with(project: &Project, report: &str, arguments: &[&str]) -> Value {
    project.write("c.info", report);
    project.judge(&project.read(".covkeeper.yml"), &[&["c.info"], arguments].concat())
}

/// The patch's covered and total lines.
fn patch(verdict: &Value) -> [u64; 2] {
    ["covered", "total"].map(|count| verdict["patch"]["lines"][count].as_u64().unwrap_or(0))
}

fn lines(path: &str, function: &str, first: u32, last: u32) -> Value {
    json!([{"path": path, "line": first, "end": last, "function": function}])
}

const TIGHT: &str = "int fee(int n) {\n  if (n > 9) return 0;\n  return scale(n,2);\n}\n";
const LOOSE: &str = "\
int fee(int n)
{
    if (n > 9)
        return 0;
    return scale(n, 2);
}
";

#[test]
fn a_reformat_of_untested_code_passes_and_is_said_to_be_set_aside() {
    let project = changed(PATCH, &[("a.c", TIGHT)], &[("a.c", LOOSE)]);
    let verdict = verdict(&project, &measured("a.c", &[], &[1, 3, 4, 5]));
    assert_eq!((patch(&verdict), findings(&verdict)), ([0, 0], vec![]));
    assert_eq!((&verdict["refactored"], verdict.get("moved")), (&json!(5), None));
    for format in ["text", "markdown"] {
        project
            .run(&["check", "c.info", "--base", "HEAD", "--format", format])
            .exits(0)
            .prints("5 lines reformatted, moved or renamed, and not counted as new.");
    }
}

#[test]
fn one_token_changed_within_a_reformat_is_judged_however_the_diff_is_aligned() {
    let edited = LOOSE.replace('2', "3");
    let project = changed(PATCH, &[("a.c", TIGHT)], &[("a.c", &edited)]);
    let signed = |sign, text: &str| String::from_iter(text.lines().map(|l| format!("{sign}{l}\n")));
    let whole =
        ["--- a/a.c\n+++ b/a.c\n@@ -1,4 +1,6 @@\n", &signed('-', TIGHT), &signed('+', &edited)];
    project.write("../whole.diff", whole.concat());
    project.write("../minimal.diff", project.git(&["diff", "--minimal", "-U0"]) + "\n");
    for change in [["--base", "HEAD"], ["--diff", "../whole.diff"], ["--diff", "../minimal.diff"]] {
        let verdict = verdict_with(&project, &measured("a.c", &[], &[1, 3, 4, 5]), &change);
        assert_eq!((patch(&verdict), &verdict["uncovered"]), ([0, 1], &lines("a.c", "fee", 5, 5)));
        assert_eq!(findings(&verdict), ["below-threshold"]);
    }
}

#[test]
fn line_ends_make_no_difference() {
    let edited = LOOSE.replace('2', "3");
    for (old_end, new_end) in [("\r\n", "\r\n"), ("\n", "\r\n"), ("\r\n", "\n")] {
        let (old, new) = (TIGHT.replace('\n', old_end), edited.replace('\n', new_end));
        let project = changed(PATCH, &[("a.c", &old)], &[("a.c", &new)]);
        let verdict = verdict(&project, &measured("a.c", &[], &[1, 3, 4, 5]));
        assert_eq!(verdict["uncovered"], lines("a.c", "fee", 5, 5), "{old_end:?} to {new_end:?}");
    }
}

#[test]
fn without_the_sources_every_changed_line_counts() {
    let project = changed(PATCH, &[("a.c", TIGHT)], &[("a.c", LOOSE)]);
    let reports_only = Project::with(&[(".covkeeper.yml", PATCH)]);
    reports_only.write("change.diff", project.git(&["diff"]) + "\n");
    let report = measured("a.c", &[1, 3], &[4, 5]);
    let verdict = verdict_with(&reports_only, &report, &["--diff", "change.diff"]);
    assert_eq!(
        (patch(&verdict), &verdict["uncovered"]),
        ([2, 4], &json!([{"path": "a.c", "line": 4, "end": 5}]))
    );
    assert_eq!(verdict.get("refactored"), None);
}

#[test]
fn braces_and_comments_never_count_although_the_report_lists_them() {
    let old = "package a\n\nfunc f() {\n\tg()\n}\n";
    let new = old.replace("g()", "g()\n\tif h() {\n\t\t// Why.\n\t\ti()\n\t}");
    let project = changed(PATCH, &[("a.go", old)], &[("a.go", &new)]);
    let verdict = verdict(&project, &measured("a.go", &[3, 4, 5], &[6, 7, 8]));
    assert_eq!((patch(&verdict), &verdict["uncovered"]), ([1, 2], &lines("a.go", "f", 7, 7)));
}

#[test]
fn a_line_that_the_report_omits_counts_as_its_statement() {
    let old = "def fee(n):\n    return scale(\n        n,\n        2,\n    )\n";
    let project = changed(PATCH, &[("a.py", old)], &[("a.py", &old.replace('2', "3"))]);
    let missed = verdict(&project, &measured("a.py", &[1], &[2]));
    assert_eq!((patch(&missed), &missed["uncovered"]), ([0, 1], &lines("a.py", "fee", 2, 2)));
    assert_eq!(patch(&verdict(&project, &measured("a.py", &[1, 2], &[]))), [1, 1]);
}

#[test]
fn an_omitted_line_of_a_nested_body_does_not_count_as_its_header() {
    let old = "def fee(n):\n    if n:\n        log(2)  # pragma: no cover\n";
    let project = changed(PATCH, &[("a.py", old)], &[("a.py", &old.replace('2', "3"))]);
    assert_eq!(patch(&verdict(&project, &measured("a.py", &[1], &[2]))), [0, 0]);
}

const TAX: &str = "int tax(int n) {\n  return n / 5;\n}\n";

#[test]
fn code_moved_in_is_new_only_if_it_comes_from_an_excluded_path() {
    let (policy, both) = (format!("{PATCH}exclude: [vendor]"), [TIGHT, TAX].concat());
    let other = "int other(void) {\n  return 7;\n}\n";
    for (origin, expected) in [("src/b.c", [0, 0]), ("vendor/b.c", [0, 2])] {
        let before = [("a.c", TIGHT), (origin, &[other, TAX].concat())];
        let project = changed(&policy, &before, &[("a.c", &both), (origin, other)]);
        let report = measured("a.c", &[1, 2, 3], &[5, 6]) + &measured(origin, &[1, 2], &[]);
        assert_eq!(patch(&verdict(&project, &report)), expected, "{origin}");
    }
}

#[test]
fn a_file_renamed_out_of_an_excluded_path_is_new() {
    let project = changed(&format!("{PATCH}exclude: [vendor]"), &[("vendor/b.c", TAX)], &[]);
    project.git(&["mv", "vendor/b.c", "b.c"]);
    assert_eq!(patch(&verdict(&project, &measured("b.c", &[], &[1, 2]))), [0, 2]);
}

/// The lines that ran in `baseline` and don't in `report`.
fn lost(project: &Project, baseline: &str, report: &str) -> Value {
    project.write("old.info", baseline);
    let verdict = verdict_with(project, report, &["--base", "HEAD", "--baseline", "old.info"]);
    let lost = verdict.get("lost").cloned().unwrap_or(json!([]));
    let expected: &[&str] = if lost == json!([]) { &[] } else { &["coverage-lost"] };
    assert_eq!(each(&verdict["findings"], "code"), expected);
    lost
}

#[test]
fn a_reformatted_line_that_stops_running_is_lost() {
    let project = changed(NO_LOSS, &[("a.c", TIGHT)], &[("a.c", LOOSE)]);
    let baseline = measured("a.c", &[1, 2, 3], &[]);
    assert_eq!(lost(&project, &baseline, &measured("a.c", &[1, 3, 4, 5], &[])), json!([]));
    assert_eq!(
        lost(&project, &baseline, &measured("a.c", &[1, 3, 4], &[5])),
        lines("a.c", "fee", 5, 5)
    );
}

#[test]
fn a_split_line_is_lost_only_if_none_of_its_parts_runs() {
    let project = changed(NO_LOSS, &[("a.c", TIGHT)], &[("a.c", LOOSE)]);
    let baseline = measured("a.c", &[1, 2], &[3]);
    assert_eq!(lost(&project, &baseline, &measured("a.c", &[1, 3], &[4, 5])), json!([]));
    assert_eq!(lost(&project, &baseline, &measured("a.c", &[1, 4], &[3, 5])), json!([]));
    assert_eq!(
        lost(&project, &baseline, &measured("a.c", &[1], &[3, 4, 5])),
        lines("a.c", "fee", 3, 3)
    );
}

#[test]
fn a_function_that_moves_to_another_file_and_stops_running_is_lost_there() {
    let project =
        changed(NO_LOSS, &[("a.c", &[TIGHT, TAX].concat())], &[("a.c", TIGHT), ("b.c", TAX)]);
    let (baseline, stayed) =
        (measured("a.c", &[1, 2, 3, 5, 6], &[]), measured("a.c", &[1, 2, 3], &[]));
    let report = |ran: &[u32], missed: &[u32]| stayed.clone() + &measured("b.c", ran, missed);
    assert_eq!(lost(&project, &baseline, &report(&[1, 2], &[])), json!([]));
    assert_eq!(lost(&project, &baseline, &report(&[], &[1, 2])), lines("b.c", "tax", 1, 2));
}

#[test]
fn a_file_past_a_limit_is_judged_by_its_lines_with_a_warning() {
    let large = format!("// {}\n", "x".repeat(2 << 20));
    let deep = format!("g({}1{});\n", "[".repeat(2000), "]".repeat(2000));
    for (rest, cause) in [(large, "is larger than 2 MiB"), (deep, "is nested too deeply")] {
        let (old, new) = (format!("f(1,2);\n{rest}"), format!("f(1, 2);\n{rest}"));
        let project = changed(PATCH, &[("a.js", &old)], &[("a.js", &new)]);
        let verdict = verdict(&project, &measured("a.js", &[], &[1]));
        assert_eq!(patch(&verdict), [0, 1]);
        assert_eq!(each(&verdict["warnings"], "code"), ["source-not-parsed"]);
        assert!(each(&verdict["warnings"], "message")[0].starts_with(&format!("`a.js` {cause}")));
    }
}
