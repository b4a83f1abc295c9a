//! `code-not-measured` and `file-not-measured`, where the source says what a report should hold.

use serde_json::Value;

use crate::source::{PATCH, changed, measured, verdict};
use crate::support::*;

const STRICT: &str = "patch: {lines: 100, unmeasured: error}\n";
const OLD: &str = "int fee(int n) {\n  log(n);\n  return n;\n}\n";
const UNDER_IFDEF: &str = "\
int fee(int n) {
  log(n);
#ifdef _WIN32
  widen(n);
  flush();
#endif
  return n;
}
";

fn without_windows() -> String {
    measured("a.cpp", &[1, 2, 7], &[])
}

fn ifdef_added(policy: &str) -> Project {
    changed(policy, &[("a.cpp", OLD)], &[("a.cpp", UNDER_IFDEF)])
}

fn severities(verdict: &Value) -> Vec<String> {
    each(&verdict["findings"], "severity")
}

#[test]
fn new_code_under_a_false_ifdef_is_named_with_its_cause() {
    let project = ifdef_added(STRICT);
    let verdict = verdict(&project, &without_windows());
    assert_eq!(findings(&verdict), ["code-not-measured a.cpp"]);
    assert_eq!(verdict["findings"][0]["line"], 4);
    project.run(&["check", "c.info", "--base", "HEAD"]).exits(1).prints("`#ifdef _WIN32`");
}

#[test]
fn the_report_of_a_build_that_compiles_it_is_enough() {
    let reports = without_windows() + &measured("a.cpp", &[1, 2, 4, 5, 7], &[]);
    assert_eq!(findings(&verdict(&ifdef_added(STRICT), &reports)), NONE);
}

#[test]
fn a_template_that_is_never_instantiated_is_named() {
    let new = format!("{OLD}template <class T>\nT twice(T n) {{\n  return n + n;\n}}\n");
    let project = changed(STRICT, &[("a.cpp", OLD)], &[("a.cpp", &new)]);
    let unused = verdict(&project, &measured("a.cpp", &[1, 2, 3], &[]));
    assert_eq!(findings(&unused), ["code-not-measured twice"]);
    assert!(each(&unused["findings"], "message")[0].contains("the template `twice`"));
    assert_eq!(findings(&verdict(&project, &measured("a.cpp", &[1, 2, 3, 6, 7], &[]))), NONE);
}

#[test]
fn its_level_follows_unmeasured_under_patch_and_is_ignore_in_a_rule() {
    for (policy, expected) in [
        (PATCH, "warning"),
        (STRICT, "error"),
        ("patch: {lines: 100, unmeasured: ignore}", ""),
        ("patch: {lines: 100, unmeasured: error, unmeasured_code: ignore}", ""),
        ("patch: {lines: 100, unmeasured: ignore, unmeasured_code: error}", "error"),
        ("rules: [{lines: 1, unmeasured: error}]", ""),
        ("rules: [{lines: 1, unmeasured_code: warning}]", "warning"),
    ] {
        let verdict = verdict(&ifdef_added(policy), &without_windows());
        assert_eq!(severities(&verdict).concat(), expected, "{policy}");
        assert_eq!(verdict["passed"], expected != "error");
    }
}

#[test]
fn a_patch_answers_for_new_code_and_a_rule_for_all_under_its_paths() {
    let reformatted = UNDER_IFDEF.replace("  ", "\t");
    for (policy, expected) in [
        (STRICT, ""),
        ("rules: [{unmeasured_code: error}]", "code-not-measured a.cpp"),
        ("rules: [{paths: b.cpp, unmeasured_code: error}]", ""),
    ] {
        let before = [("a.cpp", UNDER_IFDEF), ("b.cpp", OLD)];
        let project = changed(policy, &before, &[("a.cpp", &reformatted)]);
        let report = without_windows() + &measured("b.cpp", &[1, 2, 3], &[]);
        assert_eq!(findings(&verdict(&project, &report)).concat(), expected, "{policy}");
    }
}

