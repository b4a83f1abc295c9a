//! `exclude.tests`, `trivial`, `lines` and `branches`; the baseline; and the count of what went.

use serde_json::json;

use crate::markers::lines_left;
use crate::source::{changed, measured, verdict};
use crate::support::*;

#[test]
fn a_trivial_line_has_only_braces_semicolons_and_comments() {
    for (path, text, left) in [
        ("a.c", "f() {\n};\n\n} // f\n/* a\nb */ }\n} else {\n/* a */ b();", &[1, 7, 8][..]),
        ("a.rs", "fn f() {\n// a\ng(\"\n// b\");\n}", &[1, 3, 4]),
        ("a.js", "f('/*', () => {\ng();\n});\n/** a\n * b */", &[1, 2, 3]),
        ("a.rb", "# a\nf { |b|\n}", &[2]),
    ] {
        assert_eq!(lines_left("exclude: {trivial: true}", path, text), left, "{text}");
    }
}

#[test]
fn only_items_that_no_other_build_has_are_rust_tests() {
    for (attribute, left) in [
        ("cfg(test)", &[1, 5][..]),
        ("cfg(all(unix, test))", &[1, 5]),
        ("tokio::test(start_paused = true)", &[1, 5]),
        ("cfg(not(test))", &[1, 2, 3, 4, 5]),
        ("cfg(any(test, unix))", &[1, 2, 3, 4, 5]),
        ("cfg(all(unix, not(test)))", &[1, 2, 3, 4, 5]),
        ("cfg_attr(test, inline)", &[1, 2, 3, 4, 5]),
    ] {
        let text = format!("#[{attribute}]\nfn f() {{\ng(\"}}\");\n}}\nfn h() {{}}");
        assert_eq!(lines_left("exclude: {tests: true}", "src/a.rs", &text), left, "{attribute}");
    }
}

#[test]
fn a_rust_module_that_only_tests_declare_goes_with_its_children() {
    let library = "#[cfg(test)]\nmod checks;\nmod cart;\n#[cfg(test)] pub mod fakes;\n";
    let binary = "#[cfg(test)]\nmod cart;\n";
    let paths =
        ["src/cart.rs", "src/checks/deep.rs", "src/checks/mod.rs", "src/fakes.rs", "tests/a.rs"];
    let report: String = paths.iter().map(|path| ratio(path, 1, 1)).collect();
    let project =
        Project::with(&[("src/lib.rs", library), ("src/main.rs", binary), ("c.info", &report)]);
    project.write(".covkeeper.yml", "exclude: {tests: true}");
    project.touch(&paths);
    let summary = project.summary(&["c.info"]);
    assert_eq!(each(&summary["files"], "path"), ["src/cart.rs"]);
    assert_eq!(summary["excluded"]["tests"]["files"], 4);
    project.write("src/fakes.rs", "fn fake() { run(); }");
    let verdict =
        project.judge("{exclude: {tests: true}, rules: [{unmeasured: error}]}", &["c.info"]);
    assert_eq!(findings(&verdict), NONE);
}

#[test]
fn renaming_product_code_to_a_tests_name_weakens_the_policy() {
    let files = [("fee.c", FEE), ("main.c", "int main() {}\n"), ("notes.txt", "Notes\n")];
    let project = changed("{exclude: {tests: true}, patch: {lines: 0}}", &files, &[]);
    project.git(&["mv", "fee.c", "fee_test.c"]);
    project.git(&["mv", "notes.txt", "notes_test.txt"]);
    assert_eq!(
        findings(&verdict(&project, &measured("main.c", &[1], &[]))),
        ["policy-weakened fee_test.c"]
    );
}

const FEE: &str = "\
int fee(int n) {
  assert(n > 0);
  if (n > 9) UNREACHABLE();
  log(n); // covkeeper: ignore -- only when tracing
  return n;
}
";
const ALL: &str = r"
exclude:
  paths: vendor
  tests: true
  markers: true
  trivial: true
  lines: ['\bUNREACHABLE\(']
  branches: ['^\s*assert\(']
";

