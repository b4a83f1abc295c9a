//! A second save of one commit, by another job.

use crate::patch::source;
use crate::support::*;

/// One clone saves all of `a.c`, and another `second`. Returns that run, and what a third finds.
fn saved_twice(second: &str, arguments: &[&str]) -> (Run, String) {
    let project = Project::with(&[
        ("a.c", &source(1..=10)),
        ("app/b.c", &source(11..=14)),
        (".covkeeper.yml", "rules: [{lines: {max_lost: 0}}]"),
    ]);
    project.commit();
    publish(&project);
    let save = |report: &str, arguments: &[&str]| {
        let job = Project::new();
        job.git(&["clone", "-q", "--depth=1", &remote_url(&project), "."]);
        job.write("c.info", report);
        job.run(&[&["baseline", "save", "c.info", "--push"], arguments].concat())
    };
    save(&ratio("a.c", 10, 10), &[]).exits(0);
    let run = save(second, arguments);
    project.write("c.info", ratio("a.c", 10, 10) + &ratio("app/b.c", 4, 4));
    let verdict =
        project.run(&["check", "c.info", "--base", "HEAD", "--format", "json"]).exits(0).json();
    let found = match &verdict["baseline"]["totals"] {
        serde_json::Value::Null => findings(&verdict).concat(),
        totals => figures(totals),
    };
    (run, found)
}

#[test]
fn the_same_files_replace_the_first_save_and_others_are_merged_with_it() {
    let other = ratio("app/b.c", 3, 4);
    for (second, arguments, is_merged, expected) in [
        (ratio("a.c", 6, 10), &[][..], false, "lines 6/10"),
        (other.clone(), &[], true, "lines 13/14"),
        (ratio("a.c", 6, 10) + &other, &[], true, "lines 13/14"),
        (other.clone(), &["--replace"], false, "lines 3/4"),
        (other.clone(), &["--baseline-id", "arm"], false, "lines 10/10"),
    ] {
        let (run, found) = saved_twice(&second, arguments);
        let said = run.exits(0).stderr;
        assert_eq!(
            (said.contains("merged"), &*found),
            (is_merged, expected),
            "{arguments:?} {said}"
        );
    }
}

#[test]
fn another_roots_save_is_refused_unless_it_is_to_replace_the_first() {
    let (run, found) = saved_twice(&ratio("b.c", 3, 4), &["--root", "app"]);
    run.exits(2).says("--baseline-id").says("--replace");
    assert_eq!(found, "lines 10/10");

    let (run, found) = saved_twice(&ratio("b.c", 3, 4), &["--root", "app", "--replace"]);
    run.exits(0);
    assert_eq!(found, "baseline-missing");
}
