//! `exclude.markers`: how far each marker reaches, and when one is invalid or weakens the policy.

use crate::source::{changed, measured, verdict};
use crate::support::*;

const MARKERS: &str = "exclude: {markers: true}\n";

/// The lines that are left of a report in which every line is measured.
pub fn lines_left(exclude: &str, path: &str, text: &str) -> Vec<u32> {
    let all = Vec::from_iter(1..=text.lines().count() as u32);
    let report = measured(path, &[], &all);
    let project = Project::with(&[(path, text), ("c.info", &report), (".covkeeper.yml", exclude)]);
    let page = project.run(&["explain", path, "c.info"]).exits(0).stdout;
    let page = page.replace(&format!("\n{:16}", ""), " ");
    let total = project.summary(&["c.info"])["totals"]["lines"]["total"].as_u64().unwrap();
    let mut left = all;
    for row in page.lines().filter_map(|row| row.split_once(", by `")) {
        let ranges = row.0.trim_start_matches("  Excluded").trim();
        let ranges = if ranges == "the whole file" { "line 1-99" } else { ranges };
        let Some(ranges) = ranges.strip_prefix("lines ").or(ranges.strip_prefix("line ")) else {
            continue;
        };
        for range in ranges.split(", ") {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            left.retain(|line| !(first.parse().unwrap()..=last.parse().unwrap()).contains(line));
        }
    }
    assert_eq!(left.len() as u64, total, "`explain` and the figures disagree:\n{page}");
    left
}

fn assert_left(cases: &[(&str, &str, &[u32])]) {
    for (path, text, expected) in cases {
        assert_eq!(lines_left(MARKERS, path, text), *expected, "{text}");
    }
}

#[test]
fn lines_and_regions_reach_as_their_owners_define() {
    assert_left(&[
        ("a.c", "a();\nb(); // covkeeper: ignore\nc();", &[1, 3]),
        ("a.c", "a();\r\nb(); /* Covkeeper:Ignore */\r\nc();\r\n", &[1, 3]),
        ("a.c", "a(); // covkeeper: ignore-start\nb();\nc(); // covkeeper: ignore-end\nd();", &[4]),
        ("a.c", "a(); // LCOV_EXCL_START\nb();\nc(); // LCOV_EXCL_STOP\nd();", &[3, 4]),
        ("a.c", "a();\n/* why\n GCOVR_EXCL_START */\nb();\n// GCOVR_EXCL_STOP", &[1, 2, 5]),
        ("a.c", "#define F a() // GRCOV_EXCL_LINE\nb(); // LCOV_EXCL_STOP", &[2]),
        ("a.c", "void f() { // GCOVR_EXCL_FUNCTION\na();\n}\nint b = g();", &[4]),
        ("a.js", "/* c8 ignore next 2 */\na();\nb();\nc();", &[4]),
        ("a.js", "a(); /* v8 ignore next */\nb();", &[2]),
        ("a.js", "/* c8 ignore start */\na();\n/* v8 ignore stop */\nb();", &[4]),
        ("a.ts", "/* istanbul ignore file */\na();", &[]),
        ("a.rb", "a\nb # covkeeper: ignore\nputs '# covkeeper: ignore'", &[1, 3]),
        ("a.kt", "a()\nb() // covkeeper: ignore\nc(\"// covkeeper: ignore\")", &[1, 3]),
        ("A.cs", "#if X\n#endif\nclass A {\nint b = F(); // covkeeper: ignore\n}", &[1, 2, 3, 5]),
    ]);
}

#[test]
fn statements_and_blocks_reach_as_their_owners_define() {
    assert_left(&[
        ("a.py", "if a:  # pragma: no cover\n  b()\nelse:\n  c()", &[3, 4]),
        ("a.py", "if a:\n  b()\nelif c:  # pragma: no cover\n  d()\nelse:\n  e()", &[1, 2, 5, 6]),
        ("a.py", "try:\n  a()\nexcept E:  # pragma: no cover\n  b()\nc()", &[1, 2, 5]),
        ("a.py", "a(1,\n  2,\n)  # pragma: no cover\nb()", &[4]),
        ("a.py", "def f(\n  a,\n):  # pragma: no cover\n  b()\nc()", &[5]),
        ("a.py", "@a\ndef f():  # pragma: no cover\n  b()\nc()", &[4]),
        (
            "a.py",
            "def f():\n  # pragma: no cover\n  b()\n  # pragma: no cover\n  c()",
            &[1, 2, 3, 4, 5],
        ),
        ("a.js", "/* istanbul ignore next */\nfunction f() {\na();\n}\nb();", &[1, 5]),
        (
            "a.js",
            "f(a || /* istanbul ignore next */ {});\ng(a ||\n/* istanbul ignore next */ b);",
            &[1, 2, 3],
        ),
        ("a.js", "/* istanbul ignore if */\nif (a) {\nb();\n} else {\nc();\n}", &[1, 2, 4, 5, 6]),
        ("a.js", "/* istanbul ignore else */\nif (a) {\nb();\n} else {\nc();\n}", &[1, 2, 3]),
        ("a.go", "package a\nfunc f() { // coverage-ignore\nb()\n}\nvar c = g()", &[1, 5]),
        (
            "a.go",
            "package a\nfunc f() {\nif a { // coverage-ignore\nb()\n} else {\nc()\n}\n}",
            &[1, 2, 3, 5, 6, 7, 8],
        ),
    ]);
}