fn shop() -> Project {
    let fee = "SF:fee.c\nDA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\nDA:5,1\nDA:6,1\n\
        BRDA:2,0,0,1\nBRDA:2,0,1,0\nBRDA:3,0,0,0\nBRDA:3,0,1,1\nend_of_record\n";
    let report = [fee, &ratio("vendor/z.c", 1, 7), &ratio("tests/fee.c", 5, 5)].concat();
    let project = Project::with(&[("fee.c", FEE), ("c.info", &report)]);
    project.touch(&["vendor/z.c", "tests/fee.c"]);
    project.write(".covkeeper.yml", format!("{ALL}rules: [{{lines: 100}}]"));
    project
}

#[test]
fn what_each_key_took_is_counted_and_explained() {
    let project = shop();
    let summary = project.summary(&["c.info"]);
    let taken =
        |key: &str, metric: &str| summary["excluded"][key]["metrics"][metric]["total"].clone();
    let lines = ["paths", "tests", "markers", "lines", "trivial"].map(|key| taken(key, "lines"));
    assert_eq!(json!(lines), json!([7, 5, 1, 1, 1]));
    assert_eq!(json!([taken("lines", "branches"), taken("branches", "branches")]), json!([2, 2]));
    assert_eq!(summary["totals"]["lines"]["total"], 3);

    let verdict = project.run(&["check", "c.info", "--format", "json"]).exits(0).json();
    assert_eq!(verdict["excluded"], summary["excluded"]);
    for command in ["summary", "check"] {
        project.run(&[command, "c.info"]).prints("Excluded by `branches`: 2 branches in 1 file");
    }
    project
        .run(&["explain", "fee.c", "c.info"])
        .prints("line 4, by `covkeeper: ignore`: only when tracing")
        .prints(r"the branches of line 2, by `^\s*assert\(` under `exclude.branches`");
    project.run(&["explain", "tests/fee.c", "c.info"]).prints("by `exclude.tests`");
}

#[test]
fn without_its_source_a_file_keeps_its_items_and_is_named() {
    let project = shop();
    std::fs::remove_file(project.root.join("fee.c")).unwrap();
    let summary = project.summary(&["c.info"]);
    assert_eq!(summary["totals"]["lines"]["total"], 6);
    assert!(each(&summary["warnings"], "code").contains(&"source-absent".to_owned()));
}

#[test]
fn a_pattern_that_cannot_be_meant_is_refused() {
    for (pattern, cause) in [
        (r#""\bassert""#, "write it in single quotes"),
        ("'assert('", "unclosed group"),
        ("'a||b'", "found in every line"),
    ] {
        let project =
            Project::with(&[(".covkeeper.yml", &format!("exclude: {{lines: [{pattern}]}}"))]);
        project.run(&["validate"]).exits(2).says(cause);
    }
}

#[test]
fn the_baseline_is_excluded_by_its_own_sources() {
    let policy = format!("{ALL}rules: [{{lines: {{max_drop: 0, max_lost: 0}}}}]");
    let before = [("fee.c", FEE), ("gone.c", "int g() {\n  h(); // LCOV_EXCL_LINE\n}\n")];
    let project = changed(&policy, &before, &[("fee.c", &format!("\n\n{FEE}"))]);
    std::fs::remove_file(project.root.join("gone.c")).unwrap();
    let old = measured("fee.c", &[1, 2, 3, 5, 6], &[4]) + &measured("gone.c", &[1, 3], &[2]);
    project.write("old.info", old);
    project.write("c.info", measured("fee.c", &[3, 4, 7], &[5, 6, 8]));
    let verdict = project.judge(&policy, &["c.info", "--base", "HEAD", "--baseline", "old.info"]);
    assert_eq!(findings(&verdict), NONE);
    assert_eq!(figures(&verdict["baseline"]["totals"]), "lines 4/4");
}

#[test]
fn excluded_code_is_neither_unmeasured_nor_a_sign_of_a_stale_report() {
    let policy = format!("{ALL}patch: {{lines: 100, unmeasured: error}}");
    let files = [
        ("a.c", "void f() { UNREACHABLE(); }\n"),
        ("b.c", "void g() { UNREACHABLE(); }\nint h() { return 1; }\n"),
    ];
    let project = changed(&policy, &[], &files);
    let report = measured("a.c", &[], &[1]) + &measured("b.c", &[2], &[1]);
    assert_eq!(findings(&verdict(&project, &report)), NONE);
}
