//! Whether a stored baseline fits the run: its root, its files and its age.

use serde_json::Value;

use crate::patch::source;
use crate::support::*;

const NO_LOSS: &str = "rules: [{lines: {max_lost: 0}}]";

/// Each file has ten lines of its own.
fn committed(paths: &[&str]) -> Project {
    let project = Project::with(&[(".gitignore", "*.info\n.covkeeper.yml\n")]);
    for (hundreds, path) in (0..).zip(paths) {
        project.write(path, source((1..=10).map(|line| hundreds * 100 + line)));
    }
    project.commit();
    project
}

fn save(project: &Project, report: &str, arguments: &[&str]) {
    project.write("old.info", report);
    project.run(&[&["baseline", "save", "old.info"], arguments].concat()).exits(0);
}

fn judge(project: &Project, policy: &str, report: &str, root: &str) -> Value {
    project.write("c.info", report);
    project
        .judge(policy, &["c.info", "--base", "HEAD", "--policy", ".covkeeper.yml", "--root", root])
}

#[test]
fn a_baseline_of_another_root_is_missing_even_if_its_paths_exist_here() {
    let project = committed(&["a.c", "app/a.c", "web/a.c"]);
    for saved in [".", "app"] {
        save(&project, &ratio("a.c", 10, 10), &["--root", saved, "--replace"]);
        for root in [".", "app", "web"] {
            let expected = if root == saved { "coverage-lost" } else { "baseline-missing" };
            let verdict = judge(&project, NO_LOSS, &ratio("a.c", 2, 10), root);
            assert_eq!(findings(&verdict), [expected], "saved for {saved}, read for {root}");
        }
    }
}

#[test]
fn a_partial_baseline_names_the_older_files_that_it_lacks_and_the_rest_is_compared() {
    let project = committed(&["src/kept.c", "src/absent.c", "tools/other.c"]);
    save(&project, &ratio("src/kept.c", 10, 10), &[]);
    project.write("src/added.c", source(901..=904));
    let rest =
        ratio("src/absent.c", 0, 10) + &ratio("src/added.c", 4, 4) + &ratio("tools/other.c", 0, 10);
    for (limit, code) in [("max_lost", "coverage-lost"), ("max_drop", "coverage-dropped")] {
        let policy = format!("rules: [{{paths: src, lines: {{{limit}: 0}}}}]");
        for (covered, expected) in [(10, &[][..]), (5, &[code])] {
            let verdict =
                judge(&project, &policy, &(ratio("src/kept.c", covered, 10) + &rest), ".");
            assert_eq!(findings(&verdict), expected, "{limit}");
            assert_eq!(each(&verdict["warnings"], "code"), ["baseline-incomplete"]);
            let message = &each(&verdict["warnings"], "message")[0];
            let named = ["absent.c", "added.c", "other.c"].map(|name| message.contains(name));
            assert_eq!(named, [true, false, false], "{message}");
        }
    }
    let whole = ratio("src/kept.c", 10, 10) + &rest;
    save(&project, &whole.replace(&ratio("src/added.c", 4, 4), ""), &["--replace"]);
    assert_eq!(each(&judge(&project, NO_LOSS, &whole, ".")["warnings"], "code"), NONE);
}

#[test]
fn a_rule_misses_its_baseline_only_if_its_files_predate_the_change() {
    let project = committed(&["core/a.c", "net/b.c", "old/d.c"]);
    save(&project, &ratio("core/a.c", 10, 10), &[]);
    project.write("ui/c.c", source(901..=910));
    project.git(&["mv", "old", "renamed"]);
    let report = ["core/a.c", "net/b.c", "ui/c.c", "renamed/d.c"].map(|path| ratio(path, 10, 10));
    for limit in ["max_lost", "max_drop"] {
        let rules = ["core", "net", "ui", "renamed"]
            .map(|name| format!("- {{name: {name}, paths: {name}, lines: {{{limit}: 0}}}}\n"));
        let policy = format!("baseline: {{missing: error}}\nrules:\n{}", rules.concat());
        let verdict = judge(&project, &policy, &report.concat(), ".");
        assert_eq!(each(&verdict["findings"], "rule"), ["net", "renamed"], "{limit}");
        assert_eq!(findings(&verdict), ["baseline-missing"; 2]);
        assert_eq!(verdict["passed"], false);
    }
}

#[test]
fn documentation_and_files_outside_the_root_do_not_make_a_baseline_stale() {
    let project = committed(&["app/a.c", "app/build.sh"]);
    save(&project, &ratio("a.c", 10, 10), &["--root", "app"]);
    let saved = project.git(&["rev-parse", "HEAD"]);
    let severities =
        || each(&judge(&project, NO_LOSS, &ratio("a.c", 2, 10), "app")["findings"], "severity");
    for (paths, severity) in [
        (&["app/README.md", "app/docs/a.rst", "app/a.adoc", "app/LICENSE"][..], "error"),
        (&["web/b.c", "CMakeLists.txt", "application/b.c"], "error"),
        (&["app/CMakeLists.txt"], "warning"),
        (&["app/tests/x.md"], "warning"),
        (&["app/README.md", "app/b.c"], "warning"),
    ] {
        project.touch(paths);
        project.commit();
        assert_eq!(severities(), [severity], "{paths:?}");
        project.git(&["reset", "-q", "--hard", &saved]);
    }
    project.git(&["mv", "app/build.sh", "app/build.md"]);
    project.commit();
    assert_eq!(severities(), ["warning"], "a file that was renamed to documentation is gone");
}
