//! Rules, limits and units.

use crate::support::*;

fn tree() -> Project {
    let files = [
        ("src/a/x.c", 9),
        ("src/a/deep/y.c", 3),
        ("src/b/z.c", 8),
        ("src/top.c", 5),
        ("lib/w.c", 0),
    ];
    let project = Project::with(&[(
        "c.info",
        &files.map(|(path, covered)| ratio(path, covered, 10)).concat(),
    )]);
    project.touch(&files.map(|(path, _)| path));
    project
}

#[test]
fn comparisons_are_exact_and_display_rounds_down() {
    let project = Project::with(&[
        ("near.info", &ratio("a.c", 15_999, 20_000)),
        ("29.info", &ratio("a.c", 29, 100)),
    ]);
    project
        .run(&["check", "near.info", "--min", "lines=80"])
        .exits(1)
        .prints("79.9%")
        .prints("1 more line\n");
    project.run(&["check", "near.info", "--min", "lines=79.99%"]).exits(0);
    project.run(&["check", "29.info", "--min", "lines=29"]).exits(0);
    project.run(&["check", "29.info", "--min", "lines=29.01"]).exits(1);
}

#[test]
fn each_unit_is_judged_on_its_own() {
    for (rule, expected) in [
        ("paths: src, lines: 62.5", &[][..]),
        ("paths: src, lines: 63", &["below-threshold"]),
        ("paths: src, lines: {max_uncovered: 15}", &[]),
        (
            "paths: src, lines: {min: 70, max_uncovered: 14}",
            &["below-threshold", "too-many-uncovered"],
        ),
        (
            "paths: src, per: directory, lines: 60",
            &["below-threshold src/a/deep", "below-threshold src"],
        ),
        ("paths: src, per: directory, depth: 2, lines: 60", &["below-threshold src"]),
        ("per: directory, depth: 1, lines: 60", &["below-threshold lib"]),
        ("paths: ['!**/y.c', 'src/**'], per: file, lines: 60", &["below-threshold src/top.c"]),
        ("paths: '!lib', lines: 62.5", &[]),
        ("paths: src/b, branches: 1", &["no-data"]),
        ("paths: [src/b, gone], lines: 1", &["rule-matches-nothing"]),
        ("paths: [src/b, '!src'], lines: 1", &["rule-matches-nothing"]),
        ("paths: gone, optional: true, lines: 100, require: f", &[]),
    ] {
        assert_eq!(
            findings(&tree().judge(&format!("rules: [{{{rule}}}]"), &["c.info"])),
            expected,
            "{rule}"
        );
    }
}

#[test]
fn a_warning_never_fails_the_gate() {
    let verdict = tree()
        .judge("rules: [{lines: 100, severity: warning}, {paths: src/b, lines: 80}]", &["c.info"]);
    assert_eq!(verdict["passed"], true);
    assert_eq!(each(&verdict["rules"], "status"), ["warned", "passed"]);
}

#[test]
fn no_data_is_decided_for_each_unit_and_nothing_to_count_passes() {
    let with_branches = format!("SF:a.c\nBRDA:1,0,0,1\nend_of_record\n{}", ratio("b.c", 1, 1));
    let project = Project::with(&[("1.info", &with_branches), ("2.info", &ratio("c.py", 1, 1))]);
    let verdict = project.judge("rules: [{per: file, branches: 100}]", &["."]);
    assert_eq!(findings(&verdict), ["no-data c.py"]);
}

#[test]
fn unmeasured_files_are_tracked_not_excluded_and_of_a_measured_kind() {
    let project = tree();
    let code = "int f(void) { return 1; }\n";
    ["src/new.c", "src/notes.md", "src/vendor/v.c"]
        .into_iter()
        .for_each(|path| project.write(path, code));
    project.commit();
    project.write("src/scratch.c", code);
    let policy = |level| {
        format!("exclude: [src/vendor]\nrules: [{{paths: src, lines: 1, unmeasured: {level}}}]")
    };
    let verdict = project.judge(&policy("error"), &["c.info"]);
    assert_eq!(
        (findings(&verdict), &verdict["passed"]),
        (vec!["file-not-measured src/new.c".to_owned()], &false.into())
    );
    let verdict = project.judge(&policy("ignore"), &["c.info"]);
    assert_eq!((findings(&verdict).len(), &verdict["unmeasured"]), (0, &1.into()));
    project.write("src/new.c", "");
    assert_eq!(project.judge(&policy("error"), &["c.info"])["passed"], true);
}

#[test]
fn a_glob_that_matches_nothing_suggests_one_that_does() {
    for (glob, meant) in [
        ("scr/a/**", "src/a/**"),
        ("deep", "**/deep/**"),
        ("*.c", "**/*.c"),
        ("src/b/zz.c", "src/b/z.c"),
    ] {
        let verdict = tree().judge(&format!("rules: [{{paths: '{glob}', lines: 1}}]"), &["c.info"]);
        assert_eq!(verdict["findings"][0]["suggestions"][0], meant);
    }
}

#[test]
fn exclusions_leave_the_totals_and_an_idle_one_warns() {
    let verdict = tree().judge("exclude: {paths: [lib, y.c]}\nrules: [{lines: 60}]", &["c.info"]);
    assert_eq!(figures(&verdict["totals"]), "lines 25/40");
    assert_eq!(
        each(&verdict["warnings"], "message"),
        ["the exclusion `y.c` matches no file; did you mean `**/y.c`?"]
    );
    let verdict = tree().judge("exclude: ['**']\nrules: [{lines: 60}]", &["c.info"]);
    assert_eq!(findings(&verdict), ["rule-matches-nothing"]);
}

#[test]
fn with_no_rule_there_is_no_verdict() {
    let project = tree();
    project.run(&["check", "c.info"]).exits(2).says("--min lines=80");
    project.write(".github/covkeeper.yml", "version: 1\nrules: []\n");
    project.run(&["check", "c.info"]).exits(2).says("has no rules");
    project.run(&["check", "c.info", "--min", "line=80"]).exits(2).says("did you mean `lines`?");
}
