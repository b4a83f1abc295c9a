//! `max_drop` fails only against both the baseline as it was and the baseline restated.

use serde_json::Value;

use crate::patch::source;
use crate::support::*;

/// `src/a.c` has the statements 1 to 10, and `src/b.c` 101 to 110.
fn committed() -> Project {
    let project = Project::with(&[
        ("src/a.c", &source(1..=10)),
        ("src/b.c", &source(101..=110)),
        (".gitignore", "*.info\n.covkeeper.yml\n"),
    ]);
    project.commit();
    project
}

fn compared(project: &Project, rule: &str, before: &str, now: &str) -> Value {
    project.write("old.info", before);
    project.write("c.info", now);
    let arguments = ["c.info", "--base", "HEAD", "--baseline", "old.info"];
    project.judge(&format!("rules: [{{{rule}}}]"), &arguments)
}

#[test]
fn only_a_fall_that_the_change_caused_is_a_drop() {
    let project = committed();
    let a = |covered, total| ratio("src/a.c", covered, total);
    let b = ratio("src/b.c", 5, 10);
    let replaced = || source((1..=4).chain(201..=206));
    let edited = || source(1..=10).replace("(10)", "(1000)");
    for (case, text, before, now, drops) in [
        ("nothing changes", source(1..=10), a(8, 10), a(8, 10), false),
        ("a line stops running", source(1..=10), a(8, 10), a(7, 10), true),
        ("a rise, with untested new code", replaced(), a(4, 10), a(9, 10), false),
        ("a fall, with the same code", replaced(), a(4, 10), a(3, 10), true),
        ("tested code is deleted", source(5..=10), a(8, 10), a(4, 6), false),
        ("that, and a line stops running", source(5..=10), a(8, 10), a(3, 6), true),
        ("untested code is added", source(1..=12), a(8, 10), a(8, 12), true),
        ("tested code is added", source(1..=12), a(10, 10), a(12, 12), false),
        ("an edited line stops running", edited(), a(10, 10), a(9, 10), true),
        ("an edited line never ran", edited(), a(9, 10), a(9, 10), false),
        ("a tested file drops out", source(1..=10), a(10, 10), String::new(), true),
        ("an untested file drops out", source(1..=10), a(0, 10), String::new(), false),
        ("old code is newly instrumented", source(1..=10), a(6, 6), a(6, 10), false),
        ("that, and a line stops running", source(1..=10), a(6, 6), a(5, 10), true),
    ] {
        project.write("src/a.c", text);
        let verdict = compared(&project, "lines: {max_drop: 0}", &(before + &b), &(now + &b));
        assert_eq!(
            findings(&verdict).concat(),
            if drops { "coverage-dropped" } else { "" },
            "{case}"
        );
    }
}

#[test]
fn a_fall_of_exactly_the_limit_passes() {
    let project = committed();
    let (before, now) = (ratio("src/a.c", 8, 10), ratio("src/a.c", 7, 10));
    for (limit, passes) in [("10", true), ("9.99", false)] {
        let verdict = compared(&project, &format!("lines: {{max_drop: {limit}}}"), &before, &now);
        assert_eq!(verdict["passed"], passes, "{limit}");
    }
}

#[test]
fn the_baseline_is_shown_as_it_was() {
    let project = committed();
    project.git(&["rm", "-q", "src/b.c"]);
    project.write("src/a.c", source(1..=20));
    let before = ratio("src/a.c", 10, 10) + &ratio("src/b.c", 6, 10);
    let verdict = compared(&project, "lines: {max_drop: 1}", &before, &ratio("src/a.c", 10, 20));
    let message = each(&verdict["findings"], "message").concat();
    assert!(message.contains("80") && !message.contains("100"), "{message}");
    assert_eq!(figures(&verdict["baseline"]["totals"]), "lines 16/20");
    assert_eq!(figures(&verdict["rules"][0]["baseline"]), "lines 16/20");
}

#[test]
fn a_renamed_directory_is_compared_with_what_it_was() {
    let project = committed();
    project.write("old.info", ratio("src/a.c", 8, 10) + &ratio("src/b.c", 2, 10));
    project.run(&["baseline", "save", "old.info"]).exits(0);
    project.git(&["mv", "src", "lib"]);
    for scope in ["", "paths: lib, ", "per: directory, ", "per: file, "] {
        for (covered, expected) in [(8, ""), (7, "coverage-dropped")] {
            project.write("c.info", ratio("lib/a.c", covered, 10) + &ratio("lib/b.c", 2, 10));
            let policy = format!("rules: [{{{scope}lines: {{max_drop: 0}}}}]");
            let verdict = project.judge(&policy, &["c.info", "--base", "HEAD"]);
            assert_eq!(each(&verdict["findings"], "code").concat(), expected, "{scope}");
        }
    }
}

#[test]
fn functions_are_restated_as_lines_are() {
    let project = committed();
    let before = functions("src/a.c", &[("f", 4, 1), ("g", 3, 1), ("h", 3, 0)]);
    for (case, lines, now, passes) in [
        ("a tested one is deleted", 5..=10, &[("g", 3, 1), ("h", 3, 0)][..], true),
        ("one stops running", 1..=10, &[("f", 4, 0), ("g", 3, 1), ("h", 3, 0)], false),
        ("one stops and one starts", 1..=10, &[("f", 4, 0), ("g", 3, 1), ("h", 3, 1)], true),
        (
            "an untested one is added",
            1..=12,
            &[("f", 4, 1), ("g", 3, 1), ("h", 3, 0), ("i", 2, 0)],
            false,
        ),
    ] {
        project.write("src/a.c", source(lines));
        let now = functions("src/a.c", now);
        let verdict = compared(&project, "functions: {max_drop: 0}", &before, &now);
        assert_eq!(verdict["passed"], passes, "{case}");
    }
}