#[test]
fn code_under_a_marker_is_omitted_on_purpose() {
    let marked = UNDER_IFDEF
        .replace("_WIN32", "_WIN32 // LCOV_EXCL_START")
        .replace("#endif", "#endif // LCOV_EXCL_STOP");
    let project =
        changed(STRICT, &[("a.cpp", &marked.replace("flush", "drain"))], &[("a.cpp", &marked)]);
    assert_eq!(findings(&verdict(&project, &without_windows())), NONE);
}

#[test]
fn a_waiver_shields_unmeasured_code() {
    let waiver = "waivers: [{code: code-not-measured, path: a.cpp, reason: No Windows runner}]";
    let verdict = verdict(&ifdef_added(&format!("{STRICT}{waiver}")), &without_windows());
    assert_eq!(findings(&verdict), ["code-not-measured a.cpp"]);
    assert_eq!(severities(&verdict), ["waived"]);
    assert_eq!(verdict["passed"], true);
}

/// The findings when `path` is added beside `a.cpp`, and the report has these records too.
fn with_file(path: &str, text: &str, records: &str) -> Vec<String> {
    let project = changed(STRICT, &[("a.cpp", OLD)], &[(path, text)]);
    findings(&verdict(&project, &(measured("a.cpp", &[1, 2, 3], &[]) + records)))
}

#[test]
fn a_file_is_expected_in_a_report_by_its_language_and_not_its_extension() {
    for path in ["b.cc", "b.h", "b.c"] {
        assert_eq!(with_file(path, OLD, ""), [format!("file-not-measured {path}")]);
    }
    assert_eq!(with_file("b.py", "run()\n", ""), NONE);
}

#[test]
fn tests_and_files_of_declarations_are_not_expected() {
    assert_eq!(with_file("fee_test.cpp", OLD, ""), NONE);
    assert_eq!(with_file("tests/fee.cpp", OLD, ""), NONE);
    assert_eq!(with_file("b.cpp", "#include <a.h>\nstruct A { int n; };\nint f(A);\n", ""), NONE);
}

#[test]
fn a_record_without_lines_is_no_measurement_of_a_file_with_code() {
    let empty = "SF:b.cpp\nLF:0\nLH:0\nend_of_record\n";
    assert_eq!(with_file("b.cpp", OLD, empty), ["file-not-measured b.cpp"]);
    assert_eq!(with_file("b.cpp", "int f(int);\n", empty), NONE);
}

#[test]
fn an_unmeasured_file_that_is_only_reformatted_is_no_concern_of_the_patch() {
    let before = [("a.cpp", OLD), ("b.cpp", OLD)];
    let project = changed(STRICT, &before, &[("b.cpp", &OLD.replace("  ", "\t"))]);
    assert_eq!(findings(&verdict(&project, &measured("a.cpp", &[1, 2, 3], &[]))), NONE);
}

#[test]
fn scripts_are_one_language_and_a_tools_script_is_not_the_product() {
    let measured = ["web/src/a.js", "api/a.py", "core/src/lib.rs"];
    let project = Project::with(&[
        ("c.info", &measured.map(|path| ratio(path, 1, 1)).concat()),
        ("web/package.json", "{}"),
        ("api/pyproject.toml", ""),
        ("core/Cargo.toml", ""),
    ]);
    measured.iter().for_each(|path| project.write(path, "run(1)\n"));
    project.commit();
    let tools = "eslint.config.js web/vite.config.mts web/.prettierrc.cjs web/karma.conf.js \
        web/gulpfile.js api/noxfile.py core/build.rs";
    let product = [
        "api/shop/setup.py",
        "core/src/build.rs",
        "web/config.js",
        "web/src/app.config.ts",
        "web/src/b.tsx",
    ];
    for path in tools.split_whitespace().chain(product) {
        project
            .write(path, if path.ends_with(".rs") { "fn main() { run(); }\n" } else { "run(1)\n" });
    }
    project.git(&["add", "."]);
    let expected = product.map(|path| format!("file-not-measured {path}"));
    for policy in ["patch: {lines: 80, unmeasured: error}", "rules: [{unmeasured: error}]"] {
        let verdict = project.judge(policy, &["c.info", "--base", "HEAD"]);
        assert_eq!(findings(&verdict), expected, "{policy}");
    }
}