#[test]
fn the_same_words_outside_a_comment_are_no_marker() {
    assert_left(&[
        ("a.cpp", "a(\"// LCOV_EXCL_LINE\");\nb(R\"x(\n// LCOV_EXCL_LINE )\")x\");", &[1, 2, 3]),
        ("a.cpp", "a(1'000, '\"'); // LCOV_EXCL_LINE\nint LCOV_EXCL_LINE;", &[2]),
        ("a.py", "a('''\n# pragma: no cover\n''')\nb()  # see pragma: no cover", &[1, 2, 3, 4]),
        ("a.js", "a(`\n/* c8 ignore start */`);\n// not c8 ignore next\nb();", &[1, 2, 3, 4]),
    ]);
}

/// Two lines, each with a taken branch, an untaken one and an untaken one of an exception.
fn branches_left(first_line: &str) -> String {
    let branches = |line| format!("BRDA:{line},0,0,1\nBRDA:{line},0,1,0\nBRDA:{line},e0,2,0\n");
    let report = format!("SF:a.c\nDA:1,1\nDA:2,1\n{}{}end_of_record\n", branches(1), branches(2));
    let text = format!("a(); // {first_line}\nb(); // LCOV_EXCL_BR_STOP\n");
    let project =
        Project::with(&[("a.c", &text), ("c.info", &report), (".covkeeper.yml", MARKERS)]);
    figures(&project.summary(&["c.info"])["totals"])
}

#[test]
fn a_branch_marker_leaves_the_line() {
    for (marker, left) in [
        ("LCOV_EXCL_BR_LINE", "1/3"),
        ("LCOV_EXCL_BR_START", "1/3"),
        ("LCOV_EXCL_EXCEPTION_BR_LINE", "2/5"),
        ("GCOVR_EXCL_BR_WITHOUT_HIT: 2/3", "2/4"),
        ("GCOVR_EXCL_BR_WITHOUT_HIT: 1/3", "2/6"),
    ] {
        let figures = branches_left(marker);
        assert!(figures.contains("2/2") && figures.contains(left), "{marker}: {figures}");
    }
}

#[test]
fn a_function_goes_once_only_braces_are_left_of_it() {
    let text = "int a() { // LCOV_EXCL_START\nf();\n} // LCOV_EXCL_STOP\nint b() { // LCOV_EXCL_LINE\ng();\n}\n";
    let lines: String = (1..=6).map(|line| format!("DA:{line},0\n")).collect();
    let report = format!("SF:a.c\nFN:1,a\nFN:4,b\nFNDA:0,a\nFNDA:0,b\n{lines}end_of_record\n");
    let project = Project::with(&[("a.c", text), ("c.info", &report)]);
    let verdict = project.judge(&format!("{MARKERS}rules: [{{require: a}}]"), &["c.info"]);
    assert_eq!(verdict["totals"]["functions"]["total"], 1);
    assert_eq!(
        each(&verdict["findings"], "message"),
        ["`a` is required, but `exclude.markers` leaves it out"]
    );
}

#[test]
fn an_invalid_marker_is_an_error_that_names_its_place() {
    const REQUIRED: &str = "exclude: {markers: {reason: required}}\n";
    for (policy, comment, fault) in [
        (MARKERS, "LCOV_EXCL_START", Some("end its region with `LCOV_EXCL_STOP`")),
        (MARKERS, "LCOV_EXCL_START\n// GCOVR_EXCL_STOP", Some("never closed")),
        (MARKERS, "c8 ignore start", Some("never closed")),
        (MARKERS, "covkeeper: ignore-next-line", Some("is no marker")),
        (REQUIRED, "LCOV_EXCL_LINE", Some("gives no reason")),
        (REQUIRED, "covkeeper: ignore --", Some("gives no reason")),
        (REQUIRED, "LCOV_EXCL_LINE NOLINT", Some("gives no reason")),
        (REQUIRED, "LCOV_EXCL_LINE GCOVR_EXCL_LINE: cannot happen", None),
        (REQUIRED, "covkeeper: ignore-start -- why\n// covkeeper: ignore-end", None),
        ("", "LCOV_EXCL_START", None),
    ] {
        let (text, report) = (format!("a();\nb(); // {comment}\n"), measured("a.c", &[1, 2], &[]));
        let project = Project::with(&[("a.c", &text), ("c.info", &report)]);
        let verdict = project.judge(&format!("{policy}rules: [{{lines: 1}}]"), &["c.info"]);
        let messages = each(&verdict["findings"], "message");
        assert_eq!(verdict["passed"], fault.is_none(), "{comment}: {messages:?}");
        if let Some(fault) = fault {
            assert!(
                messages[0].starts_with("`a.c:2`: ") && messages[0].contains(fault),
                "{messages:?}"
            );
            assert_eq!(verdict["findings"][0]["code"], "marker-invalid");
            project.run(&["summary", "c.info"]).exits(0).says("`a.c:2`");
        }
    }
}

const BEFORE: &str = "\
void f(int n) {
  a(n); // covkeeper: ignore
  // LCOV_EXCL_START
  b(n, 1);
  // LCOV_EXCL_STOP
  c(n);
}
";

fn weakenings(policy: &str, after: &str, lines: &[u32]) -> Vec<String> {
    let policy = format!("{policy}patch: {{lines: 0}}");
    let project = changed(&policy, &[("a.c", BEFORE)], &[("a.c", after)]);
    each(&verdict(&project, &measured("a.c", lines, &[]))["findings"], "message")
}

#[test]
fn a_marker_that_hides_more_code_weakens_the_policy() {
    for (old, new, expected) in [
        (
            "c(n);",
            "c(n); // covkeeper: ignore -- rare",
            "`a.c:6`: `covkeeper: ignore` is added, and takes out code on line 6; its reason is `rare`",
        ),
        (
            "c(n);",
            "c(n); // LCOV_EXCL_BR_LINE",
            "`a.c:6`: `LCOV_EXCL_BR_LINE` is added, and takes out code on line 6",
        ),
        (
            "b(n, 1);",
            "b(n, 1);\n  launch();",
            "`a.c:3`: `LCOV_EXCL_START` now also takes out code on line 5",
        ),
        (
            "// LCOV_EXCL_STOP\n  c(n);",
            "c(n);\n  // LCOV_EXCL_STOP",
            "`a.c:3`: `LCOV_EXCL_START` now also takes out code on line 5",
        ),
    ] {
        assert_eq!(weakenings(MARKERS, &BEFORE.replace(old, new), &[1]), [expected]);
    }
}

#[test]
fn marked_code_may_be_edited_moved_and_reformatted() {
    for (old, new) in [
        ("void f", "\n\nvoid f"),
        ("a(n);", "a(n + 1);"),
        ("b(n, 1);", "b(n,\n    1);"),
        ("b(n, 1);", "// Why.\n  b(n, 2);"),
        ("covkeeper: ignore", "LCOV_EXCL_LINE: rare"),
    ] {
        assert_eq!(weakenings(MARKERS, &BEFORE.replace(old, new), &[1]), NONE, "{new}");
    }
}

#[test]
fn with_the_key_off_only_a_marker_that_the_producer_obeys_weakens_the_policy() {
    let after = BEFORE.replace("c(n);", "c(n); // LCOV_EXCL_LINE");
    assert_eq!(weakenings("", &after, &[1, 6]), NONE);
    assert_eq!(weakenings("", &after, &[1]).len(), 1);
    // Producers take these to the end of the file, and c8 calls what it takes covered.
    for (marker, lines) in [("// GCOVR_EXCL_START", &[1][..]), ("/* c8 ignore start */", &[1, 7])] {
        let after = BEFORE.replace("c(n);", &format!("{marker}\n  c(n);"));
        assert_eq!(weakenings("", &after, lines).len(), 1, "{marker}");
    }
}

#[test]
fn the_figures_are_those_of_lcov_and_gcovr_obeying_the_markers_themselves() {
    let project = Project::new();
    project.copy(&repository().join("tests/fixtures/marked"), "");
    project.write("markers.yml", MARKERS);
    for (plain, marked, metrics) in [
        ("lcov-plain.info", "lcov-marked.info", &["lines", "branches", "functions"][..]),
        // Its Cobertura still names a function that is wholly in a region.
        ("gcovr-plain.xml", "gcovr-marked.xml", &["lines", "branches"]),
    ] {
        let (unmarked, theirs) = (project.summary(&[plain]), project.summary(&[marked]));
        let ours = project.summary(&[plain, "--policy", "markers.yml"]);
        for metric in metrics {
            assert_eq!(ours["totals"][metric], theirs["totals"][metric], "{plain}: {metric}");
            assert_ne!(ours["totals"][metric], unmarked["totals"][metric], "{plain}: {metric}");
        }
    }
}
